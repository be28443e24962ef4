#include "physics/pair_contacts.hpp"

#include "physics/stamp.hpp"
#include "physics/voxel_surface.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Contacts are used again until a point of b has moved this far within a, in metres.
constexpr float most_drift = 0.005F;

Vec3 velocity_at(const Party& party, Vec3 point) {
  return party.mover != nullptr ? party.mover->velocity_at(point) : Vec3(0);
}
Vec3 middle_of(const Party& party) {
  return party.mover != nullptr ? party.mover->centre : party.proxy.form.pose.position;
}
float swing_of(const Party& party) { return party.mover != nullptr ? party.mover->swing : 0; }

/// Each old point gives its force to the nearest new one, so the sum is kept however the points have changed.
void inherit(Contact& heir, const Contact& old) {
  for (std::size_t from = 0; from < old.used_points().size(); ++from) {
    const std::span<const ContactPoint> points = heir.used_points();
    const auto nearness = [&](std::size_t i) {
      return -distance_squared(points[i].position, old.points[from].position);
    };
    heir.forces[best_of(points.size(), nearness)] += old.forces[from];
  }
  heir.friction_force += old.friction_force;
  heir.twist += old.twist;
}

void hand_on(std::span<const Contact> old, std::span<Contact> fresh) {
  if (fresh.empty()) return;
  if (old.size() == 1 && fresh.size() == 1 && old[0].owner_is_a == fresh[0].owner_is_a)
    return inherit(fresh[0], old[0]);
  for (const Contact& each : old) {
    const auto likeness = [&](const Contact& heir) {
      return dot(heir.normal, each.normal) - 0.01F * length(heir.points[0].position - each.points[0].position);
    };
    Contact& heir = *std::ranges::max_element(fresh, {}, likeness);
    if (heir.owner_is_a == each.owner_is_a && dot(heir.normal, each.normal) > 0.9F) inherit(heir, each);
  }
}

}  // namespace

Pair::Pair(const Party& owner, const Party& other, float duration)
    : owner_is_a_(owner.proxy.reach >= other.proxy.reach),
      a_(owner_is_a_ ? owner : other),
      b_(owner_is_a_ ? other : owner),
      relative_(into(a_.proxy.form.pose, b_.proxy.form.pose)),
      move_(unturned(a_.proxy.form.pose.rotation,
                     (velocity_at(b_, middle_of(b_)) - velocity_at(a_, middle_of(b_))) * duration)),
      swing_(swing_of(b_) + (a_.proxy.form.is_surface() ? 0 : swing_of(a_) * (b_.proxy.reach / a_.proxy.reach))) {}

void Pair::add_contacts(std::span<const Contact> old, Collision::Batch& batch) const {
  // Contacts that lie far ahead would stop what was going to pass by, so there is a limit.
  const float travel = std::min({length(move_) + swing_, a_.proxy.thickness, b_.proxy.thickness});
  std::uint64_t shapes = Stamp::of(a_.proxy.shape_stamp, b_.proxy.shape_stamp);
  const bool is_calm = travel < most_drift && !a_.proxy.has_round_piece && !b_.proxy.has_round_piece;
  if (is_calm && a_.proxy.form.kind == ShapeKind::voxels)
    shapes += stamp_of_blocks(a_.proxy.form, Box::around(relative_.position, Vec3(b_.proxy.reach + contact_margin)));

  const auto stamp = static_cast<std::uint32_t>(shapes);
  if (is_calm && !old.empty() && can_use_again(old.front(), stamp)) {
    for (const Contact& each : old) add_again(each, batch);
    return;
  }
  const std::size_t first = batch.contacts.size();
  batch.patches.clear();
  add_patches(a_.proxy.form, b_.proxy.form, relative_, contact_margin + travel, batch.spare, batch.patches);
  for (const Patch& patch : batch.patches) add_fresh(patch, stamp, batch);
  hand_on(old, std::span(batch.contacts).subspan(first));
}

bool Pair::can_use_again(const Contact& old, std::uint32_t shapes) const {
  const float turn = 2 * length(vector_part(relative_.rotation * reversed(old.first_rotation)));
  const float drift = length(relative_.position - old.first_position) + turn * b_.proxy.reach;
  return old.shapes == shapes && (old.owner_is_a != 0) == owner_is_a_ &&
         drift < std::min(most_drift, 0.05F * std::min(a_.proxy.thickness, b_.proxy.thickness));
}

void Pair::add_again(const Contact& old, Collision::Batch& batch) const {
  // So small a turn moves each point in proportion to its lever.
  const Quat turn = relative_.rotation * reversed(old.first_rotation);
  const Vec3 tilt = cross(old.normal, vector_part(turn)) * (turn.w < 0 ? -2.0F : 2.0F);
  const float rise = dot(old.normal, relative_.position - old.first_position) - dot(tilt, old.first_position);
  Contact& contact = batch.contacts.emplace_back(old);
  for (std::size_t i = 0; i < old.used_points().size(); ++i)
    contact.points[i].gap = old.first_gaps[i] + (rise + dot(tilt, old.points[i].position));
  add_link(batch);
}

void Pair::add_fresh(const Patch& patch, std::uint32_t shapes, Collision::Batch& batch) const {
  const float widest = contact_margin + std::max(-dot(move_, patch.normal), 0.0F) + swing_;
  if (std::ranges::none_of(std::span(patch.points).first(patch.count),
                           [&](const ContactPoint& point) { return point.gap <= widest; }))
    return;
  Contact& contact = batch.contacts.emplace_back();
  contact.owner = (owner_is_a_ ? a_ : b_).proxy.entity;
  contact.other = (owner_is_a_ ? b_ : a_).proxy.entity;
  contact.normal = patch.normal;
  contact.first_position = relative_.position;
  contact.first_rotation = relative_.rotation;
  contact.shapes = shapes;
  contact.owner_is_a = owner_is_a_ ? 1 : 0;
  const float cushion = a_.proxy.role == Role::character || b_.proxy.role == Role::character ? skin : 0;
  for (ContactPoint point : std::span(patch.points).first(patch.count)) {
    if (point.gap > widest) continue;
    point.gap -= cushion;
    contact.first_gaps[contact.count] = point.gap;
    contact.points[contact.count++] = point;
  }
  add_link(batch);
}

void Pair::add_link(Collision::Batch& batch) const {
  const Proxy& a = a_.proxy;
  const Proxy& b = b_.proxy;
  Contact& contact = batch.contacts.back();
  contact.friction = a.friction == b.friction ? a.friction : std::sqrt(a.friction * b.friction);
  batch.links.push_back({a_.mover_index, b_.mover_index, &a.form.pose, std::max(a.restitution, b.restitution),
                         static_cast<std::uint8_t>(contact.used_points().size()),
                         a.reports_contacts || b.reports_contacts, false});
}

}  // namespace throng::detail::physics
