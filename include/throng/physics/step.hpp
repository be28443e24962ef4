#pragma once

#include <throng/core/math.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/ecs/system_group.hpp>

#include <cstdint>
#include <string_view>

namespace throng {

/// The most in one step.
inline constexpr std::uint32_t max_substeps = 64;

/// A resource. A world without it has the defaults. A number that is out of its range is taken as the nearest that is
/// not, and NaN as the default.
struct PhysicsSettings {
  /// In m/s².
  Vec3 gravity{0, -9.81F, 0};

  /// More make tall stacks and long chains stiffer, at the cost of that much more time in the solver.
  std::uint32_t substeps = 4;

  /// Overlapping bodies are pushed apart at no more than this many m/s.
  float max_push_speed = 3;

  /// Bodies that meet more slowly than this do not bounce.
  float min_bounce_speed = 1;

  /// Bodies that touch fall asleep together, once no point of any has been faster than the speed for the time.
  bool can_sleep = true;
  float sleep_speed = 0.05F;
  float sleep_time = 0.5F;
};
THRONG_DESCRIBE(PhysicsSettings, "throng.PhysicsSettings", gravity, substeps, max_push_speed, min_bounce_speed,
                can_sleep, sleep_speed, sleep_time);

/// The group's name, for `before` and `after`.
inline constexpr std::string_view physics_step = "physics";

/// Adds the systems that advance bodies and characters by `Time::delta`, on all threads. Steps should be of equal
/// length, about 1/60 s. Commands play before them and after them, so the systems that follow get their events.
void add_physics(SystemGroup group);

}  // namespace throng
