// The message for each kind of `PhysicsFault`.
#include <throng/physics/events.hpp>

namespace throng {

std::string_view PhysicsFault::text() const {
  switch (kind) {
    case FaultKind::shape:
      return "its collider's shape lacks its geometry, its Voxels or its HeightField, or has a size, times its scale, "
             "outside 0.001 to 1,000,000";
    case FaultKind::placement: return "its transform is not finite, has no rotation, or lies beyond 1e9 m";
    case FaultKind::material:
      return "its collider's friction and rolling resistance must be from 0 to 1,000,000, and its restitution from 0 "
             "to 1";
    case FaultKind::mass:
      return "a dynamic body needs a mass, or a density, that makes 1e-9 to 1e15 kg, a damping of at least 0, and a "
             "finite gravity scale";
    case FaultKind::dynamic_surface:
      return "a mesh, a height field or voxels cannot be dynamic; make the body kinematic, or give it a hull or a "
             "compound";
    case FaultKind::no_transform: return "a body or a character needs a LocalTransform";
    case FaultKind::character:
      return "a character needs a capsule, no RigidBody, a max_slope from 0 to pi / 2, and no negative "
             "height, mass or strength";
    case FaultKind::no_collider: return "a body or a character needs a Collider";
    case FaultKind::motion: return "its velocity, or what pushed it, was not finite, so it was stopped";
    case FaultKind::joint:
      return "a joint needs two different ends with colliders, an axis, finite numbers, valid rotations, no negative "
             "strength, spring, swing limit or break load, and a lower limit that is not above the upper";
  }
  return "unknown";
}

}  // namespace throng
