// Building, driving, rewinding and baking ragdolls.
#include <throng/physics/ragdoll.hpp>

#include "physics/math.hpp"
#include "physics/simulation.hpp"
#include "support/files.hpp"
#include "support/simd.hpp"

#include <cmath>

namespace throng::test {
namespace {

/// A figure in a T pose, whose thighs overlap each other. With `random`, its bones get arbitrary axes of their own.
RagdollDefinition figure(Random* random = nullptr) {
  RagdollDefinition definition{.collider = {.reports_contacts = true}};
  std::vector<Bone>& bones = definition.bones;
  bones.push_back({.from = {0, 1, 0}, .to = {0, 1.1F, 0}, .shape = Shape::box({0.3F, 0.2F, 0.2F}), .mass = 12});
  bones.push_back(
      {.from = {0, 1.2F, 0}, .to = {0, 1.45F, 0}, .radius = 0.13F, .lower = -0.5F, .upper = 0.5F, .swing_limit = 0.6F});
  bones.push_back({.parent = 1, .from = {0, 1.65F, 0}, .to = {0, 1.72F, 0}, .radius = 0.1F, .joint = JointKind::fixed});
  for (const float side : {-1.0F, 1.0F}) {
    const auto add_limb = [&](std::uint32_t parent, Vec3 from, Vec3 along, float radius, Vec3 hinge) {
      bones.push_back({.parent = parent,
                       .from = from,
                       .to = from + along,
                       .radius = radius,
                       .lower = -0.7F,
                       .upper = 0.7F,
                       .swing_limit = 1.3F});
      bones.push_back({.parent = static_cast<std::uint32_t>(bones.size() - 1),
                       .from = from + along,
                       .to = from + 2.0F * along,
                       .joint = JointKind::hinge,
                       .axis = hinge,
                       .lower = 0,
                       .upper = 2.4F});
    };
    add_limb(1, {0.2F * side, 1.45F, 0}, {0.3F * side, 0, 0}, 0.05F, {0, -side, 0});
    add_limb(0, {0.08F * side, 0.92F, 0}, {0, -0.43F, 0}, 0.09F, {1, 0, 0});
  }
  for (Bone& bone : bones) bone.rotation = random != nullptr ? random_rotation(*random) : bone.rotation;
  return definition;
}

/// A pose within the limits, and the point that it takes each bone's `to` to, by forward kinematics.
struct FigurePose {
  FigurePose(const RagdollDefinition& definition, Random& random) {
    std::vector<RigidTransform> moves;
    for (const Bone& bone : definition.bones) {
      const bool is_root = moves.empty();
      const float angle = is_root || bone.joint == JointKind::fixed ? 0 : random.uniform(0.1F, 0.4F);
      const Quat turn = axis_angle(bone.joint == JointKind::hinge ? bone.axis : random.on_sphere(), angle);
      const RigidTransform about_joint{bone.from - rotate(turn, bone.from), turn};
      moves.push_back(is_root ? about_joint : moves[bone.parent] * about_joint);
      tips.push_back(moves.back().transform_point(bone.to));
      const Quat parent_axes = is_root ? Quat(1, Vec3(0)) : definition.bones[bone.parent].rotation;
      rotations.push_back(detail::physics::conjugate(parent_axes) * turn * bone.rotation);
    }
  }

  std::vector<Quat> rotations;
  std::vector<Vec3> tips;
};

/// A body's origin is halfway along its bone.
Vec3 end_of_bone(const Simulation& sim, const Ragdoll::Part& part, float side) {
  return sim.position(part.entity) - side * rotate(sim.transform(part.entity).rotation, part.bone_position);
}

TEST(Ragdolls, SpawnInAnyPoseAtAnyPlacement) {
  Random random(1);
  for (int round = 0; round < 5; ++round) {
    Simulation sim;
    const RagdollDefinition definition = figure(&random);
    const FigurePose pose(definition, random);
    const RigidTransform placement{10.0F * random.in_sphere(), random_rotation(random)};
    const Entity posed = spawn_ragdoll(sim.world, definition, placement, pose.rotations).value();
    const Entity resting = spawn_ragdoll(sim.world, definition, placement).value();
    for (std::size_t i = 0; i < definition.bones.size(); ++i) {
      EXPECT_TRUE(is_near(end_of_bone(sim, sim.world.get<Ragdoll>(posed).parts[i], 1),
                          placement.transform_point(pose.tips[i]), 1e-4F));
      EXPECT_TRUE(is_near(end_of_bone(sim, sim.world.get<Ragdoll>(resting).parts[i], -1),
                          placement.transform_point(definition.bones[i].from), 1e-4F));
    }
  }
}

TEST(Ragdolls, BonesThatOverlapAtRestDoNotCollideButOthersDo) {
  Simulation sim(no_gravity);
  const Ragdoll ragdoll = sim.world.get<Ragdoll>(spawn_ragdoll(sim.world, figure()).value());
  sim.run(10);
  for (const Ragdoll::Part& part : ragdoll.parts) EXPECT_TRUE(is_near(sim.body(part.entity).velocity, Vec3(0), 1e-3F));
  EXPECT_TRUE(sim.contacts.empty());

  const Entity left_shin = ragdoll.parts[6].entity;
  const Entity right_shin = ragdoll.parts[10].entity;
  sim.edit_body(left_shin).velocity = {2, 0, 0};
  sim.edit_body(right_shin).velocity = {-2, 0, 0};
  sim.run(10);
  EXPECT_FALSE(sim.contacts.empty());
  for (const ContactEvent& event : sim.contacts) EXPECT_TRUE(event.first == left_shin || event.second == right_shin);
}

TEST(Ragdolls, FallInOnePieceWithinTheirLimitsAndSleep) {
  Random random(2);
  for (int round = 0; round < 3; ++round) {
    Simulation sim;
    sim.add_floor();
    const Entity doll = spawn_ragdoll(sim.world, figure(), {{0, 2, 0}, random_rotation(random)}).value();
    sim.run(420);
    const std::vector<Ragdoll::Part>& parts = sim.world.get<Ragdoll>(doll).parts;
    EXPECT_TRUE(sim.body(parts[0].entity).is_asleep());
    for (const Ragdoll::Part& part : std::span(parts).subspan(1)) {
      const auto& joint = std::as_const(sim.world).get<Joint>(part.entity);
      const RigidTransform parent{sim.position(joint.other), sim.transform(joint.other).rotation};
      EXPECT_TRUE(is_near(end_of_bone(sim, part, -1), parent.transform_point(joint.other_anchor), 2e-3F));
      EXPECT_TRUE(joint.position > joint.lower - 0.02F && joint.position < joint.upper + 0.02F);
      EXPECT_LT(sim.position(part.entity).y, 0.6F);
    }
  }
}

TEST(Ragdolls, JointFrictionStopsAHeadThatSwingsAlongItsCone) {
  for (const float joint_friction : {0.0F, RagdollDefinition().joint_friction}) {
    Simulation sim;
    const Bone head{.from = {0.5F, 0, 0}, .to = {0.7F, 0, 0}, .radius = 0.1F, .swing_limit = 0.6F};
    const Entity doll = spawn_ragdoll(sim.world, {.bones = {Bone{}, head}, .joint_friction = joint_friction}).value();
    const Ragdoll ragdoll = sim.world.get<Ragdoll>(doll);
    sim.edit_body(ragdoll.parts[0].entity).kind = BodyKind::kinematic;
    sim.edit_body(ragdoll.parts[1].entity).velocity = {0, 0, 0.5F};
    sim.run(300);
    EXPECT_EQ(sim.body(ragdoll.parts[1].entity).is_asleep(), joint_friction > 0);
  }
}

TEST(Ragdolls, AreDrivenToAPoseAgainstGravityAndGoLimpAgain) {
  Random random(3);
  Simulation sim;
  RagdollDefinition definition = figure(&random);
  definition.collider.collides_with = 0;
  const Ragdoll ragdoll = sim.world.get<Ragdoll>(spawn_ragdoll(sim.world, definition).value());
  sim.edit_body(ragdoll.parts[0].entity).kind = BodyKind::kinematic;
  for (int round = 0; round < 3; ++round) {
    const FigurePose pose(definition, random);
    ASSERT_TRUE(succeeds(drive_ragdoll(ragdoll, sim.world.lookup<Joint>(), pose.rotations, {.strength = 300})));
    sim.run(120);
    for (std::size_t i = 0; i < pose.tips.size(); ++i)
      EXPECT_TRUE(is_near(end_of_bone(sim, ragdoll.parts[i], 1), pose.tips[i], 0.02F)) << i;
    EXPECT_TRUE(sim.body(ragdoll.parts[1].entity).is_asleep());
  }
  const std::vector<Quat> pose = FigurePose(definition, random).rotations;
  ASSERT_TRUE(succeeds(drive_ragdoll(ragdoll, sim.world.lookup<Joint>(), pose, {.strength = 0})));
  sim.run(90);
  EXPECT_LT(end_of_bone(sim, ragdoll.parts[4], 1).y, 1.2F);
}

TEST(Ragdolls, CommandsBuildTheSameOneAndDestroyingItRemovesEveryPart) {
  Simulation direct;
  Simulation deferred;
  const Entity doll = spawn_ragdoll(direct.world, figure()).value();
  CommandBuffer commands(deferred.world);
  ASSERT_TRUE(succeeds(spawn_ragdoll(commands, figure())));
  commands.play();
  direct.run(5);
  deferred.run(5);
  EXPECT_EQ(direct.world.hash(), deferred.world.hash());

  EXPECT_GT(direct.world.query<With<Joint>>().count(), 10);
  direct.world.destroy(doll);
  EXPECT_EQ((direct.world.query<WithAny<Joint, Collider>>().count()), 0);
}

TEST(Ragdolls, AHeapRepeatsOnAnyThreadCountAndSimdTargetAndAfterARestore) {
  const auto hash_of_heap = [](std::size_t threads) {
    Random random(4);
    Simulation sim({}, threads);
    sim.add_floor();
    for (int i = 0; i < 48; ++i) {
      RagdollDefinition definition = figure();
      definition.body.angular_velocity = 80.0F * random.in_sphere();
      const Entity doll = spawn_ragdoll(sim.world, definition, {{i % 8, 0.1F, i / 8}}).value();
      const Ragdoll& ragdoll = sim.world.get<Ragdoll>(doll);
      const RagdollDrive drive{.strength = static_cast<float>(i % 3) * 20};
      EXPECT_TRUE(
          succeeds(drive_ragdoll(ragdoll, sim.world.lookup<Joint>(), FigurePose(definition, random).rotations, drive)));
      sim.world.get<Joint>(ragdoll.parts[3].entity).break_force = 2000;
      sim.world.get<Joint>(ragdoll.parts[4].entity).kind = static_cast<JointKind>(i % 5);
      sim.world.get<Joint>(ragdoll.parts[4].entity).motor_strength = 1;
    }
    sim.run(2);
    const auto snapshot = sim.world.snapshot();
    sim.run(3);
    const std::uint64_t hash = sim.world.hash();
    sim.world.restore(snapshot);
    sim.world.set_resource(ColliderIndex());
    sim.run(3);
    EXPECT_EQ(sim.world.hash(), hash);
    return hash;
  };
  const std::uint64_t expected = hash_of_heap(1);
  on_every_simd_target([&] { EXPECT_EQ(hash_of_heap(3), expected); });
}

TEST(Ragdolls, BadInputFailsWithItsBoneAndSpawnsNothing) {
  Simulation sim;
  const auto with = [&](const Bone& bone) { return spawn_ragdoll(sim.world, {{Bone{}, bone}}); };
  EXPECT_TRUE(fails_with(spawn_ragdoll(sim.world, {}), {"1 to 256 bones"}));
  EXPECT_TRUE(fails_with(with({.parent = 1}), {"bone 1", "earlier"}));
  EXPECT_TRUE(fails_with(with({.to = Vec3(std::nanf(""))}), {"bone 1", "end points"}));
  EXPECT_TRUE(fails_with(with({.radius = -1}), {"bone 1", "size"}));
  EXPECT_TRUE(fails_with(with({.shape = Shape::voxels()}), {"dynamic"}));
  EXPECT_TRUE(fails_with(with({.rotation = {0, Vec3(0)}}), {"rotation"}));
  EXPECT_TRUE(fails_with(with({.mass = -1}), {"mass"}));
  EXPECT_TRUE(fails_with(with({.joint = JointKind::slider}), {"ball, a hinge or fixed"}));
  EXPECT_TRUE(fails_with(with({.joint = JointKind::hinge}), {"axis"}));
  EXPECT_TRUE(fails_with(with({.lower = 1, .upper = 0}), {"lower limit"}));
  const auto with_shared = [&](const Collider& collider, const RigidBody& body = {}, float joint_friction = 0) {
    return spawn_ragdoll(sim.world, {{Bone{.mass = 1}, Bone{}}, collider, body, joint_friction});
  };
  EXPECT_TRUE(fails_with(with_shared({.density = -1}), {"bone 1", "density"}));
  EXPECT_TRUE(fails_with(with_shared({.friction = -1}), {"friction"}));
  EXPECT_TRUE(fails_with(with_shared({.restitution = 2}), {"restitution"}));
  EXPECT_TRUE(fails_with(with_shared({.rolling_resistance = unlimited}), {"rolling resistance"}));
  EXPECT_TRUE(fails_with(with_shared({}, {.velocity = Vec3(unlimited)}), {"velocities"}));
  EXPECT_TRUE(fails_with(with_shared({}, {.angular_damping = -1}), {"damping"}));
  EXPECT_TRUE(fails_with(with_shared({}, {}, -1), {"joint friction"}));
  EXPECT_TRUE(fails_with(spawn_ragdoll(sim.world, figure(), {Vec3(unlimited)}), {"placement"}));
  std::vector<Quat> pose(2, Quat(1, Vec3(0)));
  EXPECT_TRUE(fails_with(spawn_ragdoll(sim.world, figure(), {}, pose), {"2 rotations", "11 bones"}));
  EXPECT_EQ(sim.world.query<With<Collider>>().count(), 0);

  const Ragdoll ragdoll = sim.world.get<Ragdoll>(with({}).value());
  EXPECT_TRUE(fails_with(drive_ragdoll(ragdoll, sim.world.lookup<Joint>(), pose, {.strength = -1}), {"strength"}));
  pose[1].w = unlimited;
  EXPECT_TRUE(fails_with(drive_ragdoll(ragdoll, sim.world.lookup<Joint>(), pose), {"rotation 1"}));
}

TEST(Ragdolls, AndEveryJointFieldCanBeWrittenInAScene) {
  Simulation sim;
  Bakers bakers;
  add_physics_bakers(bakers);
  const auto bake = [&](const std::string& object) {
    return Scene::read(sim.scheduler, R"({"objects": {"it": {)" + object + "}}}", "doll.json", {.bakers = &bakers});
  };
  const std::string doll = R"("components": {"throng.RagdollDefinition": {"collider": {"friction": 0.9}, "bones": [
      {"to": [0, 0.5, 0], "shape": {"size": [0.3, 0.5, 0.2]}},
      {"to": [0.5, 0, 0], "joint": "hinge", "axis": [0, 0, 1], "lower": -0.4, "upper": 0},
      {"to": [-0.5, 0, 0], "swing_limit": 0.2}]}})";
  EXPECT_TRUE(fails_with(bake(R"("scale": [2, 2, 2], )" + doll), {"doll.json:1", "scaled"}));
  EXPECT_TRUE(
      fails_with(bake(R"("components": {"throng.RagdollDefinition": {"bones": [{}, {"parent": 3}]}})"), {"bone 1"}));
  EXPECT_TRUE(succeeds(bake(R"("components": {"throng.Collider": {}, "throng.RigidBody": {},
      "throng.Joint": {"kind": "ball", "swing_limit": 1, "motor_velocity": [0, 1, 0], "motor_strength": 2,
      "break_force": 9, "break_torque": 9, "rest_rotation": [0, 0, 0, 1],
      "drive": {"frequency": 2, "damping": 1, "strength": 5, "target_rotation": [0, 0, 0, 1]}}})")));

  const Result<Scene> scene = bake(R"("position": [0, 3, 0], )" + doll);
  ASSERT_TRUE(succeeds(scene));
  const Entity root = scene->spawn(sim.world, {.position = {7, 0, 0}}).find("it");
  const Ragdoll ragdoll = sim.world.get<Ragdoll>(root);
  sim.edit_body(ragdoll.parts[0].entity).kind = BodyKind::kinematic;
  sim.run(60);
  EXPECT_TRUE(sim.faults.empty());
  const auto middle_of = [&](std::size_t bone) {
    return sim.world.get<WorldTransform>(ragdoll.parts[bone].entity).position;
  };
  EXPECT_TRUE(is_near(middle_of(1), Vec3(7, 3, 0) + 0.25F * Vec3(std::cos(0.4F), -std::sin(0.4F), 0), 2e-3F));
  EXPECT_TRUE(is_near(middle_of(2), Vec3(7, 3, 0) - 0.25F * Vec3(std::cos(0.2F), std::sin(0.2F), 0), 2e-3F));
  sim.world.destroy(root);
  EXPECT_EQ((sim.world.query<WithAny<Joint, Collider>>().count()), 0);
}

}  // namespace
}  // namespace throng::test
