#include "physics/narrow_phase/contact_cache.hpp"
#include "physics/simulation.hpp"

#include <map>

namespace throng::test {
namespace {

std::vector<Entity> spawn_at_one_point(Simulation& simulation, const Shape& shape, std::size_t count, Vec3 point) {
  std::vector<Entity> bodies(count);
  for (Entity& body : bodies) body = simulation.add_body({shape}, point);
  return bodies;
}

/// Returns the most contacts that any one collider has.
std::size_t most_contacts(const World& world) {
  std::map<Entity, std::size_t> counts;
  std::size_t most = 0;
  for (const auto& contact : world.resource<detail::physics::ContactCache>().contacts)
    most = std::max({most, ++counts[contact.owner], ++counts[contact.other]});
  return most;
}

TEST(Overcrowding, BodiesAtOnePointHaveFewContactsAndSpreadInAllDirections) {
  for (const Shape& shape : {Shape::sphere(0.5F), Shape::box(Vec3(1))}) {
    Simulation simulation(no_gravity);
    const std::vector<Entity> bodies = spawn_at_one_point(simulation, shape, 150, Vec3(0));
    for (int round = 0; round < 20; ++round) {
      simulation.run(6);
      EXPECT_LT(physics_stats(simulation.world).contacts, 20 * bodies.size());
      EXPECT_LT(most_contacts(simulation.world), 80U);
    }

    // Bodies that fill a ball without overlapping have a variance of at least 1.4 m² on each axis.
    Vec3 variance(0);
    for (const Entity body : bodies) variance += simulation.position(body) * simulation.position(body) / 150.0F;
    EXPECT_GT(std::min({variance.x, variance.y, variance.z}), 1);
    EXPECT_LT(std::max({variance.x, variance.y, variance.z}), 2 * std::min({variance.x, variance.y, variance.z}));
    for (const Entity body : bodies) ASSERT_LT(glm::length(simulation.body(body).velocity), 3);
  }
}

/// Spawns bodies at one point, and expects them to come apart no faster than two of them alone are pushed.
void expect_gentle_spread(std::uint32_t seed, std::size_t count, const PhysicsSettings& settings) {
  const std::array shapes{Shape::sphere(0.2F),         Shape::box(Vec3(0.4F)), Shape::capsule(0.1F, 0.8F),
                          Shape::cylinder(0.2F, 0.4F), Shape::box(Vec3(0.1F)), Shape::box({0.9F, 0.15F, 0.6F})};
  Random random(seed);
  Simulation simulation(settings);
  if (settings.gravity != Vec3(0)) simulation.add_floor();
  std::vector<Entity> bodies(count);
  for (Entity& body : bodies) {
    Shape shape = seed % 7 < shapes.size() ? shapes[seed % 7] : random_shape(random);
    if (seed % 7 == shapes.size()) shape.size *= 0.4F;
    body = simulation.add_body({shape}, {0, 0.4F, 0});
  }

  // Falling does not count.
  float fastest = 0;
  int steps = 0;
  do {
    simulation.run(1);
    for (const Entity body : bodies) {
      const Vec3 velocity = simulation.body(body).velocity;
      fastest = std::max(fastest, glm::length(Vec3(velocity.x, std::max(velocity.y, 0.0F), velocity.z)));
    }
  } while (physics_stats(simulation.world).penetration > 0.004F && ++steps < 600);
  SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << count << " bodies");
  EXPECT_LT(fastest, settings.max_push_speed);
  EXPECT_LT(steps, 600);
}

TEST(Overcrowding, AnyNumberOfBodiesOfAnyShapeSpreadGently) {
  for (std::uint32_t seed = 0;
       const std::size_t count : {2U, 3U, 4U, 7U, 12U, 20U, 40U, 41U, 40U, 30U, 3U, 40U, 25U, 9U})
    expect_gentle_spread(seed++, count, no_gravity);
}

TEST(Overcrowding, TheStatisticsShowTheWholeDepthOfACluster) {
  Simulation simulation(no_gravity);
  for (int i = 0; i < 20; ++i) simulation.add_body({Shape::sphere(1)}, {0.1F * static_cast<float>(i), 0, 0});
  simulation.run(1);
  EXPECT_NEAR(physics_stats(simulation.world).penetration, 1.9F, 0.01F);
}

TEST(Overcrowding, BodiesOnAFloorSpreadGently) {
  for (std::uint32_t seed = 0; const std::size_t count : {30U, 20U, 10U, 5U, 40U, 8U, 6U})
    expect_gentle_spread(seed++, count, {});
}

TEST(Overcrowding, TheSpeedOfSpreadingFollowsTheSetting) {
  for (std::uint32_t seed = 0; seed < 4; ++seed)
    expect_gentle_spread(seed, 15, {.gravity = Vec3(0), .max_push_speed = 1});
}

TEST(Overcrowding, TheContactsOfALargeCrowdAreInProportionToItsBodies) {
  Simulation simulation;
  simulation.add_floor();
  const std::vector<Entity> bodies = spawn_at_one_point(simulation, Shape::sphere(0.5F), 3000, {0, 0.5F, 0});
  for (int step = 0; step < 3; ++step) {
    simulation.run(1);
    EXPECT_LT(physics_stats(simulation.world).contacts, 3 * bodies.size());
  }
  for (const Entity body : bodies) ASSERT_GT(simulation.position(body).y, 0.4F);

  for (const Entity body : std::span(bodies).subspan(1)) simulation.world.destroy(body);
  simulation.run(1);
  EXPECT_LT(simulation.world.resource<detail::physics::ContactCache>().contacts.capacity(), 100U);
}

TEST(Overcrowding, ACrowdRepeatsItsStepsOnMoreThreadsAndAfterARestore) {
  Simulation one({}, 1);
  Simulation other({}, 3);
  for (Simulation* simulation : {&one, &other}) {
    Random random(3);
    simulation->add_floor();
    for (int i = 0; i < 120; ++i) simulation->add_body({random_shape(random, 3)}, {0, 1, 0});
  }
  for (int round = 0; round < 6; ++round) {
    const auto snapshot = other.world.snapshot();
    other.run(3);
    other.world.restore(snapshot);
    one.run(8);
    other.run(8);
    ASSERT_EQ(one.world.hash(), other.world.hash());
  }
}

TEST(Overcrowding, APlatformKeepsAContactWithEveryCrateOnIt) {
  const std::array<ShapePart, 3> tray{{{Shape::box({12, 0.5F, 12}), {}},
                                       {Shape::box({12, 3, 0.5F}), {{0, 1.5F, 6}}},
                                       {Shape::box({12, 3, 0.5F}), {{0, 1.5F, -6}}}}};
  for (const Shape& shape : {tray[0].shape, Shape::compound(tray).value()}) {
    Simulation simulation(no_sleep);
    simulation.add_floor();
    std::vector<Entity> crates;
    for (int i = 0; i < 400; ++i) {
      if (i == 200) simulation.add_body({shape}, {0, 0.25F, 0});
      crates.push_back(
          simulation.add_body({Shape::box(Vec3(0.4F))}, Vec3(i % 20, 0, i / 20) / 2.0F - Vec3(5, -0.7F, 5)));
    }
    simulation.run(10);
    EXPECT_GT(most_contacts(simulation.world), crates.size());
    for (const Entity crate : crates) ASSERT_NEAR(simulation.position(crate).y, 0.7F, 0.005F);
  }
}

TEST(Overcrowding, BodiesThatIgnoreEachOtherStayAtOnePoint) {
  Simulation simulation(no_gravity);
  std::vector<Entity> sparks(100);
  for (Entity& spark : sparks)
    spark = simulation.add_body({.shape = Shape::sphere(0.1F), .layers = 2, .collides_with = 1}, {1, 2, 3});
  simulation.run(3);
  for (const Entity spark : sparks) ASSERT_EQ(simulation.position(spark), Vec3(1, 2, 3));
}

TEST(PairFinding, EveryPairOfTouchingSpheresHasAContact) {
  Random random(5);
  Simulation simulation(no_gravity, 2);
  struct Ball {
    Entity entity;
    Vec3 centre;
    float radius;
    bool is_static;
  };
  std::vector<Ball> balls;
  for (int i = 0; i < 600; ++i) {
    const Vec3 centre = 9.0F * random.in_sphere();
    const float radius = i % 150 == 1 ? 5 : random.uniform(0.2F, 0.7F);
    const Collider collider{Shape::sphere(radius)};
    const bool is_static = i % 5 == 0;
    balls.push_back({is_static ? simulation.add_static(collider, centre) : simulation.add_body(collider, centre),
                     centre, radius, is_static});
  }
  std::vector<detail::physics::EntityPair> expected;
  for (const Ball& one : balls) {
    for (const Ball& other : balls) {
      if (one.entity < other.entity && !(one.is_static && other.is_static) &&
          glm::distance(one.centre, other.centre) <= one.radius + other.radius + 0.02F)
        expected.push_back({one.entity, other.entity});
    }
  }
  simulation.run(1);
  std::vector<detail::physics::EntityPair> found;
  for (const auto& contact : simulation.world.resource<detail::physics::ContactCache>().contacts)
    found.push_back(detail::physics::EntityPair::ordered(contact.owner, contact.other));
  std::ranges::sort(expected);
  std::ranges::sort(found);
  EXPECT_GT(expected.size(), 500U);
  EXPECT_TRUE(found == expected);
}

}  // namespace
}  // namespace throng::test
