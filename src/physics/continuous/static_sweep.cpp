// The sweep of one body against the static layer. It casts the core of each piece, as path.hpp describes.
#include "physics/continuous/static_sweep.hpp"

#include "core/internal/assert.hpp"
#include "physics/continuous/path.hpp"
#include "physics/query/world_queries.hpp"
#include "physics/shapes/height_field_shape.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// A piece that hardly turns is also cast with this margin, in metres. It is just above the height of a seam.
constexpr float kerb_margin = 0.007F;

/// Whether a piece is in the solid layer of a height field. It is then on its way out, so the surface must let it pass.
bool is_buried_in(const TransformedShape& ground, const ConvexShape& piece) {
  return ground.kind == ShapeKind::height_field &&
         find_ground_exit(ground.at_origin(), to_local(ground.pose, piece.pose.position)).has_value();
}

/// The path of one body through one step.
class BodySweep {
 public:
  BodySweep(const CollisionContext& context, const Proxy& proxy, Scratch& scratch)
      : context_(context), proxy_(proxy), scratch_(scratch) {}

  /// Returns the pose that has this rotation, and its centre of mass where `pose` has it.
  [[nodiscard]] RigidTransform with_rotation(const Quat& rotation, const RigidTransform& pose) const {
    return {pose.transform_point(proxy_.local_centre_of_mass) - rotate(rotation, proxy_.local_centre_of_mass),
            rotation};
  }

  /// Whether no core overlaps a static collider at this pose.
  [[nodiscard]] bool is_clear(const RigidTransform& pose) const {
    const TransformedShape shape = shape_at(pose);
    for (std::uint32_t index = 0; index < shape.piece_count(); ++index) {
      const ConvexShape piece = shape.piece(index);
      if (cast_against_static({piece.shrunk(core_margin(piece)), Vec3(0, 1, 0), false}, 0)) return false;
    }
    return true;
  }

  /// Rotates in place towards `rotation`, and finds by bisection how far it can go without an overlap.
  [[nodiscard]] RigidTransform rotate_until_blocked(const Quat& rotation, const RigidTransform& pose) const {
    const auto at_fraction = [&](float fraction) {
      return with_rotation(slerp(pose.rotation, rotation, fraction), pose);
    };
    if (is_clear(at_fraction(1))) return at_fraction(1);
    float clear = 0;
    for (const float increment : {0.5F, 0.25F, 0.125F, 0.0625F, 0.03125F})
      clear += is_clear(at_fraction(clear + increment)) ? increment : 0;
    return at_fraction(clear);
  }

  /// Casts each piece along its path, with its final rotation. A cast ignores what the core overlaps from the start, so
  /// a small sphere at the piece's centre is cast too, as a last defence. Returns the normal of the impact, or 0.
  Vec3 clamp_to_first_impact(BodyState& end_state, SweepReason reason) const {
    const TransformedShape at_end = shape_at(end_state.pose);

    // A body makes some headway towards what it hits, unless it is pushed, which would drive it further in each step.
    const float headway = reason >= SweepReason::pushed ? 0 : 0.5F;
    float earliest = 1;
    float stop = 1;
    Vec3 normal(0);
    bool removes_velocity = false;
    for (std::uint32_t index = 0; index < at_end.piece_count(); ++index) {
      ConvexShape piece = at_end.piece(index);
      const Vec3 start = proxy_.shape.piece(index).pose.position;
      const Vec3 translation = std::exchange(piece.pose.position, start) - start;
      const bool casts_core =
          reason >= SweepReason::pushed || length_squared(translation) > square(piece.inner_radius() / 2);
      if (translation == Vec3(0) || (!casts_core && reason != SweepReason::sunken)) continue;

      if (const auto hit = casts_core
                               ? cast_against_static({piece.shrunk(core_margin(piece)), translation, true}, earliest)
                               : std::nullopt) {
        // The body keeps its velocity, so that the next step's contact stops or bounces it as usual.
        earliest = hit->time;
        stop = std::max(earliest - time_within_margin(piece, translation, hit->normal), earliest * headway);
        normal = hit->normal;
        removes_velocity = false;
      }
      if (const auto hit =
              end_state.angular_travel < kerb_margin ? find_low_kerb(piece, translation, earliest) : std::nullopt) {
        earliest = hit->time;
        stop = std::max(earliest + 0.9F * kerb_margin / dot(translation, hit->normal), earliest * headway);
        normal = hit->normal;
        removes_velocity = false;
      }
      if (const auto hit = cast_against_static(
              {ConvexShape::sphere(start, piece.inner_radius() / 4), translation, true}, earliest)) {
        // It stops a little short, so that rounding cannot start the next step's cast in an overlap.
        earliest = hit->time;
        stop = std::max(earliest - piece.inner_radius() / 16 / std::max(-dot(translation, hit->normal), 1e-9F), 0.0F);
        normal = hit->normal;
        removes_velocity = true;
      }
    }
    if (stop == 1) return Vec3(0);

    // A single piece keeps the rotation that it was cast with. A compound's rotation is interpolated, so that each
    // piece stays near its own path.
    const RigidTransform& before = proxy_.shape.pose;
    const Vec3 start = before.transform_point(proxy_.local_centre_of_mass);
    const Vec3 centre = start + (end_state.pose.transform_point(proxy_.local_centre_of_mass) - start) * stop;
    if (at_end.piece_count() > 1) end_state.pose.rotation = slerp(before.rotation, end_state.pose.rotation, stop);
    end_state.pose.position = centre - rotate(end_state.pose.rotation, proxy_.local_centre_of_mass);
    if (removes_velocity) end_state.velocity -= normal * std::min(dot(end_state.velocity, normal), 0.0F);
    return normal;
  }

 private:
  [[nodiscard]] TransformedShape shape_at(const RigidTransform& pose) const {
    TransformedShape shape = proxy_.shape;
    shape.pose = pose;
    return shape;
  }

  /// A core passes over what is lower than its margin. This finds such an obstacle for a piece that slides clear of
  /// everything, and that approaches too fast for a speculative contact.
  [[nodiscard]] std::optional<ProxyHit> find_low_kerb(const ConvexShape& piece, Vec3 translation, float limit) const {
    if (core_margin(piece) <= kerb_margin || length(translation) <= piece.inner_radius()) return std::nullopt;
    const ConvexShape outline = piece.shrunk(kerb_margin);
    const std::optional<ProxyHit> hit = cast_against_static({outline, translation, true}, limit);
    if (!hit || -dot(translation, hit->normal) <= contact_margin ||
        cast_against_static({outline, Vec3(0, 1, 0), false}, 0))
      return std::nullopt;
    return hit;
  }

  [[nodiscard]] std::optional<ProxyHit> cast_against_static(const ShapeCast& cast, float limit) const {
    const auto is_obstacle = [&](const Proxy& other) {
      return !other.is_trigger && proxy_.layers_match(other) && !other.is_attached_to(proxy_, context_.lookups) &&
             !context_.joints.disables_collision(proxy_, other) && !is_buried_in(other.shape, cast.piece);
    };
    ClosestHitCollector collector(limit);
    cast_shape_in_layers(context_.table, {&context_.table.layer(ProxyGroup::fixed), 1}, cast, is_obstacle, scratch_,
                         collector);
    return collector.result();
  }

  const CollisionContext& context_;
  const Proxy& proxy_;
  Scratch& scratch_;
};

}  // namespace

// The motion is treated as a rotation and then a translation. If the rotation alone would cause an overlap, the
// translation comes first.
Vec3 clamp_to_static_colliders(const CollisionContext& context, const Proxy& proxy, SweepReason reason,
                               BodyState& end_state, Scratch& scratch) {
  THRONG_ASSERT(proxy.motion_type == MotionType::dynamic && !proxy.shape.is_surface());

  // The factor allows for turning about a centre of mass that is far from the collider's position.
  THRONG_ASSERT(scratch.indices.empty());
  context.table.layer(ProxyGroup::fixed).bvh.query_box(proxy.bounds.expanded(2 * end_state.travel), scratch.indices);
  if (scratch.indices.empty()) return Vec3(0);
  scratch.indices.clear();

  const BodySweep body_sweep(context, proxy, scratch);
  const RigidTransform& before = proxy.shape.pose;
  const Quat rotation = end_state.pose.rotation;
  const bool translates_first =
      end_state.angular_travel > proxy.min_extent / 2 && proxy.shape.kind != ShapeKind::sphere &&
      !body_sweep.is_clear(body_sweep.with_rotation(rotation, before)) && body_sweep.is_clear(before);
  if (translates_first) end_state.pose = body_sweep.with_rotation(before.rotation, end_state.pose);
  const Vec3 normal = body_sweep.clamp_to_first_impact(end_state, reason);
  if (translates_first) end_state.pose = body_sweep.rotate_until_blocked(rotation, end_state.pose);
  return normal;
}

}  // namespace throng::detail::physics
