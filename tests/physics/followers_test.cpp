// What rides on colliders that move through the hierarchy. A rider must keep its place on its deck.
#include "physics/character/characters.hpp"

namespace throng::test {
namespace {

/// How a deck is simulated. It is static if it has no kind.
using DeckKind = std::optional<BodyKind>;
constexpr std::array<DeckKind, 3> deck_kinds{std::nullopt, BodyKind::kinematic, BodyKind::animated};

Entity add_child(Simulation& sim, Entity parent, Vec3 position, const Shape& shape, DeckKind kind) {
  const Entity child =
      sim.world.spawn(Collider{.shape = shape, .friction = 1}, LocalTransform{.position = position}, WorldTransform{});
  if (kind) sim.world.add(child, RigidBody{.kind = *kind});
  sim.world.add(parent, WorldTransform{});
  sim.world.set_parent(child, parent);
  return child;
}

/// A thin deck with a crate and a character on it.
struct LoadedDeck {
  LoadedDeck(Simulation& simulation, Entity parent, Vec3 position, DeckKind kind)
      : sim(simulation), deck(add_child(sim, parent, position, Shape::box({4, 0.1F, 4}), kind)) {
    update_transforms(sim.world);
    const Vec3 top = sim.world.get<const WorldTransform>(deck).position + Vec3(0, 0.05F, 0);
    crate = sim.add_body({.shape = Shape::box({0.6F, 0.3F, 0.6F}), .friction = 1}, top + Vec3(1, 0.15F, 0));
    rider = spawn_character(sim, top + Vec3(-1, 0, 0));
  }

  /// Whether both are drawn where they began on the deck.
  [[nodiscard]] testing::AssertionResult has_its_load(float tolerance) const {
    const WorldTransform to_deck = sim.world.get<const WorldTransform>(deck).inverse();
    testing::AssertionResult result = is_near(to_deck.transform_point(sim.position(crate)), {1, 0.2F, 0}, tolerance);
    return result ? is_near(to_deck.transform_point(sim.position(rider)), {-1, 0.96F, 0}, 0.01F) : result;
  }

  Simulation& sim;
  Entity deck;
  Entity crate;
  Entity rider;
};

/// Moves a kinematic or an animated body through the next step.
void drive_body(Simulation& sim, Entity body, Vec3 velocity, float yaw_rate) {
  if (sim.body(body).kind != BodyKind::animated) {
    sim.edit_body(body).velocity = velocity;
    sim.edit_body(body).angular_velocity = {0, yaw_rate, 0};
    return;
  }
  LocalTransform& transform = sim.world.get<LocalTransform>(body);
  transform.position += velocity * tick;
  transform.rotation = glm::normalize(axis_angle({0, 1, 0}, yaw_rate * tick) * transform.rotation);
}

TEST(Followers, EveryKindOfChildCarriesItsLoadFromTheFirstStep) {
  for (const BodyKind root_kind : {BodyKind::kinematic, BodyKind::animated}) {
    for (const DeckKind kind : deck_kinds) {
      for (const auto& [acceleration, turning] : {std::pair(Vec3(0, 40, 0), 0.0F), {{2, -3, 1}, 0}, {Vec3(0), 0.5F}}) {
        SCOPED_TRACE(testing::Message() << static_cast<int>(root_kind) << " " << (kind ? static_cast<int>(*kind) : 0)
                                        << " " << acceleration.y);
        Simulation sim;
        const Entity root = sim.add_body({Shape::sphere(0.1F)}, {0, -5, 0}, {.kind = root_kind});
        const LoadedDeck loaded(sim, root, {3, 5, 0}, kind);
        sim.run(40);
        ASSERT_EQ(physics_stats(sim.world).awake_bodies, 0);
        for (int step = 1; step <= 120; ++step) {
          const float time = static_cast<float>(step) * tick;
          drive_body(sim, root, acceleration * time, turning * time);
          sim.run(1);
          ASSERT_TRUE(loaded.has_its_load(0.02F)) << step;
        }
        EXPECT_EQ(sim.position(loaded.deck), Vec3(3, 5, 0));
      }
    }
  }
}

TEST(Followers, NestedMotionsAddUp) {
  for (const BodyKind root_kind : {BodyKind::kinematic, BodyKind::animated}) {
    for (const BodyKind arm_kind : {BodyKind::kinematic, BodyKind::animated}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(root_kind) << " " << static_cast<int>(arm_kind));
      Simulation sim;
      const Entity root = sim.add_body({Shape::sphere(0.1F)}, Vec3(0), {.kind = root_kind});
      const Entity arm = add_child(sim, root, {3, 1, 0}, Shape::sphere(0.1F), arm_kind);
      const LoadedDeck loaded(sim, arm, {0, 1, 2}, std::nullopt);
      sim.run(5);
      for (int step = 1; step <= 180; ++step) {
        const float ramp = std::min(static_cast<float>(step) * tick, 1.0F);
        drive_body(sim, root, Vec3(2, 0, 0) * ramp, 0.6F * ramp);
        drive_body(sim, arm, Vec3(0, 3, 0) * ramp, -1.2F * ramp);
        sim.run(1);
        ASSERT_TRUE(loaded.has_its_load(0.03F)) << step;
      }
    }
  }
}

TEST(Followers, ItDoesNotMatterWhenTransformsArePropagated) {
  const auto ride = [](int steps_per_propagation) {
    Simulation sim;
    Schedule physics;
    add_physics(physics);
    const Entity root = sim.add_body({Shape::sphere(0.1F)}, {0, -5, 0}, {.kind = BodyKind::animated});
    const LoadedDeck loaded(sim, root, {0, 5, 0}, std::nullopt);
    for (int step = 0; step < 60; ++step) {
      drive_body(sim, root, Vec3(2, 5, 0) * (static_cast<float>(step) * tick), 0);
      if (step % steps_per_propagation == 0) update_transforms(sim.world);
      physics.run(sim.world, tick);
    }
    update_transforms(sim.world);
    EXPECT_TRUE(loaded.has_its_load(0.02F));
    return sim.position(loaded.crate);
  };
  EXPECT_EQ(ride(1), ride(7));
}

TEST(Followers, ADynamicCartCarriesWhatIsOnItsDeck) {
  for (const DeckKind kind : deck_kinds) {
    SCOPED_TRACE(kind ? static_cast<int>(*kind) : 0);
    Simulation sim;
    sim.add_floor(0);
    const Entity cart = sim.add_body({Shape::box({2, 1, 2})}, {0, 0.5F, 0}, {.mass = 100, .linear_damping = 0.5F});
    const LoadedDeck loaded(sim, cart, {0, 1, 0}, kind);
    sim.run(45);
    ASSERT_EQ(physics_stats(sim.world).awake_bodies, 0);
    for (int step = 0; step < 240; ++step) {
      const Quat heading = axis_angle({0, 1, 0}, static_cast<float>(step) * tick);
      sim.edit_body(cart).add_force(rotate(heading, {500, 0, 0}));
      sim.edit_body(cart).add_torque({0, 10, 0});
      sim.run(1);
      ASSERT_TRUE(loaded.has_its_load(0.02F)) << step;
    }
    EXPECT_GT(glm::length(sim.position(cart)), 10);
    EXPECT_NEAR(sim.position(cart).y, 0.5F, 1e-3F);

    sim.edit_body(cart).linear_damping = sim.edit_body(cart).angular_damping = 1.5F;
    sim.run(300);
    EXPECT_EQ(physics_stats(sim.world).awake_bodies, 0);
    EXPECT_TRUE(loaded.has_its_load(0.03F));
  }
}

TEST(Followers, ACrateFallsWithACartAndDoesNotPassThroughItsDeck) {
  for (const float height : {1.0F, 10.0F, 60.0F}) {
    SCOPED_TRACE(height);
    Simulation sim;
    sim.add_floor();
    const Entity cart = sim.add_body({Shape::box({2, 1, 2})}, {0, 0.5F + height, 0});
    add_child(sim, cart, {0, 1, 0}, Shape::box({4, 0.1F, 4}), std::nullopt);
    const Entity crate = sim.add_body({Shape::box(Vec3(0.3F))}, {0.5F, 1.7F + height, 0});
    while (sim.position(cart).y > 0.7F) {
      ASSERT_TRUE(is_near(sim.position(crate) - sim.position(cart), {0.5F, 1.2F, 0}, 5e-3F));
      sim.run(1);
    }
    for (int step = 0; step < 10; ++step) {
      ASSERT_GT(sim.position(crate).y - sim.position(cart).y, 1.1F) << step;
      sim.run(1);
    }
  }
}

TEST(Followers, ACrateStaysOnTheDeckOfACartThatLands) {
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    Simulation sim;
    sim.add_floor();
    const Vec3 start(0, random.uniform(0.6F, 1.5F), 0);
    const Vec3 fall(0, seed % 4 == 0 ? 0 : -random.uniform(0, 30), 0);
    const Entity cart = sim.add_body({Shape::box({3, 1, 3})}, start, {.velocity = fall});
    add_child(sim, cart, {0, 0.5F, 0}, Shape::box({3, 0.1F, 3}), deck_kinds[seed % 3]);
    const float size = random.uniform(0.2F, 0.8F);
    const Vec3 place = Vec3(0, 0.55F + size / 2, 0) + random.in_sphere() * Vec3(1, 0, 1);
    const Entity crate = sim.add_body({Shape::box(Vec3(size))}, start + place, {.velocity = fall});
    for (int step = 0; step < 45; ++step) {
      sim.run(1);
      ASSERT_TRUE(is_near(sim.position(crate) - sim.position(cart), place, 0.01F)) << seed << " " << step;
    }
  }
}

TEST(Followers, ACrateDoesNotCreepOnAGondola) {
  for (const DeckKind kind : deck_kinds) {
    Simulation sim;
    const Entity root = sim.add_body({Shape::sphere(0.1F)}, {0, -5, 0}, {.kind = BodyKind::animated});
    const LoadedDeck loaded(sim, root, {0, 5, 0}, kind);
    sim.run(5);
    Vec3 velocity(0);
    for (int step = 0; step < 300; ++step) {
      velocity += rotate(axis_angle({0, 1, 0}, static_cast<float>(step) * tick), {6 * tick, 0, 0});
      drive_body(sim, root, velocity, 0);
      sim.run(1);
    }
    EXPECT_TRUE(loaded.has_its_load(5e-3F));
  }
}

TEST(Followers, TheChildOfABodyThatIsKnockedAwakePushesAtOnce) {
  Simulation sim({.gravity = Vec3(0)});
  const Entity cart = sim.add_body({}, Vec3(0), {.can_turn = false});
  add_child(sim, cart, {2, 0, 0}, Shape::box({0.1F, 1, 1}), std::nullopt);
  const Entity crate = sim.add_body({}, {2.55F, 0, 0});
  sim.run(40);
  ASSERT_TRUE(sim.body(cart).is_asleep());
  sim.add_body({}, {-2, 0, 0}, {.kind = BodyKind::kinematic, .velocity = {6, 0, 0}});
  for (int step = 0; step < 30; ++step) {
    sim.run(1);
    ASSERT_GT(sim.position(crate).x - sim.position(cart).x, 2.53F) << step;
  }
}

TEST(Followers, ChildrenAreTeleportedWithAnAnimatedParent) {
  for (const DeckKind kind : deck_kinds) {
    Simulation sim(no_gravity);
    const Entity root = sim.add_body({}, {0, -5, 0}, {.kind = BodyKind::animated});
    add_child(sim, root, {0, 5, 0}, Shape::box(Vec3(1)), kind);
    const Entity crate = sim.add_body({}, {1.01F, 0, 0});
    sim.run(2);
    sim.world.get<LocalTransform>(root).position.x = 5;
    sim.edit_body(root).teleport();
    sim.run(2);
    EXPECT_EQ(sim.position(crate), Vec3(1.01F, 0, 0));
  }
}

/// A character with a plough, which is 1 m ahead of it along x, and a crate that sleeps 5 mm beyond that.
struct Ploughman {
  Ploughman(Simulation& simulation, DeckKind kind, float side = 0)
      : sim(simulation),
        character(spawn_character(sim, Vec3(0))),
        plough(add_child(sim, character, {1, -0.4F, 0}, Shape::box({0.1F, 0.9F, 4}), kind)),
        crate(sim.add_body({Shape::box(Vec3(0.6F))}, {1.355F, 0.3F, side})) {
    sim.run(45);
  }

  /// Returns how far the crate's centre is ahead of the plough's.
  [[nodiscard]] float lead() const {
    return sim.world.get<const WorldTransform>(plough).inverse().transform_point(sim.position(crate)).x;
  }

  Simulation& sim;
  Entity character;
  Entity plough;
  Entity crate;
};

TEST(Followers, EveryKindOfChildOfACharacterPushesInTheSameStep) {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Simulation sim;
    sim.add_floor();
    const Ploughman man(sim, deck_kinds[seed % 3], random.uniform(-1, 1));
    ASSERT_TRUE(sim.body(man.crate).is_asleep());
    const float speed = random.uniform(1, 8);
    sim.world.get<Character>(man.character).walk = {speed, 0, 0};
    for (int step = 0; step < 40; ++step) {
      if (step == 20 && seed % 2 == 0) sim.world.get<Character>(man.character).jump = 1.5F;
      sim.run(1);
      ASSERT_GT(man.lead(), 0.34F) << step;
    }
    EXPECT_NEAR(sim.body(man.crate).velocity.x, speed, 0.1F * speed);
    EXPECT_NEAR(sim.position(man.character).x, speed * 40 * tick, 0.01F);
  }
}

TEST(Followers, TheChildOfACharacterThatAWallStopsPushesNothing) {
  for (const DeckKind kind : deck_kinds) {
    Simulation sim;
    sim.add_floor();
    sim.add_static({Shape::box({0.1F, 4, 4})}, {0.46F, 0, 0});
    const Ploughman man(sim, kind);
    const Vec3 start = sim.position(man.crate);
    sim.world.get<Character>(man.character).walk = {5, 0, 0};
    sim.run(20);
    EXPECT_EQ(sim.position(man.crate), start);
  }
}

TEST(Followers, TheChildOfACharacterThatIsTurnedPushesAndARestoreRepeatsIt) {
  for (const DeckKind kind : deck_kinds) {
    Simulation sim;
    sim.add_floor();
    const Ploughman man(sim, kind, 1);
    const auto turn = [&](int first_step) {
      for (int step = first_step; step < first_step + 8; ++step) {
        sim.world.get<LocalTransform>(man.character).rotation = axis_angle({0, 1, 0}, 0.04F * static_cast<float>(step));
        sim.run(1);
        EXPECT_GT(man.lead(), 0.34F) << step;
      }
      return sim.world.hash();
    };
    turn(1);
    EXPECT_GT(glm::length(sim.body(man.crate).velocity), 2);
    const Snapshot start = sim.world.snapshot();
    const std::uint64_t first = turn(9);
    sim.world.restore(start);
    sim.world.set_resource(ColliderIndex());
    EXPECT_EQ(turn(9), first);
  }
}

TEST(Followers, ACharacterThatIsTeleportedOrSnapsRoundSweepsNothingAside) {
  for (const LocalTransform& pose :
       {LocalTransform{{4, 0.91F, 0}}, LocalTransform{{0, 0.91F, 0}, axis_angle({0, 1, 0}, 3)}}) {
    Simulation sim;
    sim.add_floor();
    const Ploughman man(sim, std::nullopt, 1);
    const Vec3 start = sim.position(man.crate);
    sim.world.get<LocalTransform>(man.character) = pose;
    sim.run(5);
    EXPECT_TRUE(is_near(sim.position(man.crate), start, 1e-3F));
  }
}

TEST(Followers, TheChildOfACharacterOnAPlatformPushesAtItsWalkingSpeed) {
  for (const BodyKind platform_kind : {BodyKind::kinematic, BodyKind::animated}) {
    for (const bool is_child : {false, true}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(platform_kind) << " " << is_child);
      Simulation sim;
      const Entity platform = sim.add_body({Shape::box({20, 1, 20})}, {0, -0.5F, 0}, {.kind = platform_kind});
      const Ploughman man(sim, std::nullopt);
      if (is_child) {
        sim.world.add(platform, WorldTransform{});
        sim.world.set_parent(man.character, platform);
        sim.world.get<LocalTransform>(man.character).position = {0, 1.41F, 0};
      }
      sim.world.get<Character>(man.character).walk = {2, 0, 0};
      for (int step = 1; step <= 90; ++step) {
        drive_body(sim, platform, Vec3(2, 1, 0) * (static_cast<float>(step) * tick), 0);
        sim.run(1);
        ASSERT_NEAR(man.lead(), 0.35F, 0.015F) << step;
      }
      EXPECT_NEAR(sim.body(man.crate).velocity.x, 5, 0.1F);
    }
  }
}

TEST(Followers, TheChildOfACharacterDoesNotDriveTheRaftThatItStandsOn) {
  Simulation sim;
  sim.add_floor(0);
  const Entity raft = sim.add_body({Shape::box({8, 0.4F, 8})}, {0, 0.2F, 0}, {.mass = 500});
  const Entity character = spawn_character(sim, {0, 0.4F, 0});
  sim.run(10);
  add_child(sim, character, {1, -0.42F, 0}, Shape::box(Vec3(1)), std::nullopt);
  sim.world.get<Character>(character).walk = {2, 0, 0};
  sim.run(40);
  EXPECT_TRUE(is_near(sim.position(raft), {0, 0.2F, 0}, 5e-3F));
}

TEST(Followers, ARestoreRepeatsTheRide) {
  for (const BodyKind root_kind : {BodyKind::dynamic, BodyKind::kinematic, BodyKind::animated}) {
    Simulation sim;
    sim.add_floor();
    const Entity root = sim.add_body({Shape::box({2, 1, 2})}, {0, 0.5F, 0}, {.kind = root_kind});
    for (float z = -5; const DeckKind kind : deck_kinds)
      std::ignore = LoadedDeck(sim, root, {0, 1, std::exchange(z, z + 5)}, kind);
    const auto ride = [&] {
      for (int step = 0; step < 40; ++step) {
        drive_body(sim, root, {1, 0, 0}, 0.2F);
        sim.run(1);
      }
      return sim.world.hash();
    };
    ride();
    const Snapshot start = sim.world.snapshot();
    const std::uint64_t first = ride();
    sim.world.restore(start);
    EXPECT_EQ(ride(), first);
    sim.world.restore(start);
    sim.world.set_resource(ColliderIndex());
    EXPECT_EQ(ride(), first);
  }
}

TEST(Followers, ACharacterThatIsCarriedOutOfTheWorldIsAFault) {
  Simulation sim(no_gravity);
  const Entity ship = sim.add_body({Shape::sphere(0.1F)}, Vec3(0), {.kind = BodyKind::kinematic});
  const Entity character = spawn_character(sim, {9e8F, 0, 9e8F});
  sim.world.add(ship, WorldTransform{});
  sim.world.set_parent(character, ship);
  add_child(sim, character, {1, 0, 0}, Shape::box(Vec3(0.5F)), std::nullopt);
  sim.run(1);
  ASSERT_TRUE(sim.faults.empty());
  sim.edit_body(ship).angular_velocity = {0, 6, 0};
  sim.run(5);
  EXPECT_THAT(sim.faults, testing::Contains(testing::Field(&PhysicsFault::entity, character)));
}

}  // namespace
}  // namespace throng::test
