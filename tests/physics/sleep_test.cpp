#include "physics/lab.hpp"

#include <functional>

namespace throng::test {
namespace {

std::vector<Entity> column(Lab& lab, std::size_t height, float x = 0.5F) {
  std::vector<Entity> boxes(height);
  for (std::size_t i = 0; i < height; ++i) boxes[i] = lab.body({}, {x, 0.5F + static_cast<float>(i), 0.5F});
  return boxes;
}

TEST(Sleep, AColumnOfTenStandsForAMinuteAwakeOrAsleep) {
  for (const bool can_sleep : {false, true}) {
    Lab lab({.can_sleep = can_sleep});
    lab.floor();
    Random random(1);
    const std::vector<Entity> boxes = column(lab, 10);
    for (const Entity box : boxes)
      lab.world.get<LocalTransform>(box).position += random.in_sphere() * Vec3(0.02F, 0, 0.02F);
    const Vec3 top = lab.position(boxes.back());
    lab.run(3600);
    EXPECT_TRUE(is_near(lab.position(boxes.back()), top, 0.04F));
    EXPECT_EQ(physics_stats(lab.world).sleeping_bodies, can_sleep ? 10 : 0);
  }
}

TEST(Sleep, AStackThatIsRestoredAndHitAgainDoesTheSame) {
  Lab lab;
  lab.floor();
  const std::vector<Entity> boxes = column(lab, 6);
  lab.run(180);
  ASSERT_EQ(physics_stats(lab.world).sleeping_bodies, 6);
  const Snapshot asleep = lab.world.snapshot();
  const auto hit = [&] {
    lab.body({Shape::sphere(0.6F)}, {-4, 2.5F, 0.6F}, {.velocity = {20, 0, 0}});
    std::vector<std::uint64_t> hashes(300);
    for (std::uint64_t& hash : hashes) {
      lab.run(1);
      hash = lab.world.hash();
    }
    return hashes;
  };
  const std::vector<std::uint64_t> first = hit();
  EXPECT_LT(lab.position(boxes.back()).y, 5);
  lab.world.restore(asleep);
  EXPECT_EQ(hit(), first);
}

TEST(Sleep, WhatLosesItsSupportWakesAndFalls) {
  using Change = std::function<void(Lab&, Entity terrain, Entity under)>;
  const std::vector<Change> changes{
      [](Lab& lab, Entity terrain, Entity) { lab.blocks(terrain).fill({{-1, -2, -1}, {1, -1, 1}}, Block()); },
      [](Lab& lab, Entity terrain, Entity) { lab.world.destroy(terrain); },
      [](Lab& lab, Entity terrain, Entity) { lab.world.disable(terrain); },
      [](Lab& lab, Entity terrain, Entity) { lab.world.add(terrain, LocalTransform{.position = {0, -2, 0}}); },
      [](Lab& lab, Entity terrain, Entity) { lab.world.get<Collider>(terrain).layers = 0; },
      [](Lab& lab, Entity, Entity under) { lab.world.destroy(under); },
      [](Lab& lab, Entity, Entity under) { lab.world.remove<Collider, RigidBody>(under); },
      [](Lab& lab, Entity, Entity under) { lab.world.get<LocalTransform>(under).position.x += 5; },
      [](Lab& lab, Entity, Entity under) { lab.world.get<Collider>(under).shape.size.y = 0.1F; },
  };
  for (std::size_t i = 0; i < 2 * changes.size(); ++i) {
    Lab lab;
    const Entity terrain = lab.voxel_floor();
    const std::vector<Entity> boxes = column(lab, 3);
    if (i % 2 == 1 && i / 2 >= 5) lab.edit(boxes[0]).kind = BodyKind::kinematic;
    lab.run(90);
    ASSERT_EQ(physics_stats(lab.world).sleeping_bodies, 3);
    changes[i / 2](lab, terrain, boxes[0]);
    lab.run(1);
    EXPECT_FALSE(lab.state(boxes[2]).is_asleep()) << i;
    lab.run(40);
    EXPECT_LT(lab.position(boxes[2]).y, 2.1F) << i;
  }
}

TEST(Sleep, OnlyTheDisturbedIslandWakesAndItKeepsItsFooting) {
  Lab lab;
  const Entity terrain = lab.voxel_floor();
  const std::vector<Entity> near = column(lab, 8);
  const std::vector<Entity> far = column(lab, 3, 6.5F);
  lab.run(180);
  lab.blocks(terrain).set({3, -1, 0}, Block());
  lab.fixed({}, {0, 30, 0});
  lab.edit(far[0]).velocity = Vec3(0);
  lab.run(1);
  EXPECT_EQ(physics_stats(lab.world).awake_bodies, 0);

  lab.edit(near[0]).wake();
  lab.run(1);
  EXPECT_EQ(physics_stats(lab.world).awake_bodies, 8);
  EXPECT_LT(glm::length(lab.state(near.back()).velocity), 0.02F);
  lab.edit(far[2]).add_impulse({0, 3000, 0});
  lab.run(1);
  EXPECT_GT(lab.state(far[2]).velocity.y, 2);

  lab.run(240);
  EXPECT_EQ(physics_stats(lab.world).awake_bodies, 0);
  lab.world.resource<PhysicsSettings>().gravity.y = g;
  lab.run(1);
  EXPECT_EQ(physics_stats(lab.world).sleeping_bodies, 0);
}

TEST(Sleep, SleepersAreNotWritten) {
  Lab lab;
  lab.floor();
  column(lab, 3);
  lab.run(90);
  const ChangeMark mark = lab.world.mark();
  lab.run(5);
  EXPECT_TRUE(lab.world.query<Changed<RigidBody>>().since(mark).empty());
  EXPECT_TRUE(lab.world.query<Changed<LocalTransform>>().since(mark).empty());
}

TEST(Sleep, NothingDozesOffAtTheStartOfASlowFall) {
  for (int moment = 20; moment < 40; ++moment) {
    Lab lab({.gravity = {0, -1.6F, 0}});
    const Entity floor = lab.floor();
    const Entity box = lab.body({}, {0, 0.5F, 0});
    lab.run(moment);
    lab.world.destroy(floor);
    lab.run(60);
    EXPECT_NEAR(lab.position(box).y, -0.3F, 0.02F) << moment;
  }
}

TEST(Sleep, ASleeperFeelsWhatIsStaticComingNearButNotFurtherOff) {
  Lab lab;
  const Entity terrain = lab.voxel_floor();
  const Entity box = column(lab, 1)[0];
  const Entity roamer = lab.fixed({}, {20, 0.5F, 0.5F});
  lab.run(60);
  for (int x = 19; x > 1; --x) {
    lab.world.get<LocalTransform>(roamer).position.x = static_cast<float>(x) + 0.5F;
    lab.blocks(terrain).set({2 * x, 0, 0}, Block::cube());
    lab.run(1);
    ASSERT_TRUE(lab.state(box).is_asleep());
  }
  lab.world.get<LocalTransform>(roamer).position.x = 1.3F;
  lab.run(30);
  EXPECT_LT(lab.position(box).x, 0.32F);
}

}  // namespace
}  // namespace throng::test
