// Heavy bodies on light ones.
#include "physics/simulation.hpp"

#include <array>
#include <cstdint>

namespace throng::test {
namespace {

TEST(MassRatio, AHeavyCubeThatDropsOnLightOnesStacks) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const float mass = std::array{3.0F, 20.0F, 100.0F, 1000.0F}[seed % 4];
    const int count = seed % 3 == 2 && mass < 1000 ? 3 : 1;
    const float size = random.uniform(0.1F, 1);
    const float heavy_size = size * random.uniform(1, 2);
    Simulation sim;
    sim.add_floor();
    Entity light;
    for (int i = 0; i < count; ++i)
      light = sim.add_body({Shape::box(Vec3(size))}, {0, size * (static_cast<float>(i) + 0.5F), 0}, {.mass = 1});
    const Vec3 start = sim.position(light);
    const Vec3 at_rest =
        start + Vec3(0, (size + heavy_size) / 2, 0) + Vec3(0.15F, 0, 0.15F) * random.in_sphere() * size;
    const Entity heavy = sim.add_body({Shape::box(Vec3(heavy_size))}, at_rest + Vec3(0, 1, 0), {.mass = mass});
    for (int step = 0; step < 400 && !sim.body(heavy).is_asleep(); ++step) sim.run(1);
    EXPECT_TRUE(is_near(sim.position(light), start, 0.015F)) << seed;
    EXPECT_TRUE(is_near(sim.position(heavy), at_rest, 0.02F)) << seed;
    EXPECT_TRUE(sim.body(heavy).is_asleep()) << seed;
  }
}

TEST(MassRatio, ACubeThatDropsSquarelyOnAnotherStacksAtAnyMassAndSize) {
  Random random(7);
  for (const float size : {0.05F, 0.1F, 0.2F, 0.4F, 1.0F}) {
    for (const float mass : {0.01F, 0.5F, 1.0F, 1.5F, 1.95F, 2.0F, 20.0F}) {
      Simulation sim;
      sim.add_floor();
      const Vec3 start(0, size / 2, 0);
      const Entity lower = sim.add_body({Shape::box(Vec3(size))}, start, {.mass = 1});
      const Vec3 at_rest = start + Vec3(0, size, 0) + Vec3(0.15F, 0, 0.15F) * random.in_sphere() * size;
      const float height = random.uniform(0.8F, 1.2F);
      const Quat rotation = axis_angle({0, 1, 0}, random.uniform(0, pi));
      const Entity upper =
          sim.add_body({Shape::box(Vec3(size))}, at_rest + Vec3(0, height, 0), {.mass = mass}, rotation);
      sim.run(55);
      EXPECT_TRUE(is_near(sim.position(lower), start, 0.1F * size)) << size << " m, " << mass << " kg";
      EXPECT_TRUE(is_near(sim.position(upper), at_rest, 0.15F * size)) << size << " m, " << mass << " kg";
    }
  }
}

TEST(MassRatio, ALightBodyPassesOnTheWeightThatItCarries) {
  // The pallet slides on the floor with the friction of the whole weight, and the load stays on it.
  Simulation sim;
  sim.add_floor(0.08F);
  const Entity pallet = sim.add_body({Shape::box({2, 0.2F, 2})}, {0, 0.1F, 0}, {.velocity = {3, 0, 0}, .mass = 1});
  const Entity load = sim.add_body({}, {0, 0.7F, 0}, {.velocity = {3, 0, 0}, .mass = 200});
  sim.run(60);
  EXPECT_NEAR(sim.body(load).velocity.x, 3 - 0.2F * g, 0.02);
  EXPECT_TRUE(is_near(sim.position(load) - sim.position(pallet), {0, 0.6F, 0}, 5e-3F));
}

TEST(MassRatio, ALightBodyBetweenTwoHeavyOnesPassesOnTheirMomentum) {
  Simulation sim(no_gravity);
  const Entity hammer = sim.add_body({}, {-1.5F, 0, 0}, {.velocity = {4, 0, 0}, .mass = 300});
  const Entity light = sim.add_body({Shape::box(Vec3(0.5F))}, Vec3(0), {.mass = 1});
  const Entity anvil = sim.add_body({}, {0.75F, 0, 0}, {.mass = 99});
  sim.run(40);
  for (const Entity body : {hammer, light, anvil}) EXPECT_TRUE(is_near(sim.body(body).velocity, {3, 0, 0}, 0.05F));
}

TEST(MassRatio, ManyStacksGiveTheSameBitsOnAnyNumberOfThreads) {
  const auto hash_with = [](std::size_t threads) {
    Random random(4);
    Simulation sim({}, threads);
    sim.add_floor();
    for (int i = 0; i < 80; ++i) {
      const Vec3 place = 2.0F * Vec3(glm::ivec3(i % 9, 0, i / 9));
      sim.add_body({}, place + Vec3(0, 0.5F, 0), {.mass = 1});
      sim.add_body({.restitution = i % 2 == 0 ? 0 : 0.5F}, place + Vec3(0, 1.7F, 0) + 0.1F * random.in_sphere(),
                   {.velocity = {0, -3, 0}, .mass = random.uniform(3, 50)});
    }
    sim.run(12);
    return sim.world.hash();
  };
  EXPECT_EQ(hash_with(1), hash_with(3));
}

}  // namespace
}  // namespace throng::test
