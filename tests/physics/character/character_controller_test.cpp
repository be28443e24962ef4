// The character controller on slopes, steps, moving platforms and dynamic bodies.
#include "physics/character/characters.hpp"

#include <cmath>

namespace throng::test {
namespace {

TEST(Characters, WalkLevelOverVoxelsAndSlideAlongWalls) {
  Simulation sim;
  sim.blocks(sim.add_voxel_floor()).fill({{-30, 0, 3}, {30, 3, 3}}, Block::cube());
  const Entity character = spawn_character(sim, {-5, 0, 0}, {.walk = {3, 0, 2}});
  EXPECT_TRUE(stays_grounded(sim, character, 240));
  EXPECT_TRUE(is_near(feet_of(sim, character), {7, 0, 2.59F}, 0.01F));
}

TEST(Characters, ClimbSlopesUpToTheirLimitAndStandStillOnThem) {
  for (const float degrees : {20.0F, 45.0F, 55.0F, 75.0F}) {
    SCOPED_TRACE(degrees);
    Simulation sim;
    sim.add_floor();
    const float slope = std::tan(degrees * pi / 180);
    sim.add_static({grid_mesh(12, 1, [&](float x, float) { return x * slope; })}, Vec3(0));
    const Entity character = spawn_character(sim, {-2, 0, 0}, {.walk = {3, 0, 0}});
    EXPECT_TRUE(stays_grounded(sim, character, 120));
    const Vec3 reached = feet_of(sim, character);
    EXPECT_NEAR(reached.x, degrees < 50 ? 4 : -0.25F, 0.15);
    sim.world.get<Character>(character).walk = Vec3(0);
    sim.run(60);
    EXPECT_TRUE(is_near(feet_of(sim, character), reached, 1e-3F));
    sim.world.get<Character>(character).walk = {-6, 0, 0};
    EXPECT_TRUE(stays_grounded(sim, character, 60));
    EXPECT_NEAR(feet_of(sim, character).y, 0, 2e-3);
  }
}

TEST(Characters, WalkOverAHeightFieldAndFallThroughItsHoles) {
  Random random(5);
  std::vector<float> heights(std::size_t{21} * 9);
  for (float& height : heights) height = random.uniform(-0.15F, 0.15F);
  HeightField field = HeightField::of({20, 8}, heights).value();
  ASSERT_TRUE(field.set_holes({15, 1}, {4, 6}));
  Simulation sim;
  sim.world.spawn(Collider{Shape::height_field()}, field);
  const Entity character = spawn_character(sim, {1, 0.3F, 4}, {.walk = {3, 0, 0.2F}});
  sim.run(30);
  for (int step = 0; step < 230; ++step) {
    ASSERT_TRUE(stays_grounded(sim, character, 1)) << step;
    ASSERT_NEAR(feet_of(sim, character).y, field.height_at(sim.position(character)).value() + 0.02F, 0.04F);
  }
  sim.run(75);
  EXPECT_LT(feet_of(sim, character).y, -1);
}

TEST(Characters, SlideDownWhatIsTooSteep) {
  Simulation sim;
  sim.add_floor();
  sim.add_static({grid_mesh(4, 3, [](float x, float) { return 2 * x; })}, Vec3(0));
  const Entity character = spawn_character(sim, {3, 7, 0}, {.walk = {1, 0, 0}});
  sim.run(180);
  EXPECT_NEAR(feet_of(sim, character).y, 0, 2e-3);
}

TEST(Characters, StepUpAndDownLedgesUpToTheirLimitAtAnySpeed) {
  for (const float limit : {0.3F, 1.0F}) {
    for (const float excess : {-0.2F, 0.0F, 0.05F}) {
      for (const Vec3 walk_speed : {Vec3(0.3F, 0, 0), Vec3(3, 0, 0), Vec3(8, 0, 0), Vec3(1, 0, 3)}) {
        SCOPED_TRACE(testing::Message() << limit << " " << excess << " " << walk_speed.x);
        Simulation sim;
        sim.add_floor();
        sim.add_static({Shape::box({20, 2 * (limit + excess), 50})}, {10, 0, 0});
        const Entity character = spawn_character(sim, {-0.8F, 0, 0}, {.walk = walk_speed, .step_height = limit});
        const auto steps = static_cast<int>(100 / walk_speed.x);
        EXPECT_TRUE(stays_grounded(sim, character, steps));
        EXPECT_NEAR(feet_of(sim, character).y, excess > 0 ? 0 : limit + excess, 2e-3);
        sim.world.get<Character>(character).walk = -walk_speed;
        EXPECT_TRUE(stays_grounded(sim, character, 3 * steps / 2));
        EXPECT_NEAR(feet_of(sim, character).y, 0, 2e-3);
      }
    }
  }
}

TEST(Characters, WalkUpVoxelRampsAndFallWhenTheGroundIsDug) {
  Simulation sim;
  const Entity terrain = sim.add_voxel_floor();
  for (int step = 0; step < 3; ++step) {
    sim.blocks(terrain).fill({{step, step, -2}, {20, step, 2}}, Block::cube());
    sim.blocks(terrain).fill({{step, step, -2}, {step, step, 2}}, Block::ramp(0, Facing::plus_x));
  }
  const Entity character = spawn_character(sim, {-2, 0, 0}, {.walk = {4, 0, 0}});
  EXPECT_TRUE(stays_grounded(sim, character, 120));
  EXPECT_TRUE(is_near(feet_of(sim, character), {6, 3, 0}, 0.03F));
  sim.world.get<Character>(character).walk = Vec3(0);
  sim.blocks(terrain).fill({{4, 0, -2}, {8, 2, 2}}, Block());
  sim.run(60);
  EXPECT_NEAR(feet_of(sim, character).y, 0, 2e-3);
}

TEST(Characters, JumpAsHighAsTheirSpeedGivesOrToTheCeiling) {
  for (const float ceiling : {10.0F, 2.3F}) {
    Simulation sim;
    sim.add_floor();
    sim.add_static({Shape::box({9, 1, 9})}, {0, ceiling + 0.5F, 0});
    const Entity character = spawn_character(sim, Vec3(0));
    sim.run(2);
    float highest = 0;
    for (int step = 0; step < 80; ++step) {
      if (step < 20) sim.world.get<Character>(character).jump = 5;
      sim.run(1);
      highest = std::max(highest, feet_of(sim, character).y);
    }
    EXPECT_NEAR(highest, std::min(25 / (2 * g), ceiling - 1.82F), 5e-3);
    EXPECT_TRUE(is_grounded(sim, character));
  }
}

TEST(Characters, RideMovingAndTurningPlatformsAndJumpWithThem) {
  for (const float climb : {-3.0F, 0.0F, 3.0F}) {
    Simulation sim;
    const Entity platform = sim.add_body({Shape::box({8, 1, 8})}, {0, -0.5F, 0}, {.kind = BodyKind::kinematic});
    const Entity character = spawn_character(sim, {2, 0, 0});
    sim.run(60);
    sim.edit_body(platform).velocity = {4, climb, 0};
    sim.edit_body(platform).angular_velocity = {0, pi / 2, 0};
    EXPECT_TRUE(stays_grounded(sim, character, 60));
    EXPECT_TRUE(is_near(feet_of(sim, character), {4, climb, -2}, 0.01F));
    sim.edit_body(platform).angular_velocity = Vec3(0);
    sim.world.get<Character>(character).jump = 4;
    sim.run(60);
    EXPECT_TRUE(is_near(feet_of(sim, character), {8, 2 * climb, -2}, 0.1F));
  }
}

TEST(Characters, PushWhatTheyAreStrongEnoughForAndAreSolid) {
  for (const float mass : {20.0F, 1000.0F}) {
    Simulation sim;
    sim.add_floor();
    const Entity crate = sim.add_body({}, {2, 0.5F, 0}, {.mass = mass});
    sim.run(60);
    const Entity character = spawn_character(sim, Vec3(0), {.walk = {2, 0, 0}});
    sim.run(180);
    EXPECT_NEAR(sim.position(crate).x, mass < 100 ? 6.8F : 2, mass < 100 ? 0.3 : 0.01);
    EXPECT_NEAR(feet_of(sim, character).x, sim.position(crate).x - 0.91F, 0.05);
  }
  Simulation sim;
  sim.add_floor();
  const Entity character = spawn_character(sim, Vec3(0));
  const Entity ball = sim.add_body({.shape = Shape::sphere(0.2F), .restitution = 1}, {-3, 1, 0},
                                   {.velocity = {10, 0, 0}, .gravity_scale = 0});
  sim.run(40);
  EXPECT_NEAR(sim.body(ball).velocity.x, -10, 0.1);
  EXPECT_TRUE(is_near(feet_of(sim, character), Vec3(0), 0.02F));
}

TEST(Characters, WeighOnASeesawAndArePushedByKinematicWalls) {
  Simulation sim;
  sim.add_floor();
  const Entity plank = sim.add_body({Shape::box({6, 0.2F, 2})}, {0, 1, 0}, {.mass = 50});
  sim.world.add(plank, Joint{.kind = JointKind::hinge, .axis = {0, 0, 1}, .lower = -0.2F, .upper = 0.2F});
  const Entity rider = spawn_character(sim, {2, 1.1F, 0});
  const Entity wall =
      sim.add_body({Shape::box({1, 4, 4})}, {-2, 2, 10}, {.kind = BodyKind::kinematic, .velocity = {2, 0, 0}});
  const Entity pushed = spawn_character(sim, {0, 0, 10});
  sim.run(120);
  EXPECT_NEAR(sim.world.get<Joint>(plank).position, -0.2F, 0.01);
  EXPECT_EQ(sim.world.get<Character>(rider).ground, plank);
  EXPECT_NEAR(feet_of(sim, pushed).x, sim.position(wall).x + 0.91F, 0.01);
}

TEST(Characters, ThatStartOnOneSpotSpreadOutAndStay) {
  Simulation sim;
  sim.add_floor();
  const std::array all{spawn_character(sim, Vec3(0)), spawn_character(sim, Vec3(0)), spawn_character(sim, Vec3(0))};
  sim.run(60);
  for (std::size_t i = 0; i < all.size(); ++i) {
    EXPECT_TRUE(is_near(feet_of(sim, all[i]), Vec3(0), 2));
    EXPECT_GT(glm::length(feet_of(sim, all[i]) - feet_of(sim, all[(i + 1) % 3])), 0.8F);
  }
}

TEST(Characters, AreNotMovedByBodiesThatLeanOnThem) {
  Simulation sim;
  sim.add_floor();
  const Entity character = spawn_character(sim, Vec3(0));
  const Entity crate =
      sim.add_body({.friction = 0, .reports_contacts = true}, {-2, 0.5F, 0}, {.mass = 10, .can_turn = false});
  for (int step = 0; step < 300; ++step) {
    sim.edit_body(crate).add_force({200, 0, 0});
    sim.run(1);
  }
  EXPECT_TRUE(is_near(feet_of(sim, character), Vec3(0), 2e-3F));
  EXPECT_THAT(sim.contacts, testing::Contains(testing::Field(&ContactEvent::first, character)));
}

TEST(Characters, AreNotSqueezedThroughWhatIsStatic) {
  for (const Vec3 push : {Vec3(0, -1, 0), Vec3(1, 0, 0)}) {
    Simulation sim;
    sim.add_static({grid_mesh(2, 50, [](float, float) { return 0.0F; })}, Vec3(0));
    sim.add_static({Shape::box({0.05F, 50, 50})}, {1, 0, 0});
    const Entity character = spawn_character(sim, Vec3(0));
    sim.add_body({Shape::box(Vec3(4))}, Vec3(0, 1, 0) - 3.5F * push,
                 {.kind = BodyKind::kinematic, .velocity = 2.0F * push});
    for (int step = 0; step < 200; ++step) {
      sim.run(1);
      ASSERT_GT(feet_of(sim, character).y, -0.01F);
      ASSERT_LT(feet_of(sim, character).x, 0.6F);
    }
  }
}

TEST(Characters, StepUpIntoATunnelThatIsJustHighEnough) {
  for (const float walk_speed : {1.0F, 3.0F, 6.0F}) {
    Simulation sim;
    VoxelWorld& blocks = sim.blocks(sim.add_voxel_floor());
    for (const int y : {0, 3}) blocks.fill({{2, y, -5}, {39, y, 5}}, Block::cube());
    const Entity character = spawn_character(sim, Vec3(0), {.walk = {walk_speed, 0, 0}, .step_height = 1});
    sim.run(240);
    EXPECT_TRUE(is_near(feet_of(sim, character), {4 * walk_speed, 1, 0}, 0.15F));
  }
}

TEST(Characters, DoNotDriveTheCartThatTheyStandIn) {
  Simulation sim;
  sim.add_floor(0);
  const std::array<ShapePart, 2> parts{{{Shape::box({4, 0.2F, 2})}, {Shape::box({0.2F, 2, 2}), {{1.9F, 1, 0}}}}};
  const Entity cart = sim.add_body({Shape::compound(parts).value()}, {0, 0.1F, 0}, {.mass = 200});
  spawn_character(sim, {0, 0.2F, 0}, {.walk = {2, 0, 0}});
  sim.run(180);
  EXPECT_NEAR(sim.position(cart).x, 0, 0.05F);
}

TEST(Characters, JumpClearOfASlopeThatTheyRunUp) {
  Simulation sim;
  sim.add_static({grid_mesh(4, 10, [](float x, float) { return x; })}, Vec3(0));
  const Entity character = spawn_character(sim, {0, 0.2F, 0}, {.walk = {6, 0, 0}});
  sim.run(60);
  const auto clearance = [&] { return feet_of(sim, character).y - feet_of(sim, character).x; };
  const float standing = clearance();
  sim.world.get<Character>(character).jump = 5;
  sim.run(30);
  EXPECT_NEAR(clearance() - standing, 25 / (2 * g), 0.12F);
}

TEST(Characters, StandInATroughOfSteepSlopes) {
  Simulation sim;
  sim.add_static({grid_mesh(4, 2, [](float x, float) { return 2 * std::abs(x); })}, Vec3(0));
  const Entity character = spawn_character(sim, {1, 4, 0});
  sim.run(120);
  sim.world.get<Character>(character).walk = {0, 0, 2};
  EXPECT_TRUE(stays_grounded(sim, character, 60));
  EXPECT_NEAR(feet_of(sim, character).z, 2, 0.05F);
}

TEST(Characters, LeaveAPlatformsMotionBehindWhenTheyAreTeleported) {
  Simulation sim;
  sim.add_body({Shape::box({8, 1, 8})}, {0, -0.5F, 0}, {.kind = BodyKind::kinematic, .velocity = {5, 0, 0}});
  const Entity character = spawn_character(sim, Vec3(0));
  sim.run(10);
  sim.world.get<LocalTransform>(character).position = {0, 50, 50};
  sim.run(30);
  EXPECT_EQ(sim.position(character).x, 0);
}

}  // namespace
}  // namespace throng::test
