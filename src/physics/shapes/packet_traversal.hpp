// The midphase of meshes and height fields, which finds their packets of triangles. Everything is in the shape's scaled
// local space, and each function gives the packets in an order that depends only on the shape and the query.
#pragma once

#include <throng/ecs/detail/erased_callable.hpp>

#include "physics/shapes/transformed_shape.hpp"
#include "physics/shapes/triangle_packet.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

/// The packet that it is given may not outlive the call.
using PacketVisitor = Callback<const TrianglePacket&>;

/// The result of `find_packets`, with the memory that it reuses.
struct PacketList {
  std::vector<const TrianglePacket*> found;

  /// The packets that had to be scaled or generated, and the items that a mesh's BVH gave.
  std::vector<TrianglePacket> storage;
  std::vector<std::uint32_t> items;
};

/// Replaces `list.found` with at least the packets that have a triangle in `box`.
void find_packets(const TransformedShape& shape, const Box& box, PacketList& list);

/// Visits the packets that a box of `half_size` may hit as its centre moves along `ray`, roughly nearest first. The
/// visitor may lower `duration` to prune the rest, and ends the traversal by making it negative.
void for_packets_along(const TransformedShape& shape, const Ray& ray, Vec3 half_size, const float& duration,
                       PacketVisitor visit);

/// Visits the packets that may lie within `distance` of `point`, roughly nearest first. The visitor may lower
/// `distance` in the same way.
void for_packets_around(const TransformedShape& shape, Vec3 point, const float& distance, PacketVisitor visit);

/// Calls `visit(packet)` for all packets, until it returns false.
template <class Visit>
void for_each_packet(const TransformedShape& shape, const Visit& visit) {
  float distance = infinity;
  for_packets_around(shape, Vec3(0), distance, [&](const TrianglePacket& packet) {
    if (!visit(packet)) distance = -1;
  });
}

}  // namespace throng::detail::physics
