// Collects the joints.
#include "physics/joints/joint_edges.hpp"

#include "core/internal/assert.hpp"
#include "physics/checksum.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>

namespace throng::detail::physics {

void JointEdges::collect(const Query<const Joint>& joints, const ProxyTable& table, const ColliderLookups& lookups) {
  edges.clear();
  filtered_pairs.clear();
  faults.clear();
  joints.each([&](Entity joint_entity, const Joint& joint) {
    const Entity entity = joint.body ? joint.body : joint_entity;
    const auto lacks_collider = [&](Entity end) {
      return !lookups.colliders.has(end) && (end == joint_entity || lookups.locals.has(end));
    };
    if (!is_valid(joint) || entity == joint.other || lacks_collider(entity) || lacks_collider(joint.other))
      return faults.push_back({joint_entity, FaultKind::joint});
    const Proxy* body = table.find(entity);
    const Proxy* other = table.find(joint.other);
    if (body == nullptr || (joint.other && other == nullptr)) return;

    const auto checksum_if_static = [](const Proxy* end) {
      return end != nullptr && end->group == ProxyGroup::fixed ? end->checksum : 0;
    };
    edges.push_back({joint_entity, table.slot_of(entity), table.slot_of(joint.other),
                     checksum_of(joint, Checksum::begin(joint_entity, entity, joint.other, checksum_if_static(body),
                                                        checksum_if_static(other)))});
    if (other != nullptr && !joint.bodies_collide) filtered_pairs.push_back(EntityPair::ordered(entity, joint.other));
  });
  std::ranges::sort(filtered_pairs);
}

}  // namespace throng::detail::physics
