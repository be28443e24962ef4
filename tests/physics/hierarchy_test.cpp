// Bodies and colliders that have parents.
#include "physics/simulation.hpp"

namespace throng::test {
namespace {

Entity as_child(Simulation& sim, Entity child, Entity parent) {
  sim.world.add(parent, WorldTransform{});
  sim.world.add(child, WorldTransform{});
  sim.world.set_parent(child, parent);
  return child;
}

/// Returns the positions of a car and of one of its wheels, after a drive of two seconds and a long stop.
std::array<Vec3, 2> drive(bool is_nested) {
  Simulation sim;
  sim.add_floor(1);
  const Vec3 start(5, 0.4F, 0);
  const Entity chassis = sim.add_body({Shape::box({3, 0.3F, 1})}, start);
  std::vector<Entity> wheels;
  for (const Vec3 position : {Vec3(1, 0, 1), Vec3(1, 0, -1), Vec3(-1, 0, 1), Vec3(-1, 0, -1)}) {
    const Entity wheel =
        wheels.emplace_back(sim.add_body({Shape::sphere(0.4F)}, is_nested ? position : start + position));
    sim.world.add(
        wheel, WorldTransform{},
        Joint{
            .kind = JointKind::hinge, .other = chassis, .axis = {0, 0, 1}, .motor_speed = -10, .motor_strength = 500});
    if (is_nested) as_child(sim, wheel, chassis);
  }
  sim.run(120);
  for (const Entity wheel : wheels) sim.world.get<Joint>(wheel).motor_speed = 0;
  sim.run(240);
  EXPECT_EQ(physics_stats(sim.world).sleeping_bodies, 5);
  return {sim.position(chassis), sim.world.get<WorldTransform>(wheels[0]).position};
}

TEST(Hierarchy, ACarDrivesTheSameWithItsWheelsAsChildren) {
  const std::array<Vec3, 2> apart = drive(false);
  const std::array<Vec3, 2> nested = drive(true);
  EXPECT_GT(apart[0].x, 10);
  EXPECT_TRUE(is_near(nested[0], apart[0], 0.02F));
  EXPECT_TRUE(is_near(nested[1], apart[1], 0.02F));
}

TEST(Hierarchy, NothingIsPushedByAColliderThatItCarries) {
  Simulation sim;
  sim.add_floor();
  const Entity crate = sim.add_body({}, {0, 1, 0});
  const Entity character =
      sim.world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, Character{}, LocalTransform{.position = {5, 1, 0}});
  for (const Entity parent : {crate, character})
    as_child(sim, sim.add_static({Shape::sphere(0.3F)}, {0.4F, 0.2F, 0}), parent);
  sim.run(120);
  EXPECT_TRUE(is_near(sim.position(crate), {0, 0.5F, 0}, 0.01F));
  EXPECT_TRUE(is_near(sim.position(character), {5, 0.91F, 0}, 0.01F));
  EXPECT_TRUE(sim.body(crate).is_asleep());
}

TEST(Hierarchy, NewChildrenAreInPlaceBeforeAnyPropagation) {
  Simulation sim;
  const Entity house = sim.world.spawn(LocalTransform{.position = {100, 0, 0}});
  const Entity post = as_child(sim, sim.add_static({Shape::box({0.1F, 2, 0.1F})}, {-0.5F, 0, 0}), house);
  for (const Entity other : {Entity(), post}) {
    const Vec3 position(0, other ? 0 : 3, 0);
    const Entity door = as_child(sim, sim.add_body({Shape::box({1, 2, 0.1F})}, position), house);
    sim.world.add(door, Joint{.kind = JointKind::hinge, .other = other, .anchor = {-0.5F, 0, 0}});
  }
  sim.run(60);
  const auto doors = sim.world.query<const LocalTransform, With<RigidBody>>();
  ASSERT_EQ(doors.count(), 2);
  doors.each([](const LocalTransform& door) {
    EXPECT_TRUE(is_near(door.position, {0, door.position.y > 1 ? 3 : 0, 0}, 0.01F));
  });
}

TEST(Hierarchy, ACharacterRidesItsParentAndWalksOnIt) {
  for (const BodyKind kind : {BodyKind::kinematic, BodyKind::animated}) {
    Simulation sim;
    const Entity cart = sim.add_body({Shape::box({10, 1, 10})}, {0, 3, 0}, {.kind = kind, .velocity = {7, 1, 0}});
    const Entity rider = as_child(sim,
                                  sim.world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, Character{.walk = {0, 0, 1}},
                                                  LocalTransform{.position = {0, 1.41F, 0}}),
                                  cart);
    const auto run = [&] {
      for (int step = 0; step < 120; ++step) {
        if (kind == BodyKind::animated) sim.world.get<LocalTransform>(cart).position += Vec3(7, 1, 0) * tick;
        sim.run(1);
      }
      return sim.world.hash();
    };
    sim.run(1);
    const Snapshot start = sim.world.snapshot();
    const std::uint64_t first = run();
    EXPECT_TRUE(is_near(sim.position(rider), {0, 1.41F, 2}, 0.03F));
    EXPECT_GT(sim.position(cart).x, 13.9F);
    EXPECT_THAT(sim.faults, testing::IsEmpty());
    sim.world.restore(start);
    EXPECT_EQ(run(), first);
  }
}

TEST(Hierarchy, FaultedChildrenOfAMovingParentDoNotDependOnTheCaches) {
  std::array<Simulation, 2> sims;
  for (Simulation& sim : sims) {
    const Entity cart = sim.add_body({}, {0, 0, 0}, {.kind = BodyKind::kinematic, .velocity = {1, 0, 0}});
    const Collider slab{Shape::box({4, 1, 4})};
    as_child(sim, sim.world.spawn(slab, Character{}, LocalTransform{.position = {0, 2, 0}}), cart);
    as_child(sim, sim.add_body(slab, {0, 2, 6}, {.mass = -1}), cart);
    as_child(sim, sim.world.spawn(slab, RigidBody{}, WorldTransform{.position = {0, 2, 12}}), cart);
    for (const float z : {0.0F, 6.0F, 12.0F}) sim.add_body({}, {0, 3, z});
  }
  for (int step = 0; step < 240; ++step) {
    sims[1].world.set_resource(ColliderIndex());
    for (Simulation& sim : sims) sim.run(1);
    ASSERT_EQ(sims[0].world.hash(), sims[1].world.hash()) << step;
  }
  EXPECT_EQ(sims[0].faults.size(), 3 * 240);
}

TEST(Hierarchy, ABodyUnderAMirroredParentIsSolidWhereItIsDrawn) {
  Simulation sim(no_gravity);
  const Entity mirror = sim.world.spawn(LocalTransform{{1, 2, 3}, axis_angle(Vec3(0, 1, 0), 0.4F), {1, 1, -1}});
  const Entity rod = as_child(sim,
                              sim.add_body({Shape::box({6, 0.2F, 0.2F})}, {0, 0, 2}, {.angular_velocity = {0, 0.5F, 1}},
                                           axis_angle(Vec3(0, 1, 0), 0.7F)),
                              mirror);
  for (int step = 0; step < 30; ++step) {
    sim.run(1);
    const Vec3 tip = sim.world.get<WorldTransform>(rod).transform_point({2.9F, 0, 0});
    ASSERT_EQ(sim.world.resource<ColliderIndex>().closest_point({tip}).distance, 0) << step;
  }
}

TEST(Hierarchy, CratesRideTheChildrenOfAKinematicBodyAsTheyRideTheBody) {
  for (const Vec3 velocity : {Vec3(0, 4, 0), Vec3(2, 0, 0), Vec3(-3, -7, 1), Vec3(0, 30, 0)}) {
    for (const BodyKind root_kind : {BodyKind::kinematic, BodyKind::animated}) {
      for (const bool is_deck_static : {true, false}) {
        Simulation sim;
        const Entity root = sim.add_body({Shape::sphere(0.1F)}, {0, -5, 0}, {.kind = root_kind});
        const Entity frame = as_child(sim, sim.world.spawn(LocalTransform{.position = {0, 5, 0}}), root);
        const Entity deck = as_child(sim, sim.add_static({Shape::box({6, 0.2F, 6})}, Vec3(0)), frame);
        if (!is_deck_static) sim.world.add(deck, RigidBody{.kind = BodyKind::kinematic});
        const Entity crate = sim.add_body({Shape::box(Vec3(0.5F))}, {1, 0.35F, 0});
        sim.run(60);
        for (int step = 0; step < 240; ++step) {
          const Vec3 now = velocity * std::min(static_cast<float>(step) / 120, 1.0F);
          if (root_kind == BodyKind::animated) sim.world.get<LocalTransform>(root).position += now * tick;
          sim.edit_body(root).velocity = now;
          sim.run(1);
        }
        EXPECT_TRUE(is_near(sim.position(crate) - sim.position(root), {1, 5.35F, 0}, 0.02F))
            << velocity.y << is_deck_static;
        EXPECT_EQ(sim.position(deck), Vec3(0));
      }
    }
  }
}

TEST(Hierarchy, ACarriedKinematicBodyKeepsItsOwnMotion) {
  Simulation sim;
  const Entity root =
      sim.add_body({Shape::sphere(0.1F)}, {0, -5, 0}, {.kind = BodyKind::kinematic, .velocity = {3, 0, 0}});
  const Entity deck = as_child(
      sim, sim.add_body({Shape::box({6, 0.2F, 6})}, {0, 5, 0}, {.kind = BodyKind::kinematic, .velocity = {0, 1, 0}}),
      root);
  const Entity crate = sim.add_body({}, {0, 0.6F, 0}, {.velocity = {3, 1, 0}});
  sim.run(120);
  EXPECT_TRUE(is_near(sim.position(deck), {0, 7, 0}, 1e-3F));
  EXPECT_EQ(sim.body(deck).velocity, Vec3(0, 1, 0));
  EXPECT_TRUE(is_near(sim.position(crate), {6, 2.6F, 0}, 0.01F));
}

}  // namespace
}  // namespace throng::test
