// Bodies on flush pieces must move as they would on one ideal plane. THRONG_TEST_SEEDS multiplies the number of seeds.
#include <throng/physics/height_field.hpp>

#include "physics/simulation.hpp"

#include <cstdlib>
#include <numeric>
#include <string>

namespace throng::test {
namespace {

/// Returns the first seeds, and some later ones that meet rare cases.
std::vector<std::uint32_t> seam_seeds(std::size_t usual, std::initializer_list<std::uint32_t> rare = {}) {
  const char* factor = std::getenv("THRONG_TEST_SEEDS");
  std::vector<std::uint32_t> seeds(usual * (factor != nullptr ? std::stoull(factor) : 1));
  std::iota(seeds.begin(), seeds.end(), 0U);
  seeds.insert(seeds.end(), rare);
  return seeds;
}

enum class Tiling : std::uint8_t { boxes, hulls, meshes, voxels, fields, mixed, compound, kinematic, crates, count };

/// Adds a frictionless cube of 1 m as a collider of its own, or just its top if it is a mesh or a height field.
void add_tile(Simulation& simulation, Tiling kind, const RigidTransform& frame, Vec3 centre) {
  const auto add = [&](const Shape& shape, Vec3 offset = Vec3(0)) {
    return simulation.add_static({.shape = shape, .friction = 0}, frame.transform_point(centre + offset),
                                 frame.rotation);
  };
  const Shape cube = Shape::box(Vec3(1));
  switch (kind) {
    case Tiling::hulls: add(Shape::hull(corners_of_box(Vec3(1))).value()); break;
    case Tiling::meshes: add(grid_mesh(1, 0.5F, [](float, float) { return 0.5F; })); break;
    case Tiling::voxels: {
      VoxelWorld block;
      block.set({0, 0, 0}, Block::cube());
      simulation.world.add(add(Shape::voxels(), Vec3(-0.5F)), Voxels{block});
      break;
    }
    case Tiling::fields:
      simulation.world.add(add(Shape::height_field(), {-0.5F, 0.5F, -0.5F}), HeightField::of({1, 1}).value());
      break;
    case Tiling::kinematic: simulation.world.add(add(cube), RigidBody{.kind = BodyKind::kinematic}); break;
    case Tiling::crates: simulation.world.add(add(cube), RigidBody{}); break;
    default: add(cube);
  }
}

/// A frictionless floor of 1 m tiles, whose top is at y = 0 in `frame`. It covers a strip from the origin to `end`.
void add_tiles(Simulation& simulation, Tiling tiling, const RigidTransform& frame, Vec3 end, Random& random) {
  const Shape hull = Shape::hull(corners_of_box(Vec3(1))).value();
  std::vector<ShapePart> parts;
  const auto add_at = [&](Vec3 centre) {
    if (tiling == Tiling::compound)
      return parts.push_back({random.below(2) == 0 ? Shape::box(Vec3(1)) : hull, {centre}});
    add_tile(simulation, tiling == Tiling::mixed ? static_cast<Tiling>(random.below(5)) : tiling, frame, centre);
  };
  const int side = static_cast<int>(glm::length(end)) + 3;
  for (int x = -side; x <= side; ++x) {
    for (int z = -side; z <= side; ++z) {
      const Vec3 top(x, 0, z);
      if (glm::distance(top, end * std::clamp(glm::dot(top, end) / glm::dot(end, end), 0.0F, 1.0F)) < 1.7F)
        add_at(top - Vec3(0, 0.5F, 0));
    }
  }
  if (tiling == Tiling::compound)
    simulation.add_static({.shape = Shape::compound(parts).value(), .friction = 0}, frame.position, frame.rotation);
  if (tiling == Tiling::crates)
    simulation.add_static({.shape = Shape::box({80, 2, 80})}, frame.transform_point({0, -2, 0}), frame.rotation);
}

/// A shape that slides steadily, with its height when it rests.
struct SlidingShape {
  Shape shape;
  float height;
  Quat rotation;
};

SlidingShape sliding_shape(std::uint32_t kind, Random& random) {
  const float size = random.uniform(0.3F, 1.3F);
  const Quat yaw = axis_angle({0, 1, 0}, random.below(2) == 0 ? 0 : random.uniform(0, pi));
  switch (kind % 7) {
    case 0: return {Shape::box(Vec3(size)), size / 2, yaw};
    case 1: return {Shape::sphere(size / 2), size / 2, yaw};
    case 2: return {Shape::capsule(size / 4, size), size / 4, yaw * axis_angle({0, 0, 1}, pi / 2)};
    case 3: return {Shape::cylinder(size / 2, size / 2), size / 4, yaw};
    case 4: return {Shape::cylinder(size / 2, size), size / 2, yaw * axis_angle({0, 0, 1}, pi / 2)};
    case 5: {
      std::vector<Vec3> frustum = corners_of_box(Vec3(size));
      for (Vec3& corner : frustum) corner *= corner.y > 0 ? Vec3(0.5F, 1, 0.5F) : Vec3(1);
      return {Shape::hull(frustum).value(), size / 2, yaw};
    }
    default: {
      const Shape runner = Shape::box({size, 0.3F, size / 4});
      const std::array<ShapePart, 2> sledge{{{runner, {{0, 0, size / 3}}}, {runner, {{0, 0, -size / 3}}}}};
      return {Shape::compound(sledge).value(), 0.15F, yaw};
    }
  }
}

/// Slides a body over tiles, and expects the motion that it would have on an ideal plane. `tilt` is the part of gravity
/// that acts along the path.
void expect_smooth_slide(std::uint32_t seed, Tiling tiling, const RigidTransform& frame, float tilt = 0) {
  Random random(seed);
  const float speed = std::array{0.3F, 1.5F, 5.0F, 15.0F, 40.0F}[random.below(5)];
  const int steps = std::clamp(static_cast<int>(3 / (speed * tick)), 12, 60);
  const float duration = static_cast<float>(steps) * tick;
  const Vec3 heading = rotate(axis_angle({0, 1, 0}, random.below(3) == 0 ? 0 : random.uniform(0, 2 * pi)), {1, 0, 0});
  const SlidingShape slider = sliding_shape(seed, random);
  const float start_x = random.uniform(-0.5F, 0.5F);
  const Vec3 start(start_x, slider.height, random.uniform(-0.5F, 0.5F));

  // Either of two awake bodies may own their pair, so the slider is spawned before the tiles or after them.
  Simulation simulation({.gravity = frame.transform_direction(tilt * heading - Vec3(0, g, 0))});
  const auto spawn_slider = [&] {
    return simulation.add_body({.shape = slider.shape, .density = 200, .friction = 0}, frame.transform_point(start), {},
                               frame.rotation * slider.rotation);
  };
  Entity body = random.below(2) == 0 ? spawn_slider() : Entity();
  add_tiles(simulation, tiling, frame, heading * (speed + tilt) * duration, random);
  if (!body) body = spawn_slider();
  if (tilt == 0) simulation.run(random.below(2) == 0 ? 10 : 45);

  simulation.edit_body(body).velocity = frame.transform_direction(heading * speed);
  float highest = 0;
  for (int step = 0; step < steps; ++step) {
    simulation.run(1);
    const Vec3 offset = simulation.position(body) - frame.position;
    highest = std::max(highest, glm::dot(offset, frame.transform_direction({0, 1, 0})) - slider.height);
  }
  SCOPED_TRACE(testing::Message() << "seed " << seed << ", tiling " << static_cast<int>(tiling) << ", speed " << speed);
  EXPECT_LT(highest, 0.005F);
  EXPECT_TRUE(is_near(simulation.body(body).velocity, frame.transform_direction(heading * (speed + tilt * duration)),
                      0.03F + 0.01F * speed));
}

TEST(Seams, AnyShapeSlidesOverFlushPiecesOfAnyKind) {
  for (const std::uint32_t seed : seam_seeds(126, {3969, 4547}))
    expect_smooth_slide(seed, static_cast<Tiling>(seed % static_cast<std::uint32_t>(Tiling::count)), {});
}

TEST(Seams, AnyShapeSlidesOverDynamicCrates) {
  for (const std::uint32_t seed : seam_seeds(35, {116, 126, 133})) expect_smooth_slide(seed, Tiling::crates, {});
}

TEST(Seams, BodiesSlideDownRampsAndAlongWalls) {
  for (const std::uint32_t seed : seam_seeds(63)) {
    Random random(seed, 1);
    expect_smooth_slide(seed, static_cast<Tiling>(seed % 8), {Vec3(0), random_rotation(random)}, 4);
  }
}

TEST(Seams, BodiesSlideFarFromTheOrigin) {
  for (const std::uint32_t seed : seam_seeds(31))
    expect_smooth_slide(seed, static_cast<Tiling>(seed % 8), {{4000, 100, -3000}, axis_angle({0, 1, 0}, 0.4F)});
}

enum class Throw : std::uint8_t { flat_at_floor, tumbling_at_floor, tumbling_at_wall };

/// Throws a body at frictionless tiles. However it tumbles, an ideal plane leaves its velocity along the plane alone.
void expect_smooth_landing(std::uint32_t seed, Tiling tiling, Throw kind) {
  Random turns(seed, 1);
  const RigidTransform frame =
      seed % 3 == 0 && tiling != Tiling::crates ? RigidTransform{Vec3(0), random_rotation(turns)} : RigidTransform{};
  Random random(seed, 2);
  const Vec3 heading = rotate(axis_angle({0, 1, 0}, random.below(3) == 0 ? 0 : random.uniform(0, 2 * pi)), {1, 0, 0});
  const Vec3 along = heading * std::array{0.1F, 2.0F, 5.0F, 10.0F, 25.0F}[random.below(5)];
  const Vec3 velocity = along - Vec3(0, std::array{1.0F, 4.0F, 7.0F, 15.0F}[random.below(4)], 0);
  SlidingShape thrown = sliding_shape(seed, random);
  RigidBody motion{.velocity = frame.transform_direction(velocity)};
  if (kind != Throw::flat_at_floor) {
    thrown.rotation = random_rotation(random);
    thrown.height = 1.13F;
    if (random.below(2) != 0) motion.angular_velocity = 10.0F * random.in_sphere();
  }
  Vec3 start(random.uniform(-0.5F, 0.5F), thrown.height, 0);
  start.y += random.uniform(0.02F, 0.2F);
  start.z = random.uniform(-0.5F, 0.5F);
  const int steps = kind == Throw::flat_at_floor ? 15 : 25;

  // The body is light on crates, which it would otherwise knock out of line.
  Simulation simulation({.gravity = kind == Throw::tumbling_at_wall ? Vec3(0) : frame.transform_direction({0, -g, 0})});
  add_tiles(simulation, tiling, frame, along * (static_cast<float>(steps) * tick), random);
  const Entity body =
      simulation.add_body({.shape = thrown.shape, .density = tiling == Tiling::crates ? 2.0F : 1000.0F, .friction = 0},
                          frame.transform_point(start), motion, frame.rotation * thrown.rotation);
  simulation.run(steps);
  const Vec3 result = frame.inverse().transform_direction(simulation.body(body).velocity);
  EXPECT_TRUE(is_near({result.x, 0, result.z}, along, 0.05F + 0.005F * glm::length(velocity)))
      << "seed " << seed << ", tiling " << static_cast<int>(tiling);
}

TEST(Seams, AnyShapeLandsOnFlushPiecesOfAnyKind) {
  for (const std::uint32_t seed : seam_seeds(168, {242, 329, 607, 1114, 1306, 1487, 5229, 5515, 6019}))
    expect_smooth_landing(seed, static_cast<Tiling>(seed % 8), Throw::flat_at_floor);
}

TEST(Seams, ATumblingBodyLandsOnFlushPieces) {
  for (const std::uint32_t seed : seam_seeds(112, {140, 196, 245, 335, 346, 620, 1957, 2523, 4339}))
    expect_smooth_landing(seed, static_cast<Tiling>(seed % 8), Throw::tumbling_at_floor);
}

TEST(Seams, ATumblingBodyLandsOnDynamicCrates) {
  for (const std::uint32_t seed : seam_seeds(28, {244, 1507, 1524, 1526, 1568}))
    expect_smooth_landing(seed, Tiling::crates, Throw::tumbling_at_floor);
}

TEST(Seams, ACornerHitsATiledWallAsItDoesOneSlab) {
  for (const std::uint32_t seed : seam_seeds(112, {167, 250, 796, 1034, 1615, 2569, 2701, 5787, 6243}))
    expect_smooth_landing(seed, static_cast<Tiling>(seed % 8), Throw::tumbling_at_wall);
}

TEST(Seams, AnyShapeCrossesAStepWithinTheToleranceAtAnySpeed) {
  for (const std::uint32_t seed : seam_seeds(35)) {
    Random random(seed, 3);
    const float speed = std::array{0.1F, 0.3F, 1.5F, 5.0F, 15.0F}[random.below(5)];
    const float step = random.uniform(-0.0045F, 0.0045F);
    const SlidingShape slider = sliding_shape(seed, random);
    const Vec3 heading = rotate(axis_angle({0, 1, 0}, random.below(3) == 0 ? 0 : random.uniform(-1, 1)), {1, 0, 0});
    Simulation simulation(no_sleep);
    for (int x = -1; x < 5; ++x) {
      for (int z = -4; z < 5; ++z)
        add_tile(simulation, static_cast<Tiling>(seed % 5), {}, Vec3(x, (x > 0 ? step : 0) - 0.5F, z));
    }

    // A ball starts near the step, so that it gets there at any speed.
    const float reach = slider.shape.kind == ShapeKind::sphere ? 0.1F : 0.95F;
    const Entity body =
        simulation.add_body({.shape = slider.shape, .friction = 0},
                            {0.5F - reach, slider.height, random.uniform(-0.5F, 0.5F)}, {}, slider.rotation);
    simulation.run(10);
    simulation.edit_body(body).velocity = heading * speed;
    simulation.run(std::min(150, static_cast<int>(3 / (speed * tick))));
    EXPECT_TRUE(is_near(simulation.body(body).velocity * Vec3(1, 0, 1), heading * speed, 0.03F + 0.01F * speed))
        << seed;
  }
}

TEST(Seams, ASlowBallRollsUpAStepOnlyIfItIsWithinTheTolerance) {
  for (const float radius : {0.05F, 0.2F, 0.5F}) {
    for (const float step : {0.001F, 0.003F, 0.0045F, 0.007F}) {
      Simulation simulation(no_sleep);
      simulation.add_static({Shape::box({4, 1, 4})}, {-2, -0.5F, 0});
      simulation.add_static({Shape::box({4, 1, 4})}, {2, step - 0.5F, 0});
      const Entity ball =
          simulation.add_body({.shape = Shape::sphere(radius), .rolling_resistance = 0}, {-0.1F, radius, 0},
                              {.velocity = {0.2F, 0, 0}, .angular_velocity = {0, 0, -0.2F / radius}});
      simulation.run(60);
      SCOPED_TRACE(testing::Message() << "radius " << radius << ", step " << step);
      if (step < 0.005F) {
        EXPECT_TRUE(is_near(simulation.body(ball).velocity, {0.2F, 0, 0}, 0.01F));
        EXPECT_TRUE(is_near(simulation.position(ball), {0.1F, radius + step, 0}, 0.005F));
      } else {
        EXPECT_LT(simulation.position(ball).x, 0);
      }
    }
  }
}

TEST(Seams, ATiledKerbStopsABodyAndLetsItSlideAlong) {
  for (const std::uint32_t seed : seam_seeds(36, {1508, 1547, 1561, 1784, 1788, 1805, 1869, 2282})) {
    Random random(seed, 4);
    const Quat turn = axis_angle({0, 1, 0}, random.uniform(-1.3F, 1.3F));
    const float speed = std::array{1.0F, 3.0F, 8.0F}[random.below(3)];
    const float height = std::array{0.012F, 0.04F, 0.1F, 1.0F}[random.below(4)];
    const Vec3 velocity = rotate(turn, {speed, 0, 0});
    const SlidingShape slider = sliding_shape(std::array{0U, 3U, 5U, 6U}[random.below(4)], random);
    const Tiling tiling = std::array{Tiling::boxes, Tiling::hulls, Tiling::voxels}[seed % 3];
    Simulation simulation(no_sleep);
    for (int x = -1; x < 3; ++x) {
      for (int z = -5; z < 6; ++z) add_tile(simulation, tiling, {}, Vec3(x, (x > 1 ? height : 0) - 0.5F, z));
    }
    for (int z = -5; z < 6 && height == 1; ++z) add_tile(simulation, tiling, {}, Vec3(2, -0.5F, z));
    RigidBody motion{.velocity = velocity};
    motion.can_turn = false;
    const Entity body =
        simulation.add_body({.shape = slider.shape, .friction = 0}, {0.5F, slider.height, random.uniform(-0.5F, 0.5F)},
                            motion, slider.rotation);
    simulation.run(static_cast<int>(1 / (velocity.x * tick)) + 3);
    EXPECT_TRUE(is_near(simulation.body(body).velocity, {0, 0, velocity.z}, 0.05F + 0.01F * glm::length(velocity)))
        << seed;
  }
}

TEST(Seams, ALowKerbStopsAThinBodyAtAnySpeed) {
  for (const std::uint32_t seed : seam_seeds(60)) {
    Random random(seed);
    const float speed = random.uniform(4, 40);
    const float height = random.uniform(0.01F, 0.04F);
    const float width = random.uniform(0.06F, 0.4F);
    Simulation simulation(no_sleep);
    simulation.add_floor(0);
    simulation.add_static({.shape = Shape::box({4, 1, 4}), .friction = 0}, {4, height - 0.5F, 0});
    RigidBody motion{.velocity = {speed, 0, 0}};
    motion.can_turn = false;
    const Entity runner = simulation.add_body({.shape = Shape::box({0.6F, 0.3F, width}), .friction = 0},
                                              {random.uniform(0, 1), 0.15F, 0}, motion);
    simulation.run(static_cast<int>(2 / (speed * tick)) + 4);
    EXPECT_TRUE(is_near(simulation.position(runner), {1.7F, 0.15F, 0}, 0.01F)) << seed;
    EXPECT_TRUE(is_near(simulation.body(runner).velocity, Vec3(0), 0.05F)) << seed;
  }
}

TEST(Seams, ABallBouncesOffASeamAsOffASlab) {
  const auto velocity_after_bounce = [](float tile_length, float start, float restitution) {
    Simulation simulation;
    for (int tile = 0; static_cast<float>(tile) * tile_length < 6; ++tile)
      simulation.add_static({Shape::box({tile_length, 1, 3})},
                            {(static_cast<float>(tile) + 0.5F) * tile_length, -0.5F, 0});
    const Entity ball = simulation.add_body({.shape = Shape::sphere(0.4F), .restitution = restitution},
                                            {1 + start, 0.6F + start / 3, 0}, {.velocity = {10, -6, 0}});
    simulation.run(12);
    return simulation.body(ball).velocity;
  };
  for (int phase = 0; phase < 40; ++phase) {
    const float start = static_cast<float>(phase) / 40;
    const float restitution = phase % 2 == 0 ? 0 : 0.6F;
    EXPECT_TRUE(
        is_near(velocity_after_bounce(1, start, restitution), velocity_after_bounce(6, start, restitution), 0.1F))
        << phase;
  }
}

/// Returns how much the velocity of a frictionless body changes as it slides 10 m along a floor of 1 m cubes. Every
/// other cube is raised by `step`, and `extra` is one more part.
float slide_over_cubes(const Shape& shape, float yaw, float speed, float step, std::optional<ShapePart> extra = {}) {
  std::vector<ShapePart> parts;
  for (int x = 0; x < 12; ++x) {
    for (int z = -1; z < 3; ++z)
      parts.push_back(
          {Shape::box(Vec3(1)), {Vec3(x, 0, z) + Vec3(0.5F, (x + z) % 2 != 0 ? step - 0.5F : -0.5F, 0.5F)}});
  }
  if (extra) parts.push_back(*extra);
  Simulation simulation(no_sleep);
  simulation.add_static({.shape = Shape::compound(parts).value(), .friction = 0}, Vec3(0));
  const Entity body =
      simulation.add_body({.shape = shape, .friction = 0}, {0.6F, 0.4F + step, 0.3F}, {}, axis_angle({0, 1, 0}, yaw));
  simulation.run(10);
  const Vec3 velocity = glm::normalize(Vec3(1, 0, extra ? 0 : 0.12F)) * speed;
  simulation.edit_body(body).velocity = velocity;
  simulation.run(static_cast<int>(10 / (speed * tick)));
  return glm::distance(simulation.body(body).velocity, velocity);
}

TEST(Seams, ATurnedBoxSlidesFastOverACompound) {
  for (int turn = 0; turn < 16; ++turn)
    EXPECT_LT(slide_over_cubes(Shape::box(Vec3(0.8F)), 0.1F * static_cast<float>(turn), 40, 0), 0.1F) << turn;
}

TEST(Seams, ABoxPassesAPillarOfTheCompoundThatItSlidesOn) {
  for (int turn = 0; turn < 16; ++turn) {
    const float yaw = 0.1F * static_cast<float>(turn);
    const Vec3 heading = rotate(axis_angle({0, 1, 0}, yaw), {1, 0, 0});
    const float side = 0.3F + 0.4F * (std::abs(heading.x) + std::abs(heading.z)) + 0.01F;
    const ShapePart pillar{Shape::box({0.2F, 1, 0.2F}), {{4.1F + yaw, 0.5F, side + 0.1F}}};
    EXPECT_LT(slide_over_cubes(Shape::box(Vec3(0.8F)), yaw, turn % 2 == 0 ? 20 : 40, 0, pillar), 0.1F) << turn;
  }
}

TEST(Seams, ABodySlidesAlongAWallWhoseSeamsMeetThoseOfTheFloor) {
  for (const Shape& shape : {Shape::box(Vec3(0.8F)), Shape::cylinder(0.4F, 0.8F), Shape::sphere(0.4F)}) {
    Simulation simulation;
    for (int x = 0; x < 12; ++x) {
      simulation.add_static({Shape::box(Vec3(1))}, Vec3(x, -0.5F, 0));
      simulation.add_static({Shape::box(Vec3(1))}, Vec3(x, 0.5F, x < 6 || x % 2 == 0 ? 0.91F : 3));
    }
    const Entity body = simulation.add_body({.shape = shape, .friction = 0}, {0.1F, 0.4F, 0}, {.velocity = {6, 0, 0}});
    simulation.run(100);
    EXPECT_TRUE(is_near(simulation.body(body).velocity, {6, 0, 0}, 0.05F));
  }
}

TEST(Seams, StepsOfFourMillimetresAreFlush) {
  const Shape half = Shape::box({0.4F, 0.8F, 0.8F});
  const std::array<ShapePart, 2> halves{{{half, {{-0.2F, 0, 0}}}, {half, {{0.2F, 0, 0}}}}};
  for (const Shape& shape : {Shape::box(Vec3(0.8F)), Shape::cylinder(0.4F, 0.8F), Shape::compound(halves).value()}) {
    for (const float speed : {5.0F, 20.0F, 40.0F})
      EXPECT_LT(slide_over_cubes(shape, 0.01F * speed, speed, 0.004F), 0.3F) << speed;
  }
}

/// Sends a body along x over a floor that ends at x = 0, toward a second piece that starts `gap` further on and is
/// `step` higher. Returns the speed along x that it has left.
float speed_after_seam(Tiling tiling, const Shape& shape, float gap, float step, float gravity_scale = 1) {
  Simulation simulation(no_sleep);
  const Shape slab = Shape::box({8, 1, 4});
  const std::array<ShapePart, 2> slabs{{{slab, {{-4, -0.5F, 0}}}, {slab, {{4 + gap, step - 0.5F, 0}}}}};
  if (tiling == Tiling::compound) {
    simulation.add_static({Shape::compound(slabs).value()}, Vec3(0));
  } else {
    for (const ShapePart& part : slabs) simulation.add_static({slab}, part.placement.position);
  }
  RigidBody body{.velocity = {1, 0, 0}};
  body.gravity_scale = gravity_scale;
  const Entity slider = simulation.add_body({.shape = shape, .friction = 0}, {-1, 0.2F, 0}, body);
  simulation.run(120);
  return simulation.body(slider).velocity.x;
}

TEST(Seams, StepsWallsAndGapsStillStopABody) {
  const Shape box = Shape::box({0.8F, 0.4F, 0.8F});
  for (const Tiling tiling : {Tiling::boxes, Tiling::compound}) {
    EXPECT_NEAR(speed_after_seam(tiling, box, 0, 0), 1, 1e-3F);
    EXPECT_NEAR(speed_after_seam(tiling, box, 0.02F, 0), 1, 1e-3F);
    EXPECT_LT(speed_after_seam(tiling, box, 0, 0.01F), 0.02F);
    EXPECT_LT(speed_after_seam(tiling, box, 0, 0.9F), 0.02F);
    EXPECT_LT(speed_after_seam(tiling, box, 0.7F, 0), 0.2F);
    EXPECT_LT(speed_after_seam(tiling, Shape::sphere(0.2F), 0, 0.01F), 0.92F);
    EXPECT_LT(speed_after_seam(tiling, Shape::sphere(0.2F), 0, 0.1F), 0.02F);
  }
}

TEST(Seams, AHeavyBodyThatSinksInTellsASeamFromAStep) {
  // Thirty times the gravity sinks a body by several millimetres.
  for (const Shape& shape : {Shape::box({0.8F, 0.4F, 0.8F}), Shape::sphere(0.2F)}) {
    EXPECT_NEAR(speed_after_seam(Tiling::boxes, shape, 0, 0, 30), 1, 0.01F);
    EXPECT_LT(speed_after_seam(Tiling::boxes, shape, 0, 0.01F, 30), 0.1F);
  }
}

TEST(Seams, ASteadyPushMovesABoxThatRestsAgainstASeam) {
  for (std::uint32_t tiling = 0; tiling < static_cast<std::uint32_t>(Tiling::count); ++tiling) {
    Simulation simulation(no_sleep);
    Random random(1);
    add_tiles(simulation, static_cast<Tiling>(tiling), {}, {3, 0, 0}, random);
    const Entity box = simulation.add_body({.shape = Shape::box(Vec3(1)), .friction = 0}, {0, 0.5F, 0});
    simulation.run(60);
    for (int step = 0; step < 60; ++step) {
      simulation.edit_body(box).add_force({100, 0, 0});
      simulation.run(1);
    }
    EXPECT_TRUE(is_near(simulation.body(box).velocity, {0.1F, 0, 0}, 5e-3F)) << tiling;
  }
}

TEST(Seams, ABoxSlidesFromAFloorOntoARampThatStartsFlushWithIt) {
  Simulation simulation;
  simulation.add_floor();
  const std::array<Vec3, 6> wedge{{{0, 0, -2}, {0, 0, 2}, {10, 0, -2}, {10, 0, 2}, {10, 2, -2}, {10, 2, 2}}};
  simulation.add_static({Shape::hull(wedge).value()}, Vec3(0));
  const Entity box = simulation.add_body({.shape = Shape::box({0.8F, 0.4F, 0.8F}), .friction = 0}, {-2, 0.2F, 0},
                                         {.velocity = {5, 0, 0}});
  simulation.run(60);
  EXPECT_GT(simulation.position(box).x, 2);
  EXPECT_GT(simulation.body(box).velocity.x, 3);
}

TEST(Seams, AWheelHitsAKerbThatAnotherWheelRestsOn) {
  Simulation simulation;
  simulation.add_floor();
  simulation.add_static({Shape::box({20, 0.4F, 2})}, {0, 0, 1.2F});
  simulation.add_static({Shape::box({10, 0.4F, 2})}, {5, 0, -0.8F});
  const Shape wheel = Shape::sphere(0.3F);
  const std::array<ShapePart, 2> axle{{{wheel, {{0, 0.5F, 0.4F}}}, {wheel, {{0, 0.3F, -0.2F}}}}};
  RigidBody body{.velocity = {1, 0, 0}};
  body.can_turn = false;
  const Entity cart = simulation.add_body({.shape = Shape::compound(axle).value(), .friction = 0}, {-1, 0, 0}, body);
  simulation.run(90);
  EXPECT_LT(simulation.position(cart).x, -0.25F);
}

TEST(Seams, ABallRestsInTheGrooveBetweenTwoTiles) {
  Simulation simulation;
  for (const float x : {-0.53F, 0.53F}) simulation.add_static({Shape::box(Vec3(1))}, {x, -0.5F, 0});
  const Entity ball = simulation.add_body({Shape::sphere(0.5F)}, {0.002F, 0.5F, 0});
  simulation.run(90);
  EXPECT_TRUE(simulation.body(ball).is_asleep());
  EXPECT_TRUE(is_near(simulation.position(ball), {0, std::sqrt(0.25F - 0.03F * 0.03F), 0}, 2e-3F));
}

// The bounds of voxels never shrink, and a load builds them anew.
TEST(Seams, BlocksThatANeighbouringVoxelWorldOnceHadChangeNothing) {
  VoxelWorld steps;
  steps.fill({{-20, -1, -20}, {20, -1, 20}}, Block::cube());
  for (int x = -8; x < 8; ++x) {
    for (int z = -8; z < 8; ++z) {
      if ((7 * x + 13 * z) % 5 == 0) steps.set({x, 0, z}, Block::cube());
    }
  }
  const auto hash_after_tumbling = [&](bool was_edited) {
    VoxelWorld distant;
    distant.set({500, 0, 0}, Block::cube());
    if (was_edited) {
      distant.set({0, 0, 0}, Block::cube());
      distant.set({0, 0, 0}, Block());
    }
    Simulation simulation;
    const std::array shapes{Shape::sphere(0.4F), Shape::box({1.5F, 0.5F, 0.8F}), Shape::capsule(0.3F, 1.8F)};
    for (std::uint32_t i = 0; i < 60; ++i) {
      // Each body has a level of its own, so that nothing else is near it.
      const auto k = static_cast<float>(i);
      const Vec3 origin(0, 0, 300 * k);
      simulation.world.spawn(Voxels{steps}, Collider{Shape::voxels()}, LocalTransform{origin});
      simulation.world.spawn(Voxels{distant}, Collider{Shape::voxels()}, LocalTransform{origin});
      simulation.add_body(
          {shapes[i % 3]}, origin + Vec3(0.037F * k - 5, 1.95F, 0.021F * k - 3),
          {.velocity = {2 + 0.1F * k, 0, 0.5F * static_cast<float>(i % 7)}, .angular_velocity = {0, i % 4, 0}});
    }
    simulation.run(150);
    return simulation.world.hash();
  };
  EXPECT_EQ(hash_after_tumbling(true), hash_after_tumbling(false));
}

}  // namespace
}  // namespace throng::test
