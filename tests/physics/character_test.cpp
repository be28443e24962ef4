#include "physics/lab.hpp"

#include <cmath>

namespace throng::test {
namespace {

/// Its feet are at `position`.
Entity spawn_walker(Lab& lab, Vec3 position, const Character& character = {}) {
  return lab.world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, character,
                         LocalTransform{.position = position + Vec3(0, 0.91F, 0)});
}

Vec3 feet_of(const Lab& lab, Entity walker) { return lab.position(walker) - Vec3(0, 0.91F, 0); }
bool is_grounded(const Lab& lab, Entity walker) { return lab.world.get<Character>(walker).is_grounded(); }

testing::AssertionResult stays_grounded(Lab& lab, Entity walker, int steps) {
  for (int step = 0; step < steps; ++step) {
    lab.run(1);
    if (!is_grounded(lab, walker)) return testing::AssertionFailure() << "it is in the air at step " << step;
  }
  return testing::AssertionSuccess();
}

TEST(Characters, WalkLevelOverVoxelsAndSlideAlongWalls) {
  Lab lab;
  lab.blocks(lab.voxel_floor()).fill({{-30, 0, 3}, {30, 3, 3}}, Block::cube());
  const Entity walker = spawn_walker(lab, {-5, 0, 0}, {.walk = {3, 0, 2}});
  EXPECT_TRUE(stays_grounded(lab, walker, 240));
  EXPECT_TRUE(is_near(feet_of(lab, walker), {7, 0, 2.59F}, 0.01F));
}

TEST(Characters, ClimbSlopesUpToTheirLimitAndStandStillOnThem) {
  for (const float degrees : {20.0F, 45.0F, 55.0F, 75.0F}) {
    SCOPED_TRACE(degrees);
    Lab lab;
    lab.floor();
    const float slope = std::tan(degrees * pi / 180);
    lab.fixed({grid_mesh(12, 1, [&](float x, float) { return x * slope; })}, Vec3(0));
    const Entity walker = spawn_walker(lab, {-2, 0, 0}, {.walk = {3, 0, 0}});
    EXPECT_TRUE(stays_grounded(lab, walker, 120));
    const Vec3 reached = feet_of(lab, walker);
    EXPECT_NEAR(reached.x, degrees < 50 ? 4 : -0.25F, 0.15);
    lab.world.get<Character>(walker).walk = Vec3(0);
    lab.run(60);
    EXPECT_TRUE(is_near(feet_of(lab, walker), reached, 1e-3F));
    lab.world.get<Character>(walker).walk = {-6, 0, 0};
    EXPECT_TRUE(stays_grounded(lab, walker, 60));
    EXPECT_NEAR(feet_of(lab, walker).y, 0, 2e-3);
  }
}

TEST(Characters, SlideDownWhatIsTooSteep) {
  Lab lab;
  lab.floor();
  lab.fixed({grid_mesh(4, 3, [](float x, float) { return 2 * x; })}, Vec3(0));
  const Entity walker = spawn_walker(lab, {3, 7, 0}, {.walk = {1, 0, 0}});
  lab.run(180);
  EXPECT_NEAR(feet_of(lab, walker).y, 0, 2e-3);
}

TEST(Characters, StepUpAndDownLedgesUpToTheirLimitAtAnyPace) {
  for (const float limit : {0.3F, 1.0F}) {
    for (const float excess : {-0.2F, 0.0F, 0.05F}) {
      for (const Vec3 pace : {Vec3(0.3F, 0, 0), Vec3(3, 0, 0), Vec3(8, 0, 0), Vec3(1, 0, 3)}) {
        SCOPED_TRACE(testing::Message() << limit << " " << excess << " " << pace.x);
        Lab lab;
        lab.floor();
        lab.fixed({Shape::box({20, 2 * (limit + excess), 50})}, {10, 0, 0});
        const Entity walker = spawn_walker(lab, {-0.8F, 0, 0}, {.walk = pace, .step_height = limit});
        const auto steps = static_cast<int>(100 / pace.x);
        EXPECT_TRUE(stays_grounded(lab, walker, steps));
        EXPECT_NEAR(feet_of(lab, walker).y, excess > 0 ? 0 : limit + excess, 2e-3);
        lab.world.get<Character>(walker).walk = -pace;
        EXPECT_TRUE(stays_grounded(lab, walker, 3 * steps / 2));
        EXPECT_NEAR(feet_of(lab, walker).y, 0, 2e-3);
      }
    }
  }
}

TEST(Characters, WalkUpVoxelRampsAndFallWhenTheGroundIsDug) {
  Lab lab;
  const Entity terrain = lab.voxel_floor();
  for (int step = 0; step < 3; ++step) {
    lab.blocks(terrain).fill({{step, step, -2}, {20, step, 2}}, Block::cube());
    lab.blocks(terrain).fill({{step, step, -2}, {step, step, 2}}, Block::ramp(0, Facing::plus_x));
  }
  const Entity walker = spawn_walker(lab, {-2, 0, 0}, {.walk = {4, 0, 0}});
  EXPECT_TRUE(stays_grounded(lab, walker, 120));
  EXPECT_TRUE(is_near(feet_of(lab, walker), {6, 3, 0}, 0.03F));
  lab.world.get<Character>(walker).walk = Vec3(0);
  lab.blocks(terrain).fill({{4, 0, -2}, {8, 2, 2}}, Block());
  lab.run(60);
  EXPECT_NEAR(feet_of(lab, walker).y, 0, 2e-3);
}

TEST(Characters, JumpAsHighAsTheirSpeedGivesOrToTheCeiling) {
  for (const float ceiling : {10.0F, 2.3F}) {
    Lab lab;
    lab.floor();
    lab.fixed({Shape::box({9, 1, 9})}, {0, ceiling + 0.5F, 0});
    const Entity walker = spawn_walker(lab, Vec3(0));
    lab.run(2);
    float highest = 0;
    for (int step = 0; step < 80; ++step) {
      if (step < 20) lab.world.get<Character>(walker).jump = 5;
      lab.run(1);
      highest = std::max(highest, feet_of(lab, walker).y);
    }
    EXPECT_NEAR(highest, std::min(25 / (2 * g), ceiling - 1.82F), 5e-3);
    EXPECT_TRUE(is_grounded(lab, walker));
  }
}

TEST(Characters, RideMovingAndTurningPlatformsAndJumpWithThem) {
  for (const float climb : {-3.0F, 0.0F, 3.0F}) {
    Lab lab;
    const Entity platform = lab.body({Shape::box({8, 1, 8})}, {0, -0.5F, 0}, {.kind = BodyKind::kinematic});
    const Entity walker = spawn_walker(lab, {2, 0, 0});
    lab.run(60);
    lab.edit(platform).velocity = {4, climb, 0};
    lab.edit(platform).angular_velocity = {0, pi / 2, 0};
    EXPECT_TRUE(stays_grounded(lab, walker, 60));
    EXPECT_TRUE(is_near(feet_of(lab, walker), {4, climb, -2}, 0.01F));
    lab.edit(platform).angular_velocity = Vec3(0);
    lab.world.get<Character>(walker).jump = 4;
    lab.run(60);
    EXPECT_TRUE(is_near(feet_of(lab, walker), {8, 2 * climb, -2}, 0.1F));
  }
}

TEST(Characters, PushWhatTheyAreStrongEnoughForAndAreSolid) {
  for (const float mass : {20.0F, 1000.0F}) {
    Lab lab;
    lab.floor();
    const Entity crate = lab.body({}, {2, 0.5F, 0}, {.mass = mass});
    lab.run(60);
    const Entity walker = spawn_walker(lab, Vec3(0), {.walk = {2, 0, 0}});
    lab.run(180);
    EXPECT_NEAR(lab.position(crate).x, mass < 100 ? 6.8F : 2, mass < 100 ? 0.3 : 0.01);
    EXPECT_NEAR(feet_of(lab, walker).x, lab.position(crate).x - 0.91F, 0.05);
  }
  Lab lab;
  lab.floor();
  const Entity walker = spawn_walker(lab, Vec3(0));
  const Entity ball = lab.body({.shape = Shape::sphere(0.2F), .restitution = 1}, {-3, 1, 0},
                               {.velocity = {10, 0, 0}, .gravity_scale = 0});
  lab.run(40);
  EXPECT_NEAR(lab.state(ball).velocity.x, -10, 0.1);
  EXPECT_TRUE(is_near(feet_of(lab, walker), Vec3(0), 0.02F));
}

TEST(Characters, WeighOnASeesawAndAreShovedByWalls) {
  Lab lab;
  lab.floor();
  const Entity plank = lab.body({Shape::box({6, 0.2F, 2})}, {0, 1, 0}, {.mass = 50});
  lab.world.add(plank, Joint{.kind = JointKind::hinge, .axis = {0, 0, 1}, .lower = -0.2F, .upper = 0.2F});
  const Entity rider = spawn_walker(lab, {2, 1.1F, 0});
  const Entity wall =
      lab.body({Shape::box({1, 4, 4})}, {-2, 2, 10}, {.kind = BodyKind::kinematic, .velocity = {2, 0, 0}});
  const Entity shoved = spawn_walker(lab, {0, 0, 10});
  lab.run(120);
  EXPECT_NEAR(lab.world.get<Joint>(plank).position, -0.2F, 0.01);
  EXPECT_EQ(lab.world.get<Character>(rider).ground, plank);
  EXPECT_NEAR(feet_of(lab, shoved).x, lab.position(wall).x + 0.91F, 0.01);
}

TEST(Characters, ThatStartOnOneSpotSpreadOutAndStay) {
  Lab lab;
  lab.floor();
  const std::array all{spawn_walker(lab, Vec3(0)), spawn_walker(lab, Vec3(0)), spawn_walker(lab, Vec3(0))};
  lab.run(60);
  for (std::size_t i = 0; i < all.size(); ++i) {
    EXPECT_TRUE(is_near(feet_of(lab, all[i]), Vec3(0), 2));
    EXPECT_GT(glm::length(feet_of(lab, all[i]) - feet_of(lab, all[(i + 1) % 3])), 0.8F);
  }
}

TEST(Characters, AreNotMovedByBodiesThatLeanOnThem) {
  Lab lab;
  lab.floor();
  const Entity walker = spawn_walker(lab, Vec3(0));
  const Entity crate =
      lab.body({.friction = 0, .reports_contacts = true}, {-2, 0.5F, 0}, {.mass = 10, .can_turn = false});
  for (int step = 0; step < 300; ++step) {
    lab.edit(crate).add_force({200, 0, 0});
    lab.run(1);
  }
  EXPECT_TRUE(is_near(feet_of(lab, walker), Vec3(0), 2e-3F));
  EXPECT_THAT(lab.contacts, testing::Contains(testing::Field(&ContactEvent::first, walker)));
}

TEST(Characters, AreNotSqueezedThroughWhatIsStatic) {
  for (const Vec3 push : {Vec3(0, -1, 0), Vec3(1, 0, 0)}) {
    Lab lab;
    lab.fixed({grid_mesh(2, 50, [](float, float) { return 0.0F; })}, Vec3(0));
    lab.fixed({Shape::box({0.05F, 50, 50})}, {1, 0, 0});
    const Entity walker = spawn_walker(lab, Vec3(0));
    lab.body({Shape::box(Vec3(4))}, Vec3(0, 1, 0) - 3.5F * push,
             {.kind = BodyKind::kinematic, .velocity = 2.0F * push});
    for (int step = 0; step < 200; ++step) {
      lab.run(1);
      ASSERT_GT(feet_of(lab, walker).y, -0.01F);
      ASSERT_LT(feet_of(lab, walker).x, 0.6F);
    }
  }
}

TEST(Characters, StepUpIntoATunnelThatIsJustHighEnough) {
  for (const float pace : {1.0F, 3.0F, 6.0F}) {
    Lab lab;
    VoxelWorld& blocks = lab.blocks(lab.voxel_floor());
    for (const int y : {0, 3}) blocks.fill({{2, y, -5}, {39, y, 5}}, Block::cube());
    const Entity walker = spawn_walker(lab, Vec3(0), {.walk = {pace, 0, 0}, .step_height = 1});
    lab.run(240);
    EXPECT_TRUE(is_near(feet_of(lab, walker), {4 * pace, 1, 0}, 0.15F));
  }
}

TEST(Characters, DoNotDriveTheCartThatTheyStandIn) {
  Lab lab;
  lab.floor(0);
  const std::array<ShapePart, 2> parts{{{Shape::box({4, 0.2F, 2})}, {Shape::box({0.2F, 2, 2}), {{1.9F, 1, 0}}}}};
  const Entity cart = lab.body({Shape::compound(parts).value()}, {0, 0.1F, 0}, {.mass = 200});
  spawn_walker(lab, {0, 0.2F, 0}, {.walk = {2, 0, 0}});
  lab.run(180);
  EXPECT_NEAR(lab.position(cart).x, 0, 0.05F);
}

TEST(Characters, JumpClearOfASlopeThatTheyRunUp) {
  Lab lab;
  lab.fixed({grid_mesh(4, 10, [](float x, float) { return x; })}, Vec3(0));
  const Entity walker = spawn_walker(lab, {0, 0.2F, 0}, {.walk = {6, 0, 0}});
  lab.run(60);
  const auto clearance = [&] { return feet_of(lab, walker).y - feet_of(lab, walker).x; };
  const float standing = clearance();
  lab.world.get<Character>(walker).jump = 5;
  lab.run(30);
  EXPECT_NEAR(clearance() - standing, 25 / (2 * g), 0.12F);
}

TEST(Characters, StandInATroughOfSteepSlopes) {
  Lab lab;
  lab.fixed({grid_mesh(4, 2, [](float x, float) { return 2 * std::abs(x); })}, Vec3(0));
  const Entity walker = spawn_walker(lab, {1, 4, 0});
  lab.run(120);
  lab.world.get<Character>(walker).walk = {0, 0, 2};
  EXPECT_TRUE(stays_grounded(lab, walker, 60));
  EXPECT_NEAR(feet_of(lab, walker).z, 2, 0.05F);
}

TEST(Characters, LeaveAPlatformsMotionBehindWhenTheyAreTeleported) {
  Lab lab;
  lab.body({Shape::box({8, 1, 8})}, {0, -0.5F, 0}, {.kind = BodyKind::kinematic, .velocity = {5, 0, 0}});
  const Entity walker = spawn_walker(lab, Vec3(0));
  lab.run(10);
  lab.world.get<LocalTransform>(walker).position = {0, 50, 50};
  lab.run(30);
  EXPECT_EQ(lab.position(walker).x, 0);
}

}  // namespace
}  // namespace throng::test
