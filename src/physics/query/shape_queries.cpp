// Each query moves into the local space of the shape, finds the pieces or facets on its way, and tests those.
#include "physics/query/shape_queries.hpp"

#include "physics/narrow_phase/closest_points.hpp"
#include "physics/narrow_phase/surface_manifolds.hpp"
#include "physics/query/packet_queries.hpp"
#include "physics/shapes/height_field_shape.hpp"
#include "physics/shapes/packet_traversal.hpp"
#include "physics/shapes/voxel_shape.hpp"

#include <algorithm>
#include <array>

namespace throng::detail::physics {
namespace {

/// Keeps the earliest of the hits that it is given, and of equal ones the first.
class EarliestHit {
 public:
  explicit EarliestHit(float duration) : limit_(duration) {}

  [[nodiscard]] const float& limit() const { return limit_; }

  void add_hit(const std::optional<CastHit>& hit) {
    if (!hit || hit->time > limit_ || (best_ && hit->time == limit_)) return;
    best_ = hit;
    limit_ = hit->time;
  }

  [[nodiscard]] std::optional<CastHit> transformed_by(const RigidTransform& pose) const {
    if (!best_) return std::nullopt;
    return CastHit{best_->time, pose.transform_point(best_->point), pose.transform_direction(best_->normal),
                   best_->is_inside};
  }

 private:
  std::optional<CastHit> best_;
  float limit_;
};

/// Calls `visit(piece)` for the convex pieces that a moving box may hit. Everything is in the shape's local space.
template <class Visit>
void for_pieces_along(const TransformedShape& local, const Ray& ray, Vec3 half_size, const float& duration,
                      const Visit& visit) {
  if (local.piece_count() > 1 && min_component(local.size) == max_component(local.size))
    return local.geometry->bvh.query_cast({ray.origin / local.size, ray.direction / local.size}, half_size / local.size,
                                          duration, [&](std::uint32_t index) { visit(local.piece(index)); });
  for (std::uint32_t index = 0; index < local.piece_count(); ++index) visit(local.piece(index));
}

/// Calls `visit(facet)` for the voxel facets near the path of a moving box. It bisects the path until a segment is
/// empty or short. The segments lie on a fixed grid of times, so that the order does not depend on the voxels' loose
/// bounds.
template <class Visit>
void for_voxel_facets_along(const TransformedShape& local, const Box& box, Vec3 direction, const float& duration,
                            Scratch& scratch, const Visit& visit) {
  const Box bounds = local.bounds();
  const TimeInterval inside =
      ray_box_interval({bounds.min - box.max, bounds.max - box.min}, {Vec3(0), direction}, std::min(duration, huge));
  if (inside.first > inside.last) return;
  const float shortest =
      std::min(std::max(2 * max_component(local.size), max_component(box.size())) / length(direction), huge);

  const auto search = [&](const auto& self, float start, float length) -> void {
    if (start > std::min(duration, inside.last) || start + length < inside.first) return;
    const Box path = swept({box.min + direction * start, box.max + direction * start},
                           direction * std::min(length, duration - start));
    if (length > shortest && start + length / 2 > start) {
      if (!has_blocks_in(local, path)) return;
      self(self, start, length / 2);
      return self(self, start + length / 2, length / 2);
    }
    find_facets(local, path, scratch);
    for (const Facet& facet : scratch.facets) {
      const Box facet_bounds = facet.bounds();
      const TimeInterval interval =
          ray_box_interval({facet_bounds.min - box.max, facet_bounds.max - box.min}, {Vec3(0), direction}, duration);
      if (interval.first <= interval.last) visit(facet);
    }
  };
  float total_time = shortest;
  while (total_time < inside.last) total_time *= 2;
  search(search, 0, total_time);
}

/// Calls `visit(facet)` for the voxel facets within `distance` of a point. It bisects a box around the point, and
/// searches the nearer half first.
template <class Visit>
void for_voxel_facets_around(const TransformedShape& local, Vec3 point, const float& distance, Scratch& scratch,
                             const Visit& visit) {
  const auto distance_to = [&](const Box& box) { return length(box.closest_point(point) - point); };
  const auto search = [&](const auto& self, const Box& box) -> void {
    if (distance_to(box) > distance || !has_blocks_in(local, box)) return;
    const Vec3 cells = box.size() / local.size;
    const int axis = max_component(cells) == cells.x ? 0 : (max_component(cells) == cells.y ? 1 : 2);
    const float middle = box.centre()[axis];
    if (cells[axis] <= 4 || middle == box.min[axis] || middle == box.max[axis]) {
      find_facets(local, box, scratch);
      for (const Facet& facet : scratch.facets) {
        if (distance_to(facet.bounds().expanded(1e-3F)) <= distance) visit(facet);
      }
      return;
    }
    std::array halves{box, box};
    halves[0].max[axis] = halves[1].min[axis] = middle;
    if (point[axis] > middle) std::swap(halves[0], halves[1]);
    for (const Box& half : halves) self(self, half);
  };
  float radius = max_component(local.size);
  while (radius < std::min(distance, huge) && !has_blocks_in(local, Box::around(point, Vec3(radius)))) radius *= 2;
  search(search, Box::around(point, Vec3(2 * (radius + max_component(local.size)))));
}

std::optional<CastHit> closest_point_of(const ConvexProxy& convex, const ConvexProxy& point) {
  const GjkResult nearest = closest_points(convex, point);
  if (nearest.distance <= convex.radius()) return CastHit{0, point.vertices()[0], Vec3(0), true};
  return CastHit{nearest.distance - convex.radius(), nearest.point_a + nearest.direction * convex.radius(),
                 nearest.direction};
}

}  // namespace

std::optional<CastHit> cast_shape(const TransformedShape& obstacle, const ShapeCast& cast, float duration,
                                  Scratch& scratch) {
  const TransformedShape local = obstacle.at_origin();
  const ConvexShape piece = cast.piece.relative_to(obstacle.pose);
  const Vec3 direction = inverse_rotate(obstacle.pose.rotation, cast.direction);
  const ConvexProxy moving(piece);
  EarliestHit earliest(duration);
  const auto test = [&](const auto& part) {
    const std::optional<CastHit> hit = cast_shape(part, moving, direction, earliest.limit());
    if (hit && !(hit->is_inside && cast.ignores_overlaps)) earliest.add_hit(hit);
  };
  if (local.piece_count() == 1) {
    test(local.piece(0));
  } else if (local.has_packets()) {
    const SweptBounds bounds = SweptBounds::of(piece, direction);
    const auto test_packet = [&](const TrianglePacket& packet) {
      bound_impacts(packet, bounds, earliest.limit()).for_each_until(earliest.limit(), [&](std::size_t lane) {
        test(packet.facet(lane));
      });
    };
    for_packets_along(local, {bounds.centre, direction}, bounds.half_size() + 1e-3F, earliest.limit(), test_packet);
  } else if (local.kind != ShapeKind::voxels) {
    const Box box = piece.bounds().expanded(1e-3F);
    for_pieces_along(local, {box.centre(), direction}, 0.5F * box.size(), earliest.limit(), test);
  } else if (!is_inside_block(local, piece.pose.position)) {
    for_voxel_facets_along(local, piece.bounds().expanded(1e-3F), direction, earliest.limit(), scratch, test);
  } else if (!cast.ignores_overlaps) {
    earliest.add_hit(CastHit::inside(piece.pose.position, direction));
  }
  return earliest.transformed_by(obstacle.pose);
}

std::optional<CastHit> cast_ray(const TransformedShape& obstacle, const Ray& ray, float duration) {
  if (obstacle.piece_count() == 1) return cast_ray(obstacle.piece(0), ray, duration);
  const TransformedShape local = obstacle.at_origin();
  const Ray local_ray{to_local(obstacle.pose, ray.origin), inverse_rotate(obstacle.pose.rotation, ray.direction)};
  EarliestHit earliest(duration);
  if (local.kind == ShapeKind::mesh) {
    for_packets_along(local, local_ray, Vec3(0), earliest.limit(), [&](const TrianglePacket& packet) {
      const LaneTimes hits = cast_ray_at_packet(packet, local_ray, earliest.limit());
      hits.for_each_until(earliest.limit(), [&](std::size_t lane) {
        const Vec3 normal = packet.normal(lane);
        earliest.add_hit(CastHit{hits.times[lane], local_ray.at(hits.times[lane]),
                                 dot(normal, local_ray.direction) < 0 ? normal : -normal});
      });
    });
  } else if (local.kind == ShapeKind::height_field) {
    earliest.add_hit(cast_ray_at_height_field(local, local_ray, duration));
  } else if (local.kind == ShapeKind::voxels) {
    earliest.add_hit(cast_ray_at_voxels(local, local_ray, duration));
  } else {
    for_pieces_along(local, local_ray, Vec3(0), earliest.limit(),
                     [&](const ConvexShape& piece) { earliest.add_hit(cast_ray(piece, local_ray, earliest.limit())); });
  }
  return earliest.transformed_by(obstacle.pose);
}

std::optional<CastHit> closest_point_of(const TransformedShape& shape, Vec3 point, float max_distance,
                                        Scratch& scratch) {
  const TransformedShape local = shape.at_origin();
  const Vec3 local_point = to_local(shape.pose, point);
  const ConvexProxy probe(ConvexShape::sphere(local_point, 0));
  EarliestHit nearest(max_distance);
  const auto test = [&](const auto& part) { nearest.add_hit(closest_point_of(ConvexProxy(part), probe)); };
  if (local.has_packets()) {
    for_packets_around(local, local_point, nearest.limit(), [&](const TrianglePacket& packet) {
      bound_distances(packet, local_point, nearest.limit()).for_each_until(nearest.limit(), [&](std::size_t lane) {
        test(packet.facet(lane));
      });
    });
  } else if (local.kind != ShapeKind::voxels) {
    for (std::uint32_t index = 0; index < local.piece_count(); ++index) test(local.piece(index));
  } else if (is_inside_block(local, local_point)) {
    nearest.add_hit(CastHit{0, local_point, Vec3(0), true});
  } else {
    for_voxel_facets_around(local, local_point, nearest.limit(), scratch, test);
  }
  return nearest.transformed_by(shape.pose);
}

}  // namespace throng::detail::physics
