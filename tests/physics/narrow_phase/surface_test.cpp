// Bodies on triangle meshes and voxels, which must not catch on internal edges.
#include "physics/simulation.hpp"

#include <algorithm>
#include <cmath>

namespace throng::test {
namespace {

/// Runs `check(sim)` once on voxels and once on a mesh, both flat at y = 0.
template <class Check>
void on_each_flat_ground(const Check& check) {
  for (const bool is_mesh : {false, true}) {
    SCOPED_TRACE(is_mesh ? "mesh" : "voxels");
    Simulation sim(no_sleep);
    is_mesh ? sim.add_static({grid_mesh(24, 0.7F, [](float, float) { return 0.0F; })}, Vec3(0)) : sim.add_voxel_floor();
    check(sim);
  }
}

TEST(Surfaces, ASmallBallRollsOverSeamsAndAChunkBorderWithoutRising) {
  for (const float heading : {0.0F, 0.3F, pi / 4, 2.0F}) {
    on_each_flat_ground([&](Simulation& sim) {
      const Vec3 way(std::cos(heading), 0, std::sin(heading));
      const Entity ball = sim.add_body(
          {.shape = Shape::sphere(0.1F), .rolling_resistance = 0}, -5.0F * way + Vec3(0, 0.1F, 0),
          {.velocity = 5.0F * way, .angular_velocity = 50.0F * glm::cross(Vec3(0, 1, 0), way), .angular_damping = 0});
      for (int step = 0; step < 150; ++step) {
        sim.run(1);
        ASSERT_NEAR(sim.position(ball).y, 0.1F, 2e-4) << step;
      }
      EXPECT_TRUE(is_near(sim.body(ball).velocity, 5.0F * way, 0.01F));
    });
  }
}

TEST(Surfaces, SlidingBodiesDoNotCatchOnInternalEdges) {
  const Quat on_its_side = axis_angle({0, 0, 1}, pi / 2);
  const std::array parts{ShapePart{Shape::box({1, 1, 0.4F}), {{0, 0, 0.5F}}},
                         ShapePart{Shape::box({1, 1, 0.4F}), {{0, 0, -0.5F}}}};
  for (const Shape& shape : {Shape::box(Vec3(1)), Shape::box({1, 4, 3}), Shape::capsule(0.5F, 3),
                             Shape::hull(corners_of_box({1, 2, 1})).value(), Shape::compound(parts).value()}) {
    for (const Vec3 velocity : {Vec3(1, 0, 0), Vec3(8, 0, 0), Vec3(3, 0, 4)}) {
      on_each_flat_ground([&](Simulation& sim) {
        const Entity body =
            sim.add_body({.shape = shape, .friction = 0}, {-6, 0.5F, -3}, {.velocity = velocity}, on_its_side);
        sim.run(120);
        EXPECT_TRUE(is_near(sim.body(body).velocity, velocity, 2e-3F));
        EXPECT_NEAR(sim.position(body).y, 0.5F, 1e-3);
      });
    }
  }
}

TEST(Surfaces, ABoxPressedIntoTheCornerOfWallAndFloorSlidesOn) {
  Simulation sim({.gravity = {0, -g, g}, .can_sleep = false});
  sim.blocks(sim.add_voxel_floor()).fill({{-30, 0, 0}, {30, 2, 0}}, Block::cube());
  const Entity box =
      sim.add_body({.shape = Shape::box(Vec3(1.5F)), .friction = 0}, {-5, 0.75F, -0.75F}, {.velocity = {4, 0, 0}});
  sim.run(150);
  EXPECT_TRUE(is_near(sim.position(box), {5, 0.75F, -0.75F}, 0.01F));
}

TEST(Surfaces, ARowOfRampsIsOneSlopeInEveryFacing) {
  for (int facing = 0; facing < 4; ++facing) {
    const Quat turn = axis_angle({0, 1, 0}, pi / 2 * static_cast<float>(facing));
    const auto cell = [&](int x, int y, int z) { return cell_of(rotate(turn, centre_of({x, y, z}))); };
    for (const Shape& shape : {Shape::sphere(0.4F), Shape::box({1.5F, 0.8F, 1.5F})}) {
      Simulation sim;
      VoxelWorld& blocks = sim.blocks(sim.add_voxel_floor());
      for (int i = 0; i < 12 * 8; ++i) {
        for (int y = 0; y <= i / 8; ++y)
          blocks.set(cell(i % 8 - 4, y, i / 8),
                     y < i / 8 ? Block::cube() : Block::ramp(0, static_cast<Facing>(facing)));
      }
      const Vec3 start = Vec3(-1, 10, 10) + 0.4F * glm::normalize(Vec3(0, 1, -1));
      const Entity body = sim.add_body({.shape = shape, .friction = 0}, rotate(turn, start),
                                       {.velocity = rotate(turn, {1, 0, 0})}, turn * axis_angle({1, 0, 0}, -pi / 4));
      sim.run(90);
      EXPECT_TRUE(is_near(sim.body(body).velocity, rotate(turn, {1, -0.75F * g, -0.75F * g}), 0.01F)) << facing;
    }
  }
}

TEST(Surfaces, ActiveEdgesAndPeaksStillSupportBodies) {
  Simulation sim;
  VoxelWorld& blocks = sim.blocks(sim.add_voxel_floor());
  blocks.fill({{-1, -2, -5}, {0, -1, 5}}, Block());
  blocks.fill({{10, 0, -5}, {12, 1, 5}}, Block::cube());
  const Entity in_trench = sim.add_body({Shape::sphere(1.25F)}, {0, 2, 0.3F});
  const Entity leaning = sim.add_body({.shape = Shape::box({5, 0.2F, 1.6F}), .friction = 4}, {9, 1.6F, 0}, {},
                                      axis_angle({0, 0, 1}, 0.6F));
  sim.add_static({grid_mesh(2, 1, [](float x, float z) { return x == 0 && z == 0 ? 2.0F : 0; })}, {-10, 1, 0});
  const Entity on_peak = sim.add_body({}, {-10, 3.6F, 0}, {.can_turn = false});
  sim.run(180);
  EXPECT_TRUE(is_near(sim.position(in_trench), {0, 0.75F, 0.3F}, 5e-3F));
  EXPECT_TRUE(is_near(sim.position(leaning), {9, 1.45F, 0}, 0.1F));
  EXPECT_NEAR(sim.position(on_peak).y, 3.5F, 5e-3);
  EXPECT_EQ(physics_stats(sim.world).awake_bodies, 0);
}

TEST(Surfaces, ScaledAndCustomBlocksCollideAsTheyLook) {
  BlockTable table;
  table.set_shape(
      2, {"slab",
          {{{0, 0.5F, 0}, {0, 0.5F, 1}, {1, 0.5F, 1}, {1, 0.5F, 0}}, {{0, 0, 0}, {1, 0, 0}, {1, 0, 1}, {0, 0, 1}}}});
  VoxelWorld blocks;
  blocks.fill({{-8, 2, -8}, {8, 2, 8}}, Block(2, 0));
  Simulation sim;
  sim.world.spawn(Voxels{blocks, Asset(table)}, Collider{Shape::voxels()},
                  LocalTransform{.position = {0, 10, 0}, .scale = Vec3(0.5F)});
  const Entity box = sim.add_body({}, {0, 13, 0});
  sim.run(90);
  EXPECT_NEAR(sim.position(box).y, 11.75F, 2e-3);
}

TEST(Surfaces, ABodyBuriedInBlocksIsPushedOutOnTop) {
  Simulation sim;
  const Entity terrain = sim.add_voxel_floor();
  const Entity box = sim.add_body({}, {0.3F, 0.5F, 0.2F});
  sim.run(60);
  sim.blocks(terrain).fill({{-9, 0, -9}, {9, 1, 9}}, Block::cube());
  sim.run(150);
  EXPECT_NEAR(sim.position(box).y, 2.5F, 5e-3);
}

TEST(Surfaces, AHeapOfAllShapesComesToRestAboveRoughGround) {
  for (std::uint32_t seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Simulation sim;
    const auto bowl = [](float x, float z) {
      return 0.08F * (x * x + z * z) + 0.2F * std::sin(3 * x) * std::sin(2 * z);
    };
    if (seed % 2 == 1) {
      sim.add_static({grid_mesh(16, 0.6F, bowl)}, Vec3(0));
    } else {
      VoxelWorld& blocks = sim.blocks(sim.add_voxel_floor());
      for (int i = 0; i < 400; ++i) {
        const Int3 cell(i % 20 - 10, 0, i / 20 - 10);
        const Int3 top = cell + Int3(0, bowl(static_cast<float>(cell.x), static_cast<float>(cell.z)), 0);
        blocks.fill({cell, top}, Block::cube());
        if (random.chance(0.3F)) blocks.set(top, Block::ramp(0, static_cast<Facing>(random.below(4))));
      }
    }
    for (int i = 0; i < 48; ++i) {
      const Shape shape = random_shape(random);
      sim.add_body({shape}, Vec3(glm::ivec3(i % 4 - 2, i / 16 + 2, i / 4 % 4 - 2)) * 2.5F, {.angular_damping = 2},
                   random_rotation(random));
    }

    // A heap takes about 7 s to fall asleep, but a body that topples late can double that.
    float deepest = 0;
    sim.run(270);
    for (int step = 0; step < 1500 && physics_stats(sim.world).awake_bodies > 0; ++step) {
      deepest = std::max(deepest, physics_stats(sim.world).penetration);
      sim.run(1);
    }
    EXPECT_EQ(physics_stats(sim.world).sleeping_bodies, 48);
    EXPECT_LT(deepest, 0.02F);
    sim.world.query<const LocalTransform, const RigidBody>().each(
        [](const LocalTransform& transform, const RigidBody&) { EXPECT_GT(transform.position.y, -0.2F); });
  }
}

}  // namespace
}  // namespace throng::test
