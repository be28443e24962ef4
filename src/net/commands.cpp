#include "net/commands.hpp"

#include "net/wire.hpp"

namespace throng::detail::net {
namespace {

constexpr std::size_t most_repeated = 16;
constexpr double seconds_kept = 4;

WordVector idle_command(const Schema& schema) {
  WordVector words = idle_words(schema);
  for (const std::uint32_t press : schema.presses()) words[press] = 0;
  words.push_back(0);
  return words;
}

void derive_input(const Schema& schema, Words before, Words command, TickInput& input) {
  input.words.assign(command.begin(), command.end() - 1);
  input.view_lag = command.back();
  for (const std::uint32_t press : schema.presses()) input.words[press] = (command[press] - before[press]) & 0xFFU;
}

}  // namespace

WordVector idle_words(const Schema& schema) {
  WordVector words;
  if (schema.input) schema.input->plan.encode(schema.input->default_value().get(), nullptr, words);
  return words;
}

void put_change(BitWriter& out, Words before, Words now) {
  const bool differs = !std::ranges::equal(before, now);
  out.put_flag(differs);
  for (std::size_t i = 0; differs && i < now.size(); ++i) {
    const Word difference = folded(now[i] - before[i]);
    out.put_flag(difference != 0);
    if (difference == 0) continue;
    out.put(width_of(difference) - 1, 5);
    out.put_low(difference, width_of(difference) - 1);
  }
}

void apply_change(BitReader& in, WordVector& words) {
  if (!in.get_flag()) return;
  for (Word& word : words) {
    if (!in.get_flag()) continue;
    const auto below_top = static_cast<unsigned>(in.get(5));
    word += unfolded(static_cast<Word>(in.get(below_top)) | 1U << below_top);
  }
}

CommandLog::CommandLog(const Schema& schema) : schema_(schema), idle_(idle_command(schema)) {}

const WordVector& CommandLog::command_at(std::uint64_t tick) const {
  if (commands_.empty() || tick + commands_.size() < end_) return idle_;
  return commands_[commands_.size() - (tick < end_ ? end_ - tick : 1)];
}

void CommandLog::skip_to(std::uint64_t tick) {
  for (int repeats = 0; !commands_.empty() && end_ < tick && repeats < schema_.ticks_in(seconds_kept);
       ++repeats, ++end_)
    commands_.push_back(commands_.back());
  end_ = tick;
}

void CommandLog::add(void* input, const Directory* names, std::uint32_t view_lag) {
  WordVector command;
  if (schema_.input) {
    const WordPlan& plan = schema_.input->plan;
    plan.encode(input, names, command);
    for (const std::uint32_t press : plan.presses())
      command[press] = (command[press] + command_at(end_)[press]) & 0xFFU;
    plan.clear_presses(input);
  }
  command.push_back(view_lag);
  commands_.push_back(std::move(command));
  ++end_;
  while (static_cast<double>(commands_.size()) > schema_.ticks_in(seconds_kept) + most_repeated) commands_.pop_front();
}

TickInput CommandLog::at(std::uint64_t tick) const {
  TickInput input;
  derive_input(schema_, tick > 0 ? command_at(tick - 1) : idle_, command_at(tick), input);
  return input;
}

void CommandLog::write(BitWriter& out, std::uint64_t first_wanted, std::size_t most_bytes) const {
  const std::size_t worst_command = 5 * idle_.size();
  const auto count =
      std::min<std::uint64_t>({most_repeated, commands_.size(), end_ - std::min(first_wanted, end_ - 1)});
  put_tick(out, end_);

  // The newest comes first.
  const WordVector* before = &idle_;
  for (std::uint64_t age = 1; age <= count && out.size() + worst_command < most_bytes; ++age) {
    out.put_flag(true);
    put_change(out, *std::exchange(before, &command_at(end_ - age)), command_at(end_ - age));
  }
  out.put_flag(false);
}

CommandQueue::CommandQueue(const Schema& schema) : schema_(schema), idle_(idle_command(schema)), current_(idle_) {}

void CommandQueue::read(BitReader& in, std::uint64_t now) {
  const std::uint64_t end = get_tick(in);
  if (end <= end_ || static_cast<double>(end) > static_cast<double>(now) + schema_.ticks_in(seconds_kept)) return;
  const auto known = std::ssize(waiting_);
  reading_ = idle_;
  for (std::uint64_t tick = end; tick > end_ && end - tick < most_repeated && in.get_flag();) {
    apply_change(in, reading_);
    waiting_.emplace_back(--tick, reading_);
  }
  std::reverse(waiting_.begin() + known, waiting_.end());
  end_ = end;

  // Of those that are late, only the newest counts.
  while (waiting_.size() > 1 && waiting_[1].first <= now) waiting_.pop_front();
}

const TickInput& CommandQueue::take(std::uint64_t tick) {
  reading_ = current_;
  for (; !waiting_.empty() && waiting_.front().first <= tick; waiting_.pop_front())
    current_.swap(waiting_.front().second);
  derive_input(schema_, reading_, current_, taken_);
  return taken_;
}

}  // namespace throng::detail::net
