#include "physics/lab.hpp"

namespace throng::test {
namespace {

Entity as_child(Lab& lab, Entity child, Entity parent) {
  lab.world.add(parent, WorldTransform{});
  lab.world.add(child, WorldTransform{});
  lab.world.set_parent(child, parent);
  return child;
}

/// Where a car and one of its wheels are after a drive of two seconds and a long stop.
std::array<Vec3, 2> drive(bool is_nested) {
  Lab lab;
  lab.floor(1);
  const Vec3 start(5, 0.4F, 0);
  const Entity chassis = lab.body({Shape::box({3, 0.3F, 1})}, start);
  std::vector<Entity> wheels;
  for (const Vec3 place : {Vec3(1, 0, 1), Vec3(1, 0, -1), Vec3(-1, 0, 1), Vec3(-1, 0, -1)}) {
    const Entity wheel = wheels.emplace_back(lab.body({Shape::sphere(0.4F)}, is_nested ? place : start + place));
    lab.world.add(
        wheel, WorldTransform{},
        Joint{
            .kind = JointKind::hinge, .other = chassis, .axis = {0, 0, 1}, .motor_speed = -10, .motor_strength = 500});
    if (is_nested) as_child(lab, wheel, chassis);
  }
  lab.run(120);
  for (const Entity wheel : wheels) lab.world.get<Joint>(wheel).motor_speed = 0;
  lab.run(240);
  EXPECT_EQ(physics_stats(lab.world).sleeping_bodies, 5);
  return {lab.position(chassis), lab.world.get<WorldTransform>(wheels[0]).position};
}

TEST(Nesting, ACarDrivesTheSameWithItsWheelsAsChildren) {
  const std::array<Vec3, 2> apart = drive(false);
  const std::array<Vec3, 2> nested = drive(true);
  EXPECT_GT(apart[0].x, 10);
  EXPECT_TRUE(is_near(nested[0], apart[0], 0.02F));
  EXPECT_TRUE(is_near(nested[1], apart[1], 0.02F));
}

TEST(Nesting, NothingIsPushedByAColliderThatItCarries) {
  Lab lab;
  lab.floor();
  const Entity crate = lab.body({}, {0, 1, 0});
  const Entity walker =
      lab.world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, Character{}, LocalTransform{.position = {5, 1, 0}});
  for (const Entity parent : {crate, walker}) as_child(lab, lab.fixed({Shape::sphere(0.3F)}, {0.4F, 0.2F, 0}), parent);
  lab.run(120);
  EXPECT_TRUE(is_near(lab.position(crate), {0, 0.5F, 0}, 0.01F));
  EXPECT_TRUE(is_near(lab.position(walker), {5, 0.91F, 0}, 0.01F));
  EXPECT_TRUE(lab.state(crate).is_asleep());
}

TEST(Nesting, NewChildrenAreInPlaceBeforeAnyPropagation) {
  Lab lab;
  const Entity house = lab.world.spawn(LocalTransform{.position = {100, 0, 0}});
  const Entity post = as_child(lab, lab.fixed({Shape::box({0.1F, 2, 0.1F})}, {-0.5F, 0, 0}), house);
  for (const Entity other : {Entity(), post}) {
    const Vec3 place(0, other ? 0 : 3, 0);
    const Entity door = as_child(lab, lab.body({Shape::box({1, 2, 0.1F})}, place), house);
    lab.world.add(door, Joint{.kind = JointKind::hinge, .other = other, .anchor = {-0.5F, 0, 0}});
  }
  lab.run(60);
  lab.world.query<const LocalTransform, With<RigidBody>>().each(
      [](const LocalTransform& door) { EXPECT_NEAR(door.position.x, 0, 0.01F); });
}

}  // namespace
}  // namespace throng::test
