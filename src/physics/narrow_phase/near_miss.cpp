// Follows a speculative contact along the predicted motion of its pair. Times are in steps, so velocities are in metres
// a step.
#include "physics/narrow_phase/near_miss.hpp"

#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/narrow_phase/seam_geometry.hpp"

#include <algorithm>
#include <optional>

namespace throng::detail::physics {
namespace {

/// How long the solver holds a contact's plane. Its last iteration looks one substep beyond the step.
float horizon_of(const CollisionContext& context) { return 1 + 1 / static_cast<float>(context.substeps); }

/// The free motion of one side of a pair, in the local space that a has at the start of the step.
struct FreeMotion {
  Vec3 centre{0};
  Vec3 velocity{0};
  Vec3 acceleration{0};
  Vec3 spin{0};

  static FreeMotion of(const PairSide& side, const RigidTransform& frame, float duration) {
    if (side.body == nullptr) return {};
    const Matrix3 axes = Matrix3::of(frame.rotation);
    const bool is_sphere = side.proxy.shape.kind == ShapeKind::sphere;
    return {axes.transposed_times(side.body->centre - frame.position),
            axes.transposed_times(side.body->velocity) * duration,
            axes.transposed_times(side.body->acceleration) * square(duration),
            is_sphere ? Vec3(0) : axes.transposed_times(side.body->angular_velocity) * duration};
  }

  /// Returns the turn about `centre` after some time.
  [[nodiscard]] RigidTransform turn_at(float time) const {
    if (spin == Vec3(0)) return {};
    const Quat rotation = from_rotation_vector(spin * time);
    return {centre - rotate(rotation, centre), rotation};
  }
};

class NearMissSweep {
 public:
  NearMissSweep(const CollisionContext& context, const PairFinder& pairs, const ContactPair& pair, Scratch& scratch,
                std::vector<ReducedManifold>& manifolds)
      : context_(context),
        pairs_(pairs),
        pair_(pair),
        scratch_(scratch),
        manifolds_(manifolds),
        a_(FreeMotion::of(pair.a(), pair.a().proxy.shape.pose, context.duration)),
        b_(FreeMotion::of(pair.b(), pair.a().proxy.shape.pose, context.duration)),
        horizon_(horizon_of(context)) {}

  /// Returns the earliest time at which the solver may find a contact's plane crossed. Either body's acceleration may
  /// be cancelled by whatever it stands on.
  [[nodiscard]] float earliest_crossing(const Contact& contact) const {
    const float pull =
        std::max(dot(contact.normal, a_.acceleration), 0.0F) + std::max(-dot(contact.normal, b_.acceleration), 0.0F);
    return crossing_time(contact, pull * horizon_);
  }

  /// Revises one contact, and returns whether the shapes hit there.
  bool revise(Contact& contact) const {
    if (earliest_crossing(contact) > horizon_) return false;
    const float pull = dot(contact.normal, a_.acceleration - b_.acceleration);
    const float estimate = std::min(crossing_time(contact, 0), horizon_);
    const float crossing = std::min(crossing_time(contact, pull * (estimate + horizon_ - 1) / 2), horizon_);
    const float planar_gap = planar_gap_at(crossing, contact);
    if (slip_until(crossing, contact) < hit_distance) return planar_gap <= hit_distance;

    // The contact stays as it is if its plane is still right when it is crossed.
    const ReducedManifold* manifold = manifold_at(crossing, contact.normal);
    if (manifold != nullptr && gap_of(*manifold) <= planar_gap + hit_distance &&
        dot(manifold->normal, contact.normal) > 0.999F)
      return planar_gap <= hit_distance;

    // Each advance ends where the current plane is crossed, or sooner if something out of reach could be hit by then.
    constexpr int max_advances = 10;
    const float longest_advance = reach() / pair_.travel();
    Vec3 normal = contact.normal;
    float time = crossing;
    for (int advance = 0; advance < max_advances; ++advance) {
      if (manifold != nullptr && gap_of(*manifold) <= hit_distance) {
        // A point has the right lever arm for only one body, so the contact stays as it is if both can move.
        const bool can_both_move = pair_.a().is_movable() && pair_.b().is_movable();

        // Looking for a neighbour overwrites the list that `manifold` points into.
        const ReducedManifold impact = *manifold;
        if (!can_both_move && !lands_on_neighbour(contact, crossing))
          take_impact(contact, without_internal_edge(impact, time), time);
        return true;
      }
      if (time >= horizon_) break;
      if (manifold != nullptr) normal = manifold->normal;
      const float until_crossing = manifold != nullptr ? time_to_close(*manifold, time) : infinity;
      time = std::min(time + std::min(until_crossing, longest_advance), horizon_);
      manifold = manifold_at(time, normal);
    }
    if (lands_on_neighbour(contact, crossing)) return true;
    contact.count = 0;
    return false;
  }

 private:
  [[nodiscard]] float reach() const { return contact_margin + pair_.speculative_distance(); }
  [[nodiscard]] float gap_of(const ReducedManifold& manifold) const {
    return least_gap(std::span(manifold.points).first(manifold.count)) - pair_.skin();
  }

  /// Returns how far b has moved relative to a, without their rotations, as the solver's substeps integrate it.
  [[nodiscard]] Vec3 shift_at(float time) const {
    return (b_.velocity - a_.velocity + (b_.acceleration - a_.acceleration) * ((time + horizon_ - 1) / 2)) * time;
  }

  /// Returns the transform that moves a point of b from where it starts to where it is later, in the local space of a.
  [[nodiscard]] RigidTransform motion_until(float time) const {
    RigidTransform of_b = b_.turn_at(time);
    of_b.position += shift_at(time);
    return to_local(a_.turn_at(time), of_b);
  }

  /// Returns the velocity of b relative to a at a point. Both are in the local space that a has at that time.
  [[nodiscard]] Vec3 velocity_at(float time, Vec3 point) const {
    const RigidTransform of_a = time > 0 ? a_.turn_at(time) : RigidTransform{};
    const Vec3 at = of_a.transform_point(point);
    const Vec3 linear = b_.velocity - a_.velocity + (b_.acceleration - a_.acceleration) * time;
    return inverse_rotate(of_a.rotation,
                          linear + cross(b_.spin, at - b_.centre - shift_at(time)) - cross(a_.spin, at - a_.centre));
  }

  /// Returns when a contact's plane is crossed, if its points close faster than they do now by `added_speed`.
  [[nodiscard]] float crossing_time(const Contact& contact, float added_speed) const {
    float earliest = infinity;
    for (const ContactPoint& point : contact.used_points()) {
      const float speed = added_speed - dot(contact.normal, velocity_at(0, point.position));
      if (speed > 0) earliest = std::min(earliest, point.gap / speed);
    }
    return earliest;
  }

  /// Returns a bound on how far the contact's points stray from their normals. The plane is wrong by no more than that.
  [[nodiscard]] float slip_until(float time, const Contact& contact) const {
    const float sideways = length(cross(pair_.translation(), contact.normal));
    return (sideways + pair_.angular_travel()) * time;
  }

  /// Returns the separation that the solver will see, and at least 0.
  [[nodiscard]] float planar_gap_at(float time, const Contact& contact) const {
    float least = infinity;
    for (const ContactPoint& point : contact.used_points())
      least = std::min(least, point.gap + dot(contact.normal, velocity_at(0, point.position)) * time);
    return std::max(least + dot(contact.normal, shift_at(time) - (b_.velocity - a_.velocity) * time), 0.0F);
  }

  [[nodiscard]] float time_to_close(const ReducedManifold& manifold, float time) const {
    float earliest = infinity;
    for (const ContactPoint& point : std::span(manifold.points).first(manifold.count)) {
      const float speed = -dot(manifold.normal, velocity_at(time, point.position));
      if (speed > 0) earliest = std::min(earliest, (point.gap - pair_.skin()) / speed);
    }
    return earliest;
  }

  /// Collides the pair at a later time, and returns the manifold that continues one with this normal, or null.
  [[nodiscard]] const ReducedManifold* manifold_at(float time, Vec3 normal) const {
    const TransformedShape& a = pair_.a().proxy.shape;
    const TransformedShape& b = pair_.b().proxy.shape;
    manifolds_.clear();
    collide_shapes(a, b, motion_until(time) * pair_.relative(), reach(), scratch_, manifolds_);
    if (a.piece_count() == 1 && b.piece_count() == 1) return manifolds_.empty() ? nullptr : manifolds_.data();

    // Among those that point about the same way, take the nearest.
    const ReducedManifold* best = nullptr;
    const auto score = [&](const ReducedManifold& each) { return dot(each.normal, normal) - gap_of(each) / reach(); };
    for (const ReducedManifold& each : manifolds_) {
      if (dot(each.normal, normal) > 0.3F && (best == nullptr || score(each) > score(*best))) best = &each;
    }
    return best;
  }

  /// Returns a manifold of a later time as it is, or with the normal of the face if it lies at an internal edge.
  [[nodiscard]] ReducedManifold without_internal_edge(const ReducedManifold& manifold, float time) const {
    const bool obstacle_is_a = pair_.b().is_movable();
    if (!(obstacle_is_a ? pair_.b() : pair_.a()).is_movable() ||
        !can_be_flush(pair_, obstacle_is_a ? pair_.a() : pair_.b()))
      return manifold;
    Contact contact{
        .normal = manifold.normal, .points = manifold.points, .count = static_cast<std::uint32_t>(manifold.count)};
    const RigidTransform pose_of_b = motion_until(time) * pair_.relative();
    if (const auto revision = find_flush_face(context_, pairs_, pair_, pose_of_b, contact, obstacle_is_a, scratch_))
      revision->apply_to(contact);
    return {contact.normal, manifold.count, contact.points};
  }

  /// Replaces a contact with the manifold at the time of impact, as a plane that is crossed at that time.
  void take_impact(Contact& contact, const ReducedManifold& manifold, float time) const {
    const Quat turn = a_.turn_at(time).rotation;
    const Vec3 shift = pair_.b().is_movable() ? shift_at(time) : Vec3(0);
    contact.normal = rotate(turn, manifold.normal);
    contact.count = static_cast<std::uint32_t>(manifold.count);
    contact.points = {};
    for (std::size_t i = 0; i < manifold.count; ++i) {
      const Vec3 position = a_.turn_at(time).transform_point(manifold.points[i].position) - shift;
      const float closed =
          -dot(contact.normal, velocity_at(0, position) * time + shift_at(time) - (b_.velocity - a_.velocity) * time);
      contact.points[i] = {position, std::max(manifold.points[i].gap - pair_.skin() + closed, 0.0F)};
    }

    // It has no forces to start from, and does not describe the present pose, so it must not be reused.
    contact.forces = contact.first_gaps = {};
    contact.friction_force = contact.rolling_torque = Vec3(0);
    contact.twist = 0;
    contact.shapes = ~contact.shapes;
  }

  /// Whether a body that crosses the plane beside the obstacle hits another collider there that continues the plane,
  /// such as the next tile of a floor. That pair may have no contact yet.
  [[nodiscard]] bool lands_on_neighbour(const Contact& contact, float time) const {
    return lands_on_neighbour(contact, time, true) || lands_on_neighbour(contact, time, false);
  }

  [[nodiscard]] bool lands_on_neighbour(const Contact& contact, float time, bool obstacle_is_a) const {
    const PairSide& obstacle = obstacle_is_a ? pair_.a() : pair_.b();
    const PairSide& body = obstacle_is_a ? pair_.b() : pair_.a();
    if (!body.is_movable() || !can_be_flush(pair_, obstacle)) return false;

    const RigidTransform& frame = pair_.a().proxy.shape.pose;
    const RigidTransform motion = motion_until(time);
    const RigidTransform to_world = frame * (obstacle_is_a ? motion : motion.inverse());
    const RigidTransform pose = obstacle_is_a ? to_world * pair_.relative() : to_world;
    const Vec3 normal = frame.transform_direction(obstacle_is_a ? contact.normal : -contact.normal);
    Box landing;
    for (const ContactPoint& point : contact.used_points())
      landing.add(to_world.transform_point(point.position - contact.normal * (obstacle_is_a ? 0 : point.gap)));

    const auto continues_plane = [&](const Proxy& other) {
      if (&other == &obstacle.proxy || &other == &body.proxy || !should_collide(context_, body.proxy, other))
        return false;
      manifolds_.clear();
      collide_shapes(other.shape, body.proxy.shape, to_local(other.shape.pose, pose), contact_margin / 2, scratch_,
                     manifolds_);
      const Vec3 local = inverse_rotate(other.shape.pose.rotation, normal);
      return std::ranges::any_of(manifolds_, [&](const auto& each) { return dot(each.normal, local) > 0.99F; });
    };
    std::vector<std::uint32_t>& items = scratch_.indices;
    const std::size_t first = items.size();
    bool lands = false;
    for (const BroadPhaseLayer& layer : context_.table.layers()) {
      layer.bvh.query_box(landing.expanded(contact_margin), items);
      for (std::size_t i = first; i < items.size() && !lands; ++i)
        lands = continues_plane(context_.table[layer.slots[items[i]]]);
      items.resize(first);
    }
    return lands;
  }

  const CollisionContext& context_;
  const PairFinder& pairs_;
  const ContactPair& pair_;
  Scratch& scratch_;
  std::vector<ReducedManifold>& manifolds_;
  FreeMotion a_;
  FreeMotion b_;
  float horizon_;
};

}  // namespace

bool may_miss(const CollisionContext& context, const ContactPair& pair, const Contact& contact,
              std::span<const Contact> previous) {
  const float gap = least_gap(contact.used_points());
  const float horizon = horizon_of(context);
  if (std::min(gap, pair.travel() * horizon / 2) <= hit_distance) return false;
  const float slip = length(cross(pair.translation(), contact.normal)) + pair.angular_travel();
  if (slip * horizon < 2 * hit_distance) return false;

  const auto pull_of = [](const PairSide& side) { return side.body != nullptr ? length(side.body->acceleration) : 0; };
  const float pull = (pull_of(pair.a()) + pull_of(pair.b())) * square(context.duration) * horizon;
  if ((pair.angular_travel() + pull - dot(pair.translation(), contact.normal)) * horizon < gap) return false;

  // Shapes that lay against each other at about this angle in the last step are not passing by.
  return std::ranges::none_of(previous, [&](const Contact& each) {
    return dot(each.normal, contact.normal) > 0.97F && std::ranges::max(each.forces) > 0 &&
           least_gap(each.used_points()) < contact_margin;
  });
}

void revise_near_misses(const CollisionContext& context, const PairFinder& pairs, const ContactPair& pair,
                        std::span<Contact*> contacts, Scratch& scratch, std::vector<ReducedManifold>& manifolds) {
  if (contacts.empty()) return;

  // The first hit changes the motion, so there is no telling whether the later planes are crossed. Those all stay.
  const NearMissSweep sweep(context, pairs, pair, scratch, manifolds);
  for (; !contacts.empty(); contacts = contacts.subspan(1)) {
    if (contacts.size() > 1) {
      const auto earliness = [&](std::size_t i) { return -sweep.earliest_crossing(*contacts[i]); };
      std::swap(contacts[0], contacts[argmax(contacts.size(), earliness)]);
    }
    if (sweep.revise(*contacts[0])) return;
  }
}

}  // namespace throng::detail::physics
