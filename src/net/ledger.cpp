#include "net/ledger.hpp"

#include <throng/ecs/components.hpp>

#include <map>

namespace throng::detail::net {
namespace {

/// So that a block fits a packet, even without a baseline.
constexpr std::size_t most_likely_bits = 7000;

void sum_up(Ledger::Block& block, const BlockState& state) {
  block.priority = 0;
  block.always_relevant = block.predicted_by_all = block.predicted_by_owner = 0;
  block.owners = {};
  block.has_owner.reset();
  for_each_lane(state.lanes, [&](unsigned lane) {
    const RecordHead head(state.records[lane]);
    const Lanes bit = 1U << lane;
    block.priority = std::max(block.priority, head.replicated.priority);
    block.always_relevant |= head.replicated.always_relevant ? bit : 0;
    block.predicted_by_all |= head.replicated.predicted_by == PredictedBy::all ? bit : 0;
    block.predicted_by_owner |= head.replicated.predicted_by == PredictedBy::owner ? bit : 0;
    block.owners[lane] = head.owner;
    if (head.owner <= max_client_id) block.has_owner[head.owner] = true;
  });
}

}  // namespace

Lanes Ledger::Block::owned_by(ClientId client) const {
  if (!has_owner[client]) return 0;
  Lanes lanes = 0;
  for (unsigned lane = 0; lane < block_lanes; ++lane) lanes |= owners[lane] == client ? 1U << lane : 0;
  return lanes;
}

void Ledger::take_snapshot(std::uint64_t tick) {
  tick_ = tick;
  free_lanes_of_the_gone();
  place_newcomers();
  for (Block& block : blocks_) record(block);
  encodings_.resize(blocks_.size());
  for (std::vector<Encoding>& each : encodings_) each.clear();
  encoded_.clear();
}

void Ledger::free_lanes_of_the_gone() {
  const auto replicated = recorder_.world().lookup<const Replicated, Without<Prefab>, Including<Disabled>>();
  for (Block& block : blocks_) {
    const auto share =
        block.likely_bits / std::max<std::size_t>(static_cast<std::size_t>(std::popcount(block.taken)), 1);
    for_each_lane(block.taken, [&](unsigned lane) {
      if (replicated.has(block.entities[lane])) return;
      places_[block.entities[lane].index()] = {};
      block.taken &= ~(1U << lane);
      block.likely_bits -= share;
    });
  }
}

std::size_t Ledger::likely_bits_of(Entity entity) {
  records_.clear();
  recorder_.append_record(entity, records_.words());
  std::size_t bits = 0;
  for (Words rest = records_.words(); !rest.empty();) {
    const RecordPart part = RecordPart::take(rest);
    bits += recorder_.schema().components[part.type].plan.likely_bits(part.words.size());
  }
  return bits;
}

void Ledger::place_newcomers() {
  // For each sort, the first block that may still have room.
  std::map<std::uint32_t, std::uint32_t> cursors;
  const auto place = [&](Entity entity, const Replicated& replicated) {
    if (find(entity) != nullptr) return;
    const std::uint32_t sort = static_cast<std::uint32_t>(replicated.predicted_by) << 8U | replicated.priority;
    const std::size_t bits = likely_bits_of(entity);
    const auto has_room = [&](const Block& block) {
      return block.taken == 0 ||
             (block.sort == sort && ~block.taken != 0 && block.likely_bits + bits <= most_likely_bits);
    };
    std::uint32_t& index = cursors[sort];
    while (index < blocks_.size() && !has_room(blocks_[index])) ++index;
    Block& block = index < blocks_.size() ? blocks_[index] : blocks_.emplace_back();
    const auto lane = static_cast<unsigned>(std::countr_one(block.taken));
    block.likely_bits = (block.taken != 0 ? block.likely_bits : 0) + bits;
    block.sort = sort;
    block.taken |= 1U << lane;
    block.entities[lane] = entity;
    if (entity.index() >= places_.size()) places_.resize(std::size_t{entity.index()} + 1);
    places_[entity.index()] = {entity, index, lane};
  };
  recorder_.world().query<const Replicated, Including<Disabled>>().each(place);
}

void Ledger::record(Block& block) {
  records_.clear();
  for (unsigned lane = 0; lane < block_lanes; ++lane) {
    if ((block.taken >> lane & 1U) != 0) recorder_.append_record(block.entities[lane], records_.words());
    records_.end_record();
  }
  if (block.history.empty() || block.history.back().state->records != records_) {
    block.history.push_back({std::make_shared<BlockState>(BlockState{records_, block.taken}), block.taken, tick_});
    sum_up(block, *block.history.back().state);
  }
  block.history.back().state->until = tick_;
  forget_before(block.history, tick_ - std::min(tick_, ticks_kept_));
}

Bytes Ledger::encoded(std::uint32_t block, Lanes lanes, const Baselines& baselines) {
  const Encoding wanted{{lanes, baselines.newer.lanes, baselines.older.lanes},
                        {baselines.newer.tick, baselines.older.tick}};
  std::vector<Encoding>& known = encodings_[block];
  auto found = std::ranges::find_if(
      known, [&](const Encoding& each) { return each.ticks == wanted.ticks && each.lanes == wanted.lanes; });
  if (found == known.end()) {
    found = known.insert(known.end(), wanted);
    found->begin = encoded_.size();
    write_block(encoded_, block, {blocks_[block].history.back().state, lanes, tick_}, baselines);
    found->size = encoded_.size() - found->begin;
  }
  return encoded_.bytes().subspan(found->begin, found->size);
}

}  // namespace throng::detail::net
