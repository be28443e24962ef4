// A height field as a collision surface. Its triangles are generated on demand, so an edit has no mesh to rebuild.
// Everything here is in the shape's scaled local space, unless a comment says otherwise.
#pragma once

#include "physics/query/convex_cast.hpp"
#include "physics/shapes/packet_traversal.hpp"
#include "physics/shapes/transformed_shape.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace throng::detail::physics {

// These three are the halves for height fields of the functions in packet_traversal.hpp.
void add_height_field_packets(const TransformedShape& shape, const Box& box, std::vector<TrianglePacket>& packets);
void for_height_field_packets_along(const TransformedShape& shape, const Ray& ray, Vec3 half_size,
                                    const float& duration, PacketVisitor visit);
void for_height_field_packets_around(const TransformedShape& shape, Vec3 point, const float& distance,
                                     PacketVisitor visit);

/// Returns the first hit of a ray on either side of the surface.
[[nodiscard]] std::optional<CastHit> cast_ray_at_height_field(const TransformedShape& shape, const Ray& ray,
                                                              float duration);

/// The shortest way out of the solid layer under a height field's surface.
struct GroundExit {
  Vec3 direction;
  float distance;

  /// Whether it leads sideways into a hole, and not to the surface.
  bool is_into_hole;
};

/// Returns the way out for a point in that layer, and nothing for any other.
[[nodiscard]] std::optional<GroundExit> find_ground_exit(const TransformedShape& shape, Vec3 point);

/// Returns a checksum of the cells that overlap `box` with their solid layer, or 0 if there are none.
[[nodiscard]] std::uint64_t checksum_of_heights(const TransformedShape& shape, const Box& box);

/// Appends world-space boxes that enclose every cell that differs from `before`, as it was and as it is.
void add_edited_boxes(const TransformedShape& shape, const HeightField& before, std::vector<Box>& boxes);

}  // namespace throng::detail::physics
