// What decides the kernel that solves a joint, and the parts of it that run.
#pragma once

#include <throng/physics/joint.hpp>

#include <cstdint>

namespace throng::detail::physics {

/// The rows that a joint needs. `point` and `axle` are a ball joint and a hinge without a limit, a motor or a drive,
/// which need no free rows. `none` is not solved.
enum class JointLayout : std::uint8_t { point, ball, axle, hinge, slider, fixed, distance, none };

/// The bits for the optional features of a joint. A fixed joint always has `limits`, which hold its softness.
namespace joint_feature {

inline constexpr std::uint8_t limits = 1;
inline constexpr std::uint8_t motor = 2;
inline constexpr std::uint8_t drive = 4;
inline constexpr std::uint8_t breaking = 8;
inline constexpr std::uint8_t any_load = limits | motor | drive;

}  // namespace joint_feature

struct JointTraits {
  JointLayout layout = JointLayout::none;
  std::uint8_t features = 0;

  [[nodiscard]] static JointTraits of(const Joint& joint);
};

}  // namespace throng::detail::physics
