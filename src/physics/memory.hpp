// What one step leaves for the next, besides the components. It is hashed, rewound and saved with the world.
// A file may hold anything, so nothing here is trusted to be in range or in order.
#pragma once

#include <throng/core/math.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/ecs/entity.hpp>

#include "physics/touch.hpp"

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

namespace throng::detail::physics {

THRONG_DESCRIBE(ContactPoint, "throng.ContactPoint", position, gap);

/// Up to four points in one plane at which two colliders touch, or nearly do. Of the two, the larger is *a*, and the
/// geometry is in its space. The solver reads the floats in groups of four, so their order matters.
struct Contact {
  /// It is awake. If both are, it has the lower index.
  Entity owner = {};
  Entity other = {};

  /// From a to b.
  Vec3 normal{0};
  float friction = 0;

  /// Unused ones are 0.
  std::array<ContactPoint, max_patch_points> points{};

  // What the last step applied to b. Friction is along the world's axes, and twist is about the normal.
  std::array<float, max_patch_points> forces{};
  Vec3 friction_force{0};
  float twist = 0;

  // When the points were found: their gaps, where b was, and the stamp of both shapes. While little has changed since,
  // the points are used again.
  std::array<float, max_patch_points> first_gaps{};
  Vec3 first_position{0};
  Quat first_rotation{1, Vec3(0)};
  std::uint32_t shapes = 0;

  std::uint32_t count = 0;
  std::uint32_t owner_is_a = 0;

  [[nodiscard]] std::uint64_t key() const { return key_of(owner, other); }
  [[nodiscard]] static std::uint64_t key_of(Entity owner, Entity other) {
    return std::uint64_t{owner.index()} << 32U | other.index();
  }
  [[nodiscard]] std::span<const ContactPoint> used_points() const {
    return {points.data(), std::min<std::size_t>(count, max_patch_points)};
  }
};
THRONG_DESCRIBE(Contact, "throng.Contact", owner, other, normal, friction, points, forces, friction_force, twist,
                first_gaps, first_position, first_rotation, shapes, count, owner_is_a);

struct EntityPair {
  Entity first = {};
  Entity second = {};

  static EntityPair ordered(Entity one, Entity other) {
    return one < other ? EntityPair{one, other} : EntityPair{other, one};
  }

  friend auto operator<=>(const EntityPair&, const EntityPair&) = default;
};
THRONG_DESCRIBE(EntityPair, "throng.EntityPair", first, second);

struct Memory {
  // By their keys.
  std::vector<Contact> contacts = {};
  std::vector<Contact> sleeping_contacts = {};

  /// When those were last sifted.
  std::uint64_t sleepers = 0;

  // The pairs whose events have begun, in order. A trigger comes first in its pair.
  std::vector<EntityPair> touching = {};
  std::vector<EntityPair> overlapping = {};
};
THRONG_DESCRIBE(Memory, "throng.PhysicsMemory", contacts, sleeping_contacts, sleepers, touching, overlapping);

}  // namespace throng::detail::physics
