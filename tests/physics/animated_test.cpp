// Kinematic bodies that follow their transforms.
#include "physics/simulation.hpp"

namespace throng::test {
namespace {

Entity add_animated(Simulation& sim, Vec3 size, Vec3 position) {
  return sim.add_body({.shape = Shape::box(size), .friction = 1}, position, {.kind = BodyKind::animated});
}

TEST(AnimatedBodies, CarryWhatAKinematicBodyWithTheSameMotionCarries) {
  const Vec3 velocity(1, 0.5F, -0.7F);
  const Vec3 spin(0, 0.6F, 0);
  std::array<Simulation, 2> sims;
  auto& [driven, animated] = sims;
  const Entity platform = add_animated(animated, {12, 1, 12}, Vec3(0));
  ASSERT_EQ(add_animated(driven, {12, 1, 12}, Vec3(0)), platform);
  driven.edit_body(platform).kind = BodyKind::kinematic;
  std::array<Entity, 2> riders;
  for (Simulation& sim : sims) {
    riders = {sim.add_body({}, {2, 1, 0}), sim.world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, Character{},
                                                           LocalTransform{.position = {-2, 1.42F, 0}})};
    sim.run(60);
  }
  ASSERT_TRUE(animated.body(platform).is_asleep());

  driven.edit_body(platform).velocity = velocity;
  driven.edit_body(platform).angular_velocity = spin;
  for (int step = 0; step < 180; ++step) {
    driven.run(1);
    animated.world.get<LocalTransform>(platform) = driven.transform(platform);
    animated.run(1);
    ASSERT_EQ(animated.position(platform), driven.position(platform));
  }
  EXPECT_TRUE(is_near(animated.body(platform).velocity, velocity, 1e-3F));
  EXPECT_TRUE(is_near(animated.body(platform).angular_velocity, spin, 1e-3F));
  for (const Entity rider : riders) {
    EXPECT_TRUE(is_near(animated.position(rider), driven.position(rider), 0.01F));
    EXPECT_GT(animated.position(rider).y, 2.4F);
  }
  animated.run(120);
  EXPECT_EQ(animated.body(platform).velocity, Vec3(0));
  EXPECT_TRUE(animated.body(riders[0]).is_asleep());
}

TEST(AnimatedBodies, PushWhenTheirParentMoves) {
  Simulation sim;
  sim.add_floor(0);
  const Entity arm = sim.world.spawn(LocalTransform{}, WorldTransform{});
  const Entity paddle = add_animated(sim, {0.2F, 1, 3}, {0, 0.6F, 0});
  sim.world.add(paddle, WorldTransform{});
  sim.world.set_parent(paddle, arm);
  const Entity crate = sim.add_body({}, {2, 0.5F, 0});
  sim.run(60);
  for (int step = 0; step < 60; ++step) {
    sim.world.get<LocalTransform>(arm).position.x += 4 * tick;
    sim.run(1);
  }
  EXPECT_EQ(sim.position(paddle), Vec3(0, 0.6F, 0));
  EXPECT_TRUE(is_near(sim.body(crate).velocity, {4, 0, 0}, 0.2F));
  EXPECT_GT(sim.position(crate).x, 4.58F);
}

TEST(AnimatedBodies, TeleportWhenToldOrWhenTooFast) {
  for (const float distance : {5.0F, 50.0F}) {
    Simulation sim(no_gravity);
    const Entity wall = add_animated(sim, Vec3(1), Vec3(0));
    const Entity crate = sim.add_body({}, {1.01F, 0, 0});
    sim.run(2);
    sim.world.get<LocalTransform>(wall).position.x = distance;
    if (distance < max_body_speed * tick) sim.edit_body(wall).teleport();
    sim.run(2);
    EXPECT_EQ(sim.body(crate).velocity, Vec3(0));
    EXPECT_EQ(sim.world.resource<ColliderIndex>().cast(RayCast{{{distance, 5, 0}, {0, -1, 0}}}).entity, wall);
  }
}

}  // namespace
}  // namespace throng::test
