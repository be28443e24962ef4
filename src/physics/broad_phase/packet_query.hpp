// Packet traversal of a BVH: up to eight nearby bodies descend the tree together, each in a SIMD lane. They visit
// almost the same nodes, so the packet costs little more than one query.
#pragma once

#include "physics/broad_phase/bvh.hpp"
#include "physics/solver/solver_body.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// Up to eight awake bodies. Bit i of a *lane mask* stands for `bodies[i]`.
struct BodyPacket {
  using Lanes = Bvh::Node::Lanes<float>;

  Bvh::Node::Lanes<std::int32_t> bodies{};
  std::size_t count = 0;

  // Their speculative bounds and the union of those, and their bounding spheres and velocities, by axis and then lane.
  std::array<Lanes, 3> min{};
  std::array<Lanes, 3> max{};
  Box bounds;
  std::array<Lanes, 3> centre{};
  std::array<Lanes, 3> velocity{};
  Lanes radius{};

  /// Adds a body with its box alone, which is enough for a query that tests no spheres.
  void add(std::uint32_t index, const Box& box) {
    THRONG_ASSERT(count < Bvh::width);
    bodies[count] = static_cast<std::int32_t>(index);
    set_lane(min, count, box.min);
    set_lane(max, count, box.max);
    bounds = merged(bounds, box);
    ++count;
  }

  void add(std::uint32_t index, const SolverBody& body, const Box& box) {
    add(index, box);
    set_lane(centre, count - 1, body.centre);
    set_lane(velocity, count - 1, body.velocity);
    radius[count - 1] = body.radius;
  }

  /// Widens every box by `margin` on all sides.
  void expand(float margin) {
    bounds = bounds.expanded(margin);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (float& value : min[axis]) value -= margin;
      for (float& value : max[axis]) value += margin;
    }
  }

 private:
  static void set_lane(std::array<Lanes, 3>& axes, std::size_t lane, Vec3 value) {
    axes[0][lane] = value.x;
    axes[1][lane] = value.y;
    axes[2][lane] = value.z;
  }
};

/// An item of a BVH, and the lane mask of the bodies that it is near.
struct PacketHit {
  std::uint32_t item;
  std::uint32_t lanes;
};

/// A cheap test that rejects most of the pairs whose boxes overlap only at their corners. It is symmetric to the bit,
/// and so is its SIMD form.
[[nodiscard]] inline bool bounding_spheres_overlap(const SolverBody& one, const SolverBody& other, float duration) {
  const float travel = std::sqrt(length_squared(one.velocity - other.velocity)) * duration;
  return length_squared(one.centre - other.centre) <= square(one.radius + other.radius + contact_margin + travel);
}

/// Appends the items whose boxes overlap those of the packet's bodies, in no fixed order.
void query_packet(const Bvh& bvh, const BodyPacket& packet, std::vector<PacketHit>& hits);

/// The same for the awake layer, whose items are `bodies`. It leaves out a body's own item, and those that fail
/// `bounding_spheres_overlap`. It gives up on a body that has more than `max_hits`, and returns the lane mask of those.
[[nodiscard]] std::uint32_t query_packet(const Bvh& bvh, const BodyPacket& packet, std::span<const SolverBody> bodies,
                                         float duration, std::int32_t max_hits, std::vector<PacketHit>& hits);

}  // namespace throng::detail::physics
