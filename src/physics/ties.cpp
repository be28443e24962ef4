#include "physics/ties.hpp"

#include "physics/stamp.hpp"

#include <algorithm>

namespace throng::detail::physics {

bool is_sound(const Joint& joint) {
  const auto is_near = [](Vec3 v) { return lies_within(v, -furthest_position, furthest_position); };
  return joint.kind <= JointKind::distance && is_near(joint.anchor) && is_near(joint.other_anchor) &&
         lies_within(length_squared(joint.axis), 1e-12F, huge) && joint.lower <= joint.upper && joint.lower < huge &&
         joint.upper > -huge && lies_within(joint.motor_speed, -1e6F, 1e6F) && joint.motor_strength >= 0 &&
         lies_within(joint.spring_frequency, 0, 1e6F) && lies_within(joint.spring_damping, 0, 1e6F) &&
         is_rotation(joint.rest_rotation);
}

void Ties::gather(const Query<const Joint>& joints, const ProxyTable& table, const ColliderLookups& lookups) {
  all.clear();
  jointed.clear();
  faults.clear();
  joints.each([&](Entity holder, const Joint& joint) {
    const Entity entity = joint.body ? joint.body : holder;
    const auto lacks_collider = [&](Entity end) {
      return !lookups.colliders.has(end) && (end == holder || lookups.locals.has(end));
    };
    if (!is_sound(joint) || entity == joint.other || lacks_collider(entity) || lacks_collider(joint.other))
      return faults.push_back({holder, FaultKind::joint});
    const Proxy* body = table.find(entity);
    const Proxy* other = table.find(joint.other);
    if (body == nullptr || (joint.other && other == nullptr)) return;

    const auto if_fixed = [](const Proxy* end) {
      return end != nullptr && end->group == Group::fixed ? end->stamp : 0;
    };
    all.push_back({holder, table.slot_of(entity), table.slot_of(joint.other),
                   Stamp::of(holder, entity, joint.other, if_fixed(body), if_fixed(other),
                             static_cast<std::uint32_t>(joint.kind), joint.anchor, joint.axis, joint.other_anchor,
                             joint.lower, joint.upper, joint.motor_speed, joint.motor_strength, joint.spring_frequency,
                             joint.bodies_collide, joint.attached, joint.rest_rotation)});
    if (other != nullptr && !joint.bodies_collide) jointed.push_back(EntityPair::ordered(entity, joint.other));
  });
  std::ranges::sort(jointed);
}

void attach(Joint& joint, const RigidTransform& body, const RigidTransform& other) {
  if (std::exchange(joint.attached, true)) return;
  const Vec3 anchor = into(other, body.transform_point(joint.anchor));
  joint.rest_rotation = reversed(other.rotation) * body.rotation;
  joint.loads = {};
  joint.position = 0;
  if (joint.kind != JointKind::distance) {
    joint.other_anchor = anchor;
  } else if (joint.lower == -infinite && joint.upper == infinite) {
    joint.lower = joint.upper = length(anchor - joint.other_anchor);
  }
}

}  // namespace throng::detail::physics
