// The contacts of each dynamic body, for walking the constraint graph from body to body.
#pragma once

#include "physics/solver/constraint_graph.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

/// One contact constraint, as a lane of a block.
struct ContactLane {
  ContactBlock* block;
  std::uint32_t lane;

  // The state indices of the two bodies.
  [[nodiscard]] std::uint32_t a() const { return block->read_a[lane]; }
  [[nodiscard]] std::uint32_t b() const { return block->read_b[lane]; }
  [[nodiscard]] std::uint32_t other_than(std::uint32_t state) const { return a() == state ? b() : a(); }

  /// Returns the normal that points away from the body with this state index.
  [[nodiscard]] Vec3 normal_from(std::uint32_t state) const {
    return a() == state ? block->normal[lane] : -block->normal[lane];
  }

  [[nodiscard]] bool is_impact() const { return (block->impact_lanes >> lane & 1U) != 0; }
  [[nodiscard]] bool is_flat_impact() const { return (block->flat_impact_lanes >> lane & 1U) != 0; }
  [[nodiscard]] bool has_high_mass_ratio() const { return (block->high_mass_ratio_lanes >> lane & 1U) != 0; }
};

/// Adjacency lists over the blocks of a constraint graph. It numbers the contacts by region, block and lane.
class ContactAdjacency {
 public:
  /// Makes room for the lists, which `add_region` then fills.
  void reset(ConstraintGraph& graph) {
    first_blocks_.assign(graph.region_count() + 1, 0);
    for (std::size_t region = 1; region < graph.region_count(); ++region)
      first_blocks_[region + 1] =
          first_blocks_[region] + static_cast<std::uint32_t>(graph.region(region).blocks().size());
    blocks_.resize(first_blocks_.back());
    next_ends_.resize(2 * block_lanes * blocks_.size());
    first_ends_.assign(graph.state_count(), no_index);
  }

  /// Adds the contacts of a region. Call it from `ConstraintGraph::for_each_region`.
  void add_region(std::uint32_t index, Region& region) {
    for (std::uint32_t number = first_blocks_[index]; ContactBlock & block : region.blocks()) {
      blocks_[number] = &block;
      for (std::uint32_t lane = 0; lane < block_lanes; ++lane) {
        const std::uint32_t end = 2 * (number * lane_count + lane);
        next_ends_[end] = std::exchange(first_ends_[block.write_a[lane]], end);
        next_ends_[end + 1] = std::exchange(first_ends_[block.write_b[lane]], end + 1);
      }
      ++number;
    }
  }

  /// Returns the number of a region's first contact. The others follow it, with gaps for unused lanes.
  [[nodiscard]] std::uint32_t first_of(std::size_t region) const { return first_blocks_[region] * lane_count; }

  [[nodiscard]] ContactLane operator[](std::uint32_t contact) const {
    return {blocks_[contact / lane_count], contact % lane_count};
  }

  /// Whether a body has more than `count` contacts.
  [[nodiscard]] bool has_more_contacts_than(std::uint32_t state, std::size_t count) const {
    std::uint32_t end = first_ends_[state];
    for (; end != no_index && count != 0; --count) end = next_ends_[end];
    return end != no_index;
  }

  /// Calls `visit(contact)` with the number of each contact of a body. A body that is not dynamic has none.
  template <class Visit>
  void for_contacts_of(std::uint32_t state, const Visit& visit) const {
    for (std::uint32_t end = first_ends_[state]; end != no_index; end = next_ends_[end]) visit(end / 2);
  }

 private:
  static constexpr std::uint32_t lane_count = block_lanes;

  // All blocks, and the position of each region's first among them.
  std::vector<ContactBlock*> blocks_;
  std::vector<std::uint32_t> first_blocks_;

  // A linked list for each state. Contact c has the ends 2c and 2c + 1.
  std::vector<std::uint32_t> first_ends_;
  std::vector<std::uint32_t> next_ends_;
};

}  // namespace throng::detail::physics
