// The constraint graph has a node for each dynamic body, and an edge for each contact and joint. It is partitioned
// twice:
//
// - into spatial regions (region_tree.hpp), which different threads solve
// - within a region, by greedy graph colouring, so that the constraints of one colour share no dynamic body and can
//   fill the lanes of a SIMD block; see Erin Catto, "SIMD Matters" (2024)
//
// Threads therefore synchronise once for each pass, and not once for each colour. The graph is rebuilt in every step.
#pragma once

#include <throng/jobs/scheduler.hpp>
#include <throng/physics/joint.hpp>

#include "physics/joints/joint_constraints.hpp"
#include "physics/solver/carrier_link.hpp"
#include "physics/solver/contact_constraints.hpp"
#include "physics/solver/parallel_buckets.hpp"
#include "physics/solver/region_tree.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace throng::detail::physics {

/// The bodies and the constraints of one step. It owns nothing. There is one link for each contact.
struct Constraints {
  std::span<const SolverBody> bodies;
  std::span<Contact> contacts;
  std::span<ContactLink> links;
  std::span<const JointLink> joints;
  std::span<const CarrierLink> carried = {};
};

/// A contact or a joint, as graph colouring sees it.
struct GraphEdge {
  /// The index of its link, and the state indices that it reads and writes.
  std::uint32_t link;
  std::uint32_t read_a;
  std::uint32_t read_b;
  std::uint32_t write_a;
  std::uint32_t write_b;

  /// The number of points of a contact, or the layout of a joint. The edges of a colour are sorted by it.
  std::uint8_t kind;
  std::uint8_t colour;

  /// Whether a contact has restitution, or the features of a joint.
  std::uint8_t features;
};

/// The bodies and constraints that one thread solves together. Only leaves have bodies. Region 0 is outside the tree:
/// it has the awake bodies that are not dynamic, and its constraints, which can move nothing, are not solved.
struct alignas(64) Region {
  /// The body indices of its bodies. Their states are consecutive, from `first_state` up to `dummy_state`.
  std::vector<std::uint32_t> bodies;
  std::uint32_t first_state = 0;

  /// The state that takes this region's writes to bodies that are not dynamic. Nothing reads it.
  std::uint32_t dummy_state = 0;

  // Indices into `Constraints::links` and `Constraints::joints`.
  std::vector<std::uint32_t> contacts;
  std::vector<std::uint32_t> joint_links;

  /// Scratch memory: the contacts or the joints while they are being coloured.
  std::vector<GraphEdge> edges;

  /// These lists only grow, and the counts say how many of their blocks are in use.
  std::vector<ContactBlock> block_storage;
  std::vector<JointBlock> joint_block_storage;
  std::size_t block_count = 0;
  std::size_t joint_block_count = 0;

  [[nodiscard]] std::span<ContactBlock> blocks() { return {block_storage.data(), block_count}; }
  [[nodiscard]] std::span<const ContactBlock> blocks() const { return {block_storage.data(), block_count}; }
  [[nodiscard]] std::span<JointBlock> joint_blocks() { return {joint_block_storage.data(), joint_block_count}; }
  [[nodiscard]] std::span<const JointBlock> joint_blocks() const {
    return {joint_block_storage.data(), joint_block_count};
  }
};

/// Assigns bodies and constraints to regions, and constraints to SIMD blocks.
///
/// It also gives each body a *state index*, its position in the solver's arrays. State 0 stands for everything static.
class ConstraintGraph {
 public:
  /// Builds the regions, and decides which one every body and constraint is in. Only region 0 is filled in.
  void build(Scheduler& scheduler, const Constraints& constraints);

  /// Lists the bodies and the constraints of a region, gives the bodies their states, colours the constraints, and
  /// fills in the link and state indices of the blocks. Call it from `for_each_region`.
  void fill_region(std::uint32_t index, const Constraints& constraints);

  /// Calls `visit(index)` in parallel for every region but region 0, each after the regions inside it.
  template <class Visit>
  void for_each_region(Scheduler& scheduler, std::string_view name, const Visit& visit) {
    tree_.for_each_bottom_up(scheduler, name, visit);
  }

  [[nodiscard]] std::size_t region_count() const { return 2 * std::size_t{tree_.leaf_count()}; }
  [[nodiscard]] Region& region(std::size_t index) { return regions_[index]; }

  [[nodiscard]] std::size_t state_count() const { return colours_in_use_.size(); }

  /// Returns the state index of a body index, or 0 for `no_index`.
  [[nodiscard]] std::uint32_t state_of(std::uint32_t body) const { return location_of(body).state; }

  /// Verifies that every body has a state of its own, that every constraint is in exactly one region, the lowest that
  /// holds its dynamic bodies, and that no block writes a body twice. Every region must have been filled in.
  void validate(const Constraints& constraints) const;

 private:
  struct BodyLocation {
    std::uint32_t state = 0;

    /// The leaf region of a dynamic body. It is 0 for any other, which no constraint writes and any region may read.
    std::uint32_t leaf = 0;
  };

  [[nodiscard]] BodyLocation location_of(std::uint32_t body) const {
    return body != no_index ? locations_[body] : BodyLocation{};
  }
  [[nodiscard]] std::uint32_t region_of(std::uint32_t one, std::uint32_t other) const {
    return RegionTree::common_region(location_of(one).leaf, location_of(other).leaf);
  }

  /// Sets the link and the state indices of an edge. It works in place, which spares the CPU a stalled copy.
  void connect(GraphEdge& edge, const Region& region, std::uint32_t link, std::uint32_t a, std::uint32_t b) const {
    const BodyLocation one = location_of(a);
    const BodyLocation other = location_of(b);
    edge.link = link;
    edge.read_a = one.state;
    edge.read_b = other.state;
    edge.write_a = one.leaf != 0 ? one.state : region.dummy_state;
    edge.write_b = other.leaf != 0 ? other.state : region.dummy_state;
  }

  void build_tree(const Constraints& constraints);
  void list_members(std::uint32_t index);
  void fill_contact_blocks(Region& region, std::span<const ContactLink> links);
  void fill_joint_blocks(Region& region, std::span<const JointLink> links);

  template <class Block>
  void validate_lane(const Region& region, const Block& block, std::size_t lane, std::uint32_t a,
                     std::uint32_t b) const;
  void validate_bodies(std::span<const SolverBody> bodies) const;
  void validate_contact_blocks(const Region& region, std::span<const ContactLink> links) const;
  void validate_joint_blocks(const Region& region, std::span<const JointLink> links) const;

  RegionTree tree_;
  std::vector<Vec3> sample_;

  // The indices of the bodies, the contacts and the joints, by region.
  ParallelBuckets bodies_;
  ParallelBuckets contacts_;
  ParallelBuckets joints_;

  /// This list only grows, and its first `region_count()` regions are in use.
  std::vector<Region> regions_;

  /// Where each body is in the graph, by body index.
  std::vector<BodyLocation> locations_;

  /// For each state, a bit for each colour that the body has in the region that is being coloured. Otherwise it is 0.
  std::vector<std::uint64_t> colours_in_use_;
};

}  // namespace throng::detail::physics
