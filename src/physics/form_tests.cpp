#include "physics/form_tests.hpp"

#include "physics/voxel_surface.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

Form at_origin(Form form) {
  form.pose = {};
  return form;
}

/// Calls `visit(piece)` for the pieces of b that may lie within a margin of a. All is in a's own space.
template <class Visit>
void for_pieces_near(const Form& a, Form b, const RigidTransform& pose_of_b, float margin, Spare& spare,
                     const Visit& visit) {
  b.pose = pose_of_b;
  if (b.piece_count() == 1) return visit(b.piece(0));
  b.for_pieces_in(a.bounds().expanded(margin), spare.indices,
                  [&](std::uint32_t /*index*/, const Convex& piece) { visit(piece); });
}

/// The earliest of the strikes that it is offered. Of equal ones, the first.
class Earliest {
 public:
  explicit Earliest(float duration) : limit_(duration) {}

  [[nodiscard]] const float& limit() const { return limit_; }

  void offer(const std::optional<Strike>& strike) {
    if (!strike || strike->time > limit_ || (best_ && strike->time == limit_)) return;
    best_ = strike;
    limit_ = strike->time;
  }

  [[nodiscard]] std::optional<Strike> placed_at(const RigidTransform& pose) const {
    if (!best_) return std::nullopt;
    return Strike{best_->time, pose.transform_point(best_->point), pose.transform_direction(best_->normal),
                  best_->is_inside};
  }

 private:
  std::optional<Strike> best_;
  float limit_;
};

/// Calls `visit(index)` for the pieces or triangles that a box may meet on its way, in the form's own space.
template <class Visit>
void for_items_along(const Form& own, const Ray& ray, Vec3 half_size, const float& duration, const Visit& visit) {
  if (own.kind == ShapeKind::mesh || (own.piece_count() > 1 && least_of(own.size) == most_of(own.size)))
    return own.geometry->tree.along({ray.origin / own.size, ray.direction / own.size}, half_size / own.size, duration,
                                    visit);
  for (std::uint32_t index = 0; index < own.piece_count(); ++index) visit(index);
}

/// Calls `visit(facet)` for the facets near a box's way through voxels. It halves the way until a stretch is empty or
/// short. The stretches lie on a fixed grid of times, so that the order does not depend on the voxels' loose bounds.
template <class Visit>
void for_voxel_facets_along(const Form& own, const Box& box, Vec3 direction, const float& duration, Spare& spare,
                            const Visit& visit) {
  const Box bounds = own.bounds();
  const TimeSpan inside =
      time_in({bounds.min - box.max, bounds.max - box.min}, {Vec3(0), direction}, std::min(duration, huge));
  if (inside.first > inside.last) return;
  const float shortest = std::min(std::max(2 * most_of(own.size), most_of(box.size())) / length(direction), huge);

  const auto search = [&](const auto& self, float start, float length) -> void {
    if (start > std::min(duration, inside.last) || start + length < inside.first) return;
    const Box way = swept({box.min + direction * start, box.max + direction * start},
                          direction * std::min(length, duration - start));
    if (length > shortest && start + length / 2 > start) {
      if (!has_blocks_in(own, way)) return;
      self(self, start, length / 2);
      return self(self, start + length / 2, length / 2);
    }
    find_facets(own, way, spare);
    for (const Facet& facet : spare.facets) {
      const Box near = facet.bounds();
      const TimeSpan meets = time_in({near.min - box.max, near.max - box.min}, {Vec3(0), direction}, duration);
      if (meets.first <= meets.last) visit(facet);
    }
  };
  float whole = shortest;
  while (whole < inside.last) whole *= 2;
  search(search, 0, whole);
}

/// The same for those near a point. It halves a box around the point, and looks into the nearer half first.
template <class Visit>
void for_voxel_facets_around(const Form& own, Vec3 point, const float& distance, Spare& spare, const Visit& visit) {
  const auto distance_to = [&](const Box& box) { return length(box.closest_point(point) - point); };
  const auto search = [&](const auto& self, const Box& box) -> void {
    if (distance_to(box) > distance || !has_blocks_in(own, box)) return;
    const Vec3 cells = box.size() / own.size;
    const int axis = most_of(cells) == cells.x ? 0 : (most_of(cells) == cells.y ? 1 : 2);
    const float middle = box.centre()[axis];
    if (cells[axis] <= 4 || middle == box.min[axis] || middle == box.max[axis]) {
      find_facets(own, box, spare);
      for (const Facet& facet : spare.facets) {
        if (distance_to(facet.bounds().expanded(1e-3F)) <= distance) visit(facet);
      }
      return;
    }
    std::array halves{box, box};
    halves[0].max[axis] = halves[1].min[axis] = middle;
    if (point[axis] > middle) std::swap(halves[0], halves[1]);
    for (const Box& half : halves) self(self, half);
  };
  float radius = most_of(own.size);
  while (radius < std::min(distance, huge) && !has_blocks_in(own, Box::around(point, Vec3(radius)))) radius *= 2;
  search(search, Box::around(point, Vec3(2 * (radius + most_of(own.size)))));
}

std::optional<Strike> closest_point_of(const Solid& solid, const Solid& point) {
  const Nearest nearest = nearest_points(solid, point);
  if (nearest.distance <= solid.radius()) return Strike{0, point.corners()[0], Vec3(0), true};
  return Strike{nearest.distance - solid.radius(), nearest.on_a + nearest.direction * solid.radius(),
                nearest.direction};
}

}  // namespace

void add_patches(const Form& a, const Form& b, const RigidTransform& pose_of_b, float margin, Spare& spare,
                 std::vector<Patch>& patches) {
  const Form own = at_origin(a);
  Touch touch;
  for_pieces_near(own, b, pose_of_b, margin, spare, [&](const Convex& piece) {
    if (own.is_surface()) return add_surface_patches(own, piece, margin, spare, patches);
    const auto add = [&](std::uint32_t /*index*/, const Convex& other) {
      if (touch.find(other, piece, margin)) patches.push_back(Patch::of(touch.normal, touch.points()));
    };
    if (own.piece_count() == 1) return add(0, own.piece(0));
    own.for_pieces_in(piece.bounds().expanded(margin), spare.indices, add);
  });
}

bool overlap(const Form& a, const Form& b, Spare& spare) {
  if (b.is_surface()) return !a.is_surface() && overlap(b, a, spare);
  const Form own = at_origin(a);
  bool found = false;
  for_pieces_near(own, b, into(a.pose, b.pose), 0, spare, [&](const Convex& piece) {
    found = found || (own.kind == ShapeKind::voxels && is_buried(own, piece.pose.position));
    if (found) return;
    const Solid solid(piece);
    const auto meets = [&](const auto& other) { return gap_between(Solid(other), solid) <= 0; };
    if (own.is_surface()) {
      find_facets(own, piece.bounds(), spare);
      found = std::ranges::any_of(spare.facets, meets);
    } else {
      own.for_pieces_in(piece.bounds(), spare.indices,
                        [&](std::uint32_t /*index*/, const Convex& other) { found = found || meets(other); });
    }
  });
  return found;
}

std::optional<Strike> sweep_at(const Form& obstacle, const Sweep& sweep, float duration, Spare& spare) {
  const Form own = at_origin(obstacle);
  const Convex piece = sweep.piece.seen_from(obstacle.pose);
  const Vec3 direction = unturned(obstacle.pose.rotation, sweep.direction);
  const Solid mover(piece);
  const Box box = piece.bounds().expanded(1e-3F);
  Earliest earliest(duration);
  const auto test = [&](const auto& part) {
    const std::optional<Strike> strike = sweep_at(Solid(part), mover, direction, earliest.limit());
    if (strike && !(strike->is_inside && sweep.ignores_overlaps)) earliest.offer(strike);
  };
  if (own.kind != ShapeKind::voxels) {
    for_items_along(own, {box.centre(), direction}, 0.5F * box.size(), earliest.limit(), [&](std::uint32_t index) {
      own.is_surface() ? test(facet_of(own, index)) : test(own.piece(index));
    });
  } else if (!is_buried(own, piece.pose.position)) {
    for_voxel_facets_along(own, box, direction, earliest.limit(), spare, test);
  } else if (!sweep.ignores_overlaps) {
    earliest.offer(Strike::inside(piece.pose.position, direction));
  }
  return earliest.placed_at(obstacle.pose);
}

std::optional<Strike> ray_at(const Form& obstacle, const Ray& ray, float duration) {
  const Form own = at_origin(obstacle);
  const Ray seen{into(obstacle.pose, ray.origin), unturned(obstacle.pose.rotation, ray.direction)};
  Earliest earliest(duration);
  if (own.kind == ShapeKind::voxels) earliest.offer(ray_at_voxels(own, seen, duration));
  for_items_along(own, seen, Vec3(0), earliest.limit(), [&](std::uint32_t index) {
    if (!own.is_surface()) return earliest.offer(ray_at(own.piece(index), seen, earliest.limit()));
    const Facet facet = facet_of(own, index);
    if (const std::optional<float> time = facet.hit(seen, earliest.limit()))
      earliest.offer(
          Strike{*time, seen.at(*time), dot(facet.normal, seen.direction) < 0 ? facet.normal : -facet.normal});
  });
  return earliest.placed_at(obstacle.pose);
}

std::optional<Strike> closest_point_of(const Form& form, Vec3 point, float max_distance, Spare& spare) {
  const Form own = at_origin(form);
  const Vec3 seen = into(form.pose, point);
  const Solid probe(Convex::ball(seen, 0));
  Earliest nearest(max_distance);
  const auto test = [&](const auto& part) { nearest.offer(closest_point_of(Solid(part), probe)); };
  if (own.kind == ShapeKind::mesh) {
    float unscaled = max_distance / least_of(own.size);
    own.geometry->tree.around(seen / own.size, unscaled, [&](std::uint32_t index) {
      test(facet_of(own, index));
      unscaled = nearest.limit() / least_of(own.size);
    });
  } else if (own.kind != ShapeKind::voxels) {
    for (std::uint32_t index = 0; index < own.piece_count(); ++index) test(own.piece(index));
  } else if (is_buried(own, seen)) {
    nearest.offer(Strike{0, seen, Vec3(0), true});
  } else {
    for_voxel_facets_around(own, seen, nearest.limit(), spare, test);
  }
  return nearest.placed_at(form.pose);
}

}  // namespace throng::detail::physics
