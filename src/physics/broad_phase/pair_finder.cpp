// Turns the hits of each packet into a sorted list of candidates for each of its bodies.
#include "physics/broad_phase/pair_finder.hpp"

#include "core/internal/assert.hpp"
#include "physics/broad_phase/overcrowding.hpp"
#include "physics/excess_capacity.hpp"
#include "physics/float4.hpp"
#include "physics/prefetch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace throng::detail::physics {
namespace {

constexpr std::size_t nodes_per_batch = 8;

PairCandidate awake_candidate(const CollisionContext& context, std::uint32_t body) {
  return {context.bodies[body].entity.index(), context.bodies[body].slot, body};
}

/// Sorts by entity index. A short list takes a rank sort, which counts the lower keys of each element in SIMD lanes,
/// and has no branch that depends on them.
void sort_candidates(std::span<const PacketCandidate> near, std::vector<PacketCandidate>& sorted) {
  constexpr std::size_t max_short_list = 128;
  if (near.size() > max_short_list) {
    sorted.assign(near.begin(), near.end());
    std::ranges::sort(sorted, {}, [](const PacketCandidate& each) { return each.candidate.entity_index; });
    return;
  }
  // Flipping the top bit lets the signed comparison order unsigned keys.
  const auto key_at = [&](std::size_t i) {
    return static_cast<std::int32_t>(near[std::min(i, near.size() - 1)].candidate.entity_index ^ 0x8000'0000U);
  };
  sorted.resize(near.size());
  for (std::size_t first = 0; first < near.size(); first += 4) {
    const Int4 keys{key_at(first), key_at(first + 1), key_at(first + 2), key_at(first + 3)};
    Int4 ranks{};
    for (std::size_t i = 0; i < near.size(); ++i) ranks -= keys > key_at(i);
    for (std::size_t lane = 0; lane < 4; ++lane)
      sorted[static_cast<std::size_t>(ranks[lane])] = near[std::min(first + lane, near.size() - 1)];
  }
}

}  // namespace

PairCandidate* PairFinder::Batch::reserve(std::size_t count) {
  if (candidates.size() < used + count) candidates.resize(2 * (used + count));
  return candidates.data() + used;
}

template <class Search>
void PairFinder::for_each_packet(Scheduler& scheduler, const CollisionContext& context, const Search& search) {
  const BroadPhaseLayer& awake = context.table.layer(ProxyGroup::awake);
  const std::span<const Bvh::Node> nodes = awake.bvh.nodes();
  lists_.resize(context.bodies.size());
  batches_.resize((nodes.size() + nodes_per_batch - 1) / nodes_per_batch + 1);
  const auto prefetch_leaves = [&](const Bvh::Node& node) {
    for (std::size_t lane = 0; lane < Bvh::width; ++lane) {
      if (!node.is_leaf(lane)) continue;
      prefetch<Intent::read>(context.bodies[node.item(lane)].entity);
      prefetch<Intent::read>(awake.boxes[node.item(lane)]);
      prefetch<Intent::write>(lists_[node.item(lane)]);
    }
  };
  const auto search_nodes = [&](IndexRange range) {
    THRONG_ASSERT(range.begin % nodes_per_batch == 0 && range.size() <= nodes_per_batch);
    Batch& batch = batches_[range.begin / nodes_per_batch];
    batch.index = static_cast<std::uint32_t>(range.begin / nodes_per_batch);
    batch.used = 0;
    batch.overcrowded.clear();
    BodyPacket packet;
    for (const Bvh::Node& node : nodes.subspan(range.begin, range.size())) {
      if (&node != &nodes.back()) prefetch_leaves(*(&node + 1));
      packet.count = 0;
      packet.bounds = {};
      for (std::size_t lane = 0; lane < Bvh::width; ++lane) {
        if (node.is_leaf(lane))
          packet.add(node.item(lane), context.bodies[node.item(lane)], awake.boxes[node.item(lane)]);
      }
      if (packet.count != 0) search(batch, packet);
    }
    if (has_excess_capacity(batch.candidates, batch.used)) {
      batch.candidates.resize(batch.used);
      batch.candidates.shrink_to_fit();
    }
  };
  scheduler.run_parallel({.name = "find pairs", .count = nodes.size(), .batch = nodes_per_batch}, search_nodes);
}

void PairFinder::find_all(Scheduler& scheduler, const CollisionContext& context) {
  for_each_packet(scheduler, context, [&](Batch& batch, const BodyPacket& packet) {
    for (const ProxyGroup group : {ProxyGroup::fixed, ProxyGroup::asleep}) {
      query_packet(context.table.layer(group).bvh, packet, batch.hits);
      add_hits(context, group, batch);
    }
    const std::uint32_t unfinished = query_packet(context.table.layer(ProxyGroup::awake).bvh, packet, context.bodies,
                                                  context.duration, max_uncrowded_neighbours, batch.hits);
    for (PacketHit& hit : batch.hits) hit.lanes &= ~unfinished;
    add_hits(context, ProxyGroup::awake, batch);
    write_lists(packet, batch);
    for (std::uint32_t rest = unfinished; rest != 0; rest &= rest - 1) {
      const std::int32_t body = packet.bodies[static_cast<std::size_t>(std::countr_zero(rest))];
      search_alone(context, static_cast<std::uint32_t>(body), batch);
    }
  });
  pair_overcrowded(context);
}

void PairFinder::find_sleepers(Scheduler& scheduler, const CollisionContext& context) {
  for_each_packet(scheduler, context, [&](Batch& batch, const BodyPacket& packet) {
    query_packet(context.table.layer(ProxyGroup::asleep).bvh, packet, batch.hits);
    add_hits(context, ProxyGroup::asleep, batch);
    write_lists(packet, batch);
  });
}

/// Moves the hits of one layer to `near`.
void PairFinder::add_hits(const CollisionContext& context, ProxyGroup group, Batch& batch) {
  const std::span<const std::uint32_t> slots = context.table.layer(group).slots;
  for (const PacketHit& hit : batch.hits) {
    const PairCandidate candidate =
        group == ProxyGroup::awake
            ? awake_candidate(context, hit.item)
            : PairCandidate{context.table[slots[hit.item]].entity.index(), slots[hit.item], no_index};
    batch.near.push_back({candidate, hit.lanes});
  }
  batch.hits.clear();
}

/// Sorts what the packet is near, once for all of its bodies, and gives each body its share.
void PairFinder::write_lists(const BodyPacket& packet, Batch& batch) {
  sort_candidates(batch.near, batch.sorted);
  for (std::size_t lane = 0; lane < packet.count; ++lane) {
    // Copying the mask too makes it one move. The next candidate overwrites that, or it lands in the spare element.
    PairCandidate* list = batch.reserve(batch.sorted.size() + 1);
    prefetch<Intent::write>(ahead_of(batch.used + 4 * prefetch_distance, batch.candidates));
    prefetch<Intent::write>(ahead_of(batch.used + 5 * prefetch_distance, batch.candidates));
    std::uint32_t count = 0;
    for (const PacketCandidate& each : batch.sorted) {
      std::memcpy(list + count, &each, sizeof(each));
      count += each.lanes >> lane & 1U;
    }
    lists_[static_cast<std::size_t>(packet.bodies[lane])] = {batch.index, static_cast<std::uint32_t>(batch.used), count,
                                                             false};
    batch.used += count;
  }
  batch.near.clear();
}

/// Adds the awake candidates of a body that had too many for its packet, unless it is overcrowded.
void PairFinder::search_alone(const CollisionContext& context, std::uint32_t body, Batch& batch) {
  List& list = lists_[body];
  list.is_overcrowded = physics::is_overcrowded(context, body, batch.items);
  if (list.is_overcrowded) return batch.overcrowded.push_back(body);

  const BroadPhaseLayer& awake = context.table.layer(ProxyGroup::awake);
  const SolverBody& self = context.bodies[body];
  awake.bvh.query_box(awake.boxes[body], batch.items);
  PairCandidate* const first = batch.reserve(list.count + batch.items.size());
  PairCandidate* last = std::ranges::copy(candidates_of(body), first).out;
  for (const std::uint32_t item : batch.items) {
    const SolverBody& other = context.bodies[item];
    if (item != body && bounding_spheres_overlap(self, other, context.duration) &&
        should_collide(context, context.table[self.slot], context.table[other.slot]))
      *last++ = awake_candidate(context, item);
  }
  batch.items.clear();
  std::ranges::sort(first, last, {}, &PairCandidate::entity_index);
  list.first = static_cast<std::uint32_t>(batch.used);
  list.count = static_cast<std::uint32_t>(last - first);
  batch.used += list.count;
}

/// Replaces all pairs of an overcrowded body and an awake one with the few that `choose_overcrowded_pairs` picks.
void PairFinder::pair_overcrowded(const CollisionContext& context) {
  Batch& output = batches_.back();
  output = {};
  std::vector<std::uint32_t> overcrowded;
  for (const Batch& batch : batches_)
    overcrowded.insert(overcrowded.end(), batch.overcrowded.begin(), batch.overcrowded.end());
  if (overcrowded.empty()) return;
  std::ranges::sort(overcrowded);

  std::vector<BodyIndexPair> bordering;
  for (std::uint32_t body = 0; body < lists_.size(); ++body) {
    for (const PairCandidate& other : candidates_of(body)) {
      if (other.body != no_index && is_overcrowded(other.body)) bordering.push_back({body, other.body});
    }
  }
  std::vector<BodyIndexPair> pairs = choose_overcrowded_pairs(context, overcrowded, std::move(bordering));
  for (std::size_t i = 0, count = pairs.size(); i < count; ++i) pairs.push_back({pairs[i].second, pairs[i].first});
  std::ranges::sort(pairs);

  auto pair = pairs.begin();
  for (std::uint32_t body = 0; body < lists_.size(); ++body) {
    const std::size_t first = output.candidates.size();
    for (const PairCandidate& other : candidates_of(body)) {
      if (other.body == no_index || !is_overcrowded(other.body)) output.candidates.push_back(other);
    }
    for (; pair != pairs.end() && pair->first == body; ++pair)
      output.candidates.push_back(awake_candidate(context, pair->second));
    std::ranges::sort(std::span(output.candidates).subspan(first), {}, &PairCandidate::entity_index);
    lists_[body] = {static_cast<std::uint32_t>(batches_.size() - 1), static_cast<std::uint32_t>(first),
                    static_cast<std::uint32_t>(output.candidates.size() - first), is_overcrowded(body)};
  }
}

}  // namespace throng::detail::physics
