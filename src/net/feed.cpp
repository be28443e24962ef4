#include "net/feed.hpp"

namespace throng::detail::net {
namespace {

constexpr std::size_t longest_snapshot_header = 24;

}  // namespace

Feed::Feed(ClientId client, Connection& connection, const Schema& schema, double bytes_per_second)
    : client_(client),
      connection_(connection),
      schema_(schema),
      budget_(bytes_per_second, 2 * schema.options.ticks_per_snapshot * static_cast<double>(schema.tick_seconds())) {}

void Feed::note_arrival(Line& line, Sighting sighting, bool is_urgent) {
  const auto missing = is_urgent ? urgent_missing_.find(sighting.tick) : urgent_missing_.end();
  if (missing != urgent_missing_.end() && --missing->second == 0) {
    whole_tick_ = sighting.tick;
    urgent_missing_.erase(urgent_missing_.begin(), std::next(missing));
  }
  if (sighting.tick > line.baselines.newer.tick)
    line.baselines.older = std::exchange(line.baselines.newer, std::move(sighting));
}

void Feed::note_arrivals() {
  // The oldest first, so that each becomes a baseline in its turn.
  const std::span<const std::uint32_t> arrivals = connection_.arrivals();
  for (std::size_t left = arrivals.size(); left > 0; --left) {
    for (Delivery& each : std::ranges::equal_range(on_their_way_, arrivals[left - 1], {}, &Delivery::sequence))
      note_arrival(lines_[each.block], std::exchange(each.sighting, {}), each.is_urgent);
  }
}

bool Feed::is_overdue(std::uint64_t tick) const {
  const double patience = schema_.ticks_in(connection_.traffic().round_trip + 0.5) + schema_.options.ticks_per_snapshot;
  return static_cast<double>(tick - *whole_tick_) > patience;
}

void Feed::find_relevant_lanes(const Ledger& ledger) {
  relevant_lanes_.assign(ledger.blocks().size(), relevant ? 0 : ~Lanes{0});
  for (const Entity entity : relevant ? std::span<const Entity>(*relevant) : std::span<const Entity>()) {
    if (const Ledger::Place* place = ledger.find(entity)) relevant_lanes_[place->block] |= 1U << place->lane;
  }
}

void Feed::choose(const Ledger& ledger) {
  const std::span<const Ledger::Block> blocks = ledger.blocks();
  lines_.resize(blocks.size());
  find_relevant_lanes(ledger);
  candidates_.clear();
  urgent_blocks_ = 0;
  for (std::uint32_t index = 0; index < blocks.size(); ++index) {
    const Ledger::Block& block = blocks[index];
    Line& line = lines_[index];
    if (line.stream_end != 0 && connection_.stream().arrived() >= line.stream_end) {
      note_arrival(line, {line.sent.state, line.sent.lanes, line.last_sent}, line.went_as_urgent);
      line.stream_end = 0;
    }
    const Lanes owned = block.owned_by(client_);
    const Lanes lanes = block.taken & (relevant_lanes_[index] | block.always_relevant | owned);
    if ((lanes & (block.predicted_by_all | (block.predicted_by_owner & owned))) != 0) line.urgent_at = ledger.tick();

    // It is not enough that the baseline is as the block is now: the client may have got something else since.
    const bool is_as_sent = lanes == line.sent.lanes && (lanes == 0 || line.sent.state == block.history.back().state);
    if (is_as_sent && line.baselines.newer.tick >= line.sent.tick) continue;
    const bool is_urgent = line.urgent_at != 0 && line.baselines.newer.tick <= line.urgent_at;
    if (line.stream_end != 0) {
      if (is_urgent) urgent_blocks_.reset();
      continue;
    }
    if (is_urgent && urgent_blocks_) ++*urgent_blocks_;
    const std::uint64_t wait = std::min<std::uint64_t>(ledger.tick() - line.last_sent, 1'000'000);
    candidates_.push_back({wait * std::max<std::uint64_t>(block.priority, 1), index, lanes, is_urgent});
  }
  std::ranges::sort(candidates_, std::greater(),
                    [](const Candidate& each) { return std::tuple(each.is_urgent, each.need, ~each.block); });
}

void Feed::send_block(Ledger& ledger, const Candidate& candidate) {
  const std::uint64_t tick = ledger.tick();
  Line& line = lines_[candidate.block];
  Baselines& baselines = line.baselines;
  if (tick - baselines.older.tick > longest_extrapolation) baselines.older = {};
  const Bytes bytes = ledger.encoded(candidate.block, candidate.lanes, baselines);
  const std::size_t room = connection_.most_payload() - longest_snapshot_header;

  // While the stream has urgent blocks of another tick, more would only keep the client from ever having a whole one.
  const bool must_wait = candidate.is_urgent && !urgent_blocks_;
  if (must_wait && bytes.size() > room) return;

  const std::shared_ptr<BlockState>& state = ledger.blocks()[candidate.block].history.back().state;
  if (line.sent.state != state || line.sent.lanes != candidate.lanes) line.sent = {state, candidate.lanes, tick};
  line.last_sent = tick;

  if (bytes.size() > room || (candidate.is_urgent && !must_wait && is_overdue(tick))) {
    BitWriter message = message_about(Topic::block);
    put_tick(message, tick);
    message.put_number(candidate.is_urgent ? *urgent_blocks_ : 0);
    message.put_bytes(bytes);
    line.stream_end = connection_.stream().push(message.bytes());
    line.went_as_urgent = candidate.is_urgent;
    return;
  }
  budget_.spend(static_cast<double>(bytes.size()));
  if (body_.size() + bytes.size() > room) send_packet(tick);
  append_bytes(body_, bytes);
  urgent_in_packet_ += candidate.is_urgent ? 1 : 0;
  ++blocks_in_packet_;
  on_their_way_.push_back({0, candidate.block, {state, candidate.lanes, tick}, candidate.is_urgent});
}

void Feed::send_packet(std::uint64_t tick) {
  payload_.clear();
  put_tick(payload_, tick);
  payload_.put_number(urgent_blocks_ ? *urgent_blocks_ + 1 : 0);
  payload_.put_number(std::exchange(urgent_in_packet_, 0));
  payload_.put_bytes(body_);
  budget_.spend(static_cast<double>(connection_.overhead() + payload_.size() - body_.size()));
  const std::uint32_t sequence = connection_.send(payload_.bytes());
  for (; blocks_in_packet_ > 0; --blocks_in_packet_)
    on_their_way_[on_their_way_.size() - blocks_in_packet_].sequence = sequence;
  body_.clear();
}

void Feed::send_snapshot(Ledger& ledger) {
  const std::uint64_t tick = ledger.tick();
  while (!on_their_way_.empty() &&
         (!on_their_way_.front().sighting ||
          static_cast<double>(tick - on_their_way_.front().sighting.tick) > schema_.ticks_in(3)))
    on_their_way_.pop_front();

  budget_.accrue(schema_.options.ticks_per_snapshot * static_cast<double>(schema_.tick_seconds()));
  choose(ledger);
  if (!whole_tick_ || urgent_blocks_ == 0U) whole_tick_ = tick;
  if (urgent_blocks_ == 0U) urgent_missing_.clear();
  if (urgent_blocks_ > 0U) urgent_missing_[tick] = *urgent_blocks_;

  // If what is urgent takes all of the budget, one other block still goes.
  bool is_owed_one = true;
  for (const Candidate& candidate : candidates_) {
    if (!candidate.is_urgent && budget_.is_spent() &&
        !(is_owed_one && candidates_[0].is_urgent && budget_.is_deep_in_debt()))
      break;
    is_owed_one = candidate.is_urgent;
    send_block(ledger, candidate);
  }
  send_packet(tick);
}

}  // namespace throng::detail::net
