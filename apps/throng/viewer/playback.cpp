#include "viewer/playback.hpp"

#include "file_samples.hpp"
#include "settings.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace app {
namespace {

constexpr std::uint64_t ticks_between_marks = 6;
constexpr std::uint64_t ticks_kept = 600;
constexpr std::size_t most_bytes_kept = std::size_t{1} << 30U;

/// A simulation that cannot keep up slows down, and leaves the window alive.
constexpr std::chrono::milliseconds longest_catching_up(30);

}  // namespace

Playback::Playback(samples::Sample& sample, samples::Simulation simulation, const RunSettings& settings,
                   TraceRecorder& recorder)
    : sample_(sample),
      simulation_(std::move(simulation)),
      seed_(settings.seed),
      recorder_(recorder),
      is_still_(is_file(sample)),
      is_prepared_(!settings.load) {
  paused = settings.view.paused || is_still_;
  latest_tick_ = tick();
  add_mark();
}

Playback::OptionTexts Playback::option_texts() const {
  OptionTexts texts;
  for (const samples::Option& option : sample_.options()) texts.push_back(text_of(option.setting));
  return texts;
}

void Playback::steer(const samples::Gamepad& gamepad) {
  const bool throws = gamepad.throws || (gamepad_ && gamepad_->throws);
  gamepad_ = gamepad;
  gamepad_->throws = throws;
}

void Playback::run_one_tick() {
  if (const auto given = gamepads_by_tick_.find(tick()); given != gamepads_by_tick_.end())
    sample_.steer_alone(world(), given->second);
  recorder_.take();
  const throng::TraceZone zone(&recorder_, "step");
  const auto start = std::chrono::steady_clock::now();
  simulation_.step();
  step_milliseconds_ = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void Playback::forget_future() {
  std::erase_if(marks_, [&](const Mark& mark) { return mark.tick > tick(); });
  gamepads_by_tick_.erase(gamepads_by_tick_.lower_bound(tick()), gamepads_by_tick_.end());
  latest_tick_ = tick();
}

void Playback::add_mark() {
  const throng::TraceZone zone(&recorder_, "snapshot");
  Mark mark{tick(), world().snapshot(), option_texts()};
  if (!marks_.empty() && marks_.back().tick == mark.tick) marks_.pop_back();
  marks_.push_back(std::move(mark));

  std::size_t bytes = 0;
  for (const Mark& kept : marks_) bytes += kept.snapshot.copied_bytes();
  while (marks_.size() > 2 && (bytes > most_bytes_kept || tick() - marks_[1].tick >= ticks_kept)) {
    bytes -= marks_.front().snapshot.copied_bytes();
    marks_.pop_front();
  }
  gamepads_by_tick_.erase(gamepads_by_tick_.begin(), gamepads_by_tick_.lower_bound(earliest_tick()));
}

void Playback::step() {
  forget_future();
  if (gamepad_) {
    gamepads_by_tick_[tick()] = *gamepad_;
    gamepad_->throws = false;
  }
  run_one_tick();
  latest_tick_ = tick();
  if (tick() - marks_.back().tick >= ticks_between_marks) add_mark();
}

void Playback::step_on() {
  paused = true;
  if (tick() < latest_tick_) return seek(tick() + 1);
  if (!is_still_) step();
}

void Playback::advance(double seconds) {
  paused = paused || is_still_;

  // A paused world is shown as it is, which is where its next step starts.
  steps_due_ = paused ? 1 : steps_due_ + seconds * speed / samples::frame_step;
  const auto deadline = std::chrono::steady_clock::now() + longest_catching_up;
  for (; !paused && steps_due_ >= 1; --steps_due_) {
    step();
    if (std::chrono::steady_clock::now() > deadline) steps_due_ = 1 + std::fmod(steps_due_, 1);
  }
}

void Playback::seek(std::uint64_t wanted) {
  wanted = std::clamp(wanted, earliest_tick(), latest_tick_);
  const Mark& mark = *std::prev(std::ranges::upper_bound(marks_, wanted, {}, &Mark::tick));
  world().restore(mark.snapshot);
  if (mark.options != option_texts()) {
    const std::vector<samples::Option> options = sample_.options();
    for (std::size_t i = 0; i < options.size(); ++i) {
      if (mark.options[i]) std::ignore = assign(options[i].setting, *mark.options[i]);
    }
    simulation_.schedule = sample_.schedule();
    ++setup_;
  }
  while (tick() < wanted) run_one_tick();
}

void Playback::note_edit(bool goes_on_with_last) {
  forget_future();
  if (is_still_ && !goes_on_with_last) step();
  add_mark();
}

throng::Result<void> Playback::set_option(const samples::Option& option, const std::string& text) {
  if (const auto* file = std::get_if<samples::FileSetting>(&option.setting)) {
    const auto before = std::exchange(*file->value, text.empty() ? std::nullopt : std::optional(text));
    const bool was_prepared = std::exchange(is_prepared_, false);
    return restart().or_else([&](const throng::Error& /*why*/) {
      *file->value = before;
      is_prepared_ = was_prepared;
    });
  }
  if (const throng::Result<void> done = assign(option.setting, text); !done)
    return throng::failure(option.name + " " + done.error().message);
  sample_.retune(world(), option.name, seed_);
  simulation_.schedule = sample_.schedule();
  ++setup_;
  note_edit();
  return {};
}

throng::Result<void> Playback::restart() {
  if (const throng::Result<void> ready = is_prepared_ ? throng::Result<void>() : sample_.prepare(); !ready)
    return ready;
  is_prepared_ = true;
  if (is_still_) {
    world().destroy(world().query<throng::Including<throng::Prefab, throng::Disabled>>());
    world().remove_resource<throng::Lighting>();
    sample_.populate(world(), seed_);
  } else {
    marks_.clear();
    simulation_ = samples::Simulation(sample_, world().scheduler(), seed_);
    ++setup_;
  }
  note_edit();
  return {};
}

}  // namespace app
