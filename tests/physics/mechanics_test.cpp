#include "physics/lab.hpp"

#include <cmath>

namespace throng::test {
namespace {

TEST(Mechanics, FreeFall) {
  Lab lab;
  const Entity stone = lab.body({}, Vec3(0), {.velocity = {3, 0, 0}});
  const Entity feather = lab.body({}, {0, 0, 5}, {.gravity_scale = 0.25F});
  lab.run(120);
  EXPECT_TRUE(is_near(lab.state(stone).velocity, {3, -2 * g, 0}, 1e-3F));
  EXPECT_TRUE(is_near(lab.position(stone), {6, -2 * g, 0}, 0.05F));
  EXPECT_NEAR(lab.position(feather).y, -0.5F * g, 0.02);
}

TEST(Mechanics, ForcesImpulsesAndDamping) {
  Lab lab(weightless);
  const RigidBody undamped{.angular_damping = 0};
  const Entity pushed = lab.body({.shape = Shape::box({1, 2, 3}), .density = 10}, Vec3(0), undamped);
  const Entity struck = lab.body({.shape = Shape::sphere(1)}, {0, 10, 0}, {.mass = 5, .angular_damping = 0});
  const Entity damped =
      lab.body({}, {0, 20, 0},
               {.velocity = {1, 0, 0}, .angular_velocity = {0, 1, 0}, .linear_damping = 1, .angular_damping = 2});
  lab.edit(struck).add_impulse_at({10, 0, 0}, {0, 0, 1});
  lab.edit(struck).add_angular_impulse({0, 0, 6});
  for (int step = 0; step < 60; ++step) {
    lab.edit(pushed).add_force({120, 0, 0});
    lab.edit(pushed).add_torque({0, 0, 25});
    lab.run(1);
  }
  EXPECT_TRUE(is_near(lab.state(pushed).velocity, {2, 0, 0}, 1e-3F));
  EXPECT_TRUE(is_near(lab.state(pushed).angular_velocity, {0, 0, 25 / (60.0F * 5 / 12)}, 1e-3F));
  EXPECT_TRUE(is_near(lab.state(struck).velocity, {2, 0, 0}, 1e-4F));
  EXPECT_TRUE(is_near(lab.state(struck).angular_velocity, Vec3(0, 10, 6) / (0.4F * 5), 2e-3F));
  EXPECT_NEAR(lab.state(damped).velocity.x, std::exp(-1.0F), 3e-3);
  EXPECT_NEAR(lab.state(damped).angular_velocity.y, std::exp(-2.0F), 3e-3);
}

TEST(Mechanics, ABodyTurnsAboutItsCentreOfMassAndKeepsItsAngularMomentum) {
  Lab lab(weightless);
  const Vec3 centre(2, 0, 0);
  const Entity brick = lab.body({Shape::hull(corners_of_box({1, 2, 3}, centre)).value()}, Vec3(0),
                                {.angular_velocity = {1, 2, 1}, .angular_damping = 0});
  const auto momentum = [&] {
    const RigidTransform turn{Vec3(0), lab.place(brick).rotation};
    return turn.transform_direction(turn.inverse().transform_direction(lab.state(brick).angular_velocity) *
                                    Vec3(13, 10, 5));
  };
  const Vec3 before = momentum();
  lab.run(120);
  EXPECT_TRUE(is_near(lab.position(brick) + rotate(lab.place(brick).rotation, centre), centre, 1e-3F));
  EXPECT_TRUE(is_near(momentum(), before, 0.02F * glm::length(before)));
  EXPECT_GT(glm::length(lab.state(brick).angular_velocity - Vec3(1, 2, 1)), 0.2F);
}

TEST(Mechanics, ASymmetricBodyKeepsBothItsTumbleAndItsRoll) {
  for (const Shape& shape : {Shape::capsule(0.04F, 2), Shape::box({1, 2, 1}), Shape::box({2, 0.05F, 2})}) {
    for (const Vec3 spin : {Vec3(10, 3, 0), Vec3(1, 20, 1), Vec3(60, 30, 0)}) {
      Lab lab(weightless);
      const Entity body = lab.body({shape}, Vec3(0), {.angular_velocity = spin, .angular_damping = 0});
      lab.run(600);
      const Vec3 axis = rotate(lab.place(body).rotation, {0, 1, 0});
      const Vec3 now = lab.state(body).angular_velocity;
      EXPECT_NEAR(glm::dot(now, axis), spin.y, 0.02F * glm::length(spin));
      EXPECT_NEAR(glm::length(glm::cross(now, axis)), glm::length(Vec2(spin.x, spin.z)), 0.02F * glm::length(spin));
    }
  }
}

TEST(Mechanics, APendulumHasItsPeriod) {
  for (const JointKind kind : {JointKind::distance, JointKind::ball, JointKind::hinge}) {
    constexpr float length = 2;
    constexpr float swing = 0.1F;
    Lab lab(sleepless);
    const Vec3 start = length * Vec3(std::sin(swing), -std::cos(swing), 0);
    const Entity bob = lab.body({Shape::sphere(0.05F)}, start, {.angular_damping = 0});
    lab.world.add(bob,
                  Joint{.kind = kind, .anchor = kind == JointKind::distance ? Vec3(0) : -start, .axis = {0, 0, 1}});
    std::vector<float> crossings;
    float widest = 0;
    for (int step = 0; crossings.size() < 4 && step < 1000; ++step) {
      const float before = lab.position(bob).x;
      lab.run(1);
      const float after = lab.position(bob).x;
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
      Lab lab(sleepless);
      lab.fixed({.shape = Shape::box({100, 2, 100}), .friction = friction}, Vec3(0), tilt);
      const Entity box =
          lab.body({.shape = Shape::box({1, 0.4F, 1}), .friction = friction}, rotate(tilt, {0, 1.2F, 0}), {}, tilt);
      lab.run(60);
      const float before = glm::length(lab.state(box).velocity);
      lab.run(60);
      const float expected = std::max(g * (std::sin(angle) - friction * std::cos(angle)), 0.0F);
      EXPECT_NEAR(glm::length(lab.state(box).velocity) - before, expected, 0.002F + 0.02F * expected)
          << friction << " " << beyond;
    }
  }
}

TEST(Mechanics, ASlidingBallEndsUpRollingAtFiveSevenths) {
  Lab lab;
  lab.floor();
  const Entity ball = lab.body({Shape::sphere(0.3F)}, {0, 0.3F, 0}, {.velocity = {7, 0, 0}, .angular_damping = 0});
  lab.run(180);
  EXPECT_TRUE(is_near(lab.state(ball).velocity, {5, 0, 0}, 0.02F));
  EXPECT_TRUE(is_near(lab.state(ball).angular_velocity * 0.3F, {0, 0, -5}, 0.02F));
}

TEST(Mechanics, ABounceReachesTheSquareOfTheRestitution) {
  for (const Shape& shape : {Shape::sphere(0.5F), Shape::box(Vec3(1))}) {
    for (const float restitution : {0.0F, 0.5F, 0.8F, 1.0F}) {
      Lab lab;
      lab.floor();
      const Entity body = lab.body({.shape = shape, .restitution = restitution}, {0, 5.5F, 0});
      lab.run(63);
      float highest = 0;
      for (int step = 0; step < 80; ++step) {
        lab.run(1);
        highest = std::max(highest, lab.position(body).y - 0.5F);
      }
      EXPECT_NEAR(highest, 5 * restitution * restitution, 0.01F + 0.16F * restitution * restitution);
      EXPECT_LT(glm::length(lab.state(body).angular_velocity), 0.1F);
    }
  }
}

TEST(Mechanics, AHeadOnCollisionFollowsTheTextbook) {
  for (const float restitution : {0.0F, 0.5F, 1.0F}) {
    Lab lab(weightless);
    const Collider ball{.shape = Shape::sphere(0.5F), .restitution = restitution};
    const Entity light = lab.body(ball, {-2, 0, 0}, {.velocity = {6, 0, 0}, .mass = 1});
    const Entity heavy = lab.body(ball, {2, 0, 0}, {.velocity = {-1, 0, 0}, .mass = 3});
    lab.run(60);
    EXPECT_NEAR(lab.state(light).velocity.x, (3 - 21 * restitution) / 4, 0.01);
    EXPECT_NEAR(lab.state(heavy).velocity.x, (3 + 7 * restitution) / 4, 0.01);
  }
}

TEST(Mechanics, CollisionsOfAnyShapesKeepMomentumAndGainNoEnergy) {
  Random random(1);
  Lab lab(weightless);
  std::vector<Entity> bodies;
  for (int i = 0; i < 27; ++i) {
    const Vec3 position = 3.0F * Vec3(glm::ivec3(i % 3, i / 3 % 3, i / 9) - 1);
    const RigidBody body{.velocity = random.in_sphere() - position, .mass = random.uniform(1, 10)};
    bodies.push_back(
        lab.body({.shape = any_shape(random), .restitution = 0.3F, .reports_contacts = true}, position, body));
  }
  const auto totals = [&] {
    Vec4 sum(0);
    for (const Entity entity : bodies)
      sum += lab.state(entity).mass * Vec4(lab.state(entity).velocity, length_squared(lab.state(entity).velocity));
    return sum;
  };
  const Vec4 before = totals();
  lab.run(120);
  EXPECT_GT(lab.contacts.size(), 40);
  EXPECT_TRUE(is_near(totals(), before, 0.01F));
  EXPECT_LT(totals().w, before.w / 2);
}

TEST(Mechanics, AKinematicBodyCarriesAndPushesAndIsNotMoved) {
  Lab lab;
  const Entity belt =
      lab.body({Shape::box({10, 1, 10})}, Vec3(0), {.kind = BodyKind::kinematic, .velocity = {1, 0.5F, 0}});
  const Entity box = lab.body({}, {0, 1, 0});
  lab.run(120);
  EXPECT_TRUE(is_near(lab.position(belt), {2, 1, 0}, 1e-4F));
  EXPECT_TRUE(is_near(lab.state(box).velocity, {1, 0.5F, 0}, 1e-3F));
  EXPECT_NEAR(lab.position(box).y, 2, 2e-3);
}

TEST(Mechanics, ABodyWithAHundredContactsHoldsThemAll) {
  Lab lab;
  lab.floor();
  lab.body({Shape::box({14, 1, 14})}, {0, 0.5F, 0});
  std::vector<Entity> boxes(100);
  for (std::size_t i = 0; i < boxes.size(); ++i)
    boxes[i] = lab.body({}, Vec3(glm::ivec3(i % 10, 0, i / 10)) * 1.3F + Vec3(-6, 1.6F, -6));
  lab.run(90);
  for (const Entity box : boxes) EXPECT_NEAR(lab.position(box).y, 1.5F, 5e-3);
  EXPECT_EQ(physics_stats(lab.world).sleeping_bodies, 101);
}

TEST(Mechanics, LayersDecideWhatCollides) {
  Lab lab;
  lab.fixed({.shape = Shape::box({20, 1, 20}), .layers = 2, .collides_with = 1}, {0, -0.5F, 0});
  const Entity held = lab.body({}, {0, 1, 0});
  const Entity blind = lab.body({.collides_with = 1}, {3, 1, 0});
  const Entity unseen = lab.body({.layers = 4}, {6, 1, 0}, {.velocity = {0, -100, 0}});
  lab.run(60);
  EXPECT_NEAR(lab.position(held).y, 0.5F, 2e-3);
  EXPECT_LT(lab.position(blind).y, -3);
  EXPECT_LT(lab.position(unseen).y, -100);
}

TEST(Mechanics, ScalesAndParentsPlaceAShape) {
  Lab lab;
  const Entity group =
      lab.world.spawn(LocalTransform{{5, 1, 0}, axis_angle({0, 0, 1}, pi / 2), Vec3(2)}, WorldTransform{});
  const Entity shelf = lab.world.spawn(Collider{}, LocalTransform{.scale = {1, 10, 10}}, WorldTransform{});
  const Entity crate =
      lab.world.spawn(Collider{}, RigidBody{}, LocalTransform{.position = {2, 1, 0}}, WorldTransform{});
  lab.world.set_parent(shelf, group);
  lab.world.set_parent(crate, group);
  update_transforms(lab.world);
  lab.run(120);
  EXPECT_TRUE(is_near(lab.world.get<WorldTransform>(crate).position, {3, 3, 0}, 0.03F));
  EXPECT_TRUE(lab.state(crate).is_asleep());
}

}  // namespace
}  // namespace throng::test
