// The playground: every shape and joint, ragdolls, moving platforms, triggers and a character controller.
#pragma once

#include "samples/bodies/physics_sample.hpp"

#include <cstdint>
#include <vector>

namespace samples::bodies {

/// Waypoints that a character or a kinematic body visits in a loop, at `speed` m/s. `next` is the index of its goal.
struct Route {
  std::vector<throng::Vec3> points = {};
  float speed = 2;
  std::uint32_t next = 0;
  std::uint32_t laps = 0;
};
THRONG_DESCRIBE(Route, "playground.Route", points, speed, next, laps);

/// An animated body that turns at `speed` radians a second.
struct Carousel {
  float speed = 0.6F;
};
THRONG_DESCRIBE(Carousel, "playground.Carousel", speed);

/// Counts the contacts at more than 1 m/s (`knocks`), and the entries into triggers (`visits`).
struct Tally {
  std::uint64_t knocks = 0;
  std::uint64_t visits = 0;
};
THRONG_DESCRIBE(Tally, "playground.Tally", knocks, visits);

/// Everything except the voxels and the ragdolls is defined in playground.json.
class Playground final : public PhysicsSample {
 public:
  Playground() : PhysicsSample(true) {}

  [[nodiscard]] std::string name() const override { return "playground"; }
  [[nodiscard]] std::string summary() const override {
    return "Every shape and joint, ragdolls and a character, on voxel terrain";
  }
  void populate(throng::World& world, std::uint64_t seed) const override;
  [[nodiscard]] throng::Schedule schedule() const override;
  [[nodiscard]] std::vector<Stat> stats(const throng::World& world) const override;
  throng::Camera set_up_stage(throng::Stage& stage, const throng::World& world) const override;
};

}  // namespace samples::bodies
