// Kinematic bodies that press bodies and characters against something that does not move away.
#include "physics/character/characters.hpp"
#include "physics/narrow_phase/contact_cache.hpp"

#include <numbers>

namespace throng::test {
namespace {

enum class Anvil : std::uint8_t { mesh, height_field, voxels, thin_box, kinematic_box };

/// A slab that strikes along the -y of a frame, towards a surface at its y = 0.
class Crusher {
 public:
  Crusher(Simulation& sim, Anvil anvil, const Quat& frame, BodyKind kind, float thickness = 0.4F)
      : sim_(sim), frame_(frame), thickness_(thickness) {
    const auto place = [&](Vec3 position) { return LocalTransform{to_world(position), frame}; };
    if (anvil == Anvil::mesh) {
      sim.world.spawn(Collider{grid_mesh(4, 5, [](float, float) { return 0.0F; })}, place(Vec3(0)));
    } else if (anvil == Anvil::height_field) {
      sim.world.spawn(HeightField::of({40, 40}).value(), Collider{Shape::height_field()}, place({-20, 0, -20}));
    } else if (anvil == Anvil::voxels) {
      VoxelWorld blocks;
      blocks.fill({{-20, -1, -20}, {20, -1, 20}}, Block::cube());
      sim.world.spawn(Voxels{blocks}, Collider{Shape::voxels()}, place(Vec3(0)));
    } else {
      const Entity box = sim.world.spawn(Collider{Shape::box({40, 0.02F, 40})}, place({0, -0.01F, 0}));
      if (anvil == Anvil::kinematic_box) sim.world.add(box, RigidBody{.kind = BodyKind::kinematic});
    }
    slab_ = sim.world.spawn(Collider{Shape::box({8, thickness, 8})}, RigidBody{.kind = kind},
                            place({0, gap_ + thickness / 2, 0}));
  }

  [[nodiscard]] Vec3 to_world(Vec3 local) const { return rotate(frame_, local); }
  [[nodiscard]] Vec3 local_position(Entity entity) const {
    return RigidTransform{Vec3(0), frame_}.inverse().transform_point(sim_.position(entity));
  }

  /// Moves the slab until it is `gap` metres from the surface, and calls `check()` after each step.
  template <class Check>
  void move_to(float gap, float speed, const Check& check) {
    while (gap_ != gap && !testing::Test::HasFatalFailure()) {
      const float next = std::clamp(gap, gap_ - speed * tick, gap_ + speed * tick);
      sim_.edit_body(slab_).velocity = to_world({0, (next - gap_) / tick, 0});
      gap_ = next;
      if (sim_.body(slab_).kind == BodyKind::animated)
        sim_.world.get<LocalTransform>(slab_).position = to_world({0, gap_ + thickness_ / 2, 0});
      sim_.run(1);
      check();
    }
    sim_.edit_body(slab_).velocity = Vec3(0);
  }

  /// Closes to `gap`, waits, and opens again.
  template <class Check>
  void strike(float gap, float speed, const Check& check) {
    move_to(gap, speed, check);
    for (int step = 0; step < 5; ++step) {
      sim_.run(1);
      check();
    }
    move_to(open_gap, std::max(speed, 4.0F), check);
  }

 private:
  static constexpr float open_gap = 2.2F;

  Simulation& sim_;
  Quat frame_;
  float thickness_;
  float gap_ = open_gap;
  Entity slab_;
};

constexpr Quat upright_crusher{1, Vec3(0)};
constexpr Quat sideways_crusher{std::numbers::sqrt2_v<float> / 2, Vec3(0, 0, std::numbers::sqrt2_v<float> / 2)};
constexpr Quat inverted_crusher{0, Vec3(0, 0, 1)};

TEST(Crushing, ACrateStaysWhereItIsUnderASlab) {
  for (const Anvil anvil : {Anvil::mesh, Anvil::height_field, Anvil::voxels, Anvil::thin_box, Anvil::kinematic_box}) {
    for (const float speed : {1.0F, 6.0F, 40.0F}) {
      SCOPED_TRACE(testing::Message() << "anvil " << static_cast<int>(anvil) << " at " << speed);
      Simulation sim;
      Crusher crusher(sim, anvil, upright_crusher, BodyKind::animated);
      const Entity crate = sim.add_body({}, {0.3F, 0.5F, 0.2F});
      sim.run(2);
      crusher.strike(0.1F, speed, [&] { ASSERT_GT(sim.position(crate).y, 0.47F); });
      sim.run(30);
      EXPECT_TRUE(is_near(sim.position(crate), {0.3F, 0.5F, 0.2F}, speed < 10 ? 0.05F : 0.5F));
    }
  }
}

TEST(Crushing, NoBodyLeavesThroughStaticGeometry) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Quat frame = seed % 3 == 0 ? upright_crusher : random_rotation(random);
    Simulation sim({.gravity = rotate(frame, {0, seed % 5 == 0 ? 0 : -g, 0})});
    const BodyKind kind = random.chance(0.5F) ? BodyKind::animated : BodyKind::kinematic;
    Crusher crusher(sim, static_cast<Anvil>(seed % 4), frame, kind, random.uniform(0.1F, 3));
    std::vector<Entity> bodies;
    for (const float height : {0.6F, 1.6F}) {
      Shape shape = random.chance(0.15F) ? Shape::cylinder(0.4F, 0.7F) : random_shape(random);
      shape.size *= random.uniform(0.15F, 0.6F);
      const Collider collider{.shape = shape, .density = random.chance(0.5F) ? 100.0F : 3000.0F};
      bodies.push_back(sim.add_body(collider, crusher.to_world({0, height, 0}), {}, random_rotation(random)));
    }
    sim.run(20);

    // A compound's origin may lie outside it, and so the test is by its pieces.
    const auto is_above = [&](Entity body) {
      const Vec3 position = crusher.local_position(body);
      const bool is_compound = sim.world.get<const Collider>(body).shape.kind >= ShapeKind::hull;
      return position.y > (is_compound ? -0.25F : 0) || std::max(std::abs(position.x), std::abs(position.z)) > 18;
    };
    const auto check = [&] {
      for (const Entity body : bodies)
        ASSERT_TRUE(is_above(body)) << body.index() << " " << crusher.local_position(body).y;
    };
    const float speed = std::array{2.0F, 5.0F, 15.0F, 90.0F}[random.below(4)];
    crusher.move_to(random.uniform(-0.5F, 0.05F), speed, check);
    for (int step = 0; step < 15; ++step) {
      sim.run(1);
      check();
    }
  }
}

TEST(Crushing, AThinSlabThatHasPassedTheMiddleOfABodyLeavesItBehind) {
  for (const Shape& shape : {Shape::sphere(0.3F), Shape::box(Vec3(0.6F))}) {
    for (const float speed : {4.0F, 15.0F, 30.0F}) {
      Simulation sim;
      Crusher crusher(sim, Anvil::thin_box, upright_crusher, BodyKind::kinematic, 0.05F);
      const Entity body = sim.add_body({shape}, {0, 0.3F, 0});
      const auto check = [&] { ASSERT_NEAR(sim.position(body).y, 0.3F, 0.02F) << speed; };
      crusher.move_to(0.1F, 2, check);
      crusher.move_to(2, speed, check);
    }
  }
}

TEST(Crushing, AStackIsLeftStandingAndSleepsUnderTheSlab) {
  Simulation sim;
  Crusher crusher(sim, Anvil::mesh, upright_crusher, BodyKind::kinematic);
  std::vector<Entity> crates;
  for (const float height : {0.3F, 0.9F, 1.5F})
    crates.push_back(sim.add_body({Shape::box(Vec3(0.6F))}, {0, height, 0}));
  crusher.move_to(1.3F, 1, [] {});
  sim.run(90);
  EXPECT_EQ(physics_stats(sim.world).awake_bodies, 0);
  crusher.move_to(2.2F, 1, [] {});
  sim.run(30);
  for (float height = 0.3F; const Entity crate : crates) {
    EXPECT_TRUE(is_near(sim.position(crate), {0, height, 0}, 0.05F));
    height += 0.6F;
  }
}

TEST(Crushing, AStaticChildThatPausesInsideACrateLeavesItBehind) {
  Simulation sim;
  sim.add_floor();
  const Entity piston = sim.world.spawn(Collider{.layers = 0}, RigidBody{.kind = BodyKind::kinematic},
                                        LocalTransform{.position = {0, 3.2F, 0}}, WorldTransform{});
  sim.world.set_parent(sim.world.spawn(Collider{Shape::box({8, 0.4F, 8})}, LocalTransform{}, WorldTransform{}), piston);
  const Entity crate = sim.add_body({}, {0, 0.5F, 0});
  const Entity victim = spawn_character(sim, {0, 1, 0});
  for (const float speed : {-3.0F, 0.0F, 3.0F}) {
    sim.edit_body(piston).velocity.y = speed;
    sim.run(60);
    EXPECT_TRUE(is_near(sim.position(crate), {0, 0.5F, 0}, 0.02F)) << speed;
    EXPECT_TRUE(is_near(feet_of(sim, victim), {0, 1, 0}, 0.02F)) << speed;
  }
}

TEST(Crushing, ARagdollEndsUnderTheSlab) {
  const RagdollDefinition doll{{{.from = {0, 1, 0}, .to = {0, 1.5F, 0}, .radius = 0.15F},
                                {.from = {0, 1.7F, 0}, .to = {0, 1.8F, 0}, .radius = 0.1F, .swing_limit = 0.5F},
                                {.from = {0.15F, 0.85F, 0}, .to = {0.2F, 0.1F, 0.1F}, .swing_limit = 1.5F},
                                {.from = {-0.15F, 0.85F, 0}, .to = {-0.2F, 0.1F, 0.1F}, .swing_limit = 1.5F}}};
  for (const float speed : {1.0F, 5.0F}) {
    Simulation sim;
    Crusher crusher(sim, Anvil::mesh, upright_crusher, BodyKind::kinematic);
    ASSERT_TRUE(spawn_ragdoll(sim.world, doll, {}));
    crusher.strike(0.02F, speed, [] {});
    sim.run(30);
    sim.world.query<const LocalTransform, With<Joint>>().each(
        [&](const LocalTransform& bone) { EXPECT_THAT(bone.position.y, testing::FloatNear(0.4F, 0.4F)) << speed; });
  }
}

TEST(Crushing, AFastSlabDoesNotPressAFallingBodyIntoTheFloor) {
  const std::array shapes{Shape::sphere(0.25F), Shape::box(Vec3(0.5F)), Shape::cylinder(0.3F, 0.5F)};
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    Random random(seed);
    Simulation sim;
    const Anvil anvil = std::array{Anvil::mesh, Anvil::thin_box, Anvil::kinematic_box}[seed / 3 % 3];
    Crusher crusher(sim, anvil, upright_crusher, BodyKind::animated);
    const Entity body = sim.add_body({shapes[seed % 3]}, {0.3F, seed < 12 ? 0.25F : random.uniform(0.25F, 1), 0.2F});
    sim.run(2);
    crusher.strike(0.03F, random.uniform(10, 60), [&] { ASSERT_GT(sim.position(body).y, 0.21F) << seed; });
    sim.run(20);
    EXPECT_NEAR(sim.position(body).y, 0.25F, 0.02F) << seed;
  }
}

/// Spawns a ragdoll of ten bones, whose hips are at `place`, and returns the bones.
std::vector<Entity> spawn_crush_dummy(Simulation& sim, const LocalTransform& place) {
  RagdollDefinition doll{{{.from = Vec3(0), .to = {0, 0.45F, 0}, .radius = 0.15F},
                          {.from = {0, 0.62F, 0}, .to = {0, 0.72F, 0}, .radius = 0.1F, .swing_limit = 0.6F}}};
  doll.bones[1].parent = 0;
  const auto add_limb = [&](Vec3 root, Vec3 length, float radius, Vec3 axis) {
    doll.bones.push_back({.parent = 0, .from = root, .to = root + length, .radius = radius, .swing_limit = 1.2F});
    Bone lower{.from = root + length,
               .to = root + 2.0F * length,
               .radius = radius,
               .joint = JointKind::hinge,
               .axis = axis,
               .lower = 0,
               .upper = 2.3F};
    lower.parent = static_cast<decltype(lower.parent)>(doll.bones.size() - 1);
    doll.bones.push_back(lower);
  };
  for (const float side : {-1.0F, 1.0F}) {
    add_limb({side * 0.2F, 0.45F, 0}, {side * 0.3F, 0, 0}, 0.05F, {0, side, 0});
    add_limb({side * 0.1F, -0.1F, 0}, {0, -0.4F, 0}, 0.07F, {1, 0, 0});
  }
  const Entity ragdoll = spawn_ragdoll(sim.world, doll, {place.position, place.rotation}).value();
  std::vector<Entity> bones;
  for (const auto& part : sim.world.get<const Ragdoll>(ragdoll).parts) bones.push_back(part.entity);
  return bones;
}

/// Returns the greatest distance between the two anchors of any joint.
float widest_joint_gap(const Simulation& sim) {
  const auto to_world = [&](Entity body, Vec3 anchor) {
    return sim.position(body) + rotate(sim.transform(body).rotation, anchor);
  };
  float widest = 0;
  sim.world.query<const Joint>().each([&](Entity bone, const Joint& joint) {
    widest = std::max(widest, glm::distance(to_world(bone, joint.anchor), to_world(joint.other, joint.other_anchor)));
  });
  return widest;
}

TEST(Crushing, AFastSlabLeavesNoBoneOnItsFarSide) {
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    Random random(seed);
    Simulation sim;
    Crusher crusher(sim, Anvil::mesh, upright_crusher, BodyKind::animated, seed % 2 == 0 ? 0.15F : 0.4F);
    const std::vector<Entity> bones = spawn_crush_dummy(sim, {{0, 1, 0}, axis_angle({1, 0, 0}, random.uniform(0, 1))});
    sim.run(2);
    crusher.strike(0.03F, random.uniform(25, 60), [] {});
    sim.run(30);
    for (const Entity bone : bones) EXPECT_THAT(sim.position(bone).y, testing::FloatNear(1.1F, 1.1F)) << seed;
    EXPECT_LT(widest_joint_gap(sim), 0.02F) << seed;
  }
}

/// Lifts a lying ragdoll to `height`, past a ledge from 2.4 to 2.6 m that overhangs the lift, and waits for it to
/// sleep.
void lift_past_ledge(Simulation& sim, std::uint64_t seed, float height) {
  Random random(seed);
  sim.add_floor();
  sim.add_static({Shape::box({3, 0.2F, 12})}, {1.5F, 2.5F, 0});
  const float thickness = seed % 4 == 3 ? 0.05F : 0.2F;
  const Entity lift =
      sim.add_body({Shape::box({10, thickness, 10})}, {-4.5F, 1.5F - thickness / 2, 0}, {.kind = BodyKind::animated});
  const Quat lying = axis_angle({0, 1, 0}, random.uniform(0, 2 * pi)) * axis_angle({1, 0, 0}, pi / 2);
  spawn_crush_dummy(sim, {{random.uniform(-0.7F, 0.2F), 1.66F, 0}, lying});
  sim.run(10);
  for (const float speed = seed % 3 == 2 ? 3 : 1; sim.position(lift).y + thickness / 2 < height; sim.run(1))
    sim.world.get<LocalTransform>(lift).position.y += speed * tick;
  for (int second = 0; second < 30 && physics_stats(sim.world).awake_bodies != 0; ++second) sim.run(60);
}

TEST(Crushing, ARagdollThatIsDraggedPastALedgeEndsOnOneSideOfTheLift) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Simulation sim;
    lift_past_ledge(sim, seed, 5);
    EXPECT_EQ(physics_stats(sim.world).awake_bodies, 0);
    EXPECT_LT(widest_joint_gap(sim), 0.01F);

    // A limb may hang over the edge.
    int above = 0;
    int below = 0;
    sim.world.query<const LocalTransform, With<Joint>>().each([&](const LocalTransform& bone) {
      if (std::abs(bone.position.x + 4.5F) < 4.7F) ++(bone.position.y > 5 ? above : below);
    });
    EXPECT_EQ(std::min(above, below), 0);
  }
}

TEST(Crushing, ARagdollThatIsPinchedUnderALedgeComesToRest) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Simulation sim;
    lift_past_ledge(sim, seed, 2.3F);
    EXPECT_EQ(physics_stats(sim.world).awake_bodies, 0) << seed;
    EXPECT_LT(widest_joint_gap(sim), 0.02F) << seed;
  }
}

TEST(Crushing, AWedgeSqueezesABodyOut) {
  for (const Shape& shape : {Shape::sphere(0.5F), Shape::box(Vec3(1))}) {
    Simulation sim;
    sim.add_static({grid_mesh(2, 20, [](float, float) { return 0.0F; })}, Vec3(0));
    const Entity body = sim.add_body({shape}, {0, 0.5F, 0}, {.can_turn = false});
    sim.add_body({Shape::box({8, 0.4F, 8})}, {0, 1.6F, 0}, {.kind = BodyKind::kinematic, .velocity = {0, -0.5F, 0}},
                 axis_angle({0, 0, 1}, 0.4F));
    sim.run(120);
    EXPECT_GT(sim.position(body).x, 1.2F);
    EXPECT_NEAR(sim.position(body).y, 0.5F, 0.02F);
    EXPECT_LT(glm::length(sim.body(body).velocity), 4);
  }
}

TEST(Crushing, TwoJawsHoldACrateByFriction) {
  for (const float squeeze : {0.003F, 0.1F}) {
    Simulation sim;
    sim.add_floor();
    const Entity crate = sim.add_body({}, {0, 0.5F, 0});
    const auto add_jaw = [&](float side) {
      return sim.add_body({Shape::box({0.4F, 0.8F, 2})}, {side * 0.7F, 0.5F, 0},
                          {.kind = BodyKind::kinematic, .velocity = {-side * squeeze, 0, 0}});
    };
    const std::array jaws{add_jaw(-1), add_jaw(1)};
    sim.run(60);
    for (const Entity jaw : jaws) sim.edit_body(jaw).velocity = {0.5F, 1, 0};
    sim.run(60);
    EXPECT_TRUE(is_near(sim.position(crate), {0.5F, 1.5F, 0}, squeeze + 0.03F));
  }
}

TEST(Crushing, ALiftKeepsWhatItPressesAgainstTheCeiling) {
  for (const float speed : {1.0F, 8.0F}) {
    SCOPED_TRACE(speed);
    Simulation sim;
    Crusher lift(sim, Anvil::mesh, inverted_crusher, BodyKind::animated);
    const Entity crate = sim.add_body({}, {2, -1.7F, 0});
    const Entity rider = spawn_character(sim, {0, -2.2F, 0});
    sim.run(2);
    lift.strike(0.2F, speed, [&] { ASSERT_LT(std::max(sim.position(crate).y, sim.position(rider).y + 0.9F), 0); });
    sim.run(60);
    EXPECT_TRUE(is_near(sim.position(crate), {2, -1.7F, 0}, 0.1F));
    EXPECT_TRUE(is_near(feet_of(sim, rider), {0, -2.2F, 0}, 0.02F));
  }
}

TEST(Crushing, ACharacterStaysOnTheFloorUnderASlab) {
  for (const Anvil anvil : {Anvil::mesh, Anvil::height_field, Anvil::voxels, Anvil::thin_box, Anvil::kinematic_box}) {
    for (const auto& [speed, thickness] : {std::pair(1.5F, 0.4F), {10, 0.1F}, {200, 0.4F}, {5, 3}}) {
      SCOPED_TRACE(testing::Message() << "anvil " << static_cast<int>(anvil) << " at " << speed);
      Simulation sim;
      Crusher crusher(sim, anvil, upright_crusher, speed < 6 ? BodyKind::animated : BodyKind::kinematic, thickness);
      const Entity victim = spawn_character(sim, {0.3F, 0, 0.2F});
      sim.run(2);
      crusher.strike(speed < 2 ? 0 : -1, speed, [&] {
        ASSERT_TRUE(is_near(feet_of(sim, victim), {0.3F, 0, 0.2F}, 0.01F));
        ASSERT_TRUE(is_grounded(sim, victim));
      });
    }
  }
}

TEST(Crushing, ACharacterStaysBetweenAPistonAndAWall) {
  for (const float speed : {1.5F, 30.0F}) {
    Simulation sim;
    sim.add_floor();
    Crusher crusher(sim, Anvil::mesh, sideways_crusher, BodyKind::animated, 0.2F);
    const Entity victim = spawn_character(sim, {-1.5F, 0, 0});
    sim.run(2);
    crusher.strike(speed < 2 ? 0.05F : -1, speed, [&] { ASSERT_LT(sim.position(victim).x, -0.4F); });
    EXPECT_TRUE(is_near(feet_of(sim, victim), {-0.41F, 0, 0}, 0.01F)) << speed;
  }
}

TEST(Crushing, ACrushedCharacterCanWalkOut) {
  Simulation sim;
  Crusher crusher(sim, Anvil::mesh, upright_crusher, BodyKind::animated);
  const Entity victim = spawn_character(sim, Vec3(0));
  crusher.move_to(0.2F, 3, [] {});
  sim.world.get<Character>(victim).walk = {5, 0, 0};
  EXPECT_TRUE(stays_grounded(sim, victim, 60));
  EXPECT_TRUE(is_near(feet_of(sim, victim), {5, 0, 0}, 0.05F));
}

TEST(Crushing, ATeleportEndsACrush) {
  Simulation sim;
  Crusher crusher(sim, Anvil::mesh, upright_crusher, BodyKind::kinematic, 2);
  const Entity crate = sim.add_body({}, {2, 0.5F, 0});
  const Entity victim = spawn_character(sim, Vec3(0));
  crusher.move_to(0.4F, 3, [] {});
  sim.world.get<LocalTransform>(crate).position.y = 2.85F;
  sim.world.get<LocalTransform>(victim).position.y = 4;
  sim.run(60);
  EXPECT_TRUE(is_near(sim.position(crate), {2, 2.9F, 0}, 0.02F));
  EXPECT_TRUE(is_near(feet_of(sim, victim), {0, 2.4F, 0}, 0.01F));
}

TEST(Crushing, DamagedRecordsThrowNothingAbout) {
  for (const float bad : {std::numeric_limits<float>::quiet_NaN(), unlimited, 1e30F, -1e8F, 0.0F}) {
    for (const auto field : {&detail::physics::Crush::normal, &detail::physics::Crush::clear_position}) {
      Simulation sim;
      Crusher crusher(sim, Anvil::mesh, upright_crusher, BodyKind::kinematic);
      const Entity crate = sim.add_body({}, {2, 0.5F, 0});
      const Entity victim = spawn_character(sim, Vec3(0));
      crusher.move_to(0.8F, 10, [] {});
      auto& cache = sim.world.resource<detail::physics::ContactCache>();
      for (auto* crushes : {&cache.crushed_bodies, &cache.crushed_characters}) {
        ASSERT_EQ(crushes->size(), 1);
        crushes->front().*field = Vec3(bad);
        crushes->push_back({.victim = victim, .normal = {0, 1, 0}});
      }
      sim.run(5);
      EXPECT_TRUE(is_near(sim.position(crate), {2, 0.5F, 0}, 0.02F)) << bad;
      EXPECT_TRUE(is_near(feet_of(sim, victim), Vec3(0), 0.02F)) << bad;
    }
  }
}

TEST(Crushing, ACharacterDoesNotShoveABallThroughAThinWall) {
  for (const float radius : {0.1F, 0.25F}) {
    for (const float speed : {2.0F, 5.0F, 11.0F}) {
      Simulation sim(no_gravity);
      sim.add_static({Shape::box({0.1F, 10, 10})}, {0.05F, 0, 0});
      const Entity ball = sim.add_body({Shape::sphere(radius)}, {-radius, 0, 0}, {.mass = 1});
      spawn_character(sim, {-2 * radius - 0.5F, -0.91F, 0},
                      {.velocity = {speed, 0, 0}, .ground_velocity = {speed, 0, 0}});
      sim.run(60);
      EXPECT_LT(sim.position(ball).x, 0) << radius << " m, " << speed << " m/s";
    }
  }
}

TEST(Crushing, ARestoreRepeatsACrush) {
  Simulation sim;
  Crusher crusher(sim, Anvil::mesh, upright_crusher, BodyKind::kinematic);
  const Entity crate = sim.add_body({}, {2, 0.5F, 0});
  const Entity victim = spawn_character(sim, Vec3(0));
  crusher.move_to(0.1F, 3, [] {});
  const Snapshot crushed = sim.world.snapshot();
  sim.run(60);
  const std::uint64_t hash = sim.world.hash();
  sim.world.restore(crushed);
  sim.world.set_resource(ColliderIndex());
  sim.run(60);
  EXPECT_EQ(sim.world.hash(), hash);
  EXPECT_NEAR(sim.position(crate).y, 0.5F, 0.02F);
  EXPECT_NEAR(feet_of(sim, victim).y, 0, 0.01F);
}

TEST(Crush, DoesNotSpreadAlongAJointThatHoldsNothing) {
  Simulation sim(no_gravity);
  Crusher crusher(sim, Anvil::thin_box, upright_crusher, BodyKind::kinematic);
  const Entity crate = sim.add_body({Shape::box(Vec3(0.6F))}, {0, 0.3F, 0});
  const Entity ball = sim.add_body({Shape::sphere(0.2F)}, {0, 3.5F, 0});
  sim.world.add(ball, Joint{.kind = JointKind::filter, .other = crate});
  crusher.move_to(0.4F, 2, [] {});
  for (int step = 0; step < 120; ++step, sim.run(1)) sim.edit_body(ball).velocity = {0, -3, 0};
  EXPECT_NEAR(sim.position(ball).y, 0.4F + 0.4F + 0.2F, 0.03F);
}

}  // namespace
}  // namespace throng::test
