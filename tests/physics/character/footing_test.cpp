// Characters on stairs, on narrow ledges and on the seams between colliders.
#include "physics/character/characters.hpp"

#include <cmath>

namespace throng::test {
namespace {

enum class StairKind : std::uint8_t { boxes, planks, mesh, voxels };

/// Adds a floor, and a flight that rises along +x from x = 0 to a landing at about 3 m. Returns the landing's height.
/// For voxels, `rise` is a multiple of `tread`.
float add_flight(Simulation& sim, StairKind kind, float tread, float rise) {
  sim.add_floor();
  const auto count = static_cast<int>(std::round(3 / rise));
  const auto nose = [&](int step) {
    return Vec3(static_cast<float>(step) * tread, static_cast<float>(step + 1) * rise, 0);
  };
  sim.add_static({Shape::box({60, 0.02F, 60})}, nose(count - 1) + Vec3(30, -0.01F, 0));
  std::vector<Vec3> vertices;
  std::vector<std::uint32_t> indices;
  VoxelWorld blocks;
  for (int step = 0; step < count; ++step) {
    if (kind == StairKind::boxes) sim.add_static({Shape::box({4, rise, 60})}, nose(step) + Vec3(2, -rise / 2, 0));
    if (kind == StairKind::planks)
      sim.add_static({Shape::box({tread, 0.02F, 60})}, nose(step) + Vec3(tread / 2, -0.01F, 0));
    for (const Vec3 far_edge : {nose(step) - Vec3(0, rise, 0), nose(step) + Vec3(tread, 0, 0)}) {
      const Vec3 side(0, 0, 30);
      const auto first = static_cast<std::uint32_t>(vertices.size());
      vertices.insert(vertices.end(), {nose(step) - side, nose(step) + side, far_edge + side, far_edge - side});
      indices.insert(indices.end(), {first, first + 1, first + 2, first, first + 2, first + 3});
    }
    const auto top = static_cast<int>(std::round(nose(step).y / tread));
    const auto half_width = static_cast<int>(std::max(3 / tread, 30.0F));
    if (kind == StairKind::voxels) blocks.fill({{step, 0, -half_width}, {step, top - 1, half_width}}, Block::cube());
  }
  if (kind == StairKind::mesh) sim.add_static({Shape::mesh(vertices, indices).value()}, Vec3(0));
  if (kind == StairKind::voxels)
    sim.world.spawn(Voxels{blocks}, Collider{Shape::voxels()}, LocalTransform{.scale = Vec3(tread)});
  return nose(count - 1).y;
}

/// Returns the greatest height of a character's feet. It turns back and forth sideways, to stay on the flight.
float highest_climb(Simulation& sim, const Character& settings, float jump, int steps) {
  const Entity climber = spawn_character(sim, {-0.6F, 0, 0}, settings);
  float highest = 0;
  for (int step = 0; step < steps; ++step) {
    Character& character = sim.world.get<Character>(climber);
    character.jump = jump;
    if (step % 20 == 10) character.walk.z = -character.walk.z;
    sim.run(1);
    highest = std::max(highest, feet_of(sim, climber).y);
  }
  sim.world.destroy(climber);
  return highest;
}

struct Flight {
  StairKind kind;
  float tread;
  float rise;
  float step_height = 0.4F;
};

std::ostream& operator<<(std::ostream& out, const Flight& flight) {
  return out << static_cast<int>(flight.kind) << ": " << flight.tread << " by " << flight.rise;
}

TEST(Stairs, NarrowTreadsAreNoBetterThanASmoothSlope) {
  for (const Flight& flight : std::vector<Flight>{{StairKind::boxes, 0.05F, 0.174F},
                                                  {StairKind::planks, 0.05F, 0.174F},
                                                  {StairKind::mesh, 0.05F, 0.174F, 1},
                                                  {StairKind::mesh, 0.05F, 0.072F},
                                                  {StairKind::boxes, 0.15F, 0.26F},
                                                  {StairKind::voxels, 0.1F, 0.3F}}) {
    Simulation sim;
    add_flight(sim, flight.kind, flight.tread, flight.rise);
    for (const Vec3 walk : {Vec3(0.5F, 0, 0), Vec3(3, 0, 0), Vec3(12, 0, 3), Vec3(1, 0, 4)}) {
      SCOPED_TRACE(testing::Message() << flight << " at " << walk.x);
      const Character settings{.walk = walk, .step_height = flight.step_height};
      EXPECT_LT(highest_climb(sim, settings, 0, 70), 0.02F);
      EXPECT_LT(highest_climb(sim, settings, 4, 130), 16 / (2 * g) + 0.02F);
    }
  }
}

TEST(Stairs, WideTreadsThatAreTooSteepStopItWithinAboutAStep) {
  for (const Flight& flight : std::vector<Flight>{
           {StairKind::boxes, 0.25F, 0.35F}, {StairKind::mesh, 0.22F, 0.38F}, {StairKind::voxels, 0.5F, 1, 1}}) {
    Simulation sim;
    add_flight(sim, flight.kind, flight.tread, flight.rise);
    for (const Vec3 walk : {Vec3(1, 0, 0), Vec3(12, 0, 3), Vec3(2, 0, 4)}) {
      EXPECT_LT(highest_climb(sim, {.walk = walk, .step_height = flight.step_height}, 0, 120),
                flight.step_height + 0.02F)
          << flight << " at " << walk.x;
    }
  }
}

TEST(Stairs, FlightsWithinTheMaximumSlopeAreClimbed) {
  for (const Flight& flight : std::vector<Flight>{{StairKind::boxes, 0.28F, 0.18F},
                                                  {StairKind::planks, 0.25F, 0.2F},
                                                  {StairKind::mesh, 0.05F, 0.055F},
                                                  {StairKind::mesh, 0.36F, 0.4F},
                                                  {StairKind::voxels, 0.2F, 0.2F},
                                                  {StairKind::voxels, 1, 1, 1}}) {
    Simulation sim;
    const float top = add_flight(sim, flight.kind, flight.tread, flight.rise);
    for (const Vec3 walk : {Vec3(1.5F, 0, 0), Vec3(10, 0, 0), Vec3(3, 0, 4)}) {
      const auto steps = static_cast<int>(450 / walk.x);
      EXPECT_NEAR(highest_climb(sim, {.walk = walk, .step_height = flight.step_height}, 0, steps), top, 0.01F)
          << flight << " at " << walk.x;
    }
  }
}

TEST(Stairs, TheMaximumSlopeDecides) {
  Simulation sim;
  const float top = add_flight(sim, StairKind::boxes, 0.1F, 0.174F);
  EXPECT_LT(highest_climb(sim, {.walk = {2, 0, 0}, .max_slope = 57 * pi / 180}, 0, 120), 0.4F);
  EXPECT_NEAR(highest_climb(sim, {.walk = {2, 0, 0}, .max_slope = 63 * pi / 180}, 0, 180), top, 0.01F);
  EXPECT_NEAR(highest_climb(sim, {.walk = {2, 0, 0}, .max_slope = pi / 2}, 0, 180), top, 0.01F);
}

TEST(Stairs, ADoubleKerbIsOneStepAndAPavementMayEndAtAWall) {
  Simulation sim;
  sim.add_floor();
  sim.add_static({Shape::box({4, 0.4F, 9})}, {2, 0, 0});
  sim.add_static({Shape::box({4, 0.7F, 9})}, {2.08F, 0, 0});
  sim.add_static({Shape::box({4, 1.1F, 9})}, {4, 0, 0});
  sim.add_static({Shape::box({1, 9, 9})}, {3.1F, 0, 0});
  for (const float step_height : {0.4F, 1.0F})
    EXPECT_NEAR(highest_climb(sim, {.walk = {2, 0, 0}, .step_height = step_height}, 0, 120), 0.55F, 0.01F);
}

TEST(Stairs, ALedgeOnACliffHoldsACharacter) {
  Simulation sim;
  sim.add_static({Shape::box({2, 20, 20})}, {1, 0, 0});
  sim.add_static({Shape::box({0.6F, 1, 20})}, {0, -0.5F, 0});
  const Entity climber = spawn_character(sim, {-0.41F, 0.3F, 0}, {.walk = {0, 0, 1}});
  sim.run(30);
  EXPECT_TRUE(stays_grounded(sim, climber, 60));
}

TEST(Seams, DoNotSlowOrLiftACharacter) {
  const Shape hull = Shape::hull(corners_of_box(Vec3(1))).value();
  const Shape sheet = grid_mesh(1, 0.5F, [](float, float) { return 0.5F; });
  for (const Vec3 origin : {Vec3(0), Vec3(700, 90, -300)}) {
    Simulation sim;
    for (int x = 0; x < 24; ++x) {
      for (int z = 0; z < 3; ++z)
        sim.add_static({std::array{Shape(), hull, sheet}[static_cast<std::size_t>(x + z) % 3]},
                       origin + Vec3(x, -0.5F, z));
      for (int y = 0; y < 2; ++y) sim.add_static({x % 2 == 0 ? Shape() : hull}, origin + Vec3(x, y, 2));
    }
    for (const Vec3 walk : {Vec3(5, 0, 0), Vec3(5, 0, 0.4F), Vec3(5, 0, 6)}) {
      const Entity runner = spawn_character(sim, origin + Vec3(0, 0, 0.5F), {.walk = walk, .step_height = 0});
      for (int step = 0; step < 240; ++step) {
        const float before = sim.position(runner).x;
        sim.run(1);

        // Within the casts' tolerance an edge can tie with the face beside it, and tilt a wall's normal by a degree.
        ASSERT_NEAR(sim.position(runner).x - before, 5 * tick, 1e-4F + 0.025F * walk.z * tick) << step;
        ASSERT_NEAR(feet_of(sim, runner).y, origin.y, 1e-3F) << step;
      }
      sim.world.destroy(runner);
    }
  }
}

TEST(Characters, ThatStandStillKeepTheirExactPosition) {
  Random random(4);
  for (const Vec3 origin : {Vec3(0), Vec3(2000, 100, -900)}) {
    Simulation sim;
    sim.add_static({grid_mesh(14, 1, [&](float x, float z) { return std::sin(x) * std::cos(1.3F * z); })}, origin);
    std::vector<Entity> all;
    for (int i = 0; i < 36; ++i) {
      const Vec3 spot = origin + 4.0F * Vec3(i % 6, 0, i / 6) - Vec3(10, 0, 10);
      sim.add_static({random_shape(random)}, spot + 0.7F * random.in_sphere(), random_rotation(random));
      all.push_back(spawn_character(sim, spot + Vec3(0, 2.5F, 0)));
    }
    sim.run(150);
    std::vector<Vec3> positions;
    positions.reserve(all.size());
    for (const Entity each : all) positions.push_back(sim.position(each));
    for (int step = 0; step < 5; ++step) {
      sim.run(1);
      for (std::size_t i = 0; i < all.size(); ++i) EXPECT_EQ(sim.position(all[i]), positions[i]) << i;
    }
    for (const Entity each : all) EXPECT_TRUE(is_grounded(sim, each));
  }
}

}  // namespace
}  // namespace throng::test
