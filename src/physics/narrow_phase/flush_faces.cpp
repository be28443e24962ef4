// Lists the faces at a contact that the slider is in front of, and probes beyond the edge of each.
#include "physics/narrow_phase/flush_faces.hpp"

#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/narrow_phase/contact_pieces.hpp"
#include "physics/narrow_phase/seam_geometry.hpp"
#include "physics/narrow_phase/surface_manifolds.hpp"
#include "physics/shapes/voxel_shape.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// How far beyond an edge the probe is set down, in metres: first nearby, and then beyond a groove.
constexpr float near_probe = 0.01F;
constexpr float far_probe = 0.03F;

/// The probe's radius, in metres. It is large enough to stay level over a crack of a few millimetres, and small enough
/// to lean clearly on the edge that it is set down beside.
constexpr float probe_radius = 0.05F;

/// Returns the unit vector along a plane that is closest to `direction`, or 0.
Vec3 along_plane(const Plane& plane, Vec3 direction) {
  return normalize_or(direction - plane.normal * dot(plane.normal, direction), Vec3(0));
}

/// How the surface goes on beyond the edge of a face.
enum class Continuation : std::uint8_t { none, level, rising };

/// Everything is in the local space of the pair's a.
class FlushFaceSearch {
 public:
  FlushFaceSearch(const ContactPair& pair, const RigidTransform& pose_of_b, const Contact& contact, bool obstacle_is_a,
                  Scratch& scratch)
      : pair_(pair),
        pose_of_b_(pose_of_b),
        contact_(contact),
        obstacle_is_a_(obstacle_is_a),
        scratch_(scratch),
        obstacle_(obstacle_is_a ? pair.a() : pair.b()),
        slider_(obstacle_is_a ? pair.b() : pair.a()),
        to_world_(obstacle_is_a ? obstacle_.proxy.shape.pose : obstacle_.proxy.shape.pose * pose_of_b.inverse()),
        normal_(obstacle_is_a ? contact.normal : -contact.normal),
        gap_(std::max(least_gap(contact.used_points()), 0.0F)),
        max_step_(max_flush_step(slider_.proxy)),
        middle_(middle_of(contact, obstacle_is_a)),
        deepest_(point_on(contact, std::ranges::min(contact.used_points(), {}, &ContactPoint::gap), obstacle_is_a)) {}

  std::optional<SeamRevision> run(const CollisionContext& context, const PairFinder& pairs) {
    list_neighbours(context, pairs.candidates_of(slider_.body_index));
    if (scratch_.neighbours.empty() && !may_continue_itself()) return std::nullopt;
    const std::optional<ContactPieces> pieces = find_contact_pieces(pair_, pose_of_b_, contact_, scratch_);
    if (!pieces) return std::nullopt;
    obstacle_piece_ = obstacle_is_a_ ? pieces->a : pieces->b;
    slider_piece_ = obstacle_is_a_ ? pieces->b : pieces->a;

    const std::optional<Plane> own_face = list_faces();
    const std::span<const Plane> faces = scratch_.faces;
    std::optional<SeamRevision> best;
    for (const Plane& face : faces) {
      if (best && separation_from(face) <= separation_from(best->plane)) continue;
      const Continuation continuation = probe_toward_slider(face);

      // Where four tiles meet, the side of one continues in the side of the next. But the top continues past both.
      const auto hides_face = [&](const Plane& other) { return &other != &face && hides(other, face); };
      if (continuation != Continuation::none && !(own_face && hides_face(*own_face)) &&
          std::ranges::none_of(faces, hides_face))
        best = revision_to(face, continuation);
    }
    if (best || !own_face || faces.empty()) return best;

    // The contact is right as it is if its own face hides all the others.
    const bool is_only_face = std::ranges::all_of(faces, [&](const Plane& face) { return hides(*own_face, face); });
    return is_only_face ? std::optional(revision_to(*own_face, Continuation::level)) : std::nullopt;
  }

 private:
  [[nodiscard]] SeamRevision revision_to(const Plane& face, Continuation continuation) const {
    return {face, obstacle_is_a_, slider_piece_, continuation == Continuation::rising,
            separation_from(face) > hit_distance};
  }

  [[nodiscard]] bool is_surface() const { return obstacle_.proxy.shape.is_surface(); }
  [[nodiscard]] bool is_compound() const { return obstacle_.proxy.shape.piece_count() > 1; }
  [[nodiscard]] bool may_continue_itself() const { return is_compound() || (!is_surface() && !obstacle_.is_movable()); }

  /// Returns how far from the contact faces are looked for, in metres. A surface could have very many within a body's
  /// size.
  [[nodiscard]] float face_reach() const {
    return (is_surface() ? max_sinking : std::max(max_sinking, 2 * slider_.proxy.min_extent)) + gap_;
  }

  [[nodiscard]] float separation_from(const Plane& face) const {
    return -furthest_along(slider_piece_, -face.normal) - face.offset;
  }

  /// Replaces `scratch.neighbours` with the slider's other candidates that a probe may meet.
  void list_neighbours(const CollisionContext& context, std::span<const PairCandidate> candidates) {
    Box reach;
    for (const ContactPoint& point : contact_.used_points())
      reach.add(to_world_.transform_point(point_on(contact_, point, obstacle_is_a_)));
    reach = reach.expanded(face_reach() + far_probe);
    scratch_.neighbours.clear();
    for (const PairCandidate& candidate : candidates) {
      const PairSide other = side_of(context, candidate);
      if (&other.proxy != &obstacle_.proxy && can_be_flush(pair_, other) &&
          (!(obstacle_.is_movable() || other.is_movable()) || moves_with(other, obstacle_, slider_)) &&
          (other.proxy.shape.kind == ShapeKind::voxels ? has_blocks_near(other.proxy.shape, reach)
                                                       : other.proxy.bounds.overlaps(reach)) &&
          should_collide(context, slider_.proxy, other.proxy))
        scratch_.neighbours.push_back(&other.proxy);
    }
  }

  /// Replaces `scratch.faces` with the obstacle's faces at the contact that the slider is in front of. It may have sunk
  /// into them as far as its centre. The face that has the contact's own normal, if any, is returned instead.
  std::optional<Plane> list_faces() {
    std::optional<Plane> own_face;
    std::vector<Plane>& faces = scratch_.faces;
    faces.clear();
    const Vec3 local_centre = slider_.proxy.local_centre_of_mass;
    const Vec3 centre = obstacle_is_a_ ? pose_of_b_.transform_point(local_centre) : local_centre;
    const auto add = [&](const Plane& face) {
      const auto is_listed = [&](const Plane& other) { return are_same_normal(face.normal, other.normal); };
      if (are_same_normal(face.normal, normal_)) {
        if (std::abs(face.signed_distance(deepest_)) < max_step_) own_face = face;
      } else if (std::max(face.signed_distance(centre), face.signed_distance(slider_piece_.pose.position)) > 0 &&
                 std::ranges::none_of(faces, is_listed)) {
        faces.push_back(face);
      }
    };
    if (!is_surface()) {
      for_faces_near(obstacle_piece_, deepest_, face_reach(), add);
      return own_face;
    }

    Box reach;
    for (const ContactPoint& point : contact_.used_points()) reach.add(point_on(contact_, point, true));
    find_facets(obstacle_.proxy.shape.at_origin(), reach.expanded(max_sinking), scratch_);
    for (const Facet& facet : scratch_.facets) {
      const auto is_near = [&](const ContactPoint& point) {
        return passes_near(facet, point_on(contact_, point, true), max_sinking);
      };
      if (std::ranges::none_of(contact_.used_points(), is_near)) continue;
      const Vec3 front = facet.signed_distance(centre) < 0 ? -facet.normal : facet.normal;
      add({front, dot(front, facet.vertices[0])});
    }
    std::erase_if(faces, [&](const Plane& face) {
      return std::ranges::any_of(scratch_.facets, [&](const Facet& facet) { return blocks(facet, face); });
    });
    return own_face;
  }

  [[nodiscard]] static bool passes_near(const Facet& facet, Vec3 point, float reach) {
    return std::abs(facet.signed_distance(point)) <= reach && facet.contains_projection(point, reach);
  }

  /// Whether a facet at the contact rises from a face, like a wall, and may be what the slider has hit.
  [[nodiscard]] bool blocks(const Facet& facet, const Plane& face) const {
    return std::abs(dot(facet.normal, normal_)) > 0.1F && passes_near(facet, deepest_, flush_tolerance) &&
           std::ranges::any_of(facet.polygon(), [&](Vec3 vertex) { return face.signed_distance(vertex) > max_step_; });
  }

  /// Probes beyond the edge of a face that the contact lies at. It runs through the deepest point, or just beyond it.
  [[nodiscard]] Continuation probe_toward_slider(const Plane& face) const {
    const Vec3 outward = along_plane(face, normal_);
    if (outward == Vec3(0)) return Continuation::none;
    float distance = dot(outward, deepest_);
    if (!is_surface()) distance = std::min(furthest_along(obstacle_piece_, outward), distance + near_face + gap_);
    const Vec3 start = middle_ - face.normal * face.signed_distance(middle_);
    return probe_beyond(face, start + outward * (distance - dot(outward, start)), outward);
  }

  /// Whether one face lies under the surface that another leads on to. If each continues past the other, then their
  /// edge is the crease between a floor and a wall, and both are real.
  [[nodiscard]] bool hides(const Plane& face, const Plane& other) const {
    return continues_past(face, other) && !continues_past(other, face);
  }

  [[nodiscard]] bool continues_past(const Plane& face, const Plane& other) const {
    const Vec3 outward = along_plane(face, other.normal);
    const float sine = dot(outward, other.normal);
    if (sine < 0.05F) return false;

    // A contact may lie at the very end of their edge, where a third surface begins. So step toward the slider.
    const Vec3 along = cross(face.normal, outward);
    const float step = std::clamp(dot(along, slider_piece_.pose.position - middle_), -flush_tolerance, flush_tolerance);
    const Vec3 start = middle_ + along * step - face.normal * face.signed_distance(middle_);
    return probe_beyond(face, start - outward * (other.signed_distance(start) / sine), outward) != Continuation::none;
  }

  /// Probes beyond a point on an edge of a face, in the unit direction `outward`.
  [[nodiscard]] Continuation probe_beyond(const Plane& face, Vec3 edge, Vec3 outward) const {
    const Probe probe{to_world_.transform_point(edge), to_world_.transform_direction(outward),
                      to_world_.transform_direction(face.normal)};

    // A single piece is under the probe only if the contact has the normal of a slider that lies almost flat on it.
    const bool probes_itself = may_continue_itself() && (is_compound() || dot(face.normal, normal_) > 0.99F);
    for (const float offset : {near_probe, std::min(far_probe, slider_.proxy.min_extent / 4)}) {
      if (offset < near_probe) break;
      for (const Proxy* other : scratch_.neighbours) {
        if (const Continuation found = set_down(probe, offset, *other); found != Continuation::none) return found;
      }
      if (!probes_itself) continue;
      if (const Continuation found = set_down(probe, offset, obstacle_.proxy); found != Continuation::none)
        return found;
    }
    return Continuation::none;
  }

  /// A point on an edge, the unit vector across it along its face, and the face's normal, in world space.
  struct Probe {
    Vec3 edge;
    Vec3 outward;
    Vec3 up;
  };

  [[nodiscard]] Continuation set_down(const Probe& probe, float offset, const Proxy& other) const {
    const Vec3 foot = probe.edge + probe.outward * offset;
    if (!other.bounds.overlaps(Box::around(foot, Vec3(offset + max_step_)))) return Continuation::none;
    const RigidTransform& pose = other.shape.pose;
    scratch_.probed.clear();
    collide_shapes(other.shape, {ShapeKind::sphere, Vec3(2 * probe_radius)},
                   {to_local(pose, foot + probe.up * probe_radius)}, max_step_, scratch_, scratch_.probed);
    for (const ReducedManifold& each : scratch_.probed) {
      const Vec3 normal = pose.transform_direction(each.normal);
      const Vec3 on_surface = pose.transform_point(each.points[0].position) - normal * each.points[0].gap;
      if (std::abs(dot(normal, probe.edge - on_surface)) > max_step_) continue;
      if (dot(normal, probe.up) > min_parallel_cosine) return Continuation::level;

      // In a valley the probe leans back toward the edge, and is pressed into the slope.
      if (dot(normal, probe.up) > min_top_cosine && dot(normal, probe.outward) < -0.04F && each.points[0].gap < 0)
        return Continuation::rising;
    }
    return Continuation::none;
  }

  const ContactPair& pair_;
  const RigidTransform& pose_of_b_;
  const Contact& contact_;
  bool obstacle_is_a_;
  Scratch& scratch_;
  const PairSide& obstacle_;
  const PairSide& slider_;

  /// It puts the obstacle where it is among its neighbours, at the start of the step.
  RigidTransform to_world_;

  /// The contact's normal, turned toward the slider, and its separation, or 0 if it penetrates.
  Vec3 normal_;
  float gap_;
  float max_step_;

  /// The middle of the contact and its deepest point, on the obstacle.
  Vec3 middle_;
  Vec3 deepest_;

  /// `obstacle_piece_` is unused for a surface.
  ConvexShape obstacle_piece_;
  ConvexShape slider_piece_;
};

}  // namespace

std::optional<SeamRevision> find_flush_face(const CollisionContext& context, const PairFinder& pairs,
                                            const ContactPair& pair, const RigidTransform& pose_of_b,
                                            const Contact& contact, bool obstacle_is_a, Scratch& scratch) {
  THRONG_ASSERT(contact.count >= 1 && (obstacle_is_a ? pair.b() : pair.a()).is_movable());
  return FlushFaceSearch(pair, pose_of_b, contact, obstacle_is_a, scratch).run(context, pairs);
}

void SeamRevision::apply_to(Contact& contact) const {
  const Vec3 old_normal = obstacle_is_a ? contact.normal : -contact.normal;
  for (std::size_t i = 0; i < contact.count; ++i) {
    ContactPoint& point = contact.points[i];
    const Vec3 on_slider = rolled_point(slider, point_on(contact, point, !obstacle_is_a), old_normal, plane.normal);
    const float gap = std::max(plane.signed_distance(on_slider), is_concave ? std::min(point.gap, 0.0F) : point.gap);
    point = {obstacle_is_a ? on_slider : on_slider - plane.normal * gap, gap};
    contact.first_gaps[i] = gap;
  }
  contact.normal = obstacle_is_a ? plane.normal : -plane.normal;
}

}  // namespace throng::detail::physics
