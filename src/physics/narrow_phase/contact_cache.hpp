// The contact cache: all that one step leaves for the next, besides the components. It is a resource, so it is hashed,
// rewound and saved with the world, and its field names are part of the file format.
//
// A loaded file may hold anything, so no code may rely on these values being in range or in order.
#pragma once

#include <throng/core/math.hpp>
#include <throng/ecs/asset.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/ecs/entity.hpp>

#include "physics/crush.hpp"
#include "physics/narrow_phase/contact_manifold.hpp"

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

namespace throng::detail::physics {

THRONG_DESCRIBE(ContactPoint, "throng.ContactPoint", position, gap);

/// A persistent contact manifold: up to four points with one normal, at which two colliders touch or nearly do.
///
/// The larger collider is *a* and the smaller is *b*, and the geometry is in the local space of a. The solver reads the
/// floats in groups of four, so the order of the members matters.
struct Contact {
  /// The awake collider that found the pair. If both are awake, it is the one with the lower entity index.
  Entity owner = {};
  Entity other = {};

  /// The unit normal from a to b, and the pair's combined friction coefficient.
  Vec3 normal{0};
  float friction = 0;

  /// The first `count` are in use, and the rest are 0.
  std::array<ContactPoint, max_manifold_points> points{};

  // The warm-start state: the normal forces, friction force and twist torque that the last step applied to b. The
  // friction force is in world space, and the twist is about the normal.
  std::array<float, max_manifold_points> forces{};
  Vec3 friction_force{0};
  float twist = 0;

  // The separations, the relative pose of b and a checksum of both shapes, from when the manifold was computed. The
  // manifold is reused for as long as these have barely changed.
  std::array<float, max_manifold_points> first_gaps{};
  Vec3 first_position{0};
  Quat first_rotation{1, Vec3(0)};
  std::uint32_t shapes = 0;

  std::uint32_t count = 0;
  std::uint32_t owner_is_a = 0;

  /// The rolling resistance torque that the last step applied to b, in world space, and its limit for each newton of
  /// normal force, in metres.
  Vec3 rolling_torque{0};
  float rolling_limit = 0;

  /// The sort key: the entity index of the owner, and then that of the other collider.
  [[nodiscard]] std::uint64_t key() const { return key_of(owner, other); }
  [[nodiscard]] static std::uint64_t key_of(Entity owner, Entity other) {
    return std::uint64_t{owner.index()} << 32U | other.index();
  }
  [[nodiscard]] std::span<const ContactPoint> used_points() const {
    return {points.data(), std::min<std::size_t>(count, max_manifold_points)};
  }
};
THRONG_DESCRIBE(Contact, "throng.Contact", owner, other, normal, friction, points, forces, friction_force, twist,
                first_gaps, first_position, first_rotation, shapes, count, owner_is_a, rolling_torque, rolling_limit);

/// Two colliders, as a key in a sorted list.
struct EntityPair {
  Entity first = {};
  Entity second = {};

  static EntityPair ordered(Entity one, Entity other) {
    return one < other ? EntityPair{one, other} : EntityPair{other, one};
  }

  friend auto operator<=>(const EntityPair&, const EntityPair&) = default;
};
THRONG_DESCRIBE(EntityPair, "throng.EntityPair", first, second);

/// What a sleeping body keeps of a `Contact`, to warm-start it when it wakes. An asset cannot hold an `Entity`, so the
/// two handles are stored as their bits.
struct SleepingContact {
  std::uint64_t owner = 0;
  std::uint64_t other = 0;
  Vec3 normal{0};
  std::array<ContactPoint, max_manifold_points> points{};
  std::array<float, max_manifold_points> forces{};
  Vec3 friction_force{0};
  float twist = 0;
  Vec3 rolling_torque{0};
  std::uint32_t count = 0;
  std::uint32_t owner_is_a = 0;
};
THRONG_DESCRIBE(SleepingContact, "throng.SleepingContact", owner, other, normal, points, forces, friction_force, twist,
                rolling_torque, count, owner_is_a);

/// The contacts of the sleeping bodies among 64 consecutive entity indices. They are immutable, so snapshots share them
/// and they are hashed only once.
struct ContactPage {
  /// A bit for each of those indices that owns a contact.
  std::uint64_t owners = 0;
  Asset<std::vector<SleepingContact>> contacts = {};
};
THRONG_DESCRIBE(ContactPage, "throng.ContactPage", owners, contacts);

/// The rotation in world space with which a character ended a step.
struct CharacterRotation {
  Entity character = {};
  Quat rotation{1, Vec3(0)};
};
THRONG_DESCRIBE(CharacterRotation, "throng.CharacterRotation", character, rotation);

struct ContactCache {
  /// The contacts of awake owners, sorted by `Contact::key`.
  std::vector<Contact> contacts = {};

  /// The contacts of sleeping owners that are not in their pages yet. Between steps, only a file of release 1.0 has
  /// any.
  std::vector<Contact> sleeping_contacts = {};
  std::vector<ContactPage> pages = {};

  /// The number of sleeping bodies after the last step.
  std::uint64_t sleepers = 0;

  // The sorted pairs whose contact events and trigger events have begun and not ended. A trigger is first in its pair.
  std::vector<EntityPair> touching = {};
  std::vector<EntityPair> overlapping = {};

  // These are sorted by `Crush::key`.
  std::vector<Crush> crushed_bodies = {};
  std::vector<Crush> crushed_characters = {};

  /// Those of the characters that may have followers, sorted by entity.
  std::vector<CharacterRotation> character_rotations = {};
};
THRONG_DESCRIBE(ContactCache, "throng.PhysicsMemory", contacts, sleeping_contacts, pages, sleepers, touching,
                overlapping, crushed_bodies, crushed_characters, character_rotations);

}  // namespace throng::detail::physics
