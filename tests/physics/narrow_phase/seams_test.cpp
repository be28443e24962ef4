#include <throng/physics/height_field.hpp>

#include "physics/simulation.hpp"

namespace throng::test {
namespace {

constexpr std::uint32_t seam_seeds = 126;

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
  const float start_z = random.uniform(-0.5F, 0.5F);
  const Vec3 start(random.uniform(-0.5F, 0.5F), slider.height, start_z);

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
  for (std::uint32_t seed = 0; seed < seam_seeds; ++seed)
    expect_smooth_slide(seed, static_cast<Tiling>(seed % static_cast<std::uint32_t>(Tiling::count)), {});
}

TEST(Seams, BodiesSlideDownRampsAndAlongWalls) {
  for (std::uint32_t seed = 0; seed < seam_seeds / 2; ++seed) {
    Random random(seed, 1);
    expect_smooth_slide(seed, static_cast<Tiling>(seed % 8), {Vec3(0), random_rotation(random)}, 4);
  }
}

TEST(Seams, BodiesSlideFarFromTheOrigin) {
  for (std::uint32_t seed = 0; seed < seam_seeds / 4; ++seed)
    expect_smooth_slide(seed, static_cast<Tiling>(seed % 8), {{4000, 100, -3000}, axis_angle({0, 1, 0}, 0.4F)});
}

/// Throws a body at frictionless tiles. However it tumbles, an ideal plane leaves its velocity along the plane alone.
void expect_smooth_landing(std::uint32_t seed, Tiling tiling, const RigidTransform& frame) {
  Random random(seed, 2);
  const Vec3 heading = rotate(axis_angle({0, 1, 0}, random.below(3) == 0 ? 0 : random.uniform(0, 2 * pi)), {1, 0, 0});
  const Vec3 along = heading * std::array{0.1F, 2.0F, 5.0F, 10.0F, 25.0F}[random.below(5)];
  const Vec3 velocity = along - Vec3(0, std::array{1.0F, 4.0F, 7.0F, 15.0F}[random.below(4)], 0);
  const SlidingShape slider = sliding_shape(seed, random);
  const Vec3 start(random.uniform(-0.5F, 0.5F), slider.height + random.uniform(0.02F, 0.2F),
                   random.uniform(-0.5F, 0.5F));
  constexpr int steps = 15;

  Simulation simulation({.gravity = frame.transform_direction({0, -g, 0})});
  add_tiles(simulation, tiling, frame, along * (steps * tick), random);
  const Entity body =
      simulation.add_body({.shape = slider.shape, .friction = 0}, frame.transform_point(start),
                          {.velocity = frame.transform_direction(velocity)}, frame.rotation * slider.rotation);
  simulation.run(steps);
  const Vec3 result = frame.inverse().transform_direction(simulation.body(body).velocity);
  EXPECT_TRUE(is_near({result.x, 0, result.z}, along, 0.05F + 0.005F * glm::length(velocity)))
      << "seed " << seed << ", tiling " << static_cast<int>(tiling);
}

TEST(Seams, AnyShapeLandsOnFlushPiecesOfAnyKind) {
  for (std::uint32_t seed = 0; seed < 3 * seam_seeds; ++seed) {
    Random random(seed, 1);
    const RigidTransform frame = seed % 3 == 0 ? RigidTransform{Vec3(0), random_rotation(random)} : RigidTransform{};
    expect_smooth_landing(seed, static_cast<Tiling>(seed % 8), frame);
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

}  // namespace
}  // namespace throng::test
