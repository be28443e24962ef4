// Finds the colliders that each awake body may touch. The bodies that share a node of the awake layer's BVH are close
// together, so they query the layers as one packet (packet_query.hpp).
#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/broad_phase/packet_query.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// A collider, and the lane mask of the bodies of a packet that it is near.
struct PacketCandidate {
  PairCandidate candidate;
  std::uint32_t lanes;
};

class PairFinder {
 public:
  /// Finds the candidates of every body in all layers. The boxes of the awake layer must be the bodies'
  /// `speculative_bounds`, and its BVH must be refitted to them. A pair of awake bodies is in the lists of both.
  void find_all(Scheduler& scheduler, const CollisionContext& context);

  /// Finds only the candidates that are asleep. The awake layer's BVH need not be refitted.
  void find_sleepers(Scheduler& scheduler, const CollisionContext& context);

  /// Returns a body's candidates as of the last search, sorted by entity index.
  [[nodiscard]] std::span<const PairCandidate> candidates_of(std::uint32_t body) const {
    const List& list = lists_[body];
    return {batches_[list.batch].candidates.data() + list.first, list.count};
  }

  /// Whether a body was overcrowded (overcrowding.hpp) in the last search.
  [[nodiscard]] bool is_overcrowded(std::uint32_t body) const { return lists_[body].is_overcrowded; }

 private:
  /// A range of a batch's candidates.
  struct List {
    std::uint32_t batch;
    std::uint32_t first;
    std::uint32_t count;
    bool is_overcrowded;
  };

  /// The output and the scratch memory for a range of nodes.
  struct alignas(64) Batch {
    std::uint32_t index = 0;

    /// The first `used` are the lists of the batch's bodies.
    std::vector<PairCandidate> candidates;
    std::size_t used = 0;
    std::vector<std::uint32_t> overcrowded;

    // What the current packet is near, as found and sorted by entity index.
    std::vector<PacketCandidate> near;
    std::vector<PacketCandidate> sorted;

    std::vector<PacketHit> hits;
    std::vector<std::uint32_t> items;

    /// Returns room for `count` more candidates.
    PairCandidate* reserve(std::size_t count);
  };

  /// Calls `search(batch, packet)` in parallel, for packets that hold each body once.
  template <class Search>
  void for_each_packet(Scheduler& scheduler, const CollisionContext& context, const Search& search);

  static void add_hits(const CollisionContext& context, ProxyGroup group, Batch& batch);
  void write_lists(const BodyPacket& packet, Batch& batch);
  void search_alone(const CollisionContext& context, std::uint32_t body, Batch& batch);
  void pair_overcrowded(const CollisionContext& context);

  /// The last batch holds the lists that `pair_overcrowded` replaces.
  std::vector<Batch> batches_;
  std::vector<List> lists_;
};

}  // namespace throng::detail::physics
