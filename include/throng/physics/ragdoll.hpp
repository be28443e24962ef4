// Ragdolls: bodies and joints that are built from the bones of a skeleton, and can be driven toward a pose.
//
// A *pose* has a rotation for each bone, relative to its parent bone. That of the first bone is relative to the
// ragdoll.
#pragma once

#include <throng/core/error.hpp>
#include <throng/core/geometry.hpp>
#include <throng/ecs/commands.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/ecs/lookup.hpp>
#include <throng/physics/body.hpp>
#include <throng/physics/joint.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace throng {

class World;

/// The most bones of a ragdoll.
inline constexpr std::size_t max_ragdoll_bones = 256;

/// One bone in the rest pose. Its points and directions are in the ragdoll's space, and not in its parent's.
struct Bone {
  /// The index of an earlier bone. The first bone is the root, which ignores this and has no joint.
  std::uint32_t parent = 0;

  /// The bone is a capsule of this radius around the segment between two points. It is jointed to its parent at `from`.
  Vec3 from{0};
  Vec3 to{0};
  float radius = 0.05F;

  /// A shape in place of the capsule. Its origin is halfway between the two points, and its axes are those of
  /// `rotation`, turned so that y points from `from` to `to`.
  std::optional<Shape> shape = {};

  /// The rotation of the bone's own axes, as a skeleton has them. Poses are given for these axes.
  Quat rotation{1, Vec3(0)};

  /// The mass in kilograms, or 0 to use the collider's density.
  float mass = 0;

  /// The kind of joint: ball, hinge or fixed.
  JointKind joint = JointKind::ball;

  /// The axis of a hinge, or the twist axis of a ball joint. If it is 0, a ball joint twists about the bone.
  Vec3 axis{0};

  /// The limits from the rest pose, in radians, as in `Joint`: of the hinge's angle or the twist, and of the swing.
  float lower = -unlimited;
  float upper = unlimited;
  float swing_limit = unlimited;
};
THRONG_DESCRIBE(Bone, "throng.Bone", parent, from, to, radius, shape, rotation, mass, joint, axis, lower, upper,
                swing_limit);

/// What a ragdoll is built from. In a scene, this component makes its object a ragdoll.
struct RagdollDefinition {
  /// From 1 to `max_ragdoll_bones` bones.
  std::vector<Bone> bones = {};

  /// Each bone gets a copy of these two, with its own shape and mass.
  Collider collider = {};
  RigidBody body = {};

  /// The friction in each joint, as a fraction of the torque that holds its bone level in the Earth's gravity. It
  /// becomes the joint's `motor_strength`. Without it, a limb that hangs free swings for minutes and never sleeps.
  float joint_friction = 0.05F;
};
THRONG_DESCRIBE(RagdollDefinition, "throng.RagdollDefinition", bones, collider, body, joint_friction);

/// The component of a ragdoll's own entity, which is not a body. All other entities of the ragdoll are `Linked` to that
/// one, or in a scene are its children, so they are destroyed, disabled and instantiated with it.
struct Ragdoll {
  /// The body of one bone.
  struct Part {
    /// The entity, with a `Collider`, a `RigidBody`, both transforms and, unless it is the root, a `Joint`.
    Entity entity = {};

    /// The bone's `from` and its own axes, in the local space of the entity.
    Vec3 bone_position{0};
    Quat bone_rotation{1, Vec3(0)};

    /// The bone's rotation relative to its parent in the rest pose.
    Quat rest_rotation{1, Vec3(0)};
  };

  /// There is one for each bone, in the same order.
  std::vector<Part> parts = {};
};
THRONG_DESCRIBE(Ragdoll::Part, "throng.RagdollPart", entity, bone_position, bone_rotation, rest_rotation);
THRONG_DESCRIBE(Ragdoll, "throng.Ragdoll", parts);

/// Spawns a ragdoll at `placement`, in `pose` or else in its rest pose, and returns the entity that has its `Ragdoll`.
/// A bone collides with all others but its parent, its children and those that it overlaps in the rest pose.
///
/// It fails, and spawns nothing, if the definition, the placement or the pose is not valid.
[[nodiscard]] Result<Entity> spawn_ragdoll(World& world, const RagdollDefinition& definition,
                                           const RigidTransform& placement = {}, std::span<const Quat> pose = {});
[[nodiscard]] Result<PendingEntity> spawn_ragdoll(Commands& commands, const RagdollDefinition& definition,
                                                  const RigidTransform& placement = {},
                                                  std::span<const Quat> pose = {});

/// How hard a ragdoll is driven. The fields are those of each joint's `JointDrive`.
struct RagdollDrive {
  /// The greatest torque of each joint, in newton metres. At 0 the ragdoll goes limp.
  float strength = unlimited;

  /// The frequency in hertz and the damping ratio of each joint's spring. Both are measured for its two bones alone, so
  /// it takes a ratio above 1 for a whole limb not to overshoot.
  float frequency = 20;
  float damping = 2;
};

/// Sets the drive of each of a ragdoll's joints, so that they pull toward `pose` until the next call. Nothing drives
/// the root, and a bone that has lost its joint is skipped.
///
/// It fails, and changes nothing, unless the pose has a valid rotation for each bone and no number of `drive` is
/// negative.
Result<void> drive_ragdoll(const Ragdoll& ragdoll, Lookup<Joint> joints, std::span<const Quat> pose,
                           const RagdollDrive& drive = {});

}  // namespace throng
