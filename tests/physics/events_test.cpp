#include "physics/lab.hpp"

#include <algorithm>
#include <cmath>

namespace throng::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(PhysicsEvents, AContactBeginsOnceLastsThroughSleepAndEndsWithItsEntity) {
  Lab lab;
  const Entity floor = lab.voxel_floor();
  const Entity box = lab.body({.reports_contacts = true}, {1, 2.5F, 2});
  lab.body({}, {5, 1, 5});
  lab.run(200);
  ASSERT_TRUE(lab.state(box).is_asleep());
  ASSERT_EQ(lab.contacts.size(), 1);
  const ContactEvent landing = lab.contacts[0];
  EXPECT_EQ(std::tuple(landing.phase, landing.first, landing.second), std::tuple(TouchPhase::began, floor, box));
  EXPECT_TRUE(is_near(landing.normal, {0, 1, 0}, 1e-4F));
  EXPECT_TRUE(is_near(landing.point, {1, 0, 2}, 0.71F));
  EXPECT_NEAR(landing.speed, std::sqrt(2 * g * 2), 0.2);

  lab.edit(box).wake();
  lab.run(100);
  EXPECT_EQ(lab.contacts.size(), 1);
  lab.world.destroy(box);
  lab.run(2);
  ASSERT_EQ(lab.contacts.size(), 2);
  EXPECT_EQ(std::tuple(lab.contacts[1].phase, lab.contacts[1].second), std::tuple(TouchPhase::ended, box));
}

TEST(PhysicsEvents, EachBounceBeginsAndEndsAndTheyComeInOrder) {
  Lab lab({}, 2);
  lab.fixed({.shape = Shape::box({200, 2, 200}), .restitution = 0.8F, .reports_contacts = true}, {0, -1, 0});
  for (int i = 0; i < 70; ++i) lab.body({Shape::sphere(0.5F)}, {static_cast<float>(i * 37 % 70) * 2 - 70, 3, 0});
  lab.run(130);
  ASSERT_EQ(lab.contacts.size(), 4 * 70);
  for (std::size_t i = 0; i < lab.contacts.size(); ++i) {
    EXPECT_EQ(lab.contacts[i].phase, i / 70 % 2 == 0 ? TouchPhase::began : TouchPhase::ended);
    EXPECT_EQ(lab.contacts[i].second.index(), 1 + i % 70);
  }
}

TEST(PhysicsEvents, ATriggerSeesWhatPassesAndWhatSleepsInIt) {
  Lab lab;
  lab.floor();
  const Entity high = lab.fixed({.shape = Shape::sphere(1), .is_trigger = true}, {0, 4, 0});
  const Entity low = lab.fixed({.shape = Shape::box(Vec3(2)), .is_trigger = true}, Vec3(0));
  const Entity box = lab.body({}, {0, 7, 0});
  lab.run(200);
  EXPECT_TRUE(is_near(lab.position(box), {0, 0.5F, 0}, 0.01F));
  EXPECT_TRUE(lab.state(box).is_asleep());
  EXPECT_THAT(std::exchange(lab.triggers, {}),
              ElementsAre(FieldsAre(TouchPhase::began, high, box), FieldsAre(TouchPhase::ended, high, box),
                          FieldsAre(TouchPhase::began, low, box)));
  std::swap(lab.world.get<LocalTransform>(high), lab.world.get<LocalTransform>(low));
  lab.run(100);
  EXPECT_THAT(std::exchange(lab.triggers, {}),
              ElementsAre(FieldsAre(TouchPhase::began, high, box), FieldsAre(TouchPhase::ended, low, box)));

  const Entity probe = lab.body({.collides_with = 1, .is_trigger = true}, {-3, 0.9F, 0},
                                {.kind = BodyKind::kinematic, .velocity = {3, 0, 0}});
  lab.run(120);
  EXPECT_THAT(lab.triggers,
              ElementsAre(FieldsAre(TouchPhase::began, probe, box), FieldsAre(TouchPhase::ended, probe, box)));
  EXPECT_TRUE(lab.state(box).is_asleep());
}

TEST(PhysicsFaults, EachIsNamedAndNoneSpreads) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  Lab lab;
  lab.floor();
  std::vector<std::pair<Entity, FaultKind>> expected;
  std::vector<Entity> bystanders;
  const auto add = [&](FaultKind kind, auto... components) {
    const Vec3 position(3 * static_cast<float>(expected.size()), 0.5F, 0);
    const Entity entity = lab.body({}, position);
    lab.world.add(entity, components...);
    expected.emplace_back(entity, kind);
    bystanders.push_back(lab.body({}, position + Vec3(0, 1, 0)));
    return entity;
  };
  add(FaultKind::motion, RigidBody{.velocity = {nan, 0, 0}});
  add(FaultKind::motion, RigidBody{.angular_velocity = {0, unlimited, 0}});
  add(FaultKind::motion, RigidBody{.force = {.turning = Vec3(nan)}});
  add(FaultKind::mass, Collider{.density = 0});
  add(FaultKind::mass, RigidBody{.mass = -1});
  add(FaultKind::mass, RigidBody{.linear_damping = nan});
  add(FaultKind::shape, Collider{Shape::box({1, 0, 1})});
  add(FaultKind::shape, Collider{Shape::sphere(nan)});
  add(FaultKind::shape, Collider{{ShapeKind::hull}});
  add(FaultKind::shape, Collider{Shape::voxels()});
  add(FaultKind::material, Collider{.friction = -1});
  add(FaultKind::placement, LocalTransform{.position = Vec3(nan)});
  add(FaultKind::placement, LocalTransform{.rotation = {0, Vec3(0)}});
  add(FaultKind::dynamic_surface, Collider{Shape::voxels()}, Voxels{});
  add(FaultKind::character, Character{});
  add(FaultKind::joint, Joint{.anchor = Vec3(nan)});
  add(FaultKind::joint, Joint{.lower = 1, .upper = 0});
  lab.world.remove<Collider>(add(FaultKind::no_collider, RigidBody{}));
  expected.emplace_back(lab.world.spawn(Collider{}, RigidBody{}, WorldTransform{.position = {0, 0, 9}}),
                        FaultKind::no_transform);

  lab.run(1);
  std::vector<std::pair<Entity, FaultKind>> found;
  found.reserve(lab.faults.size());
  for (const PhysicsFault& fault : lab.faults) found.emplace_back(fault.entity, fault.kind);
  EXPECT_EQ(found, expected);
  lab.run(120);
  for (const Entity entity : bystanders) EXPECT_TRUE(lab.state(entity).is_asleep() && lab.position(entity).y > 0.49F);
}

TEST(PhysicsFaults, DegenerateAndExtremeBodiesStayFinite) {
  Lab lab({.gravity = {0, -g, std::numeric_limits<float>::quiet_NaN()}, .substeps = 0});
  lab.floor();
  const Entity ball = lab.body({Shape::capsule(0.5F, 1)}, {0, 2, 0});
  const Entity squat = lab.body({Shape::capsule(0.5F, 0.2F)}, {3, 2, 0});
  for (const Shape& shape :
       {Shape::sphere(1), Shape::box(Vec3(1)), Shape::capsule(0.2F, 2), Shape::hull(corners_of_box(Vec3(1))).value()}) {
    for (const float mass : {min_body_mass, 1.0F, max_body_mass}) lab.body({shape}, {20, 1, 0}, {.mass = mass});
  }
  lab.body({Shape::box({1e-3F, 1e-3F, 50})}, {40, 1, 0}, {.angular_velocity = Vec3(1e14F)});
  lab.edit(lab.body({}, {60, 1, 0}, {.mass = min_body_mass})).add_impulse_at(Vec3(1e14F), {1, 0, 0});
  lab.run(200);
  EXPECT_NEAR(lab.position(ball).y, 0.5F, 0.01);
  EXPECT_NEAR(lab.position(squat).y, 0.5F, 0.01);
  EXPECT_TRUE(lab.faults.empty());
  lab.world.query<const RigidBody>().each([](const RigidBody& body) {
    EXPECT_LE(glm::length(body.velocity), 1.001F * max_body_speed);
    EXPECT_LE(glm::length(body.angular_velocity), 1.001F * max_body_spin);
  });
}

}  // namespace
}  // namespace throng::test
