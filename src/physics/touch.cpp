#include "physics/touch.hpp"

#include "physics/distance.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Faces hold a body still and edges let it rock, so an edge must be clearly better.
bool prefers_edges(float edge_gap, float face_gap) { return edge_gap > face_gap + 0.05F * std::abs(face_gap) + 1e-3F; }

/// A polygon, a segment or a point, which planes cut down.
class Outline {
 public:
  /// The face of a solid that looks most against a normal, or all of a solid without faces.
  Outline(const Solid& solid, Vec3 normal) {
    if (solid.face_count() == 0) {
      for (const Vec3 corner : solid.corners()) (*current_)[count_++] = corner;
    } else {
      for (const std::uint8_t corner : solid.rim(solid.face_toward(-normal)))
        (*current_)[count_++] = solid.corners()[corner];
    }
    is_closed_ = count_ > 2;
  }
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  [[nodiscard]] std::span<const Vec3> corners() const { return {current_->data(), count_}; }

  /// Keeps what is behind a plane.
  void cut(Vec3 origin, Vec3 outward) {
    if (count_ == 0) return;
    Corners& kept = current_ == &buffers_[0] ? buffers_[1] : buffers_[0];
    std::size_t count = 0;
    Vec3 from = is_closed_ ? corners().back() : corners().front();
    float from_height = dot(from - origin, outward);
    for (const Vec3 to : corners()) {
      const float to_height = dot(to - origin, outward);
      if (count + 2 > kept.size()) break;
      if ((from_height < 0 && to_height > 0) || (from_height > 0 && to_height < 0))
        kept[count++] = from + (to - from) * (from_height / (from_height - to_height));
      if (to_height <= 0) kept[count++] = to;
      from = to;
      from_height = to_height;
    }
    current_ = &kept;
    count_ = count;
  }

 private:
  using Corners = std::array<Vec3, 2 * max_hull_corners>;

  std::array<Corners, 2> buffers_;
  Corners* current_ = buffers_.data();
  std::size_t count_ = 0;
  bool is_closed_ = false;
};

/// The point of b's edge that is nearest to the line of a's.
Vec3 crossing_of(const Solid& a, const Solid& b, const EdgeGap& edges) {
  const Vec3 start = a.corners()[edges.of_a.from];
  const Vec3 across = cross(a.corners()[edges.of_a.to] - start, edges.normal);
  const Vec3 from = b.corners()[edges.of_b.from];
  const Vec3 along = b.corners()[edges.of_b.to] - from;
  return from + along * std::clamp(dot(start - from, across) / dot(along, across), 0.0F, 1.0F);
}

float distance_to_edge(const Solid& solid, HullEdge edge, Vec3 point) {
  const Vec3 offset = point - solid.corners()[edge.from];
  const Vec3 along = solid.corners()[edge.to] - solid.corners()[edge.from];
  return length(offset - along * std::clamp(dot(offset, along) / dot(along, along), 0.0F, 1.0F));
}

/// From a box to a point, in the box's space.
Plane nearest_side_of_box(Vec3 half, Vec3 point) {
  const Vec3 outside = point - glm::clamp(point, -half, half);
  if (const float distance = length(outside); distance > 1e-6F) return {outside / distance, distance};
  const Vec3 heights = glm::abs(point) - half;
  int axis = heights.y >= heights.x ? 1 : 0;
  if (heights.z > heights[axis]) axis = 2;
  Vec3 normal(0);
  normal[axis] = point[axis] < 0 ? -1 : 1;
  return {normal, heights[axis]};
}

}  // namespace

bool Touch::find(const Convex& a, const Convex& b, float margin) {
  count_ = 0;
  if (a.kind == ShapeKind::box && b.kind == ShapeKind::box) {
    const Gaps gaps = gaps_of_boxes(a, b, margin);
    return gaps.widest() <= margin && find_by_axes(Solid(a), Solid(b), gaps, margin);
  }
  if (a.kind == ShapeKind::sphere && b.kind == ShapeKind::box) return find(b, a, margin) && swap_sides();
  if (a.kind == ShapeKind::box && b.kind == ShapeKind::sphere) {
    const Plane side = nearest_side_of_box(a.half, into(a.pose, b.pose.position));
    return set_point(a.pose.transform_direction(side.normal), b.pose.position, b.radius, side.offset - b.radius,
                     margin);
  }
  if (a.kind == ShapeKind::sphere && b.kind == ShapeKind::sphere) {
    const Vec3 offset = b.pose.position - a.pose.position;
    return set_point(unit_or(offset, Vec3(0, 1, 0)), b.pose.position, b.radius, length(offset) - a.radius - b.radius,
                     margin);
  }
  return find(Solid(a), Solid(b), margin);
}

bool Touch::find(const Solid& a, const Solid& b, float margin) {
  count_ = 0;
  if (a.face_count() == 0 || b.face_count() == 0) return find_of_round(a, b, margin);

  // For large hulls the distance is quicker to find than the axes, and tells which edges can matter.
  constexpr std::size_t few_edge_pairs = 144;
  const bool are_large = a.edges().size() * b.edges().size() > few_edge_pairs;
  const float distance = are_large ? nearest_points(a, b).distance : infinite;
  return (!are_large || distance <= margin) && find_by_axes(a, b, gaps_between(a, b, margin, distance), margin);
}

bool Touch::find_over_face(const Solid& a, std::size_t face, const Solid& b, float margin) {
  normal = a.normal(face);
  Outline outline(b, normal);
  Vec3 from = a.corners()[a.rim(face).back()];
  for (const std::uint8_t corner : a.rim(face)) {
    const Vec3 to = a.corners()[corner];
    outline.cut(from, cross(to - from, normal));
    from = to;
  }
  count_ = 0;
  for (const Vec3 corner : outline.corners()) {
    const float width = a.height_over(face, corner) - b.radius();
    if (width <= margin) points_[count_++] = {corner - normal * b.radius(), width};
  }
  return count_ != 0;
}

bool Touch::find_of_round(const Solid& a, const Solid& b, float margin) {
  const Nearest nearest = nearest_points(a, b);
  const float width = nearest.distance - a.radius() - b.radius();
  if (width > margin) return false;
  const bool has_faces = a.face_count() + b.face_count() != 0;
  if (nearest.distance == 0) {
    if (has_faces) return find_by_axes(a, b, gaps_between(a, b, infinite, 0), margin);
    const Vec3 one = unit_or(a.corners().back() - a.corners().front(), Vec3(1, 0, 0));
    const Vec3 other = unit_or(b.corners().back() - b.corners().front(), one);
    const Vec3 across =
        length_squared(cross(one, other)) > 1e-6F ? glm::normalize(cross(one, other)) : perpendicular(other);
    return set_point(across, nearest.on_b, b.radius(), width, margin);
  }

  gap = width;
  normal = nearest.direction;
  const auto lies_on_face = [&](const Solid& owner, const Solid& round, Vec3 direction) {
    if (owner.face_count() == 0) return false;
    const std::size_t face = owner.face_toward(direction);
    return dot(owner.normal(face), direction) > 0.999F && find_over_face(owner, face, round, margin) &&
           std::ranges::min(points(), {}, &ContactPoint::gap).gap < width + 1e-3F;
  };
  if (lies_on_face(a, b, nearest.direction)) return true;
  if (lies_on_face(b, a, -nearest.direction)) return swap_sides();
  if (!has_faces && find_along_capsules(a, b, margin)) return true;
  return set_point(nearest.direction, nearest.on_b, b.radius(), width, margin);
}

/// Two that lie side by side touch at both ends of the stretch that they share.
bool Touch::find_along_capsules(const Solid& a, const Solid& b, float margin) {
  const Vec3 start = a.corners().front();
  const Vec3 along = unit_or(a.corners().back() - start, Vec3(0));
  if (std::abs(dot(along, unit_or(b.corners().back() - b.corners().front(), Vec3(0)))) < 0.999F ||
      std::abs(dot(along, normal)) > 0.05F)
    return false;
  Outline outline(b, normal);
  outline.cut(start, -along);
  outline.cut(a.corners().back(), along);
  count_ = 0;
  for (const Vec3 corner : outline.corners()) {
    const Vec3 offset = corner - start;
    const float width = dot(offset - along * dot(offset, along), normal) - a.radius() - b.radius();
    if (width <= margin) points_[count_++] = {corner - normal * b.radius(), width};
  }
  return count_ == 2;
}

bool Touch::find_by_axes(const Solid& a, const Solid& b, const Gaps& gaps, float margin) {
  const EdgeGap& edges = gaps.of_edges;
  const float radii = a.radius() + b.radius();
  count_ = 0;
  gap = gaps.widest() - radii;
  if (gap > margin) return false;
  if (!prefers_edges(edges.gap, gaps.of_faces()) && find_over_widest_face(a, b, gaps, margin)) return true;
  if (edges.gap <= gaps.of_faces()) return false;

  // Edges that are apart may pass each other by.
  const Vec3 crossing = crossing_of(a, b, edges);
  if (gap > 0 && distance_to_edge(a, edges.of_a, crossing) > margin + radii) return false;
  return set_point(edges.normal, crossing, b.radius(), gap, margin);
}

bool Touch::find_over_widest_face(const Solid& a, const Solid& b, const Gaps& gaps, float margin) {
  // A fixed preference keeps equal faces from taking turns.
  if (gaps.of_b.gap <= gaps.of_a.gap + 5e-4F && find_over_face(a, gaps.of_a.face, b, margin)) return true;
  return gaps.of_b.gap > gaps.of_a.gap && find_over_face(b, gaps.of_b.face, a, margin) && swap_sides();
}

bool Touch::set_point(Vec3 direction, Vec3 on_core, float radius, float width, float margin) {
  normal = direction;
  gap = width;
  points_[0] = {on_core - direction * radius, width};
  count_ = width <= margin ? 1 : 0;
  return count_ != 0;
}

bool Touch::swap_sides() {
  for (ContactPoint& point : std::span(points_).first(count_)) point.position -= normal * point.gap;
  normal = -normal;
  return true;
}

Patch Patch::of(Vec3 normal, std::span<const ContactPoint> points) {
  constexpr float apart = 1e-3F;
  Patch patch{normal, 1, {points.front()}};
  if (points.size() == 1) return patch;

  // Among points of about equal depth, an outer one leaves the most area to the others.
  const Vec3 outward = perpendicular(normal);
  const auto rank = [&](const ContactPoint& point) {
    return point.gap - 1e-3F * dot(point.position - points[0].position, outward);
  };
  patch.points[0] = points[best_of(points.size(), [&](std::size_t i) { return -rank(points[i]); })];
  const Vec3 first = patch.points[0].position;
  const auto add_best = [&](float least, const auto& score) {
    const ContactPoint best = points[best_of(points.size(), [&](std::size_t i) { return score(points[i].position); })];
    if (score(best.position) > least) patch.points[patch.count++] = best;
  };
  const auto area = [&](Vec3 from, Vec3 to, Vec3 point) { return dot(cross(to - from, point - from), normal); };

  add_best(square(apart), [&](Vec3 point) { return length_squared(cross(point - first, normal)); });
  if (patch.count < 2) return patch;
  const Vec3 second = patch.points[1].position;
  const float least_area = apart * length(second - first);
  add_best(least_area, [&](Vec3 point) { return std::abs(area(first, second, point)); });
  if (patch.count < 3) return patch;
  const Vec3 third = patch.points[2].position;
  const float outside = area(first, second, third) > 0 ? -1 : 1;
  add_best(least_area, [&](Vec3 point) {
    return most_of(Vec3(area(first, second, point), area(second, third, point), area(third, first, point)) * outside);
  });
  return patch;
}

}  // namespace throng::detail::physics
