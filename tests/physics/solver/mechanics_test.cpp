// The solver against results from textbook mechanics.
#include "physics/simulation.hpp"

#include <cmath>

namespace throng::test {
namespace {

TEST(Mechanics, FreeFall) {
  Simulation sim;
  const Entity stone = sim.add_body({}, Vec3(0), {.velocity = {3, 0, 0}});
  const Entity feather = sim.add_body({}, {0, 0, 5}, {.gravity_scale = 0.25F});
  sim.run(120);
  EXPECT_TRUE(is_near(sim.body(stone).velocity, {3, -2 * g, 0}, 1e-3F));
  EXPECT_TRUE(is_near(sim.position(stone), {6, -2 * g, 0}, 0.05F));
  EXPECT_NEAR(sim.position(feather).y, -0.5F * g, 0.02);
}

TEST(Mechanics, ForcesImpulsesAndDamping) {
  Simulation sim(no_gravity);
  const RigidBody undamped{.angular_damping = 0};
  const Entity pushed = sim.add_body({.shape = Shape::box({1, 2, 3}), .density = 10}, Vec3(0), undamped);
  const Entity struck = sim.add_body({.shape = Shape::sphere(1)}, {0, 10, 0}, {.mass = 5, .angular_damping = 0});
  const Entity damped =
      sim.add_body({}, {0, 20, 0},
                   {.velocity = {1, 0, 0}, .angular_velocity = {0, 1, 0}, .linear_damping = 1, .angular_damping = 2});
  sim.edit_body(struck).add_impulse_at({10, 0, 0}, {0, 0, 1});
  sim.edit_body(struck).add_angular_impulse({0, 0, 6});
  for (int step = 0; step < 60; ++step) {
    sim.edit_body(pushed).add_force({120, 0, 0});
    sim.edit_body(pushed).add_torque({0, 0, 25});
    sim.run(1);
  }
  EXPECT_TRUE(is_near(sim.body(pushed).velocity, {2, 0, 0}, 1e-3F));
  EXPECT_TRUE(is_near(sim.body(pushed).angular_velocity, {0, 0, 25 / (60.0F * 5 / 12)}, 1e-3F));
  EXPECT_TRUE(is_near(sim.body(struck).velocity, {2, 0, 0}, 1e-4F));
  EXPECT_TRUE(is_near(sim.body(struck).angular_velocity, Vec3(0, 10, 6) / (0.4F * 5), 2e-3F));
  EXPECT_NEAR(sim.body(damped).velocity.x, std::exp(-1.0F), 3e-3);
  EXPECT_NEAR(sim.body(damped).angular_velocity.y, std::exp(-2.0F), 3e-3);
}

TEST(Mechanics, ABodyTurnsAboutItsCentreOfMassAndKeepsItsAngularMomentum) {
  Simulation sim(no_gravity);
  const Vec3 centre(2, 0, 0);
  const Entity brick = sim.add_body({Shape::hull(corners_of_box({1, 2, 3}, centre)).value()}, Vec3(0),
                                    {.angular_velocity = {1, 2, 1}, .angular_damping = 0});
  const auto momentum = [&] {
    const RigidTransform turn{Vec3(0), sim.transform(brick).rotation};
    return turn.transform_direction(turn.inverse().transform_direction(sim.body(brick).angular_velocity) *
                                    Vec3(13, 10, 5));
  };
  const Vec3 before = momentum();
  sim.run(120);
  EXPECT_TRUE(is_near(sim.position(brick) + rotate(sim.transform(brick).rotation, centre), centre, 1e-3F));
  EXPECT_TRUE(is_near(momentum(), before, 0.02F * glm::length(before)));
  EXPECT_GT(glm::length(sim.body(brick).angular_velocity - Vec3(1, 2, 1)), 0.2F);
}

TEST(Mechanics, ASymmetricBodyKeepsItsSpinAboutAndAcrossItsAxis) {
  for (const Shape& shape : {Shape::capsule(0.04F, 2), Shape::box({1, 2, 1}), Shape::box({2, 0.05F, 2})}) {
    for (const Vec3 spin : {Vec3(10, 3, 0), Vec3(1, 20, 1), Vec3(60, 30, 0)}) {
      Simulation sim(no_gravity);
      const Entity body = sim.add_body({shape}, Vec3(0), {.angular_velocity = spin, .angular_damping = 0});
      sim.run(600);
      const Vec3 axis = rotate(sim.transform(body).rotation, {0, 1, 0});
      const Vec3 now = sim.body(body).angular_velocity;
      EXPECT_NEAR(glm::dot(now, axis), spin.y, 0.02F * glm::length(spin));
      EXPECT_NEAR(glm::length(glm::cross(now, axis)), glm::length(Vec2(spin.x, spin.z)), 0.02F * glm::length(spin));
    }
  }
}

TEST(Mechanics, APendulumHasItsPeriod) {
  for (const JointKind kind : {JointKind::distance, JointKind::ball, JointKind::hinge}) {
    constexpr float length = 2;
    constexpr float swing = 0.1F;
    Simulation sim(no_sleep);
    const Vec3 start = length * Vec3(std::sin(swing), -std::cos(swing), 0);
    const Entity bob = sim.add_body({Shape::sphere(0.05F)}, start, {.angular_damping = 0});
    sim.world.add(bob,
                  Joint{.kind = kind, .anchor = kind == JointKind::distance ? Vec3(0) : -start, .axis = {0, 0, 1}});
    std::vector<float> crossings;
    float widest = 0;
    for (int step = 0; crossings.size() < 4 && step < 1000; ++step) {
      const float before = sim.position(bob).x;
      sim.run(1);
      const float after = sim.position(bob).x;
      if (before > 0 && after <= 0) crossings.push_back((static_cast<float>(step) + before / (before - after)) * tick);
      if (crossings.size() == 3) widest = std::max(widest, after);
    }
    ASSERT_EQ(crossings.size(), 4);
    EXPECT_NEAR((crossings[3] - crossings[0]) / 3, 2 * pi * std::sqrt(length / g) * (1 + swing * swing / 16), 0.004);
    EXPECT_NEAR(widest, start.x, 0.02F * start.x);
  }
}

TEST(Mechanics, ABoxSlidesFromTheAngleOfItsFriction) {
  for (const float friction : {0.2F, 0.5F, 0.9F}) {
    for (const float beyond : {-0.01F, 0.01F, 0.1F}) {
      const float angle = std::atan(friction) + beyond;
      const Quat tilt = axis_angle(glm::normalize(Vec3(1, 0, 2)), angle);
      Simulation sim(no_sleep);
      sim.add_static({.shape = Shape::box({100, 2, 100}), .friction = friction}, Vec3(0), tilt);
      const Entity box =
          sim.add_body({.shape = Shape::box({1, 0.4F, 1}), .friction = friction}, rotate(tilt, {0, 1.2F, 0}), {}, tilt);
      sim.run(60);
      const float before = glm::length(sim.body(box).velocity);
      sim.run(60);
      const float expected = std::max(g * (std::sin(angle) - friction * std::cos(angle)), 0.0F);
      EXPECT_NEAR(glm::length(sim.body(box).velocity) - before, expected, 0.002F + 0.02F * expected)
          << friction << " " << beyond;
    }
  }
}

TEST(Mechanics, ASlidingBallEndsUpRollingAtFiveSevenths) {
  Simulation sim;
  sim.add_floor();
  const Entity ball = sim.add_body({.shape = Shape::sphere(0.3F), .rolling_resistance = 0}, {0, 0.3F, 0},
                                   {.velocity = {7, 0, 0}, .angular_damping = 0});
  sim.run(180);
  EXPECT_TRUE(is_near(sim.body(ball).velocity, {5, 0, 0}, 0.02F));
  EXPECT_TRUE(is_near(sim.body(ball).angular_velocity * 0.3F, {0, 0, -5}, 0.02F));
}

TEST(Mechanics, ABounceReachesTheSquareOfTheRestitution) {
  for (const Shape& shape : {Shape::sphere(0.5F), Shape::box(Vec3(1))}) {
    for (const float restitution : {0.0F, 0.5F, 0.8F, 1.0F}) {
      Simulation sim;
      sim.add_floor();
      const Entity body = sim.add_body({.shape = shape, .restitution = restitution}, {0, 5.5F, 0});
      sim.run(63);
      float highest = 0;
      for (int step = 0; step < 80; ++step) {
        sim.run(1);
        highest = std::max(highest, sim.position(body).y - 0.5F);
      }
      EXPECT_NEAR(highest, 5 * restitution * restitution, 0.01F);
      EXPECT_LT(glm::length(sim.body(body).angular_velocity), 0.1F);
    }
  }
}

TEST(Mechanics, AHeadOnCollisionFollowsTheTextbook) {
  for (const float restitution : {0.0F, 0.5F, 1.0F}) {
    Simulation sim(no_gravity);
    const Collider ball{.shape = Shape::sphere(0.5F), .restitution = restitution};
    const Entity light = sim.add_body(ball, {-2, 0, 0}, {.velocity = {6, 0, 0}, .mass = 1});
    const Entity heavy = sim.add_body(ball, {2, 0, 0}, {.velocity = {-1, 0, 0}, .mass = 3});
    sim.run(60);
    EXPECT_NEAR(sim.body(light).velocity.x, (3 - 21 * restitution) / 4, 0.01);
    EXPECT_NEAR(sim.body(heavy).velocity.x, (3 + 7 * restitution) / 4, 0.01);
  }
}

TEST(Mechanics, CollisionsOfAnyShapesKeepMomentumAndGainNoEnergy) {
  Random random(1);
  Simulation sim(no_gravity);
  std::vector<Entity> bodies;
  for (int i = 0; i < 27; ++i) {
    const Vec3 position = 3.0F * Vec3(glm::ivec3(i % 3, i / 3 % 3, i / 9) - 1);
    const RigidBody body{.velocity = random.in_sphere() - position, .mass = random.uniform(1, 10)};
    bodies.push_back(
        sim.add_body({.shape = random_shape(random), .restitution = 0.3F, .reports_contacts = true}, position, body));
  }
  const auto totals = [&] {
    Vec4 sum(0);
    for (const Entity entity : bodies)
      sum += sim.body(entity).mass * Vec4(sim.body(entity).velocity, length_squared(sim.body(entity).velocity));
    return sum;
  };
  const Vec4 before = totals();
  sim.run(120);
  EXPECT_GT(sim.contacts.size(), 40);
  EXPECT_TRUE(is_near(totals(), before, 0.01F));
  EXPECT_LT(totals().w, before.w / 2);
}

TEST(Mechanics, AKinematicBodyCarriesAndPushesAndIsNotMoved) {
  Simulation sim;
  const Entity belt =
      sim.add_body({Shape::box({10, 1, 10})}, Vec3(0), {.kind = BodyKind::kinematic, .velocity = {1, 0.5F, 0}});
  const Entity box = sim.add_body({}, {0, 1, 0});
  sim.run(120);
  EXPECT_TRUE(is_near(sim.position(belt), {2, 1, 0}, 1e-4F));
  EXPECT_TRUE(is_near(sim.body(box).velocity, {1, 0.5F, 0}, 1e-3F));
  EXPECT_NEAR(sim.position(box).y, 2, 2e-3);
}

TEST(Mechanics, AStackRidesAPlatformAtAnySpeedAndInAnyDirection) {
  Random random(2);
  for (const float speed : {3.0F, 30.0F, 300.0F, max_body_speed}) {
    for (const Vec3 direction : {Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, -1, 0), random.on_sphere()}) {
      Simulation sim;
      const Entity platform = sim.add_body({Shape::box({10, 0.2F, 10})}, Vec3(0),
                                           {.kind = BodyKind::kinematic, .velocity = speed * direction});
      sim.add_body({}, {1, 0.6F, 0}, {.velocity = speed * direction});
      const Entity top = sim.add_body({Shape::box(Vec3(0.2F))}, {1, 1.2F, 0}, {.velocity = speed * direction});
      sim.run(40);
      EXPECT_TRUE(is_near(sim.position(top) - sim.position(platform), {1, 1.2F, 0}, 5e-3F)) << speed;
    }
  }
}

TEST(Mechanics, ACrateKeepsItsPlaceOnACarousel) {
  for (const float platform_size : {10.0F, 0.8F}) {
    Simulation sim;
    const Vec3 spin(0, 1.1F, 0);
    const Vec3 place = platform_size > 1 ? Vec3(3, 1, 0) : Vec3(0.2F, 1, 0);
    const Entity platform = sim.add_body({Shape::box({platform_size, 1, platform_size})}, Vec3(0),
                                         {.kind = BodyKind::kinematic, .angular_velocity = spin});
    const Entity crate = sim.add_body({}, place, {.velocity = glm::cross(spin, place), .angular_velocity = spin});
    sim.run(300);
    EXPECT_TRUE(is_near(sim.position(crate), rotate(sim.transform(platform).rotation, place), 2e-3F)) << platform_size;
  }
}

TEST(Mechanics, CargoKeepsItsPlaceOnATurntableOfAboutItsOwnInertia) {
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    Simulation sim;
    const Vec3 spin(0, random.uniform(1, 2), 0);
    const Vec3 place(random.uniform(0.4F, 0.7F), 0.3F, 0);

    // The cargo has a quarter of the table's moment of inertia for each kilogram.
    const float inertia_ratio = random.uniform(0.7F, 3.5F);
    const Entity table =
        sim.add_body({Shape::box({3, 0.2F, 3})}, Vec3(0), {.angular_velocity = spin, .mass = 25 * inertia_ratio});
    sim.world.add(table, Joint{.kind = JointKind::hinge, .motor_speed = spin.y, .motor_strength = 1e5F});
    const Entity cargo = sim.add_body({Shape::box({1.5F, 0.4F, 1.5F})}, place,
                                      {.velocity = glm::cross(spin, place), .angular_velocity = spin, .mass = 100});
    const auto place_on_table = [&] {
      const LocalTransform& pose = sim.transform(table);
      return RigidTransform{pose.position, pose.rotation}.inverse().transform_point(sim.position(cargo));
    };
    sim.run(60);
    const Vec3 settled = place_on_table();
    sim.run(300);
    EXPECT_TRUE(is_near(place_on_table(), settled, 3e-3F)) << seed;
  }
}

TEST(Mechanics, ACrateKeepsItsPlaceOnADynamicTurntable) {
  struct Table {
    Vec3 size;
    float mass;
    float motor_strength;
  };
  const Vec3 spin(0, 1, 0);
  const Vec3 place(2, 0.4F, 0);
  for (const Table& table :
       {Table{{8, 0.2F, 8}, 500, 1e6F}, Table{{8, 0.2F, 8}, 50000, 0}, Table{{6, 0.2F, 1}, 20, 1e6F}}) {
    for (const std::uint32_t substeps : {4U, 8U}) {
      for (const bool is_crate_first : {false, true}) {
        Simulation sim({.substeps = substeps});
        const auto add_crate = [&] {
          return sim.add_body({Shape::box(Vec3(0.6F))}, place,
                              {.velocity = glm::cross(spin, place), .angular_velocity = spin, .mass = 20});
        };
        Entity crate = is_crate_first ? add_crate() : Entity();
        const Entity platform =
            sim.add_body({Shape::box(table.size)}, Vec3(0), {.angular_velocity = spin, .mass = table.mass});
        sim.world.add(platform,
                      Joint{.kind = JointKind::hinge, .motor_speed = spin.y, .motor_strength = table.motor_strength});
        if (!is_crate_first) crate = add_crate();
        const auto place_on_table = [&] {
          const LocalTransform& pose = sim.transform(platform);
          return RigidTransform{pose.position, pose.rotation}.inverse().transform_point(sim.position(crate));
        };
        sim.run(60);
        const Vec3 settled = place_on_table();
        sim.run(300);
        EXPECT_TRUE(is_near(settled, place, 0.05F)) << table.mass << " kg, " << substeps;
        EXPECT_TRUE(is_near(place_on_table(), settled, 3e-3F)) << table.mass << " kg, " << substeps;
        EXPECT_GT(sim.body(platform).angular_velocity.y, 0.5F);
      }
    }
  }
}

TEST(Mechanics, ABodyWithAHundredContactsHoldsThemAll) {
  Simulation sim;
  sim.add_floor();
  sim.add_body({Shape::box({14, 1, 14})}, {0, 0.5F, 0});
  std::vector<Entity> boxes(100);
  for (std::size_t i = 0; i < boxes.size(); ++i)
    boxes[i] = sim.add_body({}, Vec3(glm::ivec3(i % 10, 0, i / 10)) * 1.3F + Vec3(-6, 1.6F, -6));
  sim.run(90);
  for (const Entity box : boxes) EXPECT_NEAR(sim.position(box).y, 1.5F, 5e-3);
  EXPECT_EQ(physics_stats(sim.world).sleeping_bodies, 101);
}

TEST(Mechanics, LayersDecideWhatCollides) {
  Simulation sim;
  sim.add_static({.shape = Shape::box({20, 1, 20}), .layers = 2, .collides_with = 1}, {0, -0.5F, 0});
  const Entity held = sim.add_body({}, {0, 1, 0});
  const Entity blind = sim.add_body({.collides_with = 1}, {3, 1, 0});
  const Entity unseen = sim.add_body({.layers = 4}, {6, 1, 0}, {.velocity = {0, -100, 0}});
  sim.run(60);
  EXPECT_NEAR(sim.position(held).y, 0.5F, 2e-3);
  EXPECT_LT(sim.position(blind).y, -3);
  EXPECT_LT(sim.position(unseen).y, -100);
}

TEST(Mechanics, ScalesAndParentsPlaceAShape) {
  Simulation sim;
  const Entity group =
      sim.world.spawn(LocalTransform{{5, 1, 0}, axis_angle({0, 0, 1}, pi / 2), Vec3(2)}, WorldTransform{});
  const Entity shelf = sim.world.spawn(Collider{}, LocalTransform{.scale = {1, 10, 10}}, WorldTransform{});
  const Entity crate =
      sim.world.spawn(Collider{}, RigidBody{}, LocalTransform{.position = {2, 1, 0}}, WorldTransform{});
  sim.world.set_parent(shelf, group);
  sim.world.set_parent(crate, group);
  update_transforms(sim.world);
  sim.run(120);
  EXPECT_TRUE(is_near(sim.world.get<WorldTransform>(crate).position, {3, 3, 0}, 0.03F));
  EXPECT_TRUE(sim.body(crate).is_asleep());
}

}  // namespace
}  // namespace throng::test
