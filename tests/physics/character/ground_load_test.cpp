#include "physics/character/characters.hpp"

#include <algorithm>

namespace throng::test {
namespace {

/// The greatest speeds of a character, horizontally, and of some bodies.
struct TopSpeeds {
  float character = 0;
  float bodies = 0;
};

TopSpeeds top_speeds_of(Simulation& sim, Entity character, const std::vector<Entity>& bodies, int steps) {
  TopSpeeds top;
  for (int step = 0; step < steps; ++step) {
    const Vec3 before = sim.position(character);
    sim.run(1);
    top.character = std::max(top.character, glm::length((sim.position(character) - before) * Vec3(1, 0, 1)) / tick);
    for (const Entity body : bodies) top.bodies = std::max(top.bodies, glm::length(sim.body(body).velocity));
  }
  return top;
}

TEST(GroundLoad, WalkingOverLitterThrowsNeitherItNorTheCharacter) {
  Random random(1);
  for (const Shape& shape : {Shape::sphere(0.1F), Shape::cylinder(0.1F, 0.3F)}) {
    for (int trial = 0; trial < 6; ++trial) {
      Simulation sim;
      sim.add_floor();
      const Entity litter = sim.add_body({shape}, {0, shape.size.y / 2, random.uniform(-0.2F, 0.2F)}, {.mass = 2});
      const Entity character = spawn_character(sim, {random.uniform(-0.7F, -0.6F), 0, 0}, {.walk = {1.5F, 0, 0}});
      const TopSpeeds top = top_speeds_of(sim, character, {litter}, 120);

      // It has its own speed, and that of a fall from the top of the litter.
      const float limit = 1.5F + std::sqrt(2 * g * shape.size.y);
      EXPECT_LT(top.character, limit);
      EXPECT_LT(top.bodies, limit);
      EXPECT_GT(sim.position(character).x, 1);
    }
  }
}

TEST(GroundLoad, WalkingOnAPipeDoesNotSpinItUp) {
  Random random(2);
  for (int trial = 0; trial < 12; ++trial) {
    Simulation sim;
    sim.add_floor();
    const Quat lying = axis_angle({0, 1, 0}, random.uniform(0, pi)) * axis_angle({1, 0, 0}, pi / 2);
    const Entity pipe = sim.add_body({Shape::cylinder(0.08F, 1.5F)}, {0, 0.08F, 0}, {.mass = 8}, lying);
    const Entity character = spawn_character(sim, {-1.2F, 0, 0}, {.walk = {1.5F, 0, 0}});
    EXPECT_LT(top_speeds_of(sim, character, {pipe}, 150).bodies, 2 * 1.5F) << trial;
  }
}

TEST(GroundLoad, RollingOffABallGivesNoMoreSpeedThanTheFall) {
  for (const float mass : {0.1F, 5.0F, 60.0F}) {
    Simulation sim;
    sim.add_floor();
    const Entity ball = sim.add_body({Shape::sphere(0.25F)}, {0, 0.25F, 0}, {.mass = mass});
    const Entity character = spawn_character(sim, {0.1F, 0.5F, 0});
    for (int step = 0; step < 120; ++step) {
      sim.run(1);
      ASSERT_LT(glm::length(sim.world.get<Character>(character).ground_velocity), std::sqrt(2 * g * 0.5F)) << mass;
      ASSERT_LT(glm::length(sim.body(ball).velocity), std::sqrt(2 * g * 0.5F)) << mass;
    }
    EXPECT_NEAR(feet_of(sim, character).y, 0, 0.01F) << mass;
  }
}

/// Hangs planks of 3 kg along x, from 0 to 3.5, and lets them sag.
std::vector<Entity> add_rope_bridge(Simulation& sim) {
  std::vector<Entity> planks;
  planks.reserve(8);
  for (int i = 0; i < 8; ++i)
    planks.push_back(sim.add_body({Shape::box({0.44F, 0.1F, 1.5F})}, {0.5F * static_cast<float>(i), 0, 0},
                                  {.mass = 3, .linear_damping = 0.5F, .angular_damping = 0.5F}));
  for (const float z : {-0.7F, 0.7F}) {
    const auto tie = [&](Entity body, float x, Entity other, float other_x) {
      sim.world.spawn(Joint{.kind = JointKind::distance,
                            .body = body,
                            .other = other,
                            .anchor = {x, 0, z},
                            .other_anchor = {other_x, 0, z},
                            .upper = 0.11F});
    };
    tie(planks.front(), -0.2F, {}, -0.3F);
    for (std::size_t i = 1; i < planks.size(); ++i) tie(planks[i], -0.2F, planks[i - 1], 0.2F);
    tie(planks.back(), 0.2F, {}, 3.8F);
  }
  sim.run(60);
  return planks;
}

TEST(GroundLoad, ARopeBridgeOfLightPlanksComesToRestUnderACharacter) {
  Simulation sim;
  const std::vector<Entity> planks = add_rope_bridge(sim);
  const Entity character = spawn_character(sim, {2, 0, 0.1F});
  sim.run(900);
  EXPECT_TRUE(sim.body(planks[4]).is_asleep());
  EXPECT_EQ(sim.world.get<Character>(character).ground, planks[4]);
}

TEST(GroundLoad, ARopeBridgeOfLightPlanksCarriesAWalker) {
  Simulation sim;
  const std::vector<Entity> planks = add_rope_bridge(sim);
  const Entity character = spawn_character(sim, {0, 0.1F, 0}, {.walk = {1.5F, 0, 0}});
  const TopSpeeds top = top_speeds_of(sim, character, planks, 130);
  EXPECT_LT(top.character, 3);
  EXPECT_LT(top.bodies, 4);
  EXPECT_NEAR(sim.position(character).x, 1.5F * 130 * tick, 0.5F);
  EXPECT_TRUE(is_grounded(sim, character));
}

TEST(GroundLoad, AHangingPlatformBearsTheWholeWeightOfACrowd) {
  Simulation sim(no_sleep);
  const Entity platform = sim.add_body({Shape::box({4, 0.2F, 4})}, {0, -0.1F, 0}, {.mass = 30, .can_turn = false});
  sim.world.add(platform, Joint{.kind = JointKind::distance, .other_anchor = {0, 3, 0}, .upper = 3.1F});
  for (const float x : {-1.0F, 0.0F, 1.0F}) {
    for (const float z : {-1.0F, 1.0F}) spawn_character(sim, {x, 0, z});
  }
  sim.run(120);
  for (int step = 0; step < 10; ++step) {
    sim.run(1);
    EXPECT_NEAR(glm::length(sim.world.get<Joint>(platform).force), (30 + 6 * 80) * g, 50);
    EXPECT_TRUE(is_near(sim.body(platform).velocity, Vec3(0), 0.01F));
  }
}

TEST(GroundLoad, ALightCrateOnATrainCarriesACharacter) {
  for (const float mass : {1.0F, 20.0F, 100.0F}) {
    Simulation sim;
    const Entity train = sim.add_body({Shape::box({20, 1, 4})}, {0, -0.5F, 0}, {.kind = BodyKind::kinematic});
    const Entity crate = sim.add_body({Shape::box({1, 0.5F, 1})}, {0, 0.25F, 0}, {.mass = mass});
    const Entity character = spawn_character(sim, {0, 0.5F, 0});
    for (int step = 0; step < 300; ++step) {
      sim.edit_body(train).velocity.x += 2 * tick;
      sim.run(1);
    }
    sim.run(120);
    sim.world.get<Character>(character).jump = 4;
    sim.run(90);
    EXPECT_EQ(sim.world.get<Character>(character).ground, crate) << mass;
    EXPECT_TRUE(is_near(feet_of(sim, character), sim.position(train) + Vec3(0, 1, 0), 0.1F)) << mass;
  }
}

TEST(GroundLoad, ALandingSharesItsMomentumWithALightSledge) {
  Simulation sim;
  sim.add_floor(0);
  const Entity sledge =
      sim.add_body({.shape = Shape::box({4, 0.2F, 2}), .friction = 0}, {0, 0.1F, 0}, {.mass = 20, .linear_damping = 0});
  const Entity character = spawn_character(sim, {0, 0.3F, 0}, {.velocity = {0.5F, 0, 0}});
  sim.run(120);
  EXPECT_EQ(sim.world.get<Character>(character).ground, sledge);
  EXPECT_NEAR(sim.body(sledge).velocity.x, 0.5F * 80 / (80 + 20), 0.02F);
}

TEST(GroundLoad, ALightMotorisedLiftCarriesACharacterUpAndDown) {
  for (const float mass : {5.0F, 80.0F}) {
    Simulation sim;
    const Entity lift = sim.add_body({Shape::box({2, 0.2F, 2})}, {0, -0.1F, 0}, {.mass = mass});
    sim.world.add(lift, Joint{.kind = JointKind::slider, .axis = {0, 1, 0}, .motor_strength = 1e4F});
    const Entity character = spawn_character(sim, {0.5F, 0, 0});
    sim.run(10);
    for (const float speed : {3.0F, 0.0F, -3.0F}) {
      sim.world.get<Joint>(lift).motor_speed = speed;
      EXPECT_TRUE(stays_grounded(sim, character, 120)) << mass;
      EXPECT_TRUE(is_near(feet_of(sim, character), sim.position(lift) + Vec3(0.5F, 0.1F, 0), 0.02F)) << mass;
      EXPECT_NEAR(sim.world.get<Character>(character).ground_velocity.y, speed, 0.05F) << mass;
    }
  }
}

TEST(GroundLoad, ALiftsVelocityDoesNotSurviveATeleportOntoALightCrate) {
  for (const float speed : {-5.0F, 5.0F}) {
    Simulation sim;
    sim.add_floor();
    sim.add_body({}, {0, 0.5F, 0}, {.mass = 10});
    sim.add_body({Shape::box({4, 1, 4})}, {20, 19.5F, 0}, {.kind = BodyKind::kinematic, .velocity = {0, speed, 0}});
    const Entity character =
        spawn_character(sim, {20, 20, 0}, {.velocity = {0, speed, 0}, .ground_velocity = {0, speed, 0}});
    sim.run(30);
    ASSERT_NEAR(sim.world.get<Character>(character).ground_velocity.y, speed, 0.01F);
    sim.world.get<LocalTransform>(character).position += Vec3(0, 1, 0) - feet_of(sim, character);
    sim.run(3);
    EXPECT_TRUE(is_grounded(sim, character));
    EXPECT_NEAR(sim.world.get<Character>(character).ground_velocity.y, 0, 0.3F);
  }
}

TEST(Characters, LeaveTheFloorWhenGravityTurnsUp) {
  for (const bool by_scale : {false, true}) {
    Simulation sim;
    sim.add_floor();
    const Entity character = spawn_character(sim, Vec3(0));
    sim.run(10);
    if (by_scale) {
      sim.world.get<Character>(character).gravity_scale = -1;
    } else {
      sim.world.set_resource(PhysicsSettings{.gravity = {0, g, 0}});
    }
    sim.run(60);
    EXPECT_NEAR(feet_of(sim, character).y, g / 2, 0.02F);
    EXPECT_FALSE(is_grounded(sim, character));
  }
}

}  // namespace
}  // namespace throng::test
