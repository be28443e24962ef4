// Ball limits and motors, drives, soft welds and breaking, against closed forms and against the bodies' own poses.
#include "physics/joints/joint_definition.hpp"
#include "physics/joints/joint_drawing.hpp"
#include "physics/math.hpp"
#include "physics/simulation.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace throng::test {
namespace {

using detail::physics::solver_state_of;

/// A sphere of 10 kg whose moment of inertia is 4 kg m².
Entity add_flywheel(Simulation& sim, const Joint& joint, Vec3 spin = Vec3(0), Quat rotation = {1, Vec3(0)}) {
  const Entity wheel =
      sim.add_body({Shape::sphere(1)}, Vec3(0), {.angular_velocity = spin, .mass = 10, .angular_damping = 0}, rotation);
  sim.world.add(wheel, joint);
  return wheel;
}

float angle_between_rotations(const Quat& one, const Quat& other) {
  const Quat difference = one * detail::physics::conjugate(other);
  return 2 * std::atan2(glm::length(Vec3(difference.x, difference.y, difference.z)), std::abs(difference.w));
}

TEST(BallJoints, StayWithinTheirConeAndTwistAndReachBoth) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Simulation sim(no_gravity);
    const Quat first = random_rotation(random);
    const Entity other = sim.add_body({Shape::box(Vec3(1))}, Vec3(0), {.mass = 5}, first);
    const Entity body = sim.add_body({Shape::box({0.6F, 1, 0.8F})}, {1, 0, 0}, {.mass = 2}, first);
    const Joint joint{.kind = JointKind::ball,
                      .other = other,
                      .anchor = 0.5F * random.in_sphere(),
                      .axis = random.on_sphere(),
                      .lower = random.uniform(-1, 0),
                      .upper = random.uniform(0, 1),
                      .swing_limit = seed == 0 ? 0 : random.uniform(0.1F, 1.5F)};
    sim.world.add(body, joint);
    const Vec3 across = glm::normalize(glm::cross(joint.axis, random.on_sphere()));
    const float side = seed % 2 == 0 ? 1 : -1;
    float swing = 0;
    float twist = 0;
    for (int step = 0; step < 150; ++step) {
      const Vec3 torque = rotate(sim.transform(other).rotation, 8.0F * across) +
                          rotate(sim.transform(body).rotation, 8 * side * joint.axis);
      sim.edit_body(body).add_torque(torque -
                                     2.0F * (sim.body(body).angular_velocity - sim.body(other).angular_velocity));
      sim.edit_body(other).add_torque(-sim.body(body).force.turning);
      sim.run(1);
      const Quat relative = detail::physics::conjugate(sim.transform(other).rotation) * sim.transform(body).rotation;
      swing = std::acos(std::min(glm::dot(rotate(relative, joint.axis), joint.axis), 1.0F));
      twist = 2 * std::atan(glm::dot(Vec3(relative.x, relative.y, relative.z), joint.axis) / relative.w);
      ASSERT_LT(swing, joint.swing_limit + 0.02F);
      ASSERT_TRUE(twist > joint.lower - 0.02F && twist < joint.upper + 0.02F) << twist;
    }
    EXPECT_NEAR(swing, joint.swing_limit, 5e-3);
    EXPECT_NEAR(twist, side > 0 ? joint.upper : joint.lower, 5e-3);
    EXPECT_NEAR(sim.world.get<Joint>(body).position, twist, 1e-4);
  }
}

TEST(BallJoints, AConeHoldsAnArmUpAndReportsTheTorque) {
  Simulation sim(no_sleep);
  const Entity arm = sim.add_body({Shape::box({1, 0.1F, 0.1F})}, {2, 0, 0}, {.mass = 3});
  sim.world.add(arm, Joint{.kind = JointKind::ball, .anchor = {-2, 0, 0}, .axis = {1, 0, 0}, .swing_limit = 0.5F});
  sim.run(90);
  EXPECT_TRUE(is_near(sim.position(arm), 2.0F * Vec3(std::cos(0.5F), -std::sin(0.5F), 0), 5e-3F));
  EXPECT_TRUE(is_near(sim.world.get<Joint>(arm).force, {0, 3 * g, 0}, 0.1F));
  EXPECT_TRUE(is_near(sim.world.get<Joint>(arm).torque, {0, 0, 3 * g * sim.position(arm).x}, 0.3F));
}

TEST(BallJoints, AMotorHasItsVelocityInTheRestFrameAndNoMoreThanItsStrength) {
  Simulation sim(no_gravity);
  const Quat rest = axis_angle({0, 0, 1}, pi / 2);
  const Vec3 velocity(3, 0, 4);
  const Entity wheel =
      add_flywheel(sim, {.kind = JointKind::ball, .motor_strength = 8, .motor_velocity = velocity}, Vec3(0), rest);
  sim.run(60);
  EXPECT_TRUE(is_near(sim.body(wheel).angular_velocity, rotate(rest, velocity) * (2.0F / 5), 0.01F));
  sim.run(120);
  EXPECT_TRUE(is_near(sim.body(wheel).angular_velocity, rotate(rest, velocity), 1e-3F));
}

TEST(BallJoints, ASlowMotorKeepsItsBodyAwake) {
  Simulation sim;
  const Entity wheel =
      add_flywheel(sim, {.kind = JointKind::ball, .motor_strength = 50, .motor_velocity = {0, 0.01F, 0}});
  sim.run(120);
  EXPECT_NEAR(angle_between_rotations(sim.transform(wheel).rotation, {1, Vec3(0)}), 0.02, 1e-3);
}

TEST(Joints, AMotorSeesTheWholeInertiaOfASmallBodyOnALongArm) {
  for (const JointKind kind : {JointKind::hinge, JointKind::ball}) {
    Simulation sim(no_gravity);
    const Entity bob = sim.add_body({Shape::sphere(0.05F)}, {3, 0, 0}, {.mass = 2, .angular_damping = 0});
    sim.world.add(bob, Joint{.kind = kind,
                             .anchor = {-3, 0, 0},
                             .motor_speed = 0.5F,
                             .motor_strength = 1e5F,
                             .motor_velocity = {0, 0.5F, 0}});
    sim.run(2);
    EXPECT_NEAR(glm::length(sim.body(bob).velocity), 1.5, 0.01);
    sim.run(60);
    EXPECT_NEAR(glm::length(sim.position(bob)), 3, 1e-3);
    EXPECT_NEAR(sim.body(bob).angular_velocity.y, 0.5, 1e-3);
  }
}

TEST(Joints, AFastWheelStaysOnItsAxleAndCountsItsAngle) {
  Simulation sim(no_sleep);
  const Entity wheel =
      add_flywheel(sim, {.kind = JointKind::hinge, .anchor = {0, 0, 1}, .axis = {0, 0, 1}, .lower = -1}, {0, 0, 150});
  sim.run(60);
  EXPECT_TRUE(is_near(sim.position(wheel), Vec3(0), 2e-3F));
  EXPECT_NEAR(sim.world.get<Joint>(wheel).position, 150, 0.1);
  EXPECT_TRUE(is_near(rotate(sim.transform(wheel).rotation, {0, 0, 1}), {0, 0, 1}, 2e-3F));
}

TEST(JointDrives, FollowTheDampedOscillatorOnEveryKind) {
  for (const JointKind kind : {JointKind::hinge, JointKind::slider, JointKind::distance, JointKind::ball}) {
    SCOPED_TRACE(static_cast<int>(kind));
    Simulation sim(no_gravity);
    const float start = kind == JointKind::distance ? 2 : 0;
    const JointDrive drive{
        .frequency = 1, .damping = 0.3F, .target = start + 0.8F, .target_rotation = axis_angle({0, 1, 0}, 0.8F)};
    const Entity wheel = add_flywheel(sim, {.kind = kind, .other_anchor = {0, -2, 0}, .drive = drive});
    const float decay = 2 * pi * drive.damping;
    const float omega = 2 * pi * std::sqrt(1 - drive.damping * drive.damping);
    for (int step = 1; step <= 90; ++step) {
      sim.run(1);
      const float t = static_cast<float>(step) * tick;
      const float left = std::exp(-decay * t) * (std::cos(omega * t) + decay / omega * std::sin(omega * t));
      ASSERT_NEAR(sim.world.get<Joint>(wheel).position, drive.target - 0.8F * left, 0.02) << step;
    }
  }
}

TEST(JointDrives, StopAtHardLimitsAndAtTheirStrength) {
  for (const JointKind kind : {JointKind::hinge, JointKind::slider, JointKind::ball}) {
    Simulation sim(no_gravity);
    const JointDrive drive{.frequency = 10, .strength = 8, .target = 2, .target_rotation = axis_angle({0, 1, 0}, 2)};
    const Entity wheel = add_flywheel(sim, {.kind = kind, .lower = -1, .upper = 0.5F, .drive = drive});
    sim.run(30);
    const float acceleration = kind == JointKind::slider ? 0.8F : 2;
    EXPECT_NEAR(sim.world.get<Joint>(wheel).position, acceleration / 8, 5e-3);
    sim.run(90);
    EXPECT_NEAR(sim.world.get<Joint>(wheel).position, 0.5, 1e-3);
  }
}

TEST(JointDrives, TurnABallJointToAnyRotationAndWakeForANewOne) {
  Random random(3);
  Simulation sim({.gravity = Vec3(0)});
  const Quat rest = random_rotation(random);
  const Entity body = sim.add_body({Shape::box({0.2F, 1, 0.4F})}, Vec3(0), {}, rest);
  sim.world.add(body, Joint{.kind = JointKind::ball, .anchor = {0, 0.5F, 0}, .drive = {.frequency = 4}});
  for (int round = 0; round < 5; ++round) {
    const Quat target = random_rotation(random);
    sim.world.get<Joint>(body).drive.target_rotation = target;
    sim.run(90);
    EXPECT_LT(angle_between_rotations(sim.transform(body).rotation, rest * target), 2e-3);
    EXPECT_TRUE(sim.body(body).is_asleep());
  }
}

TEST(JointDrives, AHingeWithoutLimitsTakesTheShorterWay) {
  Simulation sim(no_gravity);
  const Entity wheel = add_flywheel(sim, {.kind = JointKind::hinge, .drive = {.frequency = 5, .target = 2 * pi - 1}});
  sim.run(2);
  EXPECT_LT(sim.body(wheel).angular_velocity.y, 0);
  sim.run(40);
  EXPECT_NEAR(sim.world.get<Joint>(wheel).position, -1, 1e-3);
}

TEST(Joints, ASoftWeldSagsAsItsSpringSays) {
  Simulation sim(no_sleep);
  const Entity soft = add_flywheel(sim, {.spring_frequency = 2, .spring_damping = 1}, {3, 0, 0});
  sim.run(5);
  EXPECT_NEAR(angle_between_rotations(sim.transform(soft).rotation, {1, Vec3(0)}), 3 / (4 * pi) / std::exp(1.0F), 8e-3);
  sim.run(90);
  EXPECT_NEAR(sim.position(soft).y, -g / (16 * pi * pi), 1e-3);
  EXPECT_LT(angle_between_rotations(sim.transform(soft).rotation, {1, Vec3(0)}), 1e-3);
}

TEST(Joints, AFilterOnlyKeepsItsEndsFromColliding) {
  Simulation sim;
  const Entity box = sim.add_body({}, {0, 0.5F, 0});
  sim.world.add(box, Joint{.kind = JointKind::filter, .other = sim.add_floor()});
  sim.run(60);
  EXPECT_NEAR(sim.body(box).velocity.y, -g, 1e-3);
}

TEST(BreakingJoints, HoldBelowTheirLoadAndSendSortedEventsAboveIt) {
  Simulation sim;
  std::vector<Entity> arms;
  std::vector<Entity> holders;
  for (int i = 0; i < 4; ++i) {
    const float margin = i < 2 ? 1.05F : 0.95F;
    arms.push_back(sim.add_body({}, {0, 0, 2 * i}, {.mass = 10}));
    const Joint joint{.body = arms.back(),
                      .anchor = {-2, 0, 0},
                      .break_force = i % 2 == 0 ? margin * 10 * g : unlimited,
                      .break_torque = i % 2 == 1 ? margin * 20 * g : unlimited};
    holders.push_back(i == 2 ? sim.world.spawn(joint, LocalTransform{}) : sim.world.spawn(joint));
  }
  std::vector<JointBreakEvent> events;
  for (int step = 0; step < 60; ++step) {
    sim.run(1);
    for (const JointBreakEvent& event : sim.world.events<JointBreakEvent>()) events.push_back(event);
  }
  ASSERT_EQ(events.size(), 2);
  for (std::size_t i = 0; i < 2; ++i) {
    EXPECT_TRUE(events[i].joint == holders[i + 2] && events[i].body == arms[i + 2] && !events[i].other);
    EXPECT_TRUE(is_near(events[i].force, {0, 10 * g, 0}, 5));
    EXPECT_TRUE(is_near(events[i].torque, {0, 0, 20 * g}, 10));
    EXPECT_TRUE(sim.world.has<Joint>(holders[i]) && !sim.world.has<Joint>(holders[i + 2]));
    EXPECT_NEAR(sim.position(arms[i]).y, 0, 1e-3);
    EXPECT_LT(sim.position(arms[i + 2]).y, -4);
  }

  ASSERT_TRUE(sim.body(arms[0]).is_asleep());
  sim.world.get<Joint>(holders[0]).break_force = 50;
  sim.run(1);
  EXPECT_FALSE(sim.world.has<Joint>(holders[0]));
}

TEST(BreakingJoints, ABlowKeepsTheMomentumThatTheJointCouldNotTake) {
  for (const JointKind kind :
       {JointKind::fixed, JointKind::ball, JointKind::hinge, JointKind::slider, JointKind::distance}) {
    Simulation sim(no_gravity);
    const Entity wheel = add_flywheel(sim, {.kind = kind, .other_anchor = {-2, 0, 0}, .break_force = 600});
    sim.run(2);
    sim.edit_body(wheel).add_impulse({100, 0, 0});
    sim.run(2);
    EXPECT_FALSE(sim.world.has<Joint>(wheel));
    EXPECT_NEAR(sim.body(wheel).velocity.x, (100 - 600 * tick) / 10, 0.01);
  }
}

TEST(Joints, EachNewFieldIsValidatedAndChangesTheChecksum) {
  namespace inner = detail::physics;
  const std::vector<std::function<float&(Joint&)>> fields{[](Joint& j) -> float& { return j.swing_limit; },
                                                          [](Joint& j) -> float& { return j.motor_velocity.z; },
                                                          [](Joint& j) -> float& { return j.drive.frequency; },
                                                          [](Joint& j) -> float& { return j.drive.damping; },
                                                          [](Joint& j) -> float& { return j.drive.strength; },
                                                          [](Joint& j) -> float& { return j.drive.target; },
                                                          [](Joint& j) -> float& { return j.break_force; },
                                                          [](Joint& j) -> float& { return j.drive.target_rotation.x; },
                                                          [](Joint& j) -> float& { return j.break_torque; },
                                                          [](Joint& j) -> float& { return j.rest_rotation.y; }};
  for (const auto& field : fields) {
    Joint joint;
    field(joint) = 0.25F;
    EXPECT_TRUE(inner::is_valid(joint));
    EXPECT_NE(inner::checksum_of(joint, {}), inner::checksum_of({}, {}));
    for (const float bad : {std::nanf(""), -unlimited}) {
      field(joint) = bad;
      EXPECT_FALSE(inner::is_valid(joint));
    }
  }
}

TEST(Joints, AnyWarmStartOrExtremeSettingLeavesEverythingFinite) {
  const std::array extremes{0.0F, 1e-30F, 1.0F, 1e6F};
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto extreme = [&] { return extremes[random.below(4)]; };
    Simulation sim;
    const Entity other = sim.add_body({}, {1, 0, 0}, {.mass = 1e-3F + extreme(), .can_turn = random.chance(0.7F)});
    const Entity body = sim.add_body({}, Vec3(0), {.mass = 1e-3F + extreme(), .can_turn = random.chance(0.7F)});
    Joint joint{.kind = static_cast<JointKind>(seed % 6),
                .other = other,
                .anchor = random.in_sphere(),
                .lower = -extreme(),
                .upper = extreme(),
                .motor_strength = random.chance(0.3F) ? unlimited : extreme(),
                .spring_frequency = extreme(),
                .spring_damping = extreme(),
                .swing_limit = extreme(),
                .motor_velocity = random.on_sphere(),
                .drive = {.frequency = extreme(), .damping = extreme(), .target = 1},
                .position = std::nanf(""),
                .force = Vec3(std::nanf("")),
                .torque = Vec3(unlimited),
                .attached = true};
    solver_state_of(joint).loads.fill(seed % 4 == 0 ? -unlimited : std::nanf(""));
    sim.world.add(body, joint);
    sim.run(10);
    ASSERT_TRUE(sim.faults.empty());
    const Joint& after = sim.world.get<Joint>(body);
    EXPECT_TRUE(joint.kind == JointKind::filter || std::isfinite(after.position + after.force.x + after.torque.y));
    EXPECT_LT(glm::length(sim.position(body)), 1e3);
  }
}

TEST(Joints, DrawTheirLimits) {
  const auto reaches = [](const Joint& joint, const auto& is_wanted) {
    const DebugDraw draw = DebugDraw::create();
    detail::physics::draw_joint(joint, {}, {}, draw);
    std::vector<LineEnd> ends;
    draw.take(ends);
    return std::ranges::count_if(ends, [&](const LineEnd& end) { return is_wanted(end.position); });
  };
  const auto is_on_cone = [](Vec3 p) { return std::abs(p.y - glm::length(p) * std::cos(0.7F)) < 1e-4F && p.y > 0; };
  EXPECT_GT(reaches({.kind = JointKind::ball, .swing_limit = 0.7F}, is_on_cone), 8);
  EXPECT_EQ(reaches({.kind = JointKind::ball}, is_on_cone), 0);
  EXPECT_EQ(reaches({.kind = JointKind::slider, .upper = 3}, [](Vec3 p) { return p == Vec3(0, 3, 0); }), 1);

  // A hinge about y measures from -z.
  const auto is_at = [](float angle) {
    return [=](Vec3 p) { return is_near(p, -0.25F * Vec3(std::sin(angle), 0, std::cos(angle)), 1e-4F); };
  };
  EXPECT_GT(reaches({.kind = JointKind::hinge, .lower = -0.3F, .upper = 1}, is_at(1)), 0);
  EXPECT_EQ(reaches({.kind = JointKind::hinge, .lower = -0.3F, .upper = 1}, is_at(-1)), 0);
}

}  // namespace
}  // namespace throng::test
