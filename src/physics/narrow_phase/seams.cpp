// Decides whether a contact is at an internal edge, and revises it.
#include "physics/narrow_phase/seams.hpp"

#include "physics/narrow_phase/seam_geometry.hpp"
#include "physics/narrow_phase/surface_manifolds.hpp"

#include <algorithm>
#include <tuple>

namespace throng::detail::physics {
namespace {

/// Returns the shape of a, or of b, in the local space of a.
TransformedShape shape_in_pair(const ContactPair& pair, bool is_a) {
  TransformedShape shape = (is_a ? pair.a() : pair.b()).proxy.shape;
  shape.pose = is_a ? RigidTransform{} : pair.relative();
  return shape;
}

/// Returns about the width of the polygon that a manifold's points span, in metres.
float width_of(const Contact& contact) {
  if (contact.count < 3) return 0;
  const Vec3 one = contact.points[1].position - contact.points[0].position;
  const Vec3 other = contact.points[2].position - contact.points[0].position;
  return std::sqrt(length_squared(cross(one, other)) / std::max({length_squared(one), length_squared(other), 1e-12F}));
}

}  // namespace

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
  const Vec3 point = point_on(contact, contact.points[0], obstacle_is_a);
  const float near = std::max(max_sinking, contact.points[0].gap);

  // After a hard landing the slider may be sunk deeper than that, but it is still in front of the face.
  const auto test_fixed_face = [&](const Plane& face) {
    const bool is_in_front = face.signed_distance(obstacle_is_a ? pair.relative().position : Vec3(0)) > 0;
    is_at_edge =
        is_at_edge || ((is_in_front || face.signed_distance(point) > -near) && !are_same_normal(face.normal, normal));
  };

  // Edges abound in a heap, so unless a fast slider meets a steady body, it must also rest in the plane of that face.
  const auto test_face_in_heap = [&](const Plane& face) {
    const auto is_near = [&](const ContactPoint& each) {
      return dot(face.normal, point_on(contact, each, obstacle_is_a)) > face.offset - near_face;
    };
    if (is_at_edge || are_same_normal(face.normal, normal) || !std::ranges::all_of(contact.used_points(), is_near))
      return;
    is_at_edge = slider.proxy.shape.piece_count() != 1 ||
                 furthest_along(shape_in_pair(pair, !obstacle_is_a).piece(0), -face.normal) + face.offset < near_face;
  };
  const bool is_in_heap = obstacle.is_movable() && (obstacle.body->angular_travel > 2e-4F || pair.travel() < near_face);
  is_in_heap ? for_faces_near(piece, point, near_face, test_face_in_heap)
             : for_faces_near(piece, point, std::max(near, 2 * slider.proxy.min_extent), test_fixed_face);
  return is_at_edge;
}

SeamContact::SeamContact(const ContactPair& pair, const Contact& contact, bool obstacle_is_a)
    : pair_(pair),
      contact_(contact),
      obstacle_is_a_(obstacle_is_a),
      normal_(obstacle_is_a ? contact.normal : -contact.normal),
      down_(inverse_rotate(pair.a().proxy.shape.pose.rotation, normalize_or(slider().body->acceleration, Vec3(0)))),
      max_rise_(max_flush_step(slider().proxy)) {
  THRONG_ASSERT(contact.count >= 1 && contact.count <= max_manifold_points && slider().is_movable());
  for (std::size_t i = 0; i < contact.count; ++i) on_obstacle_[i] = point_on(contact, contact.points[i], obstacle_is_a);
  neighbourhood_ = Box::around(pair.a().proxy.shape.pose.transform_point(on_obstacle_[0]),
                               Vec3(2 * (slider().proxy.min_extent + contact_margin)));
}

const PairSide& SeamContact::slider() const { return obstacle_is_a_ ? pair_.b() : pair_.a(); }
const PairSide& SeamContact::obstacle() const { return obstacle_is_a_ ? pair_.a() : pair_.b(); }

bool SeamContact::may_be_supported_by(const CollisionContext& context, const PairCandidate& candidate) const {
  const Proxy& other = context.table[candidate.slot];

  // A body that has just crossed onto a block may touch its side as well as its top.
  if (&other == &obstacle().proxy) return other.shape.piece_count() > 1 || other.shape.kind == ShapeKind::voxels;
  return has_flush_kind(other) && (other.shape.is_surface() || other.bounds.overlaps(neighbourhood_)) &&
         !(obstacle().is_movable() && moves_with(side_of(context, candidate), slider(), obstacle()));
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

  // A plane that the slider is only about to land on does not hold it yet.
  if (in_range(gap, 2 * hit_distance, 3 * (std::abs(dot(normal, pair_.translation())) + pair_.angular_travel())))
    return;

  // The slider may also touch the hidden side of a tile. That is upright, and meets a flat piece in a thin strip.
  if (dot(normal, down_) > -min_top_cosine && !is_round(slider().proxy.shape.kind) && width_of(contact) < max_sinking)
    return;

  // Two contacts that push almost the same way obstruct about equally, so between those the depth may decide too.
  const float obstruction = obstruction_of(contact, normal);
  const bool is_deeper = gap < least_gap(contact_.used_points());
  if (obstruction >= obstruction_of(contact_, normal_) && !(is_deeper && dot(normal, normal_) > 0.99F)) return;

  // The normal may be that of the slider's face, and slightly tilted. So the plane goes through the nearest point.
  const Vec3 edge = to_local(frame, on_obstacle_[0]);
  const std::size_t nearest =
      argmax(contact.count, [&](std::size_t i) { return -distance_squared(contact.points[i].position, edge); });
  supports.push_back({normal, frame.transform_point(point_on(contact, contact.points[nearest], other_is_a)),
                      near_face - std::min(gap, 0.0F), obstruction});
}

std::optional<SeamRevision> SeamContact::find_revision(std::span<const SupportPlane> supports, Scratch& scratch,
                                                       float& best_rank) const {
  std::optional<SeamRevision> best;
  for (const SupportPlane& support : supports) {
    // A support whose normal is much like the contact's explains less, so it loses a tie.
    const float rank = support.obstruction + 2e-4F * dot(support.normal, normal_);
    if (rank >= best_rank) continue;
    const std::optional<Plane> face = find_leading_face(support, scratch);
    const std::optional<ConvexShape> piece = face ? find_supported_piece(support, scratch) : std::nullopt;
    if (!face || !piece) continue;

    // At the foot of a ramp the slider will hit the face. A curved one meets it, or the far side of a groove, smoothly.
    const Vec3 backward = normalize_or(normal_ - support.normal * dot(normal_, support.normal), Vec3(0));
    const bool is_concave = dot(face->normal, backward) > 0.01F;
    if (is_concave && rolls(*piece, support.normal)) continue;
    const Vec3 on_face = on_obstacle_[0] - face->normal * face->signed_distance(on_obstacle_[0]);
    const Plane plane = is_concave ? *face : Plane{support.normal, dot(support.normal, on_face)};
    best = {plane, obstacle_is_a_, *piece, is_concave, false};
    best_rank = rank;
  }
  return best;
}

/// Returns the obstacle's face that begins at the contact and leads on from the support without a step, if any.
std::optional<Plane> SeamContact::find_leading_face(const SupportPlane& support, Scratch& scratch) const {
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

/// Returns the piece of the slider that touches, or none if that is not on the support itself. One wheel of a car may
/// be up on a kerb as another hits it.
std::optional<ConvexShape> SeamContact::find_supported_piece(const SupportPlane& support, Scratch& scratch) const {
  const Box at_contact = Box::around(point_on(contact_, contact_.points[0], !obstacle_is_a_), Vec3(flush_tolerance));
  const float lowest_allowed = dot(support.normal, support.point) - support.depth;
  bool is_above = true;
  ConvexShape touching;
  shape_in_pair(pair_, !obstacle_is_a_)
      .for_pieces_in(at_contact, scratch.indices, [&](std::uint32_t /*index*/, const ConvexShape& piece) {
        is_above = is_above && -furthest_along(piece, -support.normal) >= lowest_allowed;
        if (!is_curved(touching.kind) || touching.outer_radius() == 0) touching = piece;
      });
  return is_above ? std::optional(touching) : std::nullopt;
}

}  // namespace throng::detail::physics
