// Decides whether a contact is at an internal edge, and revises it.
#include "physics/narrow_phase/seams.hpp"

#include "physics/narrow_phase/contact_pair.hpp"
#include "physics/narrow_phase/surface_manifolds.hpp"

#include <algorithm>
#include <tuple>

namespace throng::detail::physics {
namespace {

/// Pieces whose heights differ by less than this, in metres, are flush.
constexpr float flush_tolerance = 0.005F;

/// A point within this distance of a face, in metres, is at that face. It allows for a slider that is sunk or tilted.
constexpr float near_face = 0.015F;

/// How far a slider may be sunk into its support, in metres, as after a hard landing.
constexpr float max_sinking = 0.05F;

/// A face leads on from a support if the cosine of their angle is above this. A steeper one is a wall.
constexpr float min_top_cosine = 0.5F;

/// Two faces are parallel if the cosine of their angle is above this. It allows for a slider that is tilted by 2.5°.
constexpr float min_parallel_cosine = 0.999F;

/// Whether two unit normals are within a milliradian, which deflects a body at 100 m/s by 10 cm/s.
bool are_same_normal(Vec3 one, Vec3 other) { return distance_squared(one, other) < 1e-6F; }

/// Returns the greatest `dot(direction, point)` of any point of a piece, for a unit direction.
float furthest_along(const ConvexShape& piece, Vec3 direction) {
  const Vec3 local = inverse_rotate(piece.pose.rotation, direction) * piece.half_extents;
  float reach = -infinity;
  if (piece.hull != nullptr) {
    for (const Vec3 vertex : piece.hull->vertices) reach = std::max(reach, dot(local, vertex));
  } else if (piece.kind == ShapeKind::cylinder) {
    reach = std::abs(local.y) + std::sqrt(square(local.x) + square(local.z));
  } else {
    reach = std::abs(local.x) + std::abs(local.y) + std::abs(local.z);
  }
  return dot(direction, piece.pose.position) + reach + piece.radius;
}

/// Calls `visit(plane)` for each flat face of a piece that passes within `reach` of `point`.
template <class Visit>
void for_faces_near(const ConvexShape& piece, Vec3 point, float reach, const Visit& visit) {
  const Vec3 local = to_local(piece.pose, point);
  const auto visit_if_near = [&](Vec3 normal, float offset) {
    const float height = dot(normal, local) - offset;
    if (std::abs(height) > reach) return;
    const Vec3 turned = rotate(piece.pose.rotation, normal);
    visit(Plane{turned, dot(turned, point) - height});
  };
  const Vec3 size = piece.half_extents;
  if (piece.hull != nullptr && min_component(size) == max_component(size)) {
    for (const Plane& plane : piece.hull->planes) visit_if_near(plane.normal, plane.offset * size.x);
  } else if (piece.hull != nullptr) {
    for (const Plane& plane : piece.hull->planes) {
      const float stretch = 1 / length(plane.normal / size);
      visit_if_near(plane.normal / size * stretch, plane.offset * stretch);
    }
  } else if (!piece.is_round()) {
    const auto visit_slab = [&](Vec3 axis, float half_extent) {
      visit_if_near(axis, half_extent);
      visit_if_near(-axis, half_extent);
    };
    visit_slab({0, 1, 0}, size.y);
    if (piece.kind != ShapeKind::box) return;
    visit_slab({1, 0, 0}, size.x);
    visit_slab({0, 0, 1}, size.z);
  }
}

/// Returns the shape of a, or of b, in the local space of a.
TransformedShape shape_in_pair(const ContactPair& pair, bool is_a) {
  TransformedShape shape = (is_a ? pair.a() : pair.b()).proxy.shape;
  shape.pose = is_a ? RigidTransform{} : pair.relative();
  return shape;
}

/// Returns a point of a contact on the surface of a, or of b.
Vec3 point_on(const Contact& contact, const ContactPoint& point, bool is_on_a) {
  return is_on_a ? point.position - contact.normal * point.gap : point.position;
}

/// Returns about the width of the polygon that a manifold's points span, in metres.
float width_of(const Contact& contact) {
  if (contact.count < 3) return 0;
  const Vec3 one = contact.points[1].position - contact.points[0].position;
  const Vec3 other = contact.points[2].position - contact.points[0].position;
  return std::sqrt(length_squared(cross(one, other)) / std::max({length_squared(one), length_squared(other), 1e-12F}));
}

/// Returns the offset between the points of a piece that touch planes of two similar normals, if it is curved there.
Vec3 roll_between(const ConvexShape& piece, Vec3 from, Vec3 to) {
  if (piece.kind != ShapeKind::cylinder) return (from - to) * piece.radius;
  const Vec3 axis = piece.pose.transform_direction({0, 1, 0});
  const auto radial = [&](Vec3 normal) { return normalize_or(normal - axis * dot(axis, normal), Vec3(0)); };
  return std::abs(dot(axis, to)) < 0.99F ? (radial(from) - radial(to)) * piece.half_extents.x : Vec3(0);
}

bool is_curved(ShapeKind kind) { return is_round(kind) || kind == ShapeKind::cylinder; }

bool has_flush_kind(const Proxy& proxy) {
  return !is_round(proxy.shape.kind) || proxy.motion_type == MotionType::fixed ||
         proxy.motion_type == MotionType::kinematic;
}

}  // namespace

bool can_be_flush(const ContactPair& pair, const PairSide& side) {
  // A crate of a floor rocks as something slides over it, but far more slowly than that slides.
  const float max_rocking = std::min(2e-4F + 0.05F * pair.travel(), flush_tolerance);
  return (!side.is_movable() || side.body->angular_travel < max_rocking) && has_flush_kind(side.proxy);
}

bool may_be_on_seam(const ContactPair& pair, const Contact& contact, bool obstacle_is_a) {
  const PairSide& obstacle = obstacle_is_a ? pair.a() : pair.b();
  const PairSide& slider = obstacle_is_a ? pair.b() : pair.a();
  if (!can_be_flush(pair, obstacle) || !slider.is_movable()) return false;
  const ShapeKind kind = obstacle.proxy.shape.kind;
  if (obstacle.proxy.shape.piece_count() != 1 || (is_curved(kind) && !obstacle.is_movable())) return true;

  // A contact at an edge lies near a face other than the one that it pushes on.
  const Vec3 normal = obstacle_is_a ? contact.normal : -contact.normal;
  const ConvexShape piece = shape_in_pair(pair, obstacle_is_a).piece(0);
  bool is_at_edge = false;
  const auto test_fixed_face = [&](const Plane& face) {
    is_at_edge = is_at_edge || !are_same_normal(face.normal, normal);
  };

  // Edges abound in a heap, so there the slider must also be resting in the plane of that face.
  const auto test_movable_face = [&](const Plane& face) {
    const auto is_near = [&](const ContactPoint& point) {
      return dot(face.normal, point_on(contact, point, obstacle_is_a)) > face.offset - near_face;
    };
    if (is_at_edge || are_same_normal(face.normal, normal) || !std::ranges::all_of(contact.used_points(), is_near))
      return;
    is_at_edge = slider.proxy.shape.piece_count() != 1 ||
                 furthest_along(shape_in_pair(pair, !obstacle_is_a).piece(0), -face.normal) + face.offset < near_face;
  };
  const Vec3 point = point_on(contact, contact.points[0], obstacle_is_a);
  obstacle.is_movable() ? for_faces_near(piece, point, near_face, test_movable_face)
                        : for_faces_near(piece, point, std::max(max_sinking, contact.points[0].gap), test_fixed_face);
  return is_at_edge;
}

SeamContact::SeamContact(const ContactPair& pair, const Contact& contact, bool obstacle_is_a)
    : pair_(pair),
      contact_(contact),
      obstacle_is_a_(obstacle_is_a),
      normal_(obstacle_is_a ? contact.normal : -contact.normal),
      down_(inverse_rotate(pair.a().proxy.shape.pose.rotation, normalize_or(slider().body->acceleration, Vec3(0)))),
      max_rise_(std::min(flush_tolerance, slider().proxy.min_extent / 4)) {
  THRONG_ASSERT(contact.count >= 1 && contact.count <= max_manifold_points && slider().is_movable());
  for (std::size_t i = 0; i < contact.count; ++i) on_obstacle_[i] = point_on(contact, contact.points[i], obstacle_is_a);
  neighbourhood_ = Box::around(pair.a().proxy.shape.pose.transform_point(on_obstacle_[0]),
                               Vec3(2 * (slider().proxy.min_extent + contact_margin)));
}

const PairSide& SeamContact::slider() const { return obstacle_is_a_ ? pair_.b() : pair_.a(); }
const PairSide& SeamContact::obstacle() const { return obstacle_is_a_ ? pair_.a() : pair_.b(); }

bool SeamContact::may_be_supported_by(const Proxy& other) const {
  // A body that has just crossed onto a block may touch its side as well as its top.
  if (&other == &obstacle().proxy) return other.shape.piece_count() > 1 || other.shape.kind == ShapeKind::voxels;
  return has_flush_kind(other) && (other.shape.is_surface() || other.bounds.overlaps(neighbourhood_));
}

/// Of two contacts that each make the other's edge look internal, the one for which this is lower is the real one: it
/// touches, and the slider moves along it. At rest that is often a tie, which goes to the one that bears the slider's
/// weight, and then to the wider one. `normal` is the contact's, in the pair's space.
float SeamContact::obstruction_of(const Contact& contact, Vec3 normal) const {
  constexpr float tie = 2e-4F;
  return std::max(least_gap(contact.used_points()), -tie) + std::abs(dot(normal, pair_.translation())) -
         4 * tie * std::abs(dot(normal, down_)) - std::min(width_of(contact) / 10, 2 * tie);
}

void SeamContact::add_support(const Contact& contact, const Proxy& other, std::vector<SupportPlane>& supports) const {
  const bool other_is_a = (contact.owner == other.entity) == (contact.owner_is_a != 0);
  const RigidTransform frame = to_local(pair_.a().proxy.shape.pose, (other_is_a ? other : slider().proxy).shape.pose);
  const Vec3 normal = frame.transform_direction(other_is_a ? contact.normal : -contact.normal);
  const float gap = least_gap(contact.used_points());
  if (are_same_normal(normal, normal_) || gap < -max_sinking) return;

  const bool is_landing =
      in_range(gap, 2 * hit_distance, 3 * (std::abs(dot(normal, pair_.translation())) + pair_.angular_travel()));
  const float obstruction = obstruction_of(contact, normal);

  // Two contacts that push almost the same way obstruct about equally, so between those the depth may decide too.
  const bool is_deeper = gap < least_gap(contact_.used_points());
  const bool is_slid_on =
      !is_landing && (obstruction < obstruction_of(contact_, normal_) || (is_deeper && dot(normal, normal_) > 0.99F));

  // The slider also moves toward the side of the next tile. That is upright, and meets a flat piece in a thin strip.
  const bool may_be_internal =
      dot(normal, down_) > -min_top_cosine && !is_round(slider().proxy.shape.kind) && width_of(contact) < max_sinking;
  if (!is_slid_on && may_be_internal) return;

  // A surface that the slider moves toward covers the edge if it comes first, or if it rises above the contact's plane.
  // But its own plane may be that of a near miss, unless the obstacle has a face in it.
  const Vec3 edge = to_local(frame, on_obstacle_[0]);
  const auto rises = [&](const ContactPoint& point) {
    return dot(frame.transform_direction(point_on(contact, point, other_is_a) - edge), normal_) > max_rise_;
  };
  if (!is_slid_on && !(is_landing && is_deeper) && std::ranges::none_of(contact.used_points(), rises)) return;

  // The normal may be that of the slider's face, and slightly tilted. So the plane goes through the nearest point.
  const std::size_t nearest =
      argmax(contact.count, [&](std::size_t i) { return -distance_squared(contact.points[i].position, edge); });
  supports.push_back({normal, frame.transform_point(point_on(contact, contact.points[nearest], other_is_a)),
                      near_face - std::min(gap, 0.0F), obstruction, !is_slid_on,
                      is_landing ? std::optional(gap) : std::nullopt});
}

void SeamContact::find_revision(std::span<const SupportPlane> supports, Scratch& scratch,
                                std::optional<SeamRevision>& best) const {
  for (const SupportPlane& support : supports) {
    // A support whose normal is much like the contact's explains less, so it loses a tie.
    const float rank = support.obstruction + 2e-4F * dot(support.normal, normal_);
    if (best && rank >= best->rank) continue;
    const std::optional<Plane> face = find_flush_face(support, scratch);
    if (!face || (support.needs_parallel_face && dot(face->normal, support.normal) < min_parallel_cosine)) continue;
    const std::optional<Vec3> roll =
        find_roll(support, support.needs_parallel_face ? face->normal : support.normal, scratch);
    if (!roll) continue;

    // At the foot of a ramp the slider will hit the face. A curved one meets it, or the far side of a groove, smoothly.
    const Vec3 backward = normalize_or(normal_ - support.normal * dot(normal_, support.normal), Vec3(0));
    const bool is_concave = !support.needs_parallel_face && dot(face->normal, backward) > 0.01F;
    if (is_concave && *roll != Vec3(0)) continue;
    const Vec3 on_face = on_obstacle_[0] + face->normal * (face->offset - dot(face->normal, on_obstacle_[0]));
    const Plane plane =
        is_concave || support.needs_parallel_face ? *face : Plane{support.normal, dot(support.normal, on_face)};
    const float min_gap = is_concave ? 0 : support.landing_gap.value_or(infinity);
    best = {plane, obstacle_is_a_, min_gap, support.landing_gap.has_value(), *roll, rank};
  }
}

/// Returns the obstacle's face that begins at the contact and leads on from the support without a step, if any.
std::optional<Plane> SeamContact::find_flush_face(const SupportPlane& support, Scratch& scratch) const {
  Vec3 highest = std::ranges::max(on_obstacle(), {}, [&](Vec3 point) { return support.height_of(point); });

  // The point of a contact between two edges that are still apart may lie in the air above the obstacle.
  if (contact_.count == 1 && !obstacle().proxy.shape.is_surface())
    highest -= support.normal * std::max(std::min(support.height_of(highest), contact_.points[0].gap), 0.0F);
  if (!in_range(support.height_of(highest), -support.depth, max_rise_)) return std::nullopt;
  const std::optional<Plane> face = obstacle().proxy.shape.is_surface() ? find_top_facet(support, highest, scratch)
                                                                        : find_top_face(support, highest, scratch);
  if (!face || are_same_normal(face->normal, normal_)) return std::nullopt;
  const Vec3 on_face = highest + face->normal * (face->offset - dot(face->normal, highest));
  return support.height_of(on_face) <= max_rise_ ? face : std::nullopt;
}

/// Returns the face at `point` that is most like the support, of the piece that the contact is with. If that could be
/// any of several pieces, it returns the highest face, or none if one of them has none.
std::optional<Plane> SeamContact::find_top_face(const SupportPlane& support, Vec3 point, Scratch& scratch) const {
  const TransformedShape shape = shape_in_pair(pair_, obstacle_is_a_);
  const float contact_offset =
      dot(normal_, std::ranges::max(on_obstacle(), {}, [&](Vec3 p) { return dot(normal_, p); }));
  const auto rise_of = [&](const Plane& face) { return face.offset - dot(face.normal, point); };
  std::optional<Plane> highest;
  bool is_blocked = false;
  const auto test_piece = [&](std::uint32_t /*index*/, const ConvexShape& piece) {
    std::optional<Plane> top;
    float best_cosine = min_top_cosine;
    for_faces_near(piece, point, support.depth, [&](const Plane& face) {
      const float cosine = dot(face.normal, support.normal);
      if (cosine > best_cosine) std::tie(top, best_cosine) = std::tuple(face, cosine);
    });
    if (!top && is_curved(piece.kind)) top = Plane{support.normal, furthest_along(piece, support.normal)};
    is_blocked = is_blocked || !top;
    if (top && (!highest || rise_of(*top) > rise_of(*highest))) highest = top;
  };
  const auto test_piece_in_plane = [&](std::uint32_t index, const ConvexShape& piece) {
    if (shape.piece_count() == 1 || std::abs(furthest_along(piece, normal_) - contact_offset) <= flush_tolerance)
      test_piece(index, piece);
  };

  // Look at the middle of the contact first, which leaves out a wall beside it. But the point of a contact between two
  // edges that are still apart may lie beyond the end of its edge. And a piece reaches through the contact's plane if
  // clipping has cut off its nearest corner.
  Box points;
  for (const Vec3 each : on_obstacle()) points.add(each);
  const Box middle = Box::around(points.centre(), Vec3(max_rise_));
  const float reach = contact_margin + pair_.speculative_distance();
  shape.for_pieces_in(middle, scratch.indices, test_piece_in_plane);
  if (!highest && !is_blocked) shape.for_pieces_in(points.expanded(reach), scratch.indices, test_piece_in_plane);
  if (!highest && !is_blocked) shape.for_pieces_in(middle, scratch.indices, test_piece);
  return is_blocked ? std::nullopt : highest;
}

/// Returns the plane of the facet at `point` that is most like the support, or none if a wall rises there too.
std::optional<Plane> SeamContact::find_top_facet(const SupportPlane& support, Vec3 point, Scratch& scratch) const {
  THRONG_ASSERT(obstacle_is_a_);
  find_facets(shape_in_pair(pair_, true), Box::around(point, Vec3(support.depth)), scratch);
  std::optional<Plane> top;
  float best_cosine = min_top_cosine;
  for (const Facet& facet : scratch.facets) {
    if (std::abs(facet.signed_distance(point)) > support.depth || !facet.contains_projection(point, support.depth))
      continue;
    const float cosine = std::abs(dot(facet.normal, support.normal));
    const Vec3 normal = dot(facet.normal, support.normal) < 0 ? -facet.normal : facet.normal;
    if (cosine > min_top_cosine && are_same_normal(normal, normal_)) return std::nullopt;
    if (cosine > best_cosine)
      std::tie(top, best_cosine) = std::tuple(Plane{normal, dot(normal, facet.vertices[0])}, cosine);

    // The allowance that grows with the distance is for a support whose normal is slightly tilted.
    const auto rises = [&](Vec3 vertex) {
      return support.height_of(vertex) > max_rise_ + 2e-3F * length(vertex - point);
    };
    const bool is_in_the_way = cosine <= min_top_cosine && std::abs(dot(normal, normal_)) > 0.1F;
    if (is_in_the_way && std::ranges::any_of(facet.polygon(), rises)) return std::nullopt;
  }
  return top;
}

/// Returns `SeamRevision::roll`, or none if the piece of the slider that touches is not on the support itself. One
/// wheel of a car may be up on a kerb as another hits it.
std::optional<Vec3> SeamContact::find_roll(const SupportPlane& support, Vec3 new_normal, Scratch& scratch) const {
  const Box at_contact = Box::around(point_on(contact_, contact_.points[0], !obstacle_is_a_), Vec3(flush_tolerance));
  const float lowest_allowed = dot(support.normal, support.point) - support.depth;
  bool is_above = true;
  Vec3 roll(0);
  shape_in_pair(pair_, !obstacle_is_a_)
      .for_pieces_in(at_contact, scratch.indices, [&](std::uint32_t /*index*/, const ConvexShape& piece) {
        is_above = is_above && -furthest_along(piece, -support.normal) >= lowest_allowed;
        if (is_curved(piece.kind)) roll = roll_between(piece, normal_, new_normal);
      });
  return is_above ? std::optional(roll) : std::nullopt;
}

void SeamRevision::apply_to(Contact& contact) const {
  for (std::size_t i = 0; i < contact.count; ++i) {
    ContactPoint& point = contact.points[i];
    const Vec3 on_slider = point_on(contact, point, !obstacle_is_a) + roll;
    const float height = dot(plane.normal, on_slider) - plane.offset;
    const float gap = std::max(height, std::min(point.gap, min_gap));
    point = {obstacle_is_a ? on_slider : on_slider - plane.normal * gap, gap};
    contact.first_gaps[i] = gap;
  }
  contact.normal = obstacle_is_a ? plane.normal : -plane.normal;
}

}  // namespace throng::detail::physics
