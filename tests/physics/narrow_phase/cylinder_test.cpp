// Cylinders in motion and at rest, against the results of classical mechanics.
#include "physics/shapes/mass_properties.hpp"
#include "physics/simulation.hpp"

#include <cmath>
#include <numbers>

namespace throng::test {
namespace {

/// Lays a cylinder's axis along z.
Quat lying_along_z() { return axis_angle({1, 0, 0}, pi / 2); }

Collider smooth_cylinder(float radius, float height) {
  return {.shape = Shape::cylinder(radius, height), .friction = 1, .rolling_resistance = 0};
}

Vec3 axis_of_cylinder(const Simulation& sim, Entity cylinder) {
  return rotate(sim.transform(cylinder).rotation, {0, 1, 0});
}

/// Adds a floor whose top is at y = 0: a box, a mesh, or two rails along x that are capsules, cylinders or box edges.
void add_track(Simulation& sim, int kind) {
  const Quat along_x = axis_angle({0, 0, 1}, pi / 2);
  if (kind == 0) sim.add_floor(1);
  if (kind == 1)
    sim.add_static({.shape = grid_mesh(16, 0.7F, [](float, float) { return 0.0F; }), .friction = 1}, Vec3(0));
  for (const float z : {-0.3F, 0.3F}) {
    if (kind == 2) sim.add_static({.shape = Shape::capsule(0.1F, 30), .friction = 1}, {0, -0.1F, z}, along_x);
    if (kind == 3) sim.add_static({.shape = Shape::cylinder(0.1F, 30), .friction = 1}, {0, -0.1F, z}, along_x);
    if (kind == 4) {
      sim.add_static({.shape = Shape::box({30, 0.2F, 0.2F}), .friction = 1},
                     {0, -0.1F * std::numbers::sqrt2_v<float>, z}, axis_angle({1, 0, 0}, pi / 4));
    }
  }
}

TEST(Cylinder, HasTheMomentsOfAFinePrism) {
  constexpr int sides = 32;
  const float step = 2 * pi / sides;

  // A prism of this radius has the same area as the circle.
  const float radius = 0.7F * std::sqrt(step / std::sin(step));
  std::vector<Vec3> points;
  for (int i = 0; i < 2 * sides; ++i) {
    const float angle = step * static_cast<float>(i);
    points.emplace_back(radius * std::cos(angle), i < sides ? -1.5F : 1.5F, radius * std::sin(angle));
  }
  const Shape prism = Shape::hull(points).value();
  const auto expected = moments_of(detail::physics::TransformedShape::of(prism, {}));
  const auto found = moments_of(detail::physics::TransformedShape::of(Shape::cylinder(0.7F, 3), {}));
  EXPECT_NEAR(found.volume, expected.volume, 1e-3);
  EXPECT_TRUE(is_near(found.covariance * Vec3(1), expected.covariance * Vec3(1), 1e-4F));
}

TEST(Cylinder, RollsStraightAndWithoutBumpsAtTwoThirdsOfTheSlidingAcceleration) {
  constexpr float slope = 0.2F;
  for (int track = 0; track < 5; ++track) {
    SCOPED_TRACE(track);
    Simulation sim({.gravity = g * Vec3(std::sin(slope), -std::cos(slope), 0)});
    add_track(sim, track);
    const Entity wheel = sim.add_body(smooth_cylinder(0.5F, 1), {-3, 0.5F, 0}, {.angular_damping = 0}, lying_along_z());
    sim.run(15);
    const float first_speed = sim.body(wheel).velocity.x;
    Box path;
    for (int step = 0; step < 120; ++step) {
      sim.run(1);
      path.add(sim.position(wheel));
    }
    EXPECT_NEAR((sim.body(wheel).velocity.x - first_speed) / (120 * tick), 2 * g * std::sin(slope) / 3, 0.02);
    EXPECT_NEAR(sim.body(wheel).angular_velocity.z * -0.5F, sim.body(wheel).velocity.x, 0.02);
    EXPECT_LT(path.size().y, 1e-3F);
    EXPECT_LT(path.size().z, 2e-3F);
    EXPECT_TRUE(is_near(axis_of_cylinder(sim, wheel), {0, 0, 1}, 2e-3F));
  }
}

TEST(Cylinder, DrumsAndCoinsStackAndFallAsleep) {
  for (const Vec2 size : {Vec2(0.5F, 1), Vec2(0.3F, 0.05F), Vec2(0.05F, 0.02F)}) {
    for (int track = 0; track < 2; ++track) {
      SCOPED_TRACE(testing::Message() << "radius " << size.x << ", track " << track);
      Simulation sim;
      add_track(sim, track);
      Random random(1);
      std::vector<std::pair<Entity, Vec3>> stack;
      for (int i = 0; i < 6; ++i) {
        const Vec3 position = Vec3(0, size.y * (static_cast<float>(i) + 0.5F), 0) +
                              random.in_sphere() * Vec3(1, 0, 1) * (i < 2 ? 0 : 0.2F * size.x);
        const Quat turn = axis_angle({0, 1, 0}, random.uniform(0, 6));
        stack.emplace_back(sim.add_body({Shape::cylinder(size.x, size.y)}, position, {}, turn), position);
      }
      sim.run(120);
      for (const auto& [cylinder, start] : stack) {
        EXPECT_TRUE(sim.body(cylinder).is_asleep());
        // The contacts are springs, so the stack sinks a little, and leans to its heavier side.
        EXPECT_TRUE(is_near((sim.position(cylinder) - start) * Vec3(1, 0, 1), Vec3(0), 3e-3F * (1 + start.y)));
        EXPECT_NEAR(sim.position(cylinder).y, start.y, 0.015);
      }
    }
  }
}

TEST(Cylinder, TipsOverAtTheSameAngleInEveryDirection) {
  const float tipping_angle = std::atan(0.4F / 0.6F);
  for (int i = 0; i < 8; ++i) {
    SCOPED_TRACE(i);
    const bool tips = i % 2 != 0;
    const float tilt = tipping_angle + (tips ? 0.02F : -0.02F);
    Simulation sim;
    add_track(sim, i / 4);
    const Quat rotation = axis_angle({0, 0, 1}, tilt) * axis_angle({0, 1, 0}, 0.2F * static_cast<float>(i));
    const Entity drum = sim.add_body({.shape = Shape::cylinder(0.4F, 1.2F), .friction = 1},
                                     {0, 0.6F * std::cos(tilt) + 0.4F * std::sin(tilt), 0}, {}, rotation);
    sim.run(tips ? 120 : 300);
    EXPECT_NEAR(axis_of_cylinder(sim, drum).y, tips ? 0 : 1, 0.01);
    EXPECT_NEAR(sim.position(drum).y, tips ? 0.4F : 0.6F, 3e-3);
    EXPECT_TRUE(tips || sim.body(drum).is_asleep());
  }
}

TEST(Cylinder, StandsOnALedgeOnlyWhileItsCentreIsOverIt) {
  for (const float overhang : {-0.02F, 0.02F}) {
    Simulation sim;
    sim.add_static({Shape::box(Vec3(4))}, {-2, -2, 0});
    const Entity coin =
        sim.add_body({Shape::cylinder(0.5F, 0.1F)}, {overhang, 0.05F, 0}, {}, axis_angle({0, 1, 0}, 0.4F));
    sim.run(150);
    EXPECT_EQ(sim.position(coin).y > 0, overhang < 0);
    EXPECT_EQ(sim.body(coin).is_asleep(), overhang < 0);
  }
}

TEST(Cylinder, LongRodsRestLengthwiseOnEachOther) {
  Simulation sim;
  sim.add_floor();
  for (const float x : {-0.06F, 0.06F}) sim.add_static({Shape::cylinder(0.05F, 8)}, {x, 0.05F, 0}, lying_along_z());
  const Entity rod = sim.add_body({Shape::cylinder(0.05F, 6)}, {0.01F, 0.2F, 2}, {}, lying_along_z());
  sim.run(120);
  EXPECT_TRUE(is_near(sim.position(rod), {0, 0.05F + std::sqrt(0.1F * 0.1F - 0.06F * 0.06F), 2}, 3e-3F));
  EXPECT_TRUE(sim.body(rod).is_asleep());
}

TEST(Cylinder, TwoWheelsOnAnAxleRollAsOneCompound) {
  Simulation sim(no_sleep);
  sim.add_floor(1);
  const std::array<ShapePart, 3> parts{{{Shape::cylinder(0.5F, 0.1F), {{0, 0, -1}, lying_along_z()}},
                                        {Shape::cylinder(0.5F, 0.1F), {{0, 0, 1}, lying_along_z()}},
                                        {Shape::cylinder(0.05F, 2), {Vec3(0), lying_along_z()}}}};
  const Entity axle =
      sim.add_body({.shape = Shape::compound(parts).value(), .friction = 1, .rolling_resistance = 0}, {0, 0.5F, 0},
                   {.velocity = {3, 0, 0}, .angular_velocity = {0, 0, -6}, .angular_damping = 0});
  sim.run(120);
  EXPECT_TRUE(is_near(sim.position(axle), {6, 0.5F, 0}, 0.05F));
  EXPECT_NEAR(sim.position(axle).y, 0.5F, 1e-3);
}

TEST(Cylinder, AHeapWithOtherShapesSettlesWithoutSinking) {
  Simulation sim;
  sim.add_floor();
  for (const Vec3 side : {Vec3(1, 0, 0), Vec3(-1, 0, 0), Vec3(0, 0, 1), Vec3(0, 0, -1)})
    sim.add_static({Shape::box({4, 40, 4})}, side * 3.5F);
  Random random(5);
  std::vector<Entity> heap;
  for (int i = 0; i < 18; ++i) {
    const Shape shape =
        i % 3 == 0 ? random_shape(random, 4) : Shape::cylinder(random.uniform(0.3F, 0.6F), random.uniform(0.2F, 1.2F));
    heap.push_back(sim.add_body(
        {shape}, {i % 2 == 0 ? -0.7F : 0.7F, 1 + 0.8F * static_cast<float>(i), random.uniform(-0.5F, 0.5F)},
        {.angular_damping = 0.5F}, random_rotation(random)));
  }
  sim.run(420);
  EXPECT_LT(physics_stats(sim.world).penetration, 0.01F);
  for (const Entity body : heap) {
    EXPECT_GT(sim.position(body).y, 0.09F);
    EXPECT_LT(glm::length(sim.body(body).velocity), 0.1F);
  }
}

TEST(Cylinder, IsDrawnAsLinesBetweenPointsOfItsRims) {
  Simulation sim;
  sim.add_static({Shape::cylinder(0.5F, 3)}, {1, 2, 3}, lying_along_z());
  const DebugDraw draw = DebugDraw::create();
  draw_physics(sim.world, draw);
  std::vector<LineEnd> ends;
  draw.take(ends);
  EXPECT_GT(ends.size(), 32U);
  for (const LineEnd& end : ends) {
    const Vec3 offset = end.position - Vec3(1, 2, 3);
    EXPECT_NEAR(glm::length(Vec2(offset)), 0.5F, 1e-5);
    EXPECT_NEAR(std::abs(offset.z), 1.5F, 1e-5);
  }
}

}  // namespace
}  // namespace throng::test
