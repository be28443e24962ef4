// Speculative contacts, manifold reuse and contact matching for warm starting.
#include "physics/narrow_phase/contact_pair.hpp"

#include <throng/core/random.hpp>

#include "core/internal/assert.hpp"
#include "physics/checksum.hpp"
#include "physics/float4.hpp"
#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/solver/rolling_resistance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace throng::detail::physics {
namespace {

/// A cached manifold is reused until some point of b has moved this far relative to a, in metres. A point that it lacks
/// was at least `contact_margin` away, so it cannot have come to touch.
constexpr float max_reuse_drift = contact_margin / 2;

/// Returns the rotation vector that turns `from` into `to`. For a large angle it is too short, at twice the sine of
/// half the angle.
Vec3 small_rotation_between(const Quat& from, const Quat& to) {
  const Float4 a{from.x, from.y, from.z, from.w};
  const Float4 b{to.x, to.y, to.z, to.w};
  const Float4 crossed = shuffle4<1, 2, 0, 3>(a * shuffle4<1, 2, 0, 3>(b) - shuffle4<1, 2, 0, 3>(a) * b);
  const Float4 products = a * b;
  const float sign = std::copysign(2.0F, (products[0] + products[1]) + (products[2] + products[3]));
  const Float4 turn = (shuffle4<3, 3, 3, 3>(a) * b - shuffle4<3, 3, 3, 3>(b) * a + crossed) * sign;
  return {turn[0], turn[1], turn[2]};
}

/// Updates the separations of a reused manifold after b has moved a little, so that each changes linearly.
void follow_flat_shape(Contact& contact, const Contact& cached, Vec3 shift, Vec3 turn) {
  const Vec3 tilt = cross(cached.normal, turn);
  const float change = dot(cached.normal, shift) - dot(tilt, cached.first_position);
  const auto point = [&](std::size_t i) { return std::bit_cast<Float4>(cached.points[i]); };
  const auto [x, y, z, old_gaps] = transpose4(point(0), point(1), point(2), point(3));
  const Float4 new_gaps =
      std::bit_cast<Float4>(cached.first_gaps) + (change + dot(Vec3x4::splat(tilt), Vec3x4{x, y, z}));
  const Float4 gaps = Int4{0, 1, 2, 3} < static_cast<std::int32_t>(cached.count) ? new_gaps : old_gaps;
  for (std::size_t i = 0; i < max_manifold_points; ++i) contact.points[i].gap = gaps[i];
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

ContactPair::Source ContactPair::add_contacts(std::span<const Contact> cached, NarrowPhase::Batch& batch) const {
  THRONG_ASSERT(batch.contacts.size() == batch.links.size());
  std::uint64_t shapes_checksum = Checksum::of(a_.proxy.shape_checksum, b_.proxy.shape_checksum);
  const bool is_slow = may_reuse();
  if (is_slow && a_.proxy.shape.has_cells())
    shapes_checksum +=
        a_.proxy.shape.checksum_of_cells(Box::around(relative().position, Vec3(b_.proxy.max_extent + contact_margin)));

  const auto checksum = static_cast<std::uint32_t>(shapes_checksum);
  if (is_slow && !cached.empty() && reuse(cached, checksum, batch)) return Source::reused;
  const std::size_t first = batch.contacts.size();
  add_computed(checksum, batch);
  match_contacts(cached, std::span(batch.contacts).subspan(first));
  return Source::computed;
}

void ContactPair::add_computed(std::uint32_t shapes_checksum, NarrowPhase::Batch& batch) const {
  // A sphere is its own bounding sphere, so its contact may be known already.
  if (b_.proxy.shape.kind == ShapeKind::sphere && geometry_.separation > -infinity) {
    const ContactPoint point{relative().position - geometry_.normal * b_.proxy.max_extent, geometry_.separation};
    if (!is_plainly_apart()) add_new(geometry_.normal, {&point, 1}, shapes_checksum, batch);
    return;
  }

  // Shapes at the same point have no best way out. A nudge picks one for each pair, so that they do not all take the
  // same.
  RigidTransform pose = relative();
  if (pose.position == Vec3(0) && a_.is_movable() && b_.is_movable()) pose.position = 1e-4F * arbitrary_direction();
  batch.manifolds.clear();
  collide_shapes(a_.proxy.shape, b_.proxy.shape, pose, contact_margin + speculative_distance(), batch.scratch,
                 batch.manifolds);
  for (const ReducedManifold& manifold : batch.manifolds)
    add_new(manifold.normal, std::span(manifold.points).first(manifold.count), shapes_checksum, batch);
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
  contact.owner = (geometry_.owner_is_a ? a_ : b_).proxy.entity;
  contact.other = (geometry_.owner_is_a ? b_ : a_).proxy.entity;
  contact.normal = normal;
  contact.first_position = relative().position;
  contact.first_rotation = relative().rotation;
  contact.owner_is_a = geometry_.owner_is_a ? 1 : 0;
  return contact;
}

/// Whether the pair moves slowly enough for its manifolds to be reused, and has shapes that allow it. A contact on a
/// curved surface moves as that rolls, which `reuse` follows only if b is a sphere or a capsule.
bool ContactPair::may_reuse() const {
  return travel() < max_reuse_drift && !a_.proxy.has_round_piece &&
         (!b_.proxy.has_round_piece || is_round(b_.proxy.shape.kind));
}

/// Appends the cached contacts with their separations brought up to date, and returns true, if they are still valid.
[[gnu::flatten]] bool ContactPair::reuse(std::span<const Contact> cached, std::uint32_t shapes_checksum,
                                         NarrowPhase::Batch& batch) const {
  // Rotation moves a sphere nowhere.
  const Contact& first = cached.front();
  const Vec3 shift = relative().position - first.first_position;
  const Vec3 turn = small_rotation_between(first.first_rotation, relative().rotation);
  const float lever = b_.proxy.shape.kind == ShapeKind::sphere ? 0 : b_.proxy.max_extent;
  const float drift = length(shift) + length(turn) * lever;
  const float max_drift = std::min(max_reuse_drift, 0.1F * std::min(a_.proxy.min_extent, b_.proxy.min_extent));

  // A contact that is open and about to close is computed again, since its old plane may lie in the way of a near miss.
  const auto is_valid = [&](const Contact& each) {
    return each.shapes == shapes_checksum && (each.owner_is_a != 0) == geometry_.owner_is_a &&
           (travel() < hit_distance || !in_range(least_gap(each.used_points()), 2 * hit_distance, 2 * travel()));
  };
  if (!(drift < max_drift) || !std::ranges::all_of(cached, is_valid)) return false;

  for (const Contact& each : cached) {
    Contact& contact = batch.contacts.emplace_back(each);
    b_.proxy.has_round_piece ? follow_round_shape(contact) : follow_flat_shape(contact, each, shift, turn);
    add_link(batch);
  }
  return true;
}

/// Moves each point of a reused manifold with the point of b's core that it lies beside.
void ContactPair::follow_round_shape(Contact& contact) const {
  const ConvexShape piece = ConvexShape::of(b_.proxy.shape.kind, b_.proxy.shape.size, nullptr, relative());
  const Vec3 axis = relative().transform_direction({0, 1, 0});
  const Vec3 first_axis = rotate(contact.first_rotation, {0, 1, 0});
  const Vec3 to_core = contact.normal * piece.radius;
  for (std::size_t i = 0; i < contact.used_points().size(); ++i) {
    ContactPoint& point = contact.points[i];
    const float along = std::clamp(dot(point.position + to_core - relative().position, axis), -piece.half_extents.y,
                                   piece.half_extents.y);
    const Vec3 core = relative().position + axis * along;
    point = {core - to_core,
             contact.first_gaps[i] + dot(contact.normal, core - (contact.first_position + first_axis * along))};
  }
}

[[gnu::flatten]] void ContactPair::add_new(Vec3 normal, std::span<const ContactPoint> points,
                                           std::uint32_t shapes_checksum, NarrowPhase::Batch& batch) const {
  THRONG_ASSERT(!points.empty() && points.size() <= max_manifold_points);
  const float max_separation = contact_margin + std::max(-dot(translation(), normal), 0.0F) + angular_travel();
  if (std::ranges::none_of(points, [&](const ContactPoint& point) { return point.gap <= max_separation; })) return;
  Contact& contact = add_empty(normal, batch);
  contact.shapes = shapes_checksum;
  std::uint32_t count = 0;
  for (const ContactPoint& point : points) {
    if (point.gap > max_separation) continue;
    contact.points[count].position = point.position;
    contact.points[count].gap = contact.first_gaps[count] = point.gap - skin();
    ++count;
  }
  contact.count = count;
  add_link(batch);
}

void ContactPair::add_link(NarrowPhase::Batch& batch) const {
  const Proxy& a = a_.proxy;
  const Proxy& b = b_.proxy;
  Contact& contact = batch.contacts.back();

  // Friction combines as the geometric mean, and restitution as the maximum.
  contact.friction = a.friction == b.friction ? a.friction : std::sqrt(a.friction * b.friction);
  contact.rolling_limit = rolling_limit_of(a, b);
  batch.links.emplace_back() = {a_.body_index,
                                b_.body_index,
                                &a.shape.pose,
                                std::max(a.restitution, b.restitution),
                                static_cast<std::uint8_t>(contact.used_points().size()),
                                a.reports_contacts || b.reports_contacts,
                                false};
}

}  // namespace throng::detail::physics
