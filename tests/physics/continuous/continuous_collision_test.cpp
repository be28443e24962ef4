// Fast and spinning bodies against thin colliders of every motion type.
#include "physics/simulation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace throng::test {
namespace {

TEST(ContinuousCollision, FastBodiesDoNotTunnelThroughThinStaticWalls) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Simulation sim(no_gravity);
    if (seed % 3 == 0) sim.add_static({Shape::box({4000, 0.02F, 4000})}, {0, -0.01F, 0});
    if (seed % 3 == 1) sim.add_static({grid_mesh(8, 100, [](float, float) { return 0.0F; })}, Vec3(0));
    if (seed % 3 == 2) sim.add_voxel_floor();
    Shape shape = random_shape(random);
    shape.size *= random.uniform(0.05F, 1);
    const float speed = random.uniform(10, 900);
    const RigidBody bullet{.velocity = speed * (Vec3(0, -1, 0) + 0.2F * random.in_sphere()),
                           .angular_velocity = 30.0F * random.in_sphere()};
    const Vec3 start(0, random.uniform(2, 5), 0);
    const Entity body =
        sim.add_body({.shape = shape, .restitution = seed % 2 == 0 ? 0 : 0.5F}, start, bullet, random_rotation(random));
    const auto centre = [&] {
      return sim.position(body) + rotate(sim.transform(body).rotation, shape.centre_of_mass());
    };
    for (int step = 0; step < 40 && std::max(std::abs(centre().x), std::abs(centre().z)) < 20; ++step) {
      sim.run(1);
      ASSERT_GT(centre().y, 0) << seed << " " << step;
    }
    EXPECT_GT(sim.body(body).velocity.y, -0.5F * speed) << seed;
  }
}

TEST(ContinuousCollision, FastBodiesBounceAndIgnoreNearMisses) {
  Simulation sim(no_gravity);
  sim.add_static({Shape::box({0.1F, 4, 4})}, {10, 0, 0});
  const Entity hitting =
      sim.add_body({.shape = Shape::sphere(0.1F), .restitution = 0.5F}, Vec3(0), {.velocity = {230, 0, 0}});
  const Entity passing = sim.add_body({Shape::sphere(0.1F)}, {0, 2.25F, 0}, {.velocity = {230, 0, 0}});
  sim.run(12);
  EXPECT_TRUE(is_near(sim.body(hitting).velocity, {-115, 0, 0}, 0.1F));
  EXPECT_TRUE(is_near(sim.position(passing), {46, 2.25F, 0}, 1e-3F));
}

TEST(ContinuousCollision, OverlappingBodiesThatSpinAreNotHeldStill) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Simulation sim(no_gravity);
    const Shape shape = seed % 2 == 0 ? Shape::capsule(0.05F, 0.8F) : Shape::box({0.1F, 0.8F, 0.1F});
    std::array<Entity, 2> rods;
    for (Entity& rod : rods) {
      const Vec3 position = 0.1F * random.in_sphere();
      const RigidBody spinning{.angular_velocity = 40.0F * random.on_sphere()};
      rod = sim.add_body({shape}, position, spinning, random_rotation(random));
    }

    // One clamp may take a step's turn away, but the contact must then act.
    int steps_held = 0;
    for (int step = 0; step < 20; ++step) {
      const Quat before = sim.transform(rods[1]).rotation;
      sim.run(1);
      const bool has_turned = std::abs(glm::dot(before, sim.transform(rods[1]).rotation)) < 0.99999F;
      steps_held = has_turned || glm::length(sim.body(rods[1]).angular_velocity) < 5 ? 0 : steps_held + 1;
      ASSERT_LT(steps_held, 4) << seed;
    }
  }
}

TEST(ContinuousCollision, SpinningBodiesDoNotTunnelThroughAThinFloor) {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    Random random(seed);
    Simulation sim;
    sim.add_static(
        {seed % 2 == 0 ? Shape::box({2000, 0.02F, 2000}) : grid_mesh(2, 500, [](float, float) { return 0.0F; })},
        Vec3(0));
    const std::array shapes{Shape::capsule(0.04F, 2), Shape::box({0.08F, 2, 0.08F}), Shape::box({1, 2, 0.05F})};
    const RigidBody thrown{.velocity = {0, -random.uniform(5, 40), 0}, .angular_velocity = 25.0F * random.in_sphere()};
    const Entity rod = sim.add_body({shapes[seed % 3]}, {0, 4, 0}, thrown, random_rotation(random));
    for (int step = 0; step < 100; ++step) {
      sim.run(1);
      ASSERT_GT(sim.position(rod).y - std::abs(rotate(sim.transform(rod).rotation, {0, 0.9F, 0}).y), -0.06F) << seed;
    }
  }
}

/// Returns a speed from 10 m/s up to the limit, evenly on a logarithmic scale.
float random_bullet_speed(Random& random) { return 10 * std::pow(max_body_speed / 10, random.uniform(0, 1)); }

TEST(ContinuousCollision, ABallAndAWallExchangeMomentumWhicheverIsFast) {
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    Random random(seed);
    const bool is_kinematic = seed % 2 == 0;
    const float speed = random_bullet_speed(random);
    const float ball_speed = std::array{speed, 0.0F, speed}[seed / 2 % 3];
    const float wall_speed = std::array{0.0F, -speed, -speed}[seed / 2 % 3];
    const float wall_mass = seed % 5 == 0 ? 0.5F : 50;
    Simulation sim({.gravity = Vec3(0), .sleep_time = 0.03F});
    const Entity ball = sim.add_body({.shape = Shape::sphere(0.05F), .reports_contacts = true}, Vec3(0), {.mass = 1});
    const Entity wall =
        sim.add_body({Shape::box({0.1F, 4, 4})}, {0.2F + speed * tick * random.uniform(0, 2), 0, 0},
                     {.kind = is_kinematic ? BodyKind::kinematic : BodyKind::dynamic, .mass = wall_mass});
    if (seed / 6 % 2 == 0) {
      sim.run(4);
      ASSERT_TRUE(sim.body(ball).is_asleep() && sim.body(wall).is_asleep());
    }
    if (ball_speed != 0) sim.edit_body(ball).velocity.x = ball_speed;
    if (wall_speed != 0) sim.edit_body(wall).velocity.x = wall_speed;
    for (int step = 0; step < 6; ++step) {
      sim.run(1);
      ASSERT_LT(sim.position(ball).x, sim.position(wall).x) << seed << " " << step;
    }
    const float common = is_kinematic ? wall_speed : (ball_speed + wall_mass * wall_speed) / (1 + wall_mass);
    EXPECT_TRUE(is_near(sim.body(ball).velocity, {common, 0, 0}, 0.05F * speed)) << seed;
    EXPECT_TRUE(is_near(sim.body(wall).velocity, {common, 0, 0}, 0.05F * speed)) << seed;
    ASSERT_FALSE(sim.contacts.empty()) << seed;
    EXPECT_NEAR(sim.contacts[0].speed, ball_speed - wall_speed, 0.01F * speed) << seed;
  }
}

TEST(ContinuousCollision, NoShapeTunnelsThroughAMovingSlabOrMesh) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    Simulation sim(no_gravity);
    const Shape thin =
        seed % 3 == 0 ? grid_mesh(2, 200, [](float, float) { return 0.0F; }) : Shape::box({800, 0.02F, 800});
    const Entity slab = sim.add_body({thin}, Vec3(0),
                                     {.kind = seed % 3 == 1 ? BodyKind::dynamic : BodyKind::kinematic,
                                      .velocity = {0, random_bullet_speed(random) / 2, 0}});
    Shape shape = random_shape(random);
    shape.size *= random.uniform(0.05F, 1);
    const RigidBody bullet{.velocity = random_bullet_speed(random) / 2 * (Vec3(0, -1, 0) + 0.2F * random.in_sphere()),
                           .angular_velocity = 30.0F * random.in_sphere()};
    const Entity body = sim.add_body({shape}, {0, random.uniform(2, 5), 0}, bullet, random_rotation(random));
    for (int step = 0; step < 30; ++step) {
      sim.run(1);
      const Vec3 centre = sim.position(body) + rotate(sim.transform(body).rotation, shape.centre_of_mass());
      ASSERT_GT(centre.y, sim.position(slab).y) << seed << " " << step;
    }
  }
}

TEST(ContinuousCollision, BulletsWhosePathsCrossMeetOnlyIfTheyAreThereAtTheSameTime) {
  for (const float delay : {0.0F, 0.5F}) {
    Simulation sim(no_gravity);
    const Collider bullet{.shape = Shape::sphere(0.05F), .friction = 0, .restitution = 1};
    const Entity one = sim.add_body(bullet, {-4, 0, 0}, {.velocity = {600, 0, 0}});
    const Entity other = sim.add_body(bullet, {0, -4 - delay, 0}, {.velocity = {0, 600, 0}});
    sim.run(3);
    EXPECT_TRUE(is_near(sim.body(one).velocity, delay == 0 ? Vec3(0, 600, 0) : Vec3(600, 0, 0), 1));
    EXPECT_TRUE(is_near(sim.body(other).velocity, delay == 0 ? Vec3(600, 0, 0) : Vec3(0, 600, 0), 1));
  }
}

TEST(ContinuousCollision, ASpinningBladeHitsABall) {
  for (const float spin : {10.0F, 40.0F, 150.0F}) {
    Simulation sim(no_gravity);
    sim.add_body({Shape::box({4, 1, 0.04F})}, Vec3(0), {.kind = BodyKind::kinematic, .angular_velocity = {0, spin, 0}});
    const Entity ball = sim.add_body({Shape::sphere(0.05F)}, {0.3F, 0, -1.5F});
    sim.run(2 + static_cast<int>(pi / 2 / spin / tick));
    EXPECT_GT(glm::length(sim.body(ball).velocity), 1.4F * spin) << spin;
  }
}

TEST(ContinuousCollision, ABodyThatIsSweptAlongStopsAtAStaticWall) {
  Simulation sim(no_gravity);
  sim.add_static({Shape::box({0.1F, 10, 10})}, {5, 0, 0});
  const Entity ball = sim.add_body({Shape::sphere(0.05F)}, {2, 0, 0});
  sim.add_body({Shape::box({0.1F, 4, 4})}, Vec3(0), {.kind = BodyKind::kinematic, .velocity = {600, 0, 0}});
  sim.run(3);
  EXPECT_NEAR(sim.position(ball).x, 4.9F, 0.03);
}

TEST(ContinuousCollision, ABulletBouncesOffACharacterWhereverThatWalks) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    Simulation sim(no_gravity);
    const float walk = std::array{0.0F, 8.0F, -8.0F}[seed % 3];
    const Entity character =
        sim.world.spawn(Collider{Shape::capsule(0.3F, 1.8F)}, Character{.walk = {walk, 0, 0}}, LocalTransform{});
    const float speed = 30 + 0.9F * random_bullet_speed(random);
    const Entity bullet = sim.add_body({.shape = Shape::sphere(0.02F), .restitution = 0.5F, .reports_contacts = true},
                                       {-random.uniform(1, 2), 0, 0}, {.velocity = {speed, 0, 0}});
    sim.run(10);
    EXPECT_LT(sim.position(bullet).x, sim.position(character).x) << seed;
    ASSERT_FALSE(sim.contacts.empty()) << seed;
    EXPECT_TRUE(is_near(sim.contacts[0].normal, {-1, 0, 0}, 0.01F)) << seed;

    // A character that walks into the bullet may push it before it arrives.
    if (walk < 0) continue;
    EXPECT_NEAR(sim.contacts[0].speed, speed, walk + 0.1F) << seed;
    EXPECT_NEAR(sim.body(bullet).velocity.x, -0.5F * speed, 2 * walk + 0.1F) << seed;
  }
}

TEST(ContinuousCollision, BodiesThatTravelTogetherAreNotHeldBack) {
  Simulation sim(no_gravity);
  const Vec3 velocity(500, -300, 100);
  std::vector<Entity> debris(27);
  const auto start_of = [](std::size_t i) { return 0.21F * Vec3(glm::ivec3(i % 3, i / 3 % 3, i / 9)); };
  for (std::size_t i = 0; i < debris.size(); ++i)
    debris[i] = sim.add_body({Shape::box(Vec3(0.2F))}, start_of(i), {.velocity = velocity});
  for (int i = 0; i < 40; ++i) sim.add_body({}, {0, 10, 2 * i});
  sim.run(6);
  for (std::size_t i = 0; i < debris.size(); ++i)
    EXPECT_TRUE(is_near(sim.position(debris[i]), start_of(i) + velocity * 6.0F * tick, 1e-3F));
}

TEST(ContinuousCollision, AHailOfBulletsGivesTheSameBitsOnAnyNumberOfThreads) {
  const auto hash_with = [](std::size_t threads) {
    Random random(5);
    Simulation sim(no_gravity, threads);
    const Entity wall = sim.add_body({Shape::box({0.1F, 40, 40})}, Vec3(0));
    std::vector<Entity> bullets(150);
    for (std::size_t i = 0; i < bullets.size(); ++i) {
      const Vec3 start = 0.5F * Vec3(glm::ivec3(i / 25, i % 5, i / 5 % 5)) - Vec3(6, 0, 0);
      bullets[i] =
          sim.add_body({Shape::sphere(0.1F)}, start, {.velocity = Vec3(300, 0, 0) + 100.0F * random.in_sphere()});
    }
    sim.run(5);
    for (const Entity bullet : bullets) EXPECT_LT(sim.position(bullet).x, sim.position(wall).x);
    return sim.world.hash();
  };
  EXPECT_EQ(hash_with(1), hash_with(3));
}

}  // namespace
}  // namespace throng::test
