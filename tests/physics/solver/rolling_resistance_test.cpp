// Rolling resistance against the textbook: a torque of the coefficient times the radius times the normal force.
#include "physics/simulation.hpp"

#include <algorithm>
#include <cmath>

namespace throng::test {
namespace {

/// Adds a body that rolls along x on the floor, about its own y axis.
Entity add_roller(Simulation& sim, const Collider& collider, float speed, float z, float angular_damping) {
  const float radius = collider.shape.size.x / 2;
  return sim.add_body(
      collider, {0, radius, z},
      {.velocity = {speed, 0, 0}, .angular_velocity = {0, 0, -speed / radius}, .angular_damping = angular_damping},
      axis_angle({1, 0, 0}, pi / 2));
}

TEST(RollingResistance, TheDefaultPutsRollingAndSpinningBodiesToSleepWithinThirtySeconds) {
  Simulation sim;
  sim.add_floor();
  float z = 0;
  for (const Shape& shape : {Shape::sphere(0.02F), Shape::sphere(0.11F), Shape::sphere(3), Shape::capsule(0.2F, 1)})
    add_roller(sim, {shape}, 2, z += 10, RigidBody().angular_damping);
  sim.add_body({Shape::sphere(0.3F)}, {0, 0.3F, 0}, {.angular_velocity = {0, 10, 0}});
  sim.run(5 * 60);
  EXPECT_EQ(physics_stats(sim.world).awake_bodies, 5);
  sim.run(25 * 60);
  EXPECT_EQ(physics_stats(sim.world).sleeping_bodies, 5);
}

TEST(RollingResistance, TheDecelerationDependsOnTheCoefficientAndTheInertiaButNotOnTheSize) {
  Simulation sim;
  sim.add_static({.shape = Shape::box({200, 2, 200}), .rolling_resistance = 0.04F}, {0, -1, 0});
  const Entity small = add_roller(sim, {.shape = Shape::sphere(0.05F), .rolling_resistance = 0.04F}, 2, 0, 0);
  const Entity large = add_roller(sim, {.shape = Shape::sphere(2), .rolling_resistance = 0.04F}, 2, 10, 0);
  const Entity harder = add_roller(sim, {.shape = Shape::sphere(0.5F), .rolling_resistance = 0.01F}, 2, 20, 0);
  const Entity ideal = add_roller(sim, {.shape = Shape::sphere(0.5F), .rolling_resistance = 0}, 2, 30, 0);
  sim.run(120);
  EXPECT_NEAR(sim.body(small).velocity.x, 2 - 2 * 0.04F * g / 1.4F, 0.01);
  EXPECT_NEAR(sim.body(large).velocity.x, 2 - 2 * 0.04F * g / 1.4F, 0.01);
  EXPECT_NEAR(sim.body(harder).velocity.x, 2 - 2 * 0.02F * g / 1.4F, 0.01);
  EXPECT_NEAR(sim.body(ideal).velocity.x, 2, 1e-3);
}

TEST(RollingResistance, ABallRollsDownASlopeOnlyIfItIsSteeperThanTheCoefficient) {
  for (const float coefficient : {default_rolling_resistance, 0.2F}) {
    for (const float slope : {0.8F * coefficient, 0.4F}) {
      const float angle = std::atan(slope);
      const Quat tilt = axis_angle({0, 0, 1}, angle);
      Simulation sim(no_sleep);
      sim.add_static({.shape = Shape::box({100, 2, 100}), .rolling_resistance = coefficient}, Vec3(0), tilt);
      const Entity ball = sim.add_body({.shape = Shape::sphere(0.5F), .rolling_resistance = coefficient},
                                       rotate(tilt, {0, 1.5F, 0}), {.angular_damping = 0});
      sim.run(120);
      const float expected = 2 * g * std::max(std::sin(angle) - coefficient * std::cos(angle), 0.0F) / 1.4F;
      EXPECT_NEAR(glm::length(sim.body(ball).velocity), expected, 1e-3F + 0.01F * expected) << slope;
    }
  }
}

}  // namespace
}  // namespace throng::test
