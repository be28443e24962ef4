// Bounces against the conservation of energy.
#include "physics/simulation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace throng::test {
namespace {

struct Drop {
  Shape shape;
  float height;
  float step = tick;
  float restitution = 1;

  /// The mass of a dynamic slab that lies on the floor, or 0 for none. The dropped body has 1 kg.
  float slab_mass = 0;
};

/// Returns the height of each bounce as a fraction of the drop, until there are `count` or the body sleeps.
std::vector<float> bounce_heights(const Drop& drop, std::size_t count) {
  Simulation sim;
  sim.add_floor();
  if (drop.slab_mass > 0) sim.add_body({Shape::box({4, 0.5F, 4})}, {0, 0.25F, 0}, {.mass = drop.slab_mass});
  const float at_rest = (drop.slab_mass > 0 ? 0.5F : 0) + drop.shape.size.y / 2;
  const Entity body =
      sim.add_body({.shape = drop.shape, .restitution = drop.restitution}, {0, at_rest + drop.height, 0}, {.mass = 1});
  std::vector<float> heights;
  for (int step = 0; step < 5000 && heights.size() < count && !sim.body(body).is_asleep(); ++step) {
    const bool was_rising = sim.body(body).velocity.y > 0.01F;
    sim.schedule.run(sim.world, drop.step);
    const float speed = sim.body(body).velocity.y;
    if (was_rising && speed <= 0.01F)
      heights.push_back((sim.position(body).y - at_rest + speed * speed / (2 * g)) / drop.height);
  }
  EXPECT_LT(glm::length(sim.body(body).angular_velocity), 0.05F);
  EXPECT_EQ(sim.body(body).is_asleep(), heights.size() < count);
  return heights;
}

TEST(Restitution, AnElasticBodyKeepsItsHeightForTwentyBounces) {
  const Shape plate = Shape::box({1, 0.1F, 0.6F});
  const std::array<Drop, 8> drops{{{Shape::sphere(0.5F), 2},
                                   {Shape::sphere(0.5F), 0.1F, 1.0F / 240},
                                   {Shape::sphere(0.05F), 10, 1.0F / 20},
                                   {Shape::box(Vec3(1)), 0.7F},
                                   {plate, 2, 1.0F / 20},
                                   {.shape = Shape::sphere(0.2F), .height = 0.5F, .slab_mass = 1},
                                   {.shape = Shape::sphere(0.05F), .height = 8, .step = 1.0F / 20, .slab_mass = 100},
                                   {.shape = plate, .height = 0.5F, .step = 1.0F / 30, .slab_mass = 0.1F}}};
  for (const Drop& drop : drops) {
    const std::vector<float> heights = bounce_heights(drop, 20);
    EXPECT_THAT(heights, testing::SizeIs(20)) << &drop - drops.data();
    EXPECT_THAT(heights, testing::Each(testing::FloatNear(1, 0.03F))) << &drop - drops.data();
  }
}

TEST(Restitution, ABallKeepsItsHeightOnALightSlabWithLongSteps) {
  // A slab that each bounce left slightly tilted would send the ball over its edge.
  for (const float slab_mass : {0.1F, 1.0F}) {
    const std::vector<float> heights =
        bounce_heights({.shape = Shape::sphere(0.5F), .height = 20, .step = 1.0F / 20, .slab_mass = slab_mass}, 20);
    EXPECT_THAT(heights, testing::SizeIs(20)) << slab_mass;
    EXPECT_THAT(heights, testing::Each(testing::FloatNear(1, 0.005F))) << slab_mass;
  }
}

TEST(Restitution, EachBounceKeepsTheSquareOfTheCoefficientUntilTheBodyRests) {
  for (const Shape& shape : {Shape::sphere(0.1F), Shape::box(Vec3(1))}) {
    for (const float restitution : {0.3F, 0.7F}) {
      const std::vector<float> heights = bounce_heights({shape, 4, tick, restitution}, 100);
      ASSERT_GE(heights.size(), 2);
      EXPECT_LT(heights.size(), 10);
      EXPECT_NEAR(heights[0], std::pow(restitution, 2.0F), 3e-3);
      EXPECT_NEAR(heights[1], std::pow(restitution, 4.0F), 3e-3);
    }
  }
}

TEST(Restitution, AnElasticBodyThatLandsSlowlyComesToRest) {
  EXPECT_THAT(bounce_heights({Shape::sphere(0.5F), 0.04F}, 5), testing::Each(testing::Lt(0.1F)));
}

TEST(Restitution, ElasticBallsInABoxGainNoEnergy) {
  Random random(3);
  Simulation sim(no_sleep);
  sim.add_floor();
  for (const Vec3 side : {Vec3(1, 0, 0), Vec3(-1, 0, 0), Vec3(0, 0, 1), Vec3(0, 0, -1)})
    sim.add_static({Shape::box({4, 100, 4})}, 3.5F * side);
  std::vector<Entity> balls;
  for (int i = 0; i < 12; ++i) {
    const Vec3 position = Vec3(glm::ivec3(i % 2, i / 4, i / 2 % 2)) + Vec3(-0.5F, 1, -0.5F);
    balls.push_back(sim.add_body({.shape = Shape::sphere(0.3F), .friction = 0, .restitution = 1}, position,
                                 {.velocity = 4.0F * random.in_sphere(), .mass = random.uniform(1, 5)}));
  }
  const auto energy = [&] {
    float sum = 0;
    for (const Entity ball : balls)
      sum += sim.body(ball).mass * (length_squared(sim.body(ball).velocity) / 2 + g * sim.position(ball).y);
    return sum;
  };
  const float before = energy();
  for (int second = 0; second < 10; ++second) {
    sim.run(60);
    EXPECT_LT(energy(), 1.01F * before);
  }
  EXPECT_GT(energy(), 0.7F * before);
}

}  // namespace
}  // namespace throng::test
