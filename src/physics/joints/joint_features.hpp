// Copies the optional features of joints between the components and the lanes of a block: limits, motors, drives and
// breaking. Each costs nothing in a block where no joint has it.
#pragma once

#include "physics/joints/joint_constraints.hpp"

namespace throng::detail::physics {

/// Returns the link of a lane. That of an unused lane is a default joint at the origin, which must not be written.
[[nodiscard]] inline const JointLink& link_of(const JointSolverContext& context, const JointBlock& block,
                                              std::size_t lane) {
  static constinit Joint no_joint{};
  static constexpr JointLink no_link{&no_joint, {}, no_index, no_index, {}, {}};
  return block.joints[lane] != no_index ? context.links[block.joints[lane]] : no_link;
}

/// Fills in the parameters and the warm-start impulses of a block's features.
void load_joint_features(const JointSolverContext& context, JointBlock& block);

/// Writes the position and the loads of a lane to its joint.
void store_joint_features(const JointBlock& block, std::size_t lane, float inverse_substep, Joint& joint);

}  // namespace throng::detail::physics
