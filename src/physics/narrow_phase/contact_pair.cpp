// Speculative contacts, manifold reuse and contact matching for warm starting.
#include "physics/narrow_phase/contact_pair.hpp"

#include "core/internal/assert.hpp"
#include "physics/checksum.hpp"
#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/shapes/voxel_shape.hpp"
#include "physics/solver/rolling_resistance.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// A cached manifold is reused until some point of b has moved this far relative to a, in metres.
constexpr float max_reuse_drift = 0.005F;

Vec3 velocity_at(const PairSide& side, Vec3 point) {
  return side.body != nullptr ? side.body->velocity_at(point) : Vec3(0);
}
Vec3 centre_of_body(const PairSide& side) {
  return side.body != nullptr ? side.body->centre : side.proxy.shape.pose.position;
}
float angular_travel_of(const PairSide& side) { return side.body != nullptr ? side.body->angular_travel : 0; }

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

ContactPair::ContactPair(const PairSide& owner, const PairSide& other, float duration)
    : owner_is_a_(owner.proxy.max_extent >= other.proxy.max_extent),
      a_(owner_is_a_ ? owner : other),
      b_(owner_is_a_ ? other : owner),
      relative_(to_local(a_.proxy.shape.pose, b_.proxy.shape.pose)),
      translation_(
          inverse_rotate(a_.proxy.shape.pose.rotation,
                         (velocity_at(b_, centre_of_body(b_)) - velocity_at(a_, centre_of_body(b_))) * duration)),
      angular_travel_(
          angular_travel_of(b_) +
          (a_.proxy.shape.is_surface() ? 0 : angular_travel_of(a_) * (b_.proxy.max_extent / a_.proxy.max_extent))) {}

void ContactPair::add_contacts(std::span<const Contact> cached, NarrowPhase::Batch& batch) const {
  THRONG_ASSERT(batch.contacts.size() == batch.links.size());
  // Speculative contacts reach as far as the pair may move in this step. That is capped, because a contact far ahead
  // would stop a body that was going to pass by.
  const float speculative_distance =
      std::min({length(translation_) + angular_travel_, a_.proxy.min_extent, b_.proxy.min_extent});
  std::uint64_t shapes_checksum = Checksum::of(a_.proxy.shape_checksum, b_.proxy.shape_checksum);
  const bool is_slow = speculative_distance < max_reuse_drift && !a_.proxy.has_round_piece && !b_.proxy.has_round_piece;
  if (is_slow && a_.proxy.shape.kind == ShapeKind::voxels)
    shapes_checksum +=
        checksum_of_blocks(a_.proxy.shape, Box::around(relative_.position, Vec3(b_.proxy.max_extent + contact_margin)));

  const auto checksum = static_cast<std::uint32_t>(shapes_checksum);
  if (is_slow && !cached.empty() && can_reuse(cached.front(), checksum)) {
    for (const Contact& each : cached) add_reused(each, batch);
    return;
  }
  const std::size_t first = batch.contacts.size();
  batch.manifolds.clear();
  collide_shapes(a_.proxy.shape, b_.proxy.shape, relative_, contact_margin + speculative_distance, batch.scratch,
                 batch.manifolds);
  for (const ReducedManifold& manifold : batch.manifolds) add_new(manifold, checksum, batch);
  match_contacts(cached, std::span(batch.contacts).subspan(first));
}

bool ContactPair::can_reuse(const Contact& cached, std::uint32_t shapes_checksum) const {
  const float rotation_change = 2 * length(vector_part(relative_.rotation * conjugate(cached.first_rotation)));
  const float drift = length(relative_.position - cached.first_position) + rotation_change * b_.proxy.max_extent;
  return cached.shapes == shapes_checksum && (cached.owner_is_a != 0) == owner_is_a_ &&
         drift < std::min(max_reuse_drift, 0.05F * std::min(a_.proxy.min_extent, b_.proxy.min_extent));
}

void ContactPair::add_reused(const Contact& cached, NarrowPhase::Batch& batch) const {
  // The rotation is tiny, so each separation changes linearly with the point's lever arm.
  const Quat rotation_change = relative_.rotation * conjugate(cached.first_rotation);
  const Vec3 tilt = cross(cached.normal, vector_part(rotation_change)) * (rotation_change.w < 0 ? -2.0F : 2.0F);
  const float separation_change =
      dot(cached.normal, relative_.position - cached.first_position) - dot(tilt, cached.first_position);
  Contact& contact = batch.contacts.emplace_back(cached);
  for (std::size_t i = 0; i < cached.used_points().size(); ++i)
    contact.points[i].gap = cached.first_gaps[i] + (separation_change + dot(tilt, cached.points[i].position));
  add_link(batch);
}

void ContactPair::add_new(const ReducedManifold& manifold, std::uint32_t shapes_checksum,
                          NarrowPhase::Batch& batch) const {
  THRONG_ASSERT(manifold.count >= 1 && manifold.count <= max_manifold_points);
  const float max_separation = contact_margin + std::max(-dot(translation_, manifold.normal), 0.0F) + angular_travel_;
  if (std::ranges::none_of(std::span(manifold.points).first(manifold.count),
                           [&](const ContactPoint& point) { return point.gap <= max_separation; }))
    return;
  Contact& contact = batch.contacts.emplace_back();
  contact.owner = (owner_is_a_ ? a_ : b_).proxy.entity;
  contact.other = (owner_is_a_ ? b_ : a_).proxy.entity;
  contact.normal = manifold.normal;
  contact.first_position = relative_.position;
  contact.first_rotation = relative_.rotation;
  contact.shapes = shapes_checksum;
  contact.owner_is_a = owner_is_a_ ? 1 : 0;
  const float skin_offset =
      a_.proxy.motion_type == MotionType::character || b_.proxy.motion_type == MotionType::character ? skin_width : 0;
  for (ContactPoint point : std::span(manifold.points).first(manifold.count)) {
    if (point.gap > max_separation) continue;
    point.gap -= skin_offset;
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
