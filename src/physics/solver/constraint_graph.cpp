// Assigns bodies and constraints to regions, and colours the constraints.
#include "physics/solver/constraint_graph.hpp"

#include "core/internal/assert.hpp"
#include "physics/prefetch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace throng::detail::physics {
namespace {

/// Two cache lines of unused states lie between regions, to prevent false sharing.
constexpr std::uint32_t padding_states = 4;

/// Greedy graph colouring of a region's edges, and a counting sort of them into lanes, by colour and then by kind.
class Colouring {
 public:
  /// Gives each edge the lowest colour that neither of its bodies has yet. `colours_in_use` is all 0 before and after.
  Colouring(Region& region, std::span<std::uint64_t> colours_in_use) {
    for (GraphEdge& edge : region.edges) {
      THRONG_ASSERT(edge.kind < kind_count);
      const std::uint64_t taken = colours_in_use[edge.write_a] | colours_in_use[edge.write_b];
      colours_in_use[edge.write_a] |= ~taken & (taken + 1);
      colours_in_use[edge.write_b] |= ~taken & (taken + 1);
      colours_in_use[region.dummy_state] = 0;
      edge.colour = static_cast<std::uint8_t>(std::countr_one(taken));
      ++buckets_[edge.colour][edge.kind];
    }
    for (const GraphEdge& edge : region.edges) colours_in_use[edge.write_a] = colours_in_use[edge.write_b] = 0;
  }

  /// Turns the count of each bucket into its first lane, and returns the number of blocks. Each colour starts a new
  /// block, and so does each kind, unless kinds can share one.
  std::size_t allocate_lanes(bool can_mix_kinds) {
    const auto whole_blocks = [](std::size_t lanes) { return (lanes + block_lanes - 1) / block_lanes * block_lanes; };
    std::size_t next = 0;
    for (std::size_t colour = 0; colour < buckets_.size(); ++colour) {
      for (std::uint32_t& bucket : buckets_[colour]) {
        next += std::size_t{std::exchange(bucket, static_cast<std::uint32_t>(next))} * stride_of(colour);
        if (!can_mix_kinds) next = whole_blocks(next);
      }
      next = whole_blocks(next);
    }
    return next / block_lanes;
  }

  /// Puts an edge into the next lane of its bucket, and returns the block.
  template <class Block>
  Block& place(const GraphEdge& edge, std::span<Block> blocks, Lanes<std::uint32_t> Block::* links) {
    std::uint32_t& position = buckets_[edge.colour][edge.kind];
    THRONG_ASSERT(position / block_lanes < blocks.size());
    Block& block = blocks[position / block_lanes];
    const std::size_t lane = position % block_lanes;
    position += stride_of(edge.colour);
    (block.*links)[lane] = edge.link;
    block.read_a[lane] = edge.read_a;
    block.read_b[lane] = edge.read_b;
    block.write_a[lane] = edge.write_a;
    block.write_b[lane] = edge.write_b;
    return block;
  }

 private:
  /// There is one colour for each bit of a mask. An edge that finds none free overflows into a block of its own.
  static constexpr std::size_t colour_count = 64;
  static constexpr std::size_t kind_count =
      std::max<std::size_t>(max_manifold_points + 1, static_cast<std::size_t>(JointLayout::none));

  static std::uint32_t stride_of(std::size_t colour) { return colour < colour_count ? 1 : block_lanes; }

  std::array<std::array<std::uint32_t, kind_count>, colour_count + 1> buckets_{};
};

/// Marks every lane of a block as unused.
template <class Block>
void clear_lanes(Block& block, Lanes<std::uint32_t>& links, const Region& region) {
  links.fill(no_index);
  block.read_a = block.read_b = {};
  block.write_a.fill(region.dummy_state);
  block.write_b.fill(region.dummy_state);
}

/// Returns where an item of work is. The items are the bodies, then the contacts, and then the joints.
Vec3 position_of_work(const Constraints& constraints, std::size_t item) {
  const auto centre_of_either = [&](std::uint32_t one, std::uint32_t other) {
    const bool is_dynamic = one != no_index && constraints.bodies[one].angular_weight != 0;
    return is_dynamic || other != no_index ? constraints.bodies[is_dynamic ? one : other].centre : Vec3(0);
  };
  if (item < constraints.bodies.size()) return constraints.bodies[item].centre;
  item -= constraints.bodies.size();
  if (item < constraints.links.size()) return centre_of_either(constraints.links[item].a, constraints.links[item].b);
  const JointLink& link = constraints.joints[item - constraints.links.size()];
  return centre_of_either(link.body, link.other);
}

}  // namespace

void ConstraintGraph::build(Scheduler& scheduler, const Constraints& constraints) {
  build_tree(constraints);
  locations_.resize(constraints.bodies.size());
  bodies_.fill(scheduler, "divide bodies", constraints.bodies.size(), region_count(), [&](std::size_t i) {
    const SolverBody& body = constraints.bodies[i];
    return locations_[i].leaf = body.angular_weight != 0 ? tree_.leaf_of(body.centre) : 0;
  });
  contacts_.fill(scheduler, "divide contacts", constraints.links.size(), region_count(),
                 [&](std::size_t i) { return region_of(constraints.links[i].a, constraints.links[i].b); });
  joints_.fill(scheduler, "divide joints", constraints.joints.size(), region_count(),
               [&](std::size_t i) { return region_of(constraints.joints[i].body, constraints.joints[i].other); });

  if (regions_.size() < region_count()) regions_.resize(region_count());
  std::uint32_t state = 1;
  for (std::uint32_t index = 0; index < region_count(); ++index) {
    regions_[index].first_state = state;
    regions_[index].dummy_state = state + bodies_.size_of(index);
    state = regions_[index].dummy_state + 1 + padding_states;
  }
  colours_in_use_.resize(state);
  THRONG_ASSERT(std::ranges::all_of(colours_in_use_, [](std::uint64_t colours) { return colours == 0; }));
  list_members(0);
}

void ConstraintGraph::build_tree(const Constraints& constraints) {
  // Smaller leaves would leave too many SIMD lanes empty, and pass too many constraints up to their ancestors.
  constexpr std::size_t min_bodies_per_leaf = 256;
  constexpr std::size_t min_work_per_leaf = 1024;
  constexpr std::size_t max_leaves = 1024;
  constexpr std::size_t samples_per_leaf = 48;
  const std::size_t work = constraints.bodies.size() + constraints.links.size() + constraints.joints.size();
  const std::size_t wanted = std::max(constraints.bodies.size() / min_bodies_per_leaf, work / min_work_per_leaf);
  const std::size_t leaf_count = std::bit_floor(std::clamp<std::size_t>(wanted, 1, max_leaves));

  // Sample at multiples of the golden ratio. Equal steps could line up with the rows of a regular stack.
  sample_.resize(leaf_count > 1 ? leaf_count * samples_per_leaf : 0);
  for (std::size_t i = 0; i < sample_.size(); ++i)
    sample_[i] = position_of_work(constraints, static_cast<std::uint32_t>(i * 0x9E37'79B9U) * work >> 32U);
  tree_.build(static_cast<std::uint32_t>(leaf_count), sample_);
}

void ConstraintGraph::list_members(std::uint32_t index) {
  Region& region = regions_[index];
  bodies_.copy(index, region.bodies);
  contacts_.copy(index, region.contacts);
  joints_.copy(index, region.joint_links);
  for (std::uint32_t state = region.first_state; const std::uint32_t body : region.bodies)
    locations_[body].state = state++;
}

void ConstraintGraph::fill_region(std::uint32_t index, const Constraints& constraints) {
  list_members(index);
  fill_contact_blocks(regions_[index], constraints.links);
  fill_joint_blocks(regions_[index], constraints.joints);
}

/// Contacts with equally many points are together, so that few lanes idle.
void ConstraintGraph::fill_contact_blocks(Region& region, std::span<const ContactLink> links) {
  region.edges.resize(region.contacts.size());
  for (std::size_t i = 0; i < region.contacts.size(); ++i) {
    prefetch<Intent::read>(links[ahead_of(i, region.contacts)]);
    const ContactLink& link = links[region.contacts[i]];
    connect(region.edges[i], region, region.contacts[i], link.a, link.b);
    region.edges[i].kind = link.count;
    region.edges[i].features = link.restitution > 0 ? 1 : 0;
  }
  Colouring colouring(region, colours_in_use_);
  region.block_count = colouring.allocate_lanes(true);
  if (region.block_storage.size() < region.block_count) region.block_storage.resize(region.block_count);
  for (std::size_t i = 0; i < region.block_count; ++i) {
    const ContactBlock& ahead = ahead_of(i, region.blocks());
    prefetch<Intent::write>(ahead.contacts);
    prefetch<Intent::write>(ahead.read_b);
    prefetch<Intent::write>(ahead.write_b);
    prefetch<Intent::write>(ahead.point_count);
    ContactBlock& block = region.blocks()[i];
    clear_lanes(block, block.contacts, region);
    block.point_count = 1;
    block.has_restitution = false;
  }
  for (const GraphEdge& edge : region.edges) {
    ContactBlock& block = colouring.place(edge, region.blocks(), &ContactBlock::contacts);
    block.point_count = std::max<std::size_t>(block.point_count, edge.kind);
    block.has_restitution = block.has_restitution || edge.features != 0;
  }
}

void ConstraintGraph::fill_joint_blocks(Region& region, std::span<const JointLink> links) {
  region.edges.clear();
  region.joint_block_count = 0;
  for (std::size_t i = 0; i < region.joint_links.size(); ++i) {
    prefetch<Intent::read>(links[ahead_of(i, region.joint_links)]);
    const std::uint32_t index = region.joint_links[i];
    THRONG_ASSERT(links[index].body != links[index].other);
    if (links[index].traits.layout == JointLayout::none) continue;
    GraphEdge& edge = region.edges.emplace_back();
    connect(edge, region, index, links[index].other, links[index].body);
    edge.kind = static_cast<std::uint8_t>(links[index].traits.layout);
    edge.features = links[index].traits.features;
  }
  if (region.edges.empty()) return;
  Colouring colouring(region, colours_in_use_);
  region.joint_block_count = colouring.allocate_lanes(false);
  if (region.joint_block_storage.size() < region.joint_block_count)
    region.joint_block_storage.resize(region.joint_block_count);
  for (JointBlock& block : region.joint_blocks()) {
    clear_lanes(block, block.joints, region);
    block.features = 0;
  }
  for (const GraphEdge& edge : region.edges) {
    JointBlock& block = colouring.place(edge, region.joint_blocks(), &JointBlock::joints);
    block.layout = static_cast<JointLayout>(edge.kind);
    block.features |= edge.features;
  }
}

}  // namespace throng::detail::physics
