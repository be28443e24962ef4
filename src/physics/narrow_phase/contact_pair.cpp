// Speculative contacts, manifold reuse and contact matching for warm starting.
#include "physics/narrow_phase/contact_pair.hpp"

#include <throng/core/random.hpp>

#include "core/internal/assert.hpp"
#include "physics/checksum.hpp"
#include "physics/float4.hpp"
#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/solver/rolling_resistance.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// A cached manifold is reused until some point of b has moved this far relative to a, in metres. A point that it lacks
/// was at least `contact_margin` away, so it cannot have come to touch.
constexpr float max_reuse_drift = contact_margin / 2;

/// What a static or sleeping collider has in place of a solver body.
constexpr SolverBody motionless{.sqrt_inverse_inertia = {Vec3(0), Vec3(0), Vec3(0)}};

// A pair's relative pose and velocity take three rotations, which are quickest with each vector in one SIMD register.

Float4 in_lanes(Vec3 v) { return Float4{v.x, v.y, v.z, 0}; }
Float4 in_lanes(const Quat& q) { return Float4{q.x, q.y, q.z, q.w}; }
Vec3 from_lanes(Float4 v) { return {v[0], v[1], v[2]}; }

Float4 cross_in_lanes(Float4 a, Float4 b) {
  return shuffle4<1, 2, 0, 3>(a * shuffle4<1, 2, 0, 3>(b) - shuffle4<1, 2, 0, 3>(a) * b);
}

Vec3 inverse_rotate_in_lanes(Float4 rotation, Float4 v) {
  const Float4 twice = cross_in_lanes(v + v, rotation);
  return from_lanes(v + shuffle4<3, 3, 3, 3>(rotation) * twice + cross_in_lanes(twice, rotation));
}

/// Returns the conjugate of `a`, times `b`.
Quat rotation_between(Float4 a, Float4 b) {
  const Float4 vector = shuffle4<3, 3, 3, 3>(a) * b - shuffle4<3, 3, 3, 3>(b) * a + cross_in_lanes(b, a);
  const Float4 products = a * b;
  return {(products[0] + products[1]) + (products[2] + products[3]), vector[0], vector[1], vector[2]};
}

/// Returns the owner's side of a pair, or the other's. It selects by indexing, since a branch would be unpredictable.
PairSide side_of_pair(const CollisionContext& context, std::uint32_t owner, const PairCandidate& other, bool is_owner) {
  const std::size_t which = is_owner ? 1 : 0;
  const std::uint32_t slot = std::array{other.slot, context.bodies[owner].slot}[which];
  const std::uint32_t body = std::array{other.body, owner}[which];
  return {context.table[slot], body != no_index ? &context.bodies[body] : nullptr, body};
}

/// Gives each cached point's force to the nearest new point, so the total is kept however the points have changed.
void transfer_forces(Contact& target, const Contact& cached) {
  for (std::size_t from = 0; from < cached.used_points().size(); ++from) {
    const std::span<const ContactPoint> points = target.used_points();
    const auto nearness = [&](std::size_t i) {
      return -distance_squared(points[i].position, cached.points[from].position);
    };
    target.forces[argmax(points.size(), nearness)] += cached.forces[from];
  }
  target.friction_force += cached.friction_force;
  target.twist += cached.twist;
  target.rolling_torque += cached.rolling_torque;
}

/// Warm-starts a pair's new contacts: each cached contact passes its forces to the new one with the most similar
/// normal.
void match_contacts(std::span<const Contact> cached, std::span<Contact> current) {
  if (current.empty()) return;
  if (cached.size() == 1 && current.size() == 1 && cached[0].owner_is_a == current[0].owner_is_a)
    return transfer_forces(current[0], cached[0]);
  for (const Contact& each : cached) {
    const auto similarity = [&](const Contact& target) {
      return dot(target.normal, each.normal) - 0.01F * length(target.points[0].position - each.points[0].position);
    };
    Contact& target = *std::ranges::max_element(current, {}, similarity);
    if (target.owner_is_a == each.owner_is_a && dot(target.normal, each.normal) > 0.9F) transfer_forces(target, each);
  }
}

}  // namespace

ContactPair::ContactPair(const CollisionContext& context, std::uint32_t owner, const PairCandidate& other)
    : owner_is_a_(context.table[context.bodies[owner].slot].max_extent >= context.table[other.slot].max_extent),
      a_(side_of_pair(context, owner, other, owner_is_a_)),
      b_(side_of_pair(context, owner, other, !owner_is_a_)) {
  const RigidTransform& pose_a = a_.proxy.shape.pose;
  const RigidTransform& pose_b = b_.proxy.shape.pose;
  const Float4 frame = in_lanes(pose_a.rotation);
  relative_ = {inverse_rotate_in_lanes(frame, in_lanes(pose_b.position) - in_lanes(pose_a.position)),
               rotation_between(frame, in_lanes(pose_b.rotation))};

  const SolverBody& a = a_.body != nullptr ? *a_.body : motionless;
  const SolverBody& b = b_.body != nullptr ? *b_.body : motionless;
  const Float4 lever = in_lanes(b_.body != nullptr ? b.centre : pose_b.position) - in_lanes(a.centre);
  const Float4 velocity =
      in_lanes(b.velocity) - in_lanes(a.velocity) - cross_in_lanes(in_lanes(a.angular_velocity), lever);
  translation_ = inverse_rotate_in_lanes(frame, velocity * context.duration);
  angular_travel_ = b.angular_travel + a.angular_travel * (b_.proxy.max_extent / a_.proxy.max_extent);
  travel_ = length(from_lanes(velocity)) * context.duration + angular_travel_;
}

ContactPair::Source ContactPair::add_contacts(std::span<const Contact> cached, NarrowPhase::Batch& batch) const {
  THRONG_ASSERT(batch.contacts.size() == batch.links.size());
  std::uint64_t shapes_checksum = Checksum::of(a_.proxy.shape_checksum, b_.proxy.shape_checksum);
  const bool is_slow = may_reuse();
  if (is_slow && a_.proxy.shape.has_cells())
    shapes_checksum +=
        a_.proxy.shape.checksum_of_cells(Box::around(relative_.position, Vec3(b_.proxy.max_extent + contact_margin)));

  const auto checksum = static_cast<std::uint32_t>(shapes_checksum);
  if (is_slow && !cached.empty() && can_reuse(cached, checksum)) {
    for (const Contact& each : cached) add_reused(each, batch);
    return Source::reused;
  }
  const std::size_t first = batch.contacts.size();
  batch.manifolds.clear();

  // Shapes at the same point have no best way out. A nudge picks one for each pair, so that they do not all take the
  // same.
  RigidTransform pose = relative_;
  if (pose.position == Vec3(0) && a_.is_movable() && b_.is_movable()) pose.position = 1e-4F * arbitrary_direction();
  collide_shapes(a_.proxy.shape, b_.proxy.shape, pose, contact_margin + speculative_distance(), batch.scratch,
                 batch.manifolds);
  for (const ReducedManifold& manifold : batch.manifolds) add_new(manifold, checksum, batch);
  match_contacts(cached, std::span(batch.contacts).subspan(first));
  return Source::computed;
}

void ContactPair::add_repulsion(NarrowPhase::Batch& batch) const {
  // The solver pushes harder the deeper a contact is, and this depth is small enough that it squeezes nothing through a
  // wall.
  const float depth = std::min({b_.proxy.max_extent, 4 * a_.proxy.min_extent, 4 * b_.proxy.min_extent});
  const RigidTransform& frame = a_.proxy.shape.pose;
  const Vec3 offset = inverse_rotate(frame.rotation, b_.body->centre - a_.body->centre);
  Contact& contact = add_empty(normalize_or(offset, arbitrary_direction()), batch);
  contact.points[contact.count++] = {a_.proxy.local_centre_of_mass + offset, -depth};
  add_link(batch);
  contact.friction = contact.rolling_limit = 0;
  batch.links.back().restitution = 0;
  batch.links.back().is_reported = false;
}

/// Returns a pseudorandom unit vector that depends only on the two entities.
Vec3 ContactPair::arbitrary_direction() const {
  return Random(a_.proxy.entity.index(), 0, b_.proxy.entity.index()).on_sphere();
}

/// Appends a contact that has no points or link yet.
Contact& ContactPair::add_empty(Vec3 normal, NarrowPhase::Batch& batch) const {
  Contact& contact = batch.contacts.emplace_back(batch.blank);
  contact.owner = (owner_is_a_ ? a_ : b_).proxy.entity;
  contact.other = (owner_is_a_ ? b_ : a_).proxy.entity;
  contact.normal = normal;
  contact.first_position = relative_.position;
  contact.first_rotation = relative_.rotation;
  contact.owner_is_a = owner_is_a_ ? 1 : 0;
  return contact;
}

/// Whether the pair moves slowly enough for its manifolds to be reused, and has shapes that allow it. A contact on a
/// curved surface moves as that rolls, which `add_reused` follows only if b is a sphere or a capsule.
bool ContactPair::may_reuse() const {
  return travel_ < max_reuse_drift && !a_.proxy.has_round_piece &&
         (!b_.proxy.has_round_piece || is_round(b_.proxy.shape.kind));
}

bool ContactPair::can_reuse(std::span<const Contact> cached, std::uint32_t shapes_checksum) const {
  // Rotation moves a sphere nowhere.
  const Contact& first = cached.front();
  const float lever = b_.proxy.shape.kind == ShapeKind::sphere ? 0 : b_.proxy.max_extent;
  const float rotation_change = 2 * length(vector_part(relative_.rotation * conjugate(first.first_rotation)));
  const float drift = length(relative_.position - first.first_position) + rotation_change * lever;
  const float max_drift = std::min(max_reuse_drift, 0.1F * std::min(a_.proxy.min_extent, b_.proxy.min_extent));

  // A contact that is open and about to close is computed again, since its old plane may lie in the way of a near miss.
  const auto is_valid = [&](const Contact& each) {
    return each.shapes == shapes_checksum && (each.owner_is_a != 0) == owner_is_a_ &&
           (travel_ < hit_distance || !in_range(least_gap(each.used_points()), 2 * hit_distance, 2 * travel_));
  };
  return drift < max_drift && std::ranges::all_of(cached, is_valid);
}

void ContactPair::add_reused(const Contact& cached, NarrowPhase::Batch& batch) const {
  Contact& contact = batch.contacts.emplace_back(cached);
  if (b_.proxy.has_round_piece) {
    follow_round_shape(contact);
  } else {
    // The rotation is tiny, so each separation changes linearly with the point's lever arm.
    const Quat rotation_change = relative_.rotation * conjugate(cached.first_rotation);
    const Vec3 tilt = cross(cached.normal, vector_part(rotation_change)) * (rotation_change.w < 0 ? -2.0F : 2.0F);
    const float separation_change =
        dot(cached.normal, relative_.position - cached.first_position) - dot(tilt, cached.first_position);
    for (std::size_t i = 0; i < cached.used_points().size(); ++i)
      contact.points[i].gap = cached.first_gaps[i] + (separation_change + dot(tilt, cached.points[i].position));
  }
  add_link(batch);
}

/// Moves each point of a reused manifold with the point of b's core that it lies beside.
void ContactPair::follow_round_shape(Contact& contact) const {
  const ConvexShape piece = ConvexShape::of(b_.proxy.shape.kind, b_.proxy.shape.size, nullptr, relative_);
  const Vec3 axis = relative_.transform_direction({0, 1, 0});
  const Vec3 first_axis = rotate(contact.first_rotation, {0, 1, 0});
  const Vec3 to_core = contact.normal * piece.radius;
  for (std::size_t i = 0; i < contact.used_points().size(); ++i) {
    ContactPoint& point = contact.points[i];
    const float along = std::clamp(dot(point.position + to_core - relative_.position, axis), -piece.half_extents.y,
                                   piece.half_extents.y);
    const Vec3 core = relative_.position + axis * along;
    point = {core - to_core,
             contact.first_gaps[i] + dot(contact.normal, core - (contact.first_position + first_axis * along))};
  }
}

void ContactPair::add_new(const ReducedManifold& manifold, std::uint32_t shapes_checksum,
                          NarrowPhase::Batch& batch) const {
  THRONG_ASSERT(manifold.count >= 1 && manifold.count <= max_manifold_points);
  const float max_separation = contact_margin + std::max(-dot(translation_, manifold.normal), 0.0F) + angular_travel_;
  if (std::ranges::none_of(std::span(manifold.points).first(manifold.count),
                           [&](const ContactPoint& point) { return point.gap <= max_separation; }))
    return;
  Contact& contact = add_empty(manifold.normal, batch);
  contact.shapes = shapes_checksum;
  for (ContactPoint point : std::span(manifold.points).first(manifold.count)) {
    if (point.gap > max_separation) continue;
    point.gap -= skin();
    contact.first_gaps[contact.count] = point.gap;
    contact.points[contact.count++] = point;
  }
  add_link(batch);
}

void ContactPair::add_link(NarrowPhase::Batch& batch) const {
  const Proxy& a = a_.proxy;
  const Proxy& b = b_.proxy;
  Contact& contact = batch.contacts.back();

  // Friction combines as the geometric mean, and restitution as the maximum.
  contact.friction = a.friction == b.friction ? a.friction : std::sqrt(a.friction * b.friction);
  contact.rolling_limit = rolling_limit_of(a, b);
  batch.links.push_back({a_.body_index, b_.body_index, &a.shape.pose, std::max(a.restitution, b.restitution),
                         static_cast<std::uint8_t>(contact.used_points().size()),
                         a.reports_contacts || b.reports_contacts, false});
}

}  // namespace throng::detail::physics
