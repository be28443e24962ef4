#pragma once

#include "samples/bodies/physics_sample.hpp"

#include <cstdint>
#include <vector>

namespace samples::bodies {

/// A character or a kinematic body that goes round these points, for ever.
struct Route {
  std::vector<throng::Vec3> points = {};
  float speed = 2;
  std::uint32_t next = 0;
  std::uint32_t laps = 0;
};
THRONG_DESCRIBE(Route, "playground.Route", points, speed, next, laps);

/// What the events have added up to.
struct Tally {
  std::uint64_t knocks = 0;
  std::uint64_t visits = 0;
};
THRONG_DESCRIBE(Tally, "playground.Tally", knocks, visits);

/// All but its terrain is in playground.json.
class Playground final : public PhysicsSample {
 public:
  Playground() : PhysicsSample(true) {}

  [[nodiscard]] std::string name() const override { return "playground"; }
  [[nodiscard]] std::string summary() const override {
    return "Every shape and joint, and a character, on voxel terrain";
  }
  void populate(throng::World& world, std::uint64_t seed) const override;
  [[nodiscard]] throng::Schedule schedule() const override;
  [[nodiscard]] std::vector<Stat> stats(const throng::World& world) const override;
  throng::Camera dress(throng::Stage& stage, const throng::World& world) const override;
};

}  // namespace samples::bodies
