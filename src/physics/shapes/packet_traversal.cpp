// A mesh has its packets ready in a BVH, and a height field generates them from its tiles.
#include "physics/shapes/packet_traversal.hpp"

#include "core/internal/assert.hpp"
#include "physics/shapes/height_field_shape.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

void visit_mesh_packet(const TransformedShape& mesh, std::uint32_t item, PacketVisitor visit) {
  const TrianglePacket& packet = mesh.geometry->packets[item];
  mesh.size == Vec3(1) ? visit(packet) : visit(packet.scaled(mesh.size));
}

}  // namespace

void find_packets(const TransformedShape& shape, const Box& box, PacketList& list) {
  THRONG_ASSERT(shape.has_packets());
  list.found.clear();
  list.storage.clear();
  if (shape.kind == ShapeKind::height_field) {
    add_height_field_packets(shape, box, list.storage);
  } else {
    list.items.clear();
    shape.geometry->bvh.query_box(shape.unscaled(box), list.items);
    std::ranges::sort(list.items);
    for (const std::uint32_t item : list.items) {
      const TrianglePacket& packet = shape.geometry->packets[item];
      shape.size == Vec3(1) ? list.found.push_back(&packet) : list.storage.push_back(packet.scaled(shape.size));
    }
  }
  for (const TrianglePacket& packet : list.storage) list.found.push_back(&packet);
}

void for_packets_along(const TransformedShape& shape, const Ray& ray, Vec3 half_size, const float& duration,
                       PacketVisitor visit) {
  THRONG_ASSERT(shape.has_packets());
  if (shape.kind == ShapeKind::height_field)
    return for_height_field_packets_along(shape, ray, half_size, duration, visit);
  shape.geometry->bvh.query_cast({ray.origin / shape.size, ray.direction / shape.size}, half_size / shape.size,
                                 duration, [&](std::uint32_t item) { visit_mesh_packet(shape, item, visit); });
}

void for_packets_around(const TransformedShape& shape, Vec3 point, const float& distance, PacketVisitor visit) {
  THRONG_ASSERT(shape.has_packets());
  if (shape.kind == ShapeKind::height_field) return for_height_field_packets_around(shape, point, distance, visit);
  float unscaled_distance = distance / min_component(shape.size);
  shape.geometry->bvh.query_nearest(point / shape.size, unscaled_distance, [&](std::uint32_t item) {
    visit_mesh_packet(shape, item, visit);
    unscaled_distance = distance / min_component(shape.size);
  });
}

}  // namespace throng::detail::physics
