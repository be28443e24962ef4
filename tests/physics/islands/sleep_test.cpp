// What puts islands to sleep, and what wakes them.
#include "physics/simulation.hpp"

#include <functional>

namespace throng::test {
namespace {

std::vector<Entity> column(Simulation& sim, std::size_t height, float x = 0.5F) {
  std::vector<Entity> boxes(height);
  for (std::size_t i = 0; i < height; ++i) boxes[i] = sim.add_body({}, {x, 0.5F + static_cast<float>(i), 0.5F});
  return boxes;
}

TEST(Sleep, AColumnOfTenStandsForAMinuteAwakeOrAsleep) {
  for (const bool can_sleep : {false, true}) {
    Simulation sim({.can_sleep = can_sleep});
    sim.add_floor();
    Random random(1);
    const std::vector<Entity> boxes = column(sim, 10);
    for (const Entity box : boxes)
      sim.world.get<LocalTransform>(box).position += random.in_sphere() * Vec3(0.02F, 0, 0.02F);
    const Vec3 top = sim.position(boxes.back());
    sim.run(3600);
    EXPECT_TRUE(is_near(sim.position(boxes.back()), top, 0.04F));
    EXPECT_EQ(physics_stats(sim.world).sleeping_bodies, can_sleep ? 10 : 0);
  }
}

TEST(Sleep, AStackThatIsRestoredAndHitAgainDoesTheSame) {
  Simulation sim;
  sim.add_floor();
  const std::vector<Entity> boxes = column(sim, 6);
  sim.run(180);
  ASSERT_EQ(physics_stats(sim.world).sleeping_bodies, 6);
  const Snapshot asleep = sim.world.snapshot();
  const auto hit = [&] {
    sim.add_body({Shape::sphere(0.6F)}, {-4, 2.5F, 0.6F}, {.velocity = {20, 0, 0}});
    std::vector<std::uint64_t> hashes(300);
    for (std::uint64_t& hash : hashes) {
      sim.run(1);
      hash = sim.world.hash();
    }
    return hashes;
  };
  const std::vector<std::uint64_t> first = hit();
  EXPECT_LT(sim.position(boxes.back()).y, 5);
  sim.world.restore(asleep);
  EXPECT_EQ(hit(), first);
}

TEST(Sleep, WhatLosesItsSupportWakesAndFalls) {
  using Change = std::function<void(Simulation&, Entity terrain, Entity under)>;
  const std::vector<Change> changes{
      [](Simulation& sim, Entity terrain, Entity) { sim.blocks(terrain).fill({{-1, -2, -1}, {1, -1, 1}}, Block()); },
      [](Simulation& sim, Entity terrain, Entity) { sim.world.destroy(terrain); },
      [](Simulation& sim, Entity terrain, Entity) { sim.world.disable(terrain); },
      [](Simulation& sim, Entity terrain, Entity) { sim.world.add(terrain, LocalTransform{.position = {0, -2, 0}}); },
      [](Simulation& sim, Entity terrain, Entity) { sim.world.get<Collider>(terrain).layers = 0; },
      [](Simulation& sim, Entity, Entity under) { sim.world.destroy(under); },
      [](Simulation& sim, Entity, Entity under) { sim.world.remove<Collider, RigidBody>(under); },
      [](Simulation& sim, Entity, Entity under) { sim.world.get<LocalTransform>(under).position.x += 5; },
      [](Simulation& sim, Entity, Entity under) { sim.world.get<Collider>(under).shape.size.y = 0.1F; },
  };
  for (std::size_t i = 0; i < 2 * changes.size(); ++i) {
    Simulation sim;
    const Entity terrain = sim.add_voxel_floor();
    const std::vector<Entity> boxes = column(sim, 3);
    if (i % 2 == 1 && i / 2 >= 5) sim.edit_body(boxes[0]).kind = BodyKind::kinematic;
    sim.run(90);
    ASSERT_EQ(physics_stats(sim.world).sleeping_bodies, 3);
    changes[i / 2](sim, terrain, boxes[0]);
    sim.run(1);
    EXPECT_FALSE(sim.body(boxes[2]).is_asleep()) << i;
    sim.run(40);
    EXPECT_LT(sim.position(boxes[2]).y, 2.1F) << i;
  }
}

TEST(Sleep, OnlyTheDisturbedIslandWakesAndItIsWarmStarted) {
  Simulation sim;
  const Entity terrain = sim.add_voxel_floor();
  const std::vector<Entity> near = column(sim, 8);
  const std::vector<Entity> far = column(sim, 3, 6.5F);
  sim.run(180);
  sim.blocks(terrain).set({3, -1, 0}, Block());
  sim.add_static({}, {0, 30, 0});
  sim.edit_body(far[0]).velocity = Vec3(0);
  sim.run(1);
  EXPECT_EQ(physics_stats(sim.world).awake_bodies, 0);

  sim.edit_body(near[0]).wake();
  sim.run(1);
  EXPECT_EQ(physics_stats(sim.world).awake_bodies, 8);
  EXPECT_LT(glm::length(sim.body(near.back()).velocity), 0.02F);
  sim.edit_body(far[2]).add_impulse({0, 3000, 0});
  sim.run(1);
  EXPECT_GT(sim.body(far[2]).velocity.y, 2);

  sim.run(240);
  EXPECT_EQ(physics_stats(sim.world).awake_bodies, 0);
  sim.world.resource<PhysicsSettings>().gravity.y = g;
  sim.run(1);
  EXPECT_EQ(physics_stats(sim.world).sleeping_bodies, 0);
}

TEST(Sleep, SleepersAreNotWritten) {
  Simulation sim;
  sim.add_floor();
  column(sim, 3);
  sim.run(90);
  const ChangeMark mark = sim.world.mark();
  sim.run(5);
  EXPECT_TRUE(sim.world.query<Changed<RigidBody>>().since(mark).empty());
  EXPECT_TRUE(sim.world.query<Changed<LocalTransform>>().since(mark).empty());
}

TEST(Sleep, NothingSleepsAtTheStartOfASlowFall) {
  for (int moment = 20; moment < 40; ++moment) {
    Simulation sim({.gravity = {0, -1.6F, 0}});
    const Entity floor = sim.add_floor();
    const Entity box = sim.add_body({}, {0, 0.5F, 0});
    sim.run(moment);
    sim.world.destroy(floor);
    sim.run(60);
    EXPECT_NEAR(sim.position(box).y, -0.3F, 0.02F) << moment;
  }
}

TEST(Sleep, OnlyNearbyStaticChangesWakeABody) {
  Simulation sim;
  const Entity terrain = sim.add_voxel_floor();
  const Entity box = column(sim, 1)[0];
  const Entity roamer = sim.add_static({}, {20, 0.5F, 0.5F});
  sim.run(60);
  for (int x = 19; x > 1; --x) {
    sim.world.get<LocalTransform>(roamer).position.x = static_cast<float>(x) + 0.5F;
    sim.blocks(terrain).set({2 * x, 0, 0}, Block::cube());
    sim.run(1);
    ASSERT_TRUE(sim.body(box).is_asleep());
  }
  sim.world.get<LocalTransform>(roamer).position.x = 1.3F;
  sim.run(30);
  EXPECT_LT(sim.position(box).x, 0.32F);
}

TEST(Sleep, BodiesSleepAgainstAndUnderAStandingCharacterUntilItLeaves) {
  Simulation sim;
  sim.add_floor(0.1F);
  const auto add_character = [&](Vec3 position) {
    return sim.world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, Character{}, LocalTransform{.position = position});
  };
  const Entity prop = add_character({0, 0.91F, 0});
  const Entity plank = sim.add_body({.shape = Shape::box({0.1F, 2, 1}), .density = 100, .friction = 20},
                                    {0.62F, 0.99F, 0}, {}, axis_angle(Vec3(0, 0, 1), 0.3F));
  const Entity crate = sim.add_body({}, {10, 0.5F, 0});
  const Entity rider = add_character({10, 1.92F, 0});
  sim.run(240);
  ASSERT_GT(sim.position(plank).y, 0.9F);
  for (int step = 0; step < 60; ++step) {
    sim.world.get<LocalTransform>(prop).rotation = axis_angle(Vec3(0, 1, 0), static_cast<float>(step));
    sim.run(1);
    ASSERT_TRUE(sim.body(plank).is_asleep() && sim.body(crate).is_asleep()) << step;
  }
  EXPECT_EQ(sim.world.get<Character>(rider).ground, crate);

  sim.world.get<Character>(prop).walk = {-3, 0, 0};
  sim.run(120);
  EXPECT_LT(sim.position(plank).y, 0.1F);
}

TEST(Sleep, BodiesThatArePutToSleepStayUntilTheyAreDisturbed) {
  Simulation sim;
  const auto add_sleeper = [&](Vec3 position) {
    const Entity entity = sim.add_body({}, position);
    sim.edit_body(entity).sleep();
    return entity;
  };
  const Entity lower = add_sleeper({0, 5, 0});
  const Entity upper = add_sleeper({0, 6, 0});
  const Entity apart = add_sleeper({9, 5, 0});
  const Entity pushed = add_sleeper({20, 5, 0});
  const Entity tied = add_sleeper({30, 5, 0});
  sim.edit_body(pushed).add_impulse({1000, 0, 0});
  sim.world.add(sim.add_body({}, {32, 5, 0}), Joint{.other = tied});
  sim.run(30);
  EXPECT_EQ(physics_stats(sim.world).sleeping_bodies, 3);
  EXPECT_EQ(sim.position(upper), Vec3(0, 6, 0));
  EXPECT_NEAR(sim.position(pushed).x, 20.5F, 0.01F);
  EXPECT_NEAR(sim.position(tied).y, sim.position(pushed).y, 0.01F);

  sim.world.destroy(lower);
  sim.run(30);
  EXPECT_LT(sim.position(upper).y, 5);
  EXPECT_TRUE(sim.body(apart).is_asleep());
}

TEST(Sleep, ABodyThatIsMovedAndPutToSleepEntersAndLeavesWhatItTouches) {
  Simulation sim;
  sim.add_floor();
  const Entity zone = sim.add_static({.shape = Shape::box(Vec3(4)), .is_trigger = true}, {20, 5, 0});
  const Entity crate = sim.add_body({.reports_contacts = true}, {0, 0.5F, 0});
  sim.run(5);
  const auto park_at = [&](Vec3 position) {
    sim.world.get<LocalTransform>(crate).position = position;
    sim.edit_body(crate).sleep();
    sim.run(2);
  };
  park_at({0, 0.5F, 0});
  ASSERT_EQ(sim.contacts.size(), 1);
  park_at({20, 5, 0});
  ASSERT_EQ(sim.contacts.size(), 2);
  ASSERT_EQ(sim.triggers.size(), 1);
  EXPECT_EQ(sim.triggers[0].trigger, zone);
  park_at({40, 5, 0});
  ASSERT_EQ(sim.triggers.size(), 2);
  EXPECT_EQ(sim.triggers[1].phase, TouchPhase::ended);
}

TEST(Sleep, AttachingAJointToASleeperOrLeavingTheWorldDoesNotDependOnTheCaches) {
  std::array<Simulation, 2> sims;
  for (int step = 0; step < 100; ++step) {
    sims[1].world.set_resource(ColliderIndex());
    for (Simulation& sim : sims) {
      if (step == 0) {
        const Entity post = sim.add_body({}, {0, 0, 0}, {.kind = BodyKind::kinematic});
        sim.world.add(sim.add_body({}, {3, 0, 0}, {.kind = BodyKind::kinematic, .velocity = {0, 0, 1}}),
                      Joint{.kind = JointKind::ball, .other = post});
        sim.world.add(sim.add_body({}, {0, 9, 9}), Joint{.kind = JointKind::distance, .lower = 5e9F});
      }
      if (step == 60)
        sim.world.query<RigidBody, With<Joint>>().each([](RigidBody& body) { body.kind = BodyKind::dynamic; });
      sim.run(1);
    }
    ASSERT_EQ(sims[0].world.hash(), sims[1].world.hash()) << step;
  }
}

}  // namespace
}  // namespace throng::test
