#include "physics/lab.hpp"

#include <cmath>

namespace throng::test {
namespace {

const Joint& joint_of(const Lab& lab, Entity holder) { return lab.world.get<Joint>(holder); }

TEST(Joints, EachKindLeavesOnlyItsOwnFreedom) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto kind = static_cast<JointKind>(seed % 5);
    Lab lab(weightless);
    const auto spawn = [&](Vec3 position) {
      const RigidBody body{
          .velocity = random.in_sphere(), .angular_velocity = 2.0F * random.in_sphere(), .mass = random.uniform(1, 5)};
      const Shape shape = any_shape(random);
      return lab.body({shape}, position, body, any_rotation(random));
    };
    const Entity other = spawn(Vec3(0));
    const Entity body = spawn({1.5F, 0, 0});
    const Joint joint{
        .kind = kind, .body = body, .other = other, .anchor = random.in_sphere(), .axis = random.on_sphere()};
    lab.world.spawn(joint);
    const auto relative = [&] {
      return RigidTransform{lab.position(other), lab.place(other).rotation}.inverse() *
             RigidTransform{lab.position(body), lab.place(body).rotation};
    };
    const auto momentum = [&] {
      return lab.state(body).velocity * lab.state(body).mass + lab.state(other).velocity * lab.state(other).mass;
    };
    const RigidTransform before = relative();
    const Vec3 first_momentum = momentum();
    lab.run(90);

    const RigidTransform after = relative();
    const Vec3 anchor = before.transform_point(joint.anchor);
    const Vec3 axis = before.transform_direction(joint.axis);
    const Vec3 moved = after.transform_point(joint.anchor) - anchor;
    const float turned =
        glm::length(after.transform_direction(Vec3(1, 0, 0)) - before.transform_direction(Vec3(1, 0, 0))) +
        glm::length(after.transform_direction(Vec3(0, 1, 0)) - before.transform_direction(Vec3(0, 1, 0)));
    EXPECT_TRUE(is_near(momentum(), first_momentum, 1e-3F));
    EXPECT_EQ(turned < 5e-3F, kind == JointKind::fixed || kind == JointKind::slider) << turned;
    if (kind == JointKind::distance) {
      EXPECT_NEAR(glm::length(anchor + moved), glm::length(anchor), 3e-3);
    } else {
      EXPECT_TRUE(is_near(moved, kind == JointKind::slider ? axis * glm::dot(moved, axis) : Vec3(0), 5e-3F));
    }
    if (kind == JointKind::hinge) {
      EXPECT_TRUE(is_near(after.transform_direction(joint.axis), axis, 5e-3F));
    }
  }
}

TEST(Joints, AHingeStopsAtItsLimitsAndReportsItsLoad) {
  for (const float side : {-1.0F, 1.0F}) {
    Lab lab(sleepless);
    const Entity arm = lab.body({Shape::box({1, 0.1F, 0.1F})}, {2 * side, 0, 0}, {.mass = 3});
    lab.world.add(
        arm,
        Joint{
            .kind = JointKind::hinge, .anchor = {-2 * side, 0, 0}, .axis = {0, 0, 1}, .lower = -0.5F, .upper = 0.25F});
    lab.run(180);
    const float angle = side > 0 ? -0.5F : 0.25F;
    EXPECT_NEAR(joint_of(lab, arm).position, angle, 2e-3);
    EXPECT_TRUE(is_near(lab.position(arm), 2 * side * Vec3(std::cos(angle), std::sin(angle), 0), 5e-3F));
    EXPECT_TRUE(is_near(joint_of(lab, arm).force, {0, 3 * g, 0}, 0.1F));
    EXPECT_TRUE(is_near(joint_of(lab, arm).torque, {0, 0, 3 * g * lab.position(arm).x}, 0.3F));
  }
}

TEST(Joints, AMotorHasItsSpeedAndNoMoreThanItsStrength) {
  Lab lab(weightless);
  const Entity wheel = lab.body({Shape::sphere(1)}, Vec3(0), {.mass = 10, .angular_damping = 0});
  lab.world.add(wheel, Joint{.kind = JointKind::hinge, .motor_speed = 5, .motor_strength = 8});
  lab.run(60);
  EXPECT_NEAR(lab.state(wheel).angular_velocity.y, 8 / (0.4F * 10), 0.01);
  lab.run(120);
  EXPECT_NEAR(lab.state(wheel).angular_velocity.y, 5, 1e-3);
}

TEST(Joints, ASliderLiftsToItsLimitSleepsAndWakesForANewSpeed) {
  Lab lab;
  const Entity lift = lab.body({}, Vec3(0), {.mass = 10});
  lab.world.add(lift,
                Joint{.kind = JointKind::slider, .lower = -1, .upper = 2, .motor_speed = 2, .motor_strength = 500});
  lab.run(150);
  EXPECT_NEAR(lab.position(lift).y, 2, 5e-3);
  EXPECT_TRUE(lab.state(lift).is_asleep());
  lab.world.get<Joint>(lift).motor_speed = -2;
  lab.run(150);
  EXPECT_NEAR(joint_of(lab, lift).position, -1, 5e-3);
}

TEST(Joints, ARopeIsSlackUntilItIsTautAndASpringHasItsFrequency) {
  Lab lab(sleepless);
  const Entity on_rope = lab.body({}, {0, -1, 0});
  lab.world.add(on_rope, Joint{.kind = JointKind::distance, .upper = 3});
  const Entity on_spring = lab.body({}, {5, -1, 0});
  lab.world.add(
      on_spring,
      Joint{.kind = JointKind::distance, .other_anchor = {5, 0, 0}, .spring_frequency = 1, .spring_damping = 0});
  lab.run(30);
  EXPECT_NEAR(lab.position(on_rope).y, -1 - g / 8, 0.02);
  EXPECT_NEAR(lab.position(on_spring).y, -1 - 2 * g / (4 * pi * pi), 0.02);
  lab.run(30);
  EXPECT_NEAR(lab.position(on_rope).y, -3, 5e-3);
  EXPECT_NEAR(lab.position(on_spring).y, -1, 0.03);
}

TEST(Joints, AChainHoldsAWeightAndFallsWhenALinkIsDestroyed) {
  Lab lab;
  std::vector<Entity> links;
  for (int i = 0; i < 20; ++i) {
    const Entity link = lab.body({Shape::capsule(0.1F, 0.6F)}, {0.5F * static_cast<float>(i) + 0.25F, 0, 0},
                                 {.mass = i == 19 ? 10.0F : 1, .linear_damping = 1}, axis_angle({0, 0, 1}, pi / 2));
    lab.world.add(
        link,
        Joint{.kind = JointKind::ball, .other = links.empty() ? Entity() : links.back(), .anchor = {0, 0.25F, 0}});
    links.push_back(link);
  }
  for (int second = 0; second < 20; ++second) {
    lab.run(60);
    EXPECT_LT(glm::length(lab.position(links.back())), 10.1F);
  }
  EXPECT_NEAR(lab.position(links.back()).y, -9.75F, 0.15);
  EXPECT_TRUE(lab.state(links.back()).is_asleep());
  lab.world.destroy(links[5]);
  lab.run(60);
  EXPECT_LT(lab.position(links.back()).y, -12);
  EXPECT_NEAR(lab.position(links[4]).y, -2.25F, 0.05);
}

TEST(Joints, TiedBodiesCollideOnlyIfAsked) {
  for (const bool collide : {false, true}) {
    Lab lab;
    const Entity base = lab.fixed({}, Vec3(0));
    const Entity box = lab.body({}, {0, 2, 0});
    lab.world.add(box, Joint{.kind = JointKind::slider, .other = base, .lower = -4, .bodies_collide = collide});
    lab.run(120);
    EXPECT_NEAR(lab.position(box).y, collide ? 1 : -2, 5e-3);
  }
}

TEST(Joints, ASlowMotorKeepsItsBodyAwake) {
  Lab lab;
  const Entity lift = lab.body({}, Vec3(0));
  lab.world.add(lift, Joint{.kind = JointKind::slider, .motor_speed = 0.02F, .motor_strength = 1e5F});
  lab.run(300);
  EXPECT_NEAR(lab.position(lift).y, 0.1F, 0.005F);
}

TEST(Joints, AHingeCountsItsTurnsToALimitThatIsFarOff) {
  for (const float lower : {-4.0F, -std::numeric_limits<float>::infinity()}) {
    Lab lab(weightless);
    const Entity winch = lab.body({}, Vec3(0));
    lab.world.add(
        winch, Joint{.kind = JointKind::hinge, .lower = lower, .upper = 15, .motor_speed = 10, .motor_strength = 1e4F});
    lab.run(200);
    EXPECT_NEAR(lab.world.get<Joint>(winch).position, 15, 0.02F);
    EXPECT_TRUE(is_near(rotate(lab.place(winch).rotation, {1, 0, 0}), {std::cos(15.0F), 0, -std::sin(15.0F)}, 0.02F));
  }
}

TEST(Joints, AnEndWithoutAColliderIsAFault) {
  Lab lab;
  const Entity body = lab.body({}, Vec3(0));
  lab.world.add(body, Joint{.other = lab.world.spawn(LocalTransform{})});
  lab.run(1);
  ASSERT_EQ(lab.faults.size(), 1);
  EXPECT_EQ(lab.faults[0].kind, FaultKind::joint);
}

}  // namespace
}  // namespace throng::test
