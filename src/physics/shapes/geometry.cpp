// Validates and builds shape geometry, and converts it to and from the bytes that saves and scenes hold.
#include "physics/shapes/geometry.hpp"

#include <throng/jobs/hash.hpp>

#include "core/internal/bytes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace throng::detail::physics {
namespace {

void set_parts(Geometry& geometry, std::vector<Part> parts) {
  std::vector<Box> boxes(parts.size());
  std::ranges::transform(parts, boxes.begin(), [](const Part& part) { return part.convex(Vec3(1), {}).bounds(); });
  for (const Box& box : boxes) geometry.bounds.add(box);
  geometry.bvh.build(boxes);
  geometry.parts = std::move(parts);
}

void set_triangles(Geometry& geometry, std::vector<Vec3> vertices, std::vector<Triangle> triangles) {
  geometry.packets = packets_of(vertices, triangles);
  std::vector<Box> boxes(geometry.packets.size());
  std::ranges::transform(geometry.packets, boxes.begin(), &TrianglePacket::bounds);
  for (const Box& box : boxes) geometry.bounds.add(box);
  geometry.bvh.build(boxes);
  geometry.vertices = std::move(vertices);
  geometry.triangles = std::move(triangles);
}

/// With M as the mirroring, the part's rotation R becomes M R M, and the part is mirrored by M along its own axes.
Part mirrored_part(const Part& part, Vec3 signs) {
  const Quat& rotation = part.placement.rotation;
  const Vec3 axis = vector_part(rotation) * signs * (signs.x * signs.y * signs.z);
  return {part.kind, part.size * signs, {part.placement.position * signs, Quat(rotation.w, axis)}, part.hull};
}

/// Returns what is wrong with a part, or null if it is valid.
const char* fault_of_part(const Part& part) {
  if (part.hull != nullptr ? part.kind != ShapeKind::hull : !is_primitive(part.kind))
    return "is not a box, sphere, capsule, cylinder or hull";
  if (!in_range(part.size, min_shape_size, max_shape_size)) return "has a size that is out of range";
  if (!in_range(part.placement.position, -max_shape_size, max_shape_size)) return "has a position that is out of range";
  return in_range(norm_squared(part.placement.rotation), 0.999F, 1.001F) ? nullptr : "has no valid rotation";
}

template <class T>
void append_list(std::vector<std::byte>& out, const std::vector<T>& values) {
  append_value(out, static_cast<std::uint32_t>(values.size()));
  append_bytes(out, std::as_bytes(std::span(values)));
}

template <class T>
std::vector<T> read_list(ByteReader& reader) {
  const Bytes bytes = reader.take(sizeof(T) * reader.read<std::uint32_t>());
  std::vector<T> values(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(values)).begin());
  return values;
}

/// A part as files store it. The source points of the hulls follow the list of all parts.
struct StoredPart {
  std::uint32_t kind;
  Vec3 size;
  RigidTransform placement;
};

}  // namespace

Result<SharedGeometry> Geometry::of_parts(std::vector<Part> parts) {
  if (parts.empty() || parts.size() > max_compound_parts)
    return failure(fmt::format("a compound has from 1 to {} parts, and this has {}", max_compound_parts, parts.size()));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (const char* fault = fault_of_part(parts[i])) return failure(fmt::format("part {} {}", i, fault));
  }
  const auto geometry = std::make_shared<Geometry>();
  set_parts(*geometry, std::move(parts));
  return SharedGeometry{geometry};
}

Result<SharedGeometry> Geometry::of_triangles(std::vector<Vec3> vertices, std::vector<Triangle> triangles) {
  if (triangles.size() > max_shape_triangles)
    return failure(
        fmt::format("the mesh has {} triangles, and the limit is {}", triangles.size(), max_shape_triangles));
  if (!std::ranges::all_of(vertices, [](Vec3 vertex) { return in_range(vertex, -max_shape_size, max_shape_size); }))
    return failure(fmt::format("a vertex of the mesh is not finite, or lies beyond {} m", max_shape_size));
  for (const Triangle& triangle : triangles) {
    if (const std::uint32_t highest = std::ranges::max(triangle); highest >= vertices.size())
      return failure(fmt::format("the mesh has {} vertices, and the index {}", vertices.size(), highest));
  }
  std::erase_if(triangles, [&](const Triangle& each) {
    return length_squared(cross(vertices[each[1]] - vertices[each[0]], vertices[each[2]] - vertices[each[0]])) < 1e-20F;
  });
  if (triangles.empty()) return failure("the mesh has no triangle with any area");

  const auto geometry = std::make_shared<Geometry>();
  set_triangles(*geometry, std::move(vertices), std::move(triangles));
  return SharedGeometry{geometry};
}

const Geometry& Geometry::mirrored(MirroredAxes axes) const {
  THRONG_ASSERT(axes >= 1 && axes <= mirror_images_.size());
  MirrorImage& image = mirror_images_[axes - 1U];
  std::call_once(image.is_built, [&] {
    const Vec3 signs = signs_of(axes);
    image.geometry = std::make_unique<Geometry>();
    if (parts.empty()) {
      std::vector<Vec3> points = vertices;
      for (Vec3& point : points) point *= signs;
      set_triangles(*image.geometry, std::move(points), triangles);
    } else {
      std::vector<Part> pieces = parts;
      for (Part& piece : pieces) piece = mirrored_part(piece, signs);
      set_parts(*image.geometry, std::move(pieces));
    }
  });
  return *image.geometry;
}

bool is_valid(const Shape& shape, Vec3 size) {
  if (!in_range(size, min_shape_size, max_shape_size)) return false;
  const Geometry* geometry = geometry_of(shape);
  switch (shape.kind) {
    case ShapeKind::hull:
    case ShapeKind::compound: return geometry != nullptr && !geometry->parts.empty();
    case ShapeKind::mesh: return geometry != nullptr && !geometry->triangles.empty();
    default: return is_primitive(shape.kind) || has_cells(shape.kind);
  }
}

std::uint64_t hash_of_geometry(const SharedGeometry& geometry) {
  const std::vector<std::byte> bytes = bytes_of_geometry(geometry);
  return hash_bytes(bytes.data(), bytes.size());
}

std::vector<std::byte> bytes_of_geometry(const SharedGeometry& geometry) {
  std::vector<std::byte> bytes;
  if (geometry.data == nullptr) return bytes;
  std::vector<StoredPart> stored;
  for (const Part& part : geometry.data->parts)
    stored.push_back({static_cast<std::uint32_t>(part.kind), part.size, part.placement});
  append_list(bytes, geometry.data->vertices);
  append_list(bytes, geometry.data->triangles);
  append_list(bytes, stored);
  for (const Part& part : geometry.data->parts) {
    if (part.hull != nullptr) append_list(bytes, part.hull->source);
  }
  return bytes;
}

Result<SharedGeometry> geometry_from_bytes(Bytes bytes) {
  if (bytes.empty()) return SharedGeometry{};
  constexpr const char* damaged = "the geometry of a shape is damaged";
  ByteReader reader(bytes);
  std::vector<Vec3> vertices = read_list<Vec3>(reader);
  std::vector<Triangle> triangles = read_list<Triangle>(reader);
  std::vector<Part> parts;
  for (const StoredPart& stored : read_list<StoredPart>(reader)) {
    if (stored.kind > static_cast<std::uint32_t>(ShapeKind::cylinder) || parts.size() == max_compound_parts)
      return failure(damaged);
    Part& part = parts.emplace_back(Part{static_cast<ShapeKind>(stored.kind), stored.size, stored.placement, nullptr});
    if (part.kind != ShapeKind::hull) continue;
    Result<ConvexHull> hull = ConvexHull::of(read_list<Vec3>(reader));
    if (!hull) return failure(hull.error().message);
    part.hull = std::make_shared<ConvexHull>(std::move(*hull));
  }
  if (reader.has_overrun() || reader.left() != 0 || parts.empty() == triangles.empty()) return failure(damaged);
  return parts.empty() ? Geometry::of_triangles(std::move(vertices), std::move(triangles))
                       : Geometry::of_parts(std::move(parts));
}

}  // namespace throng::detail::physics
