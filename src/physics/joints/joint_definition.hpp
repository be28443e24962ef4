// What a step needs to know about a `Joint` component, apart from solving it.
#pragma once

#include <throng/ecs/commands.hpp>
#include <throng/physics/joint.hpp>

#include "physics/checksum.hpp"

#include <cstdint>
#include <span>

namespace throng::detail::physics {

/// A joint of which at least one end is an awake, dynamic body.
struct JointLink {
  /// The component, and the entity that has it.
  Joint* joint;
  Entity entity;

  // The body indices of the two ends, or `no_index` for the world or a static or sleeping collider, and their poses.
  std::uint32_t body;
  std::uint32_t other;
  RigidTransform body_pose;
  RigidTransform other_pose;
};

/// Whether all of a joint's numbers are finite and in range.
[[nodiscard]] bool is_valid(const Joint& joint);

/// Records the current relative pose of the two ends as the joint's rest pose, unless it is attached already.
void attach(Joint& joint, const RigidTransform& body, const RigidTransform& other);

/// Finishes `ends` with everything about the joint that could disturb a sleeping body. Sleeping islands are saved with
/// this checksum, so a field that an older release lacked must count only when it differs from its default.
[[nodiscard]] std::uint64_t checksum_of(const Joint& joint, const Checksum& ends);

/// Whether the joint's motor ran in the last step without stalling. Such a joint keeps its bodies awake.
[[nodiscard]] bool is_driven(const Joint& joint);

}  // namespace throng::detail::physics
