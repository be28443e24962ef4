// A proxy is the physics' own copy of one collider: its shape in world space, its bounds, filter, material and mass.
#pragma once

#include <throng/ecs/components.hpp>
#include <throng/ecs/lookup.hpp>
#include <throng/physics/body.hpp>
#include <throng/physics/character.hpp>
#include <throng/physics/events.hpp>
#include <throng/scene/voxels.hpp>
#include <throng/transform/transform.hpp>

#include "physics/shapes/transformed_shape.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

namespace throng::detail::physics {

/// A collider that is further from the origin than this on any axis, in metres, is excluded with a fault.
inline constexpr float max_position = 1e9F;

/// The speculative margin: colliders that are this close, in metres, have a contact even at rest.
inline constexpr float contact_margin = 0.02F;

/// A character keeps this far from everything, in metres, so that a cast along a surface does not hit that surface.
inline constexpr float skin_width = 0.01F;

/// What moves a collider. `fixed` means static.
enum class MotionType : std::uint8_t { fixed, dynamic, kinematic, character };

/// The broad-phase layer that a proxy is in. An excluded proxy has a fault, and is in none.
enum class ProxyGroup : std::uint8_t { fixed, asleep, awake, excluded };

/// Read access to every component that a proxy is made from.
struct ColliderLookups {
  Lookup<const Collider> colliders;
  Lookup<const RigidBody> bodies;
  Lookup<const Character> characters;
  Lookup<const LocalTransform> locals;
  Lookup<const WorldTransform> worlds;
  Lookup<const Parent> parents;
  Lookup<const Children> children;
  Lookup<const Voxels> voxels;
  Lookup<const HeightField> height_fields;

  /// Returns the parent that an entity's `LocalTransform` is relative to, or null. Only a parent with a
  /// `WorldTransform` counts.
  [[nodiscard]] Entity parent_of(Entity entity) const {
    const Parent* parent = parents.try_get(entity);
    return parent != nullptr && locals.has(entity) && worlds.has(parent->entity) ? parent->entity : Entity();
  }

  /// Computes the `WorldTransform` that the next propagation will give the entity, up to rounding.
  [[nodiscard]] WorldTransform current_transform(Entity entity) const;

  /// Whether the step may write the entity's transform.
  [[nodiscard]] bool is_simulated(Entity entity) const { return bodies.has(entity) || characters.has(entity); }

  /// Returns a collider's position, rotation and scale in world space. Those of a body, a character or a descendant of
  /// one do not wait for the next propagation.
  [[nodiscard]] LocalTransform world_placement(Entity entity) const;

  /// Returns the position and rotation that a `LocalTransform` needs, to give an entity this pose in world space.
  [[nodiscard]] RigidTransform relative_to_parent(Entity entity, const RigidTransform& pose) const;

  /// Returns how many of the entity's ancestors have a `RigidBody`.
  [[nodiscard]] std::uint32_t count_body_ancestors(Entity entity) const;

  /// Whether `entity` is `ancestor`, or one of its descendants.
  [[nodiscard]] bool is_in_subtree(Entity entity, Entity ancestor) const;
};

/// What the physics knows about one collider. It depends only on the entity's components, so it can always be rebuilt.
struct Proxy {
  Entity entity = {};
  MotionType motion_type = MotionType::fixed;
  ProxyGroup group = ProxyGroup::excluded;
  bool is_trigger = false;
  bool reports_contacts = false;

  /// Whether any piece is a sphere, a capsule or a cylinder. Those can roll, so their manifolds are never reused.
  bool has_round_piece = false;

  /// Whether its `LocalTransform` is relative to a parent.
  bool has_parent = false;

  /// Whether it is a kinematic body that follows its transform.
  bool is_animated = false;

  /// Whether it is an animated body, or a body or a character with children. The search for followers
  /// (followers.hpp) starts there.
  bool is_carrier = false;

  /// Whether it is a static collider that counts as kinematic, because it is a follower. This is true only within a
  /// step.
  bool is_carried = false;
  std::optional<FaultKind> fault = {};

  std::uint32_t layers = 0;
  std::uint32_t collides_with = 0;
  float friction = 0;
  float restitution = 0;
  float rolling_resistance = 0;

  TransformedShape shape = {};
  Box bounds = {};

  /// The greatest distance of any point from the collider's position, and the smallest inner radius of any piece, in
  /// metres. Both are `huge` for a surface.
  float max_extent = 0;
  float min_extent = 0;

  /// The greatest radius of any sphere, capsule or cylinder among its pieces, or 0.
  float rolling_radius = 0;

  /// A checksum of the shape and its size. For voxels it covers the block table, but not the blocks.
  std::uint64_t shape_checksum = 0;

  /// A checksum of everything about the collider that could disturb a sleeping island, except for static cells. It is
  /// 0 for an awake body.
  std::uint64_t checksum = 0;

  /// The key of its island while it sleeps. It is 0 for an awake body, and for one that was put to sleep from outside
  /// and has no island yet.
  std::uint64_t sleep_key = 0;

  /// Whether it has a key, but not the flag that a server sends in its place.
  bool lacks_sleep_flag = false;

  /// For a character, the entity that it stands on, and the velocity of the ground under it. A character's followers
  /// have its `ground` within a step.
  Entity ground = {};
  Vec3 ground_velocity{0};

  // The mass properties, in local space. With C as `sqrt_inertia`, the inertia tensor is C Cᵀ.
  float mass = 0;
  Vec3 local_centre_of_mass{0};
  Matrix3 sqrt_inertia = Matrix3::diagonal(Vec3(1));

  // These keep alive what `shape` points to.
  Asset<SharedGeometry> geometry = {};
  std::unique_ptr<const std::variant<Voxels, HeightField>> cells = {};

  /// Reads and validates the components of an entity that has a `Collider`.
  [[nodiscard]] static Proxy of(Entity entity, const ColliderLookups& lookups);

  /// Sets the pose and the bounds to exactly what `of` would compute for a transform with this pose.
  void move_to(const RigidTransform& pose) {
    shape.pose = {pose.position, normalized(pose.rotation)};
    bounds = shape.bounds();
  }

  /// Whether a character is still where it last found this foothold. One with a parent may have been moved by that.
  [[nodiscard]] bool is_at(Vec3 foothold) const {
    return has_parent || length(foothold - shape.pose.position) <= max_extent + 10 * skin_width;
  }

  [[nodiscard]] bool layers_match(const Proxy& other) const {
    return (layers & other.collides_with) != 0 && (other.layers & collides_with) != 0;
  }

  /// Whether this collider follows `other` through the hierarchy, so that the two must not push each other. A
  /// character moves on its parent, and so collides with it.
  [[nodiscard]] bool is_attached_to(const Proxy& other, const ColliderLookups& lookups) const {
    return has_parent && motion_type != MotionType::dynamic && motion_type != MotionType::character &&
           lookups.is_in_subtree(entity, other.entity);
  }
};

/// Returns the rotation of a transform, without its scale, shear or mirroring.
[[nodiscard]] Quat rotation_of(const WorldTransform& transform);

}  // namespace throng::detail::physics
