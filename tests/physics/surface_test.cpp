#include "physics/lab.hpp"

#include <cmath>

namespace throng::test {
namespace {

/// Runs `check(lab)` on voxels and on a mesh, both flat at y = 0.
template <class Check>
void on_each_flat_ground(const Check& check) {
  for (const bool is_mesh : {false, true}) {
    SCOPED_TRACE(is_mesh ? "mesh" : "voxels");
    Lab lab(sleepless);
    is_mesh ? lab.fixed({grid_mesh(24, 0.7F, [](float, float) { return 0.0F; })}, Vec3(0)) : lab.voxel_floor();
    check(lab);
  }
}

TEST(Surfaces, ASmallBallRollsOverSeamsAndAChunkBorderWithoutRising) {
  for (const float heading : {0.0F, 0.3F, pi / 4, 2.0F}) {
    on_each_flat_ground([&](Lab& lab) {
      const Vec3 way(std::cos(heading), 0, std::sin(heading));
      const Entity ball = lab.body(
          {Shape::sphere(0.1F)}, -5.0F * way + Vec3(0, 0.1F, 0),
          {.velocity = 5.0F * way, .angular_velocity = 50.0F * glm::cross(Vec3(0, 1, 0), way), .angular_damping = 0});
      for (int step = 0; step < 150; ++step) {
        lab.run(1);
        ASSERT_NEAR(lab.position(ball).y, 0.1F, 2e-4) << step;
      }
      EXPECT_TRUE(is_near(lab.state(ball).velocity, 5.0F * way, 0.01F));
    });
  }
}

TEST(Surfaces, NothingThatSlidesCatchesOnASeam) {
  const Quat on_its_side = axis_angle({0, 0, 1}, pi / 2);
  const std::array parts{ShapePart{Shape::box({1, 1, 0.4F}), {{0, 0, 0.5F}}},
                         ShapePart{Shape::box({1, 1, 0.4F}), {{0, 0, -0.5F}}}};
  for (const Shape& shape : {Shape::box(Vec3(1)), Shape::box({1, 4, 3}), Shape::capsule(0.5F, 3),
                             Shape::hull(corners_of_box({1, 2, 1})).value(), Shape::compound(parts).value()}) {
    for (const Vec3 velocity : {Vec3(1, 0, 0), Vec3(8, 0, 0), Vec3(3, 0, 4)}) {
      on_each_flat_ground([&](Lab& lab) {
        const Entity body =
            lab.body({.shape = shape, .friction = 0}, {-6, 0.5F, -3}, {.velocity = velocity}, on_its_side);
        lab.run(120);
        EXPECT_TRUE(is_near(lab.state(body).velocity, velocity, 2e-3F));
        EXPECT_NEAR(lab.position(body).y, 0.5F, 1e-3);
      });
    }
  }
}

TEST(Surfaces, ABoxPressedIntoTheCornerOfWallAndFloorSlidesOn) {
  Lab lab({.gravity = {0, -g, g}, .can_sleep = false});
  lab.blocks(lab.voxel_floor()).fill({{-30, 0, 0}, {30, 2, 0}}, Block::cube());
  const Entity box =
      lab.body({.shape = Shape::box(Vec3(1.5F)), .friction = 0}, {-5, 0.75F, -0.75F}, {.velocity = {4, 0, 0}});
  lab.run(150);
  EXPECT_TRUE(is_near(lab.position(box), {5, 0.75F, -0.75F}, 0.01F));
}

TEST(Surfaces, ARowOfRampsIsOneSlopeInEveryFacing) {
  for (int facing = 0; facing < 4; ++facing) {
    const Quat turn = axis_angle({0, 1, 0}, pi / 2 * static_cast<float>(facing));
    const auto cell = [&](int x, int y, int z) { return cell_of(rotate(turn, centre_of({x, y, z}))); };
    for (const Shape& shape : {Shape::sphere(0.4F), Shape::box({1.5F, 0.8F, 1.5F})}) {
      Lab lab;
      VoxelWorld& blocks = lab.blocks(lab.voxel_floor());
      for (int i = 0; i < 12 * 8; ++i) {
        for (int y = 0; y <= i / 8; ++y)
          blocks.set(cell(i % 8 - 4, y, i / 8),
                     y < i / 8 ? Block::cube() : Block::ramp(0, static_cast<Facing>(facing)));
      }
      const Vec3 start = Vec3(-1, 10, 10) + 0.4F * glm::normalize(Vec3(0, 1, -1));
      const Entity body = lab.body({.shape = shape, .friction = 0}, rotate(turn, start),
                                   {.velocity = rotate(turn, {1, 0, 0})}, turn * axis_angle({1, 0, 0}, -pi / 4));
      lab.run(90);
      EXPECT_TRUE(is_near(lab.state(body).velocity, rotate(turn, {1, -0.75F * g, -0.75F * g}), 0.01F)) << facing;
    }
  }
}

TEST(Surfaces, RealEdgesAndPeaksStillBear) {
  Lab lab;
  VoxelWorld& blocks = lab.blocks(lab.voxel_floor());
  blocks.fill({{-1, -2, -5}, {0, -1, 5}}, Block());
  blocks.fill({{10, 0, -5}, {12, 1, 5}}, Block::cube());
  const Entity in_trench = lab.body({Shape::sphere(1.25F)}, {0, 2, 0.3F});
  const Entity leaning =
      lab.body({.shape = Shape::box({5, 0.2F, 1.6F}), .friction = 4}, {9, 1.6F, 0}, {}, axis_angle({0, 0, 1}, 0.6F));
  lab.fixed({grid_mesh(2, 1, [](float x, float z) { return x == 0 && z == 0 ? 2.0F : 0; })}, {-10, 1, 0});
  const Entity on_peak = lab.body({}, {-10, 3.6F, 0}, {.can_turn = false});
  lab.run(180);
  EXPECT_TRUE(is_near(lab.position(in_trench), {0, 0.75F, 0.3F}, 5e-3F));
  EXPECT_TRUE(is_near(lab.position(leaning), {9, 1.45F, 0}, 0.1F));
  EXPECT_NEAR(lab.position(on_peak).y, 3.5F, 5e-3);
  EXPECT_EQ(physics_stats(lab.world).awake_bodies, 0);
}

TEST(Surfaces, ScaledAndCustomBlocksCollideAsTheyLook) {
  BlockTable table;
  table.set_shape(
      2, {"slab",
          {{{0, 0.5F, 0}, {0, 0.5F, 1}, {1, 0.5F, 1}, {1, 0.5F, 0}}, {{0, 0, 0}, {1, 0, 0}, {1, 0, 1}, {0, 0, 1}}}});
  VoxelWorld blocks;
  blocks.fill({{-8, 2, -8}, {8, 2, 8}}, Block(2, 0));
  Lab lab;
  lab.world.spawn(Voxels{blocks, Asset(table)}, Collider{Shape::voxels()},
                  LocalTransform{.position = {0, 10, 0}, .scale = Vec3(0.5F)});
  const Entity box = lab.body({}, {0, 13, 0});
  lab.run(90);
  EXPECT_NEAR(lab.position(box).y, 11.75F, 2e-3);
}

TEST(Surfaces, ABodyThatBlocksArePutIntoComesOutOnTop) {
  Lab lab;
  const Entity terrain = lab.voxel_floor();
  const Entity box = lab.body({}, {0.3F, 0.5F, 0.2F});
  lab.run(60);
  lab.blocks(terrain).fill({{-9, 0, -9}, {9, 1, 9}}, Block::cube());
  lab.run(150);
  EXPECT_NEAR(lab.position(box).y, 2.5F, 5e-3);
}

TEST(Surfaces, AHeapOfAllShapesComesToRestAboveRoughGround) {
  for (const bool is_mesh : {false, true}) {
    Random random(is_mesh ? 1 : 2);
    Lab lab;
    const auto bowl = [](float x, float z) {
      return 0.08F * (x * x + z * z) + 0.2F * std::sin(3 * x) * std::sin(2 * z);
    };
    if (is_mesh) {
      lab.fixed({grid_mesh(16, 0.6F, bowl)}, Vec3(0));
    } else {
      VoxelWorld& blocks = lab.blocks(lab.voxel_floor());
      for (int i = 0; i < 400; ++i) {
        const Int3 cell(i % 20 - 10, 0, i / 20 - 10);
        const Int3 top = cell + Int3(0, bowl(static_cast<float>(cell.x), static_cast<float>(cell.z)), 0);
        blocks.fill({cell, top}, Block::cube());
        if (random.chance(0.3F)) blocks.set(top, Block::ramp(0, static_cast<Facing>(random.below(4))));
      }
    }
    for (int i = 0; i < 48; ++i) {
      const Shape shape = any_shape(random);
      lab.body({shape}, Vec3(glm::ivec3(i % 4 - 2, i / 16 + 2, i / 4 % 4 - 2)) * 2.5F, {.angular_damping = 2},
               any_rotation(random));
    }
    lab.run(420);
    EXPECT_LT(physics_stats(lab.world).penetration, 0.02F);
    lab.world.query<const LocalTransform, const RigidBody>().each(
        [](const LocalTransform& place, const RigidBody& body) {
          EXPECT_GT(place.position.y, -0.2F);
          EXPECT_LT(glm::length(body.velocity), 0.3F);
        });
  }
}

TEST(FastBodies, DoNotPassThroughThinStaticWalls) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Lab lab(weightless);
    if (seed % 3 == 0) lab.fixed({Shape::box({4000, 0.02F, 4000})}, {0, -0.01F, 0});
    if (seed % 3 == 1) lab.fixed({grid_mesh(8, 100, [](float, float) { return 0.0F; })}, Vec3(0));
    if (seed % 3 == 2) lab.voxel_floor();
    Shape shape = any_shape(random);
    shape.size *= random.uniform(0.05F, 1);
    const float speed = random.uniform(10, 900);
    const RigidBody bullet{.velocity = speed * (Vec3(0, -1, 0) + 0.2F * random.in_sphere()),
                           .angular_velocity = 30.0F * random.in_sphere()};
    const Vec3 start(0, random.uniform(2, 5), 0);
    const Entity body =
        lab.body({.shape = shape, .restitution = seed % 2 == 0 ? 0 : 0.5F}, start, bullet, any_rotation(random));
    const auto centre = [&] { return lab.position(body) + rotate(lab.place(body).rotation, shape.centre_of_mass()); };
    for (int step = 0; step < 40 && std::max(std::abs(centre().x), std::abs(centre().z)) < 20; ++step) {
      lab.run(1);
      ASSERT_GT(centre().y, 0) << seed << " " << step;
    }
    EXPECT_GT(lab.state(body).velocity.y, -0.5F * speed) << seed;
  }
}

TEST(FastBodies, BounceAndAreNotHeldBackByWhatTheyPass) {
  Lab lab(weightless);
  lab.fixed({Shape::box({0.1F, 4, 4})}, {10, 0, 0});
  const Entity hitting =
      lab.body({.shape = Shape::sphere(0.1F), .restitution = 0.5F}, Vec3(0), {.velocity = {230, 0, 0}});
  const Entity passing = lab.body({Shape::sphere(0.1F)}, {0, 2.25F, 0}, {.velocity = {230, 0, 0}});
  lab.run(12);
  EXPECT_TRUE(is_near(lab.state(hitting).velocity, {-115, 0, 0}, 0.1F));
  EXPECT_TRUE(is_near(lab.position(passing), {46, 2.25F, 0}, 1e-3F));
}

TEST(FastBodies, DoNotTurnTheirWayThroughAThinFloor) {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    Random random(seed);
    Lab lab;
    lab.fixed({seed % 2 == 0 ? Shape::box({2000, 0.02F, 2000}) : grid_mesh(2, 500, [](float, float) { return 0.0F; })},
              Vec3(0));
    const std::array shapes{Shape::capsule(0.04F, 2), Shape::box({0.08F, 2, 0.08F}), Shape::box({1, 2, 0.05F})};
    const RigidBody thrown{.velocity = {0, -random.uniform(5, 40), 0}, .angular_velocity = 25.0F * random.in_sphere()};
    const Entity rod = lab.body({shapes[seed % 3]}, {0, 4, 0}, thrown, any_rotation(random));
    for (int step = 0; step < 100; ++step) {
      lab.run(1);
      ASSERT_GT(lab.position(rod).y - std::abs(rotate(lab.place(rod).rotation, {0, 0.9F, 0}).y), -0.06F) << seed;
    }
  }
}

}  // namespace
}  // namespace throng::test
