// Physics in baked scenes, and debug drawing.
#include <throng/save.hpp>

#include "physics/simulation.hpp"
#include "support/files.hpp"

#include <algorithm>

namespace throng::test {
namespace {

Result<Scene> baked(Scheduler& scheduler, const std::string& objects) {
  Bakers bakers;
  add_physics_bakers(bakers);
  return Scene::read(scheduler, R"({"objects": {)" + objects + "}}", "level.json", {.bakers = &bakers});
}

TEST(PhysicsScenes, EachCopyOfASceneHasItsOwnBodiesAndJoints) {
  Simulation sim;
  const Result<Scene> scene = baked(sim.scheduler, R"(
    "floor": {"position": [0, -0.5, 0], "scale": [12, 1, 12], "components": {"throng.Collider": {}}},
    "wedge": {"position": [3, 1, 0], "components": {"throng.RigidBody": {},
              "throng.Collider": {"shape": {"size": [2, 2, 2]}},
              "throng.HullShape": {"points": [[-1, 0, -1], [1, 0, -1], [0, 0, 1], [0, 1, 0]]}}},
    "stool": {"position": [-3, 2, 0], "components": {"throng.RigidBody": {},
              "throng.CompoundShape": [{"size": [1, 0.2, 1], "position": [0, -1, 0]},
                                       {"kind": "sphere", "size": [0.2, 0.2, 0.2]}]}},
    "hook": {"position": [0, 6, 3], "components": {"throng.Collider": {}}},
    "lamp": {"position": [0, 5, 3], "components": {"throng.Collider": {}, "throng.RigidBody": {},
             "throng.Joint": {"kind": "distance", "other": "hook", "upper": 2}}},
    "hero": {"position": [0, 2, -4], "components": {"throng.Character": {},
             "throng.Collider": {"shape": {"kind": "capsule", "size": [1, 2, 1]}}}})");
  ASSERT_TRUE(succeeds(scene));
  const std::array copies{scene->spawn(sim.world), scene->spawn(sim.world, {.position = {50, 10, 0}})};
  sim.run(120);
  EXPECT_TRUE(sim.faults.empty());
  for (Vec3 origin(0); const SceneCopy& copy : copies) {
    EXPECT_TRUE(is_near(sim.position(copy.find("wedge")) - origin, {3, 0, 0}, 0.02F));
    EXPECT_TRUE(is_near(sim.position(copy.find("stool")) - origin, {-3, 1.1F, 0}, 0.02F));
    EXPECT_TRUE(is_near(sim.position(copy.find("lamp")) - origin, {0, 4, 3}, 0.02F));
    EXPECT_TRUE(is_near(sim.position(copy.find("hero")) - origin, {0, 1.01F, -4}, 0.02F));
    EXPECT_NEAR(sim.world.get<Collider>(copy.find("wedge")).shape.volume(), 8 * 2.0F / 3, 1e-3);
    origin = {50, 10, 0};
  }
}

TEST(PhysicsScenes, AMistakeFailsTheBakeWithItsFileAndLine) {
  Scheduler scheduler({.threads = 1});
  const auto with = [&](const std::string& components) {
    return baked(scheduler, R"("it": {"components": {)" + components + "}}");
  };
  EXPECT_TRUE(fails_with(with(R"("throng.RigidBody": {})"), {"level.json:1", "needs a Collider"}));
  EXPECT_TRUE(fails_with(with(R"("throng.RigidBody": {}, "throng.Collider": {"density": 0})"), {"mass"}));
  EXPECT_TRUE(
      fails_with(with(R"("throng.HullShape": {"points": [[0,0,0], [1,0,0], [0,0,1], [1,0,1]]})"), {"one plane"}));
  EXPECT_TRUE(fails_with(with(R"("throng.MeshShape": {})"), {"throng.Model"}));
  EXPECT_TRUE(fails_with(with(R"("throng.CompoundShape": [{}, {"kind": "hull"}])"), {"part 1", "four points"}));
  for (const std::string shape :
       {R"("throng.HullShape": {"points": [[0,0,0], [1,0,0], [0,0,1], [0,1,0]]})", R"("throng.CompoundShape": [{}])"})
    EXPECT_TRUE(fails_with(with(R"("throng.HeightFieldShape": {"heights": [[0,0], [0,0]]}, )" + shape), {"one shape"}));
  EXPECT_TRUE(fails_with(with(R"("throng.Joint": {})"), {"both ends"}));
  EXPECT_TRUE(fails_with(with(R"("throng.Collider": {}, "throng.Character": {})"), {"capsule"}));
}

TEST(PhysicsScenes, AMessageNamesTheFieldThatIsWrong) {
  Scheduler scheduler({.threads = 1});
  const auto with = [&](const std::string& components) {
    return baked(scheduler, R"("marker": {}, "it": {"components": {)" + components + "}}");
  };
  const auto joint = [](const std::string& fields) {
    return R"("throng.Collider": {}, "throng.RigidBody": {}, "throng.Joint": {)" + fields + "}";
  };
  const auto hinge = [&](const std::string& fields) { return joint(R"("kind": "hinge", )" + fields); };
  const auto ball = [&](const std::string& fields) { return joint(R"("kind": "ball", )" + fields); };
  const auto bone = [](const std::string& fields) {
    return R"("throng.RagdollDefinition": {"bones": [{"to": [0, 1, 0]}, {"to": [1, 0, 0], )" + fields + "}]}";
  };
  const auto body = [](const std::string& fields) {
    return R"("throng.Collider": {}, "throng.RigidBody": {)" + fields + "}";
  };
  const std::vector<std::pair<std::string, const char*>> mistakes{
      {ball(R"("swing_limit": 1, "lower": -45, "upper": 45)"), "for that many degrees, write -0.7854"},
      {ball(R"("swing_limit": 22.5)"), "write 0.3927"},
      {hinge(R"("lower": 1, "upper": -1)"), R"("lower" is 1, which is above "upper")"},
      {hinge(R"("axis": [0, 0, 0])"), R"("axis" is [0, 0, 0])"},
      {hinge(R"("motor_strength": -4)"), R"("motor_strength" is -4)"},
      {hinge(R"("break_force": 0)"), "breaks at once"},
      {hinge(R"("break_force": Infinity)"), R"(in "Infinity"; write an infinity as "inf")"},
      {hinge(R"("break_force": "infinity")"), R"(write an infinity as "inf")"},
      {hinge(R"("swing_limit": 0.5)"), R"(only a ball joint has a "swing_limit")"},
      {hinge(R"("motor_velocity": [0, 1, 0], "motor_strength": 9)"), R"(have "motor_speed")"},
      {hinge(R"("drive": {"frequency": 2, "target_rotation": [0, 90, 0]})"), R"(have "target")"},
      {hinge(R"("drive": {"target": 1})"), R"(without a "frequency")"},
      {ball(R"("motor_velocity": [0, 1, 0])"), R"(without a "motor_strength")"},
      {ball(R"("drive": {"frequency": 2, "target": 1})"), R"("target_rotation" in place of)"},
      {ball(R"("other": "it")"), "the same object"},
      {ball(R"("other": "marker")"), R"(its "other" has none)"},
      {joint(R"("drive": {"frequency": 2})"), R"(the default "kind")"},
      {bone(R"("swing_limit": 45)"), R"(bone 1: "swing_limit" is 45, but is in radians)"},
      {bone(R"("joint": "hinge", "axis": [0, 0, 1], "lower": 0, "upper": 135)"), "bone 1: \"upper\" is 135"},
      {bone(R"("mass": 1)") + R"(, "throng.RigidBody": {})", R"(its definition's "body")"},
      {R"("throng.Ragdoll": {})", "throng.RagdollDefinition"},
      {body(R"("kind": "animated", "velocity": [1, 0, 0])"), R"(make it "kinematic")"},
      {body(R"("linear_damping": -1)"), R"("linear_damping" is -1)"},
      {R"("throng.Collider": {"restitution": 80})", R"("restitution" is 80)"},
      {R"("throng.Collider": {"shape": {"kind": "cylinder", "size": [1, 2, 0]}})", "its size is 1 x 2 x 0"},
      {R"("throng.Collider": {"shape": {"kind": "height_field"}})", "needs a throng.HeightFieldShape"},
      {R"("throng.HeightFieldShape": {"heights": [0, 1, 2, 3]})", R"(an element of "heights" must be an array)"},
      {R"("throng.HeightFieldShape": {"heights": [[0, 1], [2, 3]], "holes": [[1, 1]]})", "(0, 0) to (0, 0)"},
      {R"("throng.Collider": {"shape": {"kind": "capsule"}}, "throng.Character": {"max_slope": 45})", "write 0.7854"}};
  for (const auto& [components, message] : mistakes)
    EXPECT_TRUE(fails_with(with(components), {"level.json:1", message})) << components;
}

TEST(PhysicsScenes, WhatTheFirstReleaseAcceptedStillBakes) {
  Simulation sim(no_gravity);
  const auto jointed = [](const std::string& name, int x, const std::string& fields) {
    return '"' + name + R"(": {"position": [)" + std::to_string(x) + R"(, 0, 0], "components": {"throng.Collider": {},
        "throng.RigidBody": {"angular_velocity": [0, 3, 0], "angular_damping": 0}, "throng.Joint": {)" +
           fields + "}}},";
  };
  const Result<Scene> scene = baked(
      sim.scheduler, jointed("weld", 3, R"("lower": 0, "upper": 1, "motor_speed": 2, "motor_strength": 9)") +
                         jointed("ball", 6, R"("kind": "ball", "motor_speed": 2, "other_anchor": [0, 3, 0])") +
                         jointed("hinge", 9, R"("kind": "hinge", "spring_frequency": 2, "other_anchor": [0, 3, 0])") +
                         jointed("winch", 12, R"("kind": "hinge", "lower": -10, "upper": 90, "motor_speed": 1)") + R"(
    "post": {"position": [15, 0, 0], "components": {"throng.Collider": {}, "throng.Joint": {"kind": "hinge"}}},
    "rope": {"position": [18, 0, 0], "components": {"throng.Collider": {},
             "throng.Joint": {"kind": "distance", "upper": -2}}},
    "both": {"components": {"throng.HullShape": {"points": [[0,0,0], [1,0,0], [0,0,1], [0,1,0]]},
                            "throng.CompoundShape": [{}]}})");
  ASSERT_TRUE(succeeds(scene));
  const SceneCopy copy = scene->spawn(sim.world);
  sim.run(90);
  EXPECT_TRUE(sim.faults.empty());
  EXPECT_EQ(sim.world.get<Collider>(copy.find("both")).shape.kind, ShapeKind::compound);
  EXPECT_TRUE(is_near(sim.body(copy.find("weld")).angular_velocity, Vec3(0), 0.01F));
  for (float x = 6; const char* name : {"ball", "hinge", "winch"}) {
    EXPECT_TRUE(is_near(sim.body(copy.find(name)).angular_velocity, {0, 3, 0}, 0.01F)) << name;
    EXPECT_TRUE(is_near(sim.position(copy.find(name)), {x, 0, 0}, 1e-3F)) << name;
    x += 3;
  }
}

/// Spawns a scene in two worlds, the second time at an offset and a rotation, and expects that every body then takes
/// the same path relative to its instance. `animate` is called before each step.
template <class Animate>
void expect_same_motion_when_moved(const Scene& scene, const Animate& animate) {
  const RigidTransform instance{{30, -7, 12}, axis_angle({0, 1, 0}, 2)};
  Simulation plain;
  Simulation moved;
  const SceneCopy plain_copy = scene.spawn(plain.world);
  const SceneCopy moved_copy = scene.spawn(moved.world, {instance.position, instance.rotation});
  for (int step = 0; step < 30; ++step) {
    animate(plain.world, RigidTransform{});
    animate(moved.world, instance);
    plain.run(1);
    moved.run(1);
    for (std::size_t i = 0; i < plain_copy.entities.size(); ++i) {
      if (!plain.world.has<Collider>(plain_copy.entities[i])) continue;
      const WorldTransform expected = plain.world.get<const WorldTransform>(plain_copy.entities[i]);
      const WorldTransform found = moved.world.get<const WorldTransform>(moved_copy.entities[i]);
      ASSERT_TRUE(is_near(found.position, instance.transform_point(expected.position), 2e-3F)) << i << " at " << step;
      ASSERT_TRUE(is_near(found.x_axis, instance.transform_direction(expected.x_axis), 5e-3F)) << i << " at " << step;
    }
  }
  EXPECT_TRUE(moved.faults.empty());
}

TEST(PhysicsScenes, WhatIsInWorldSpaceMovesWithAnInstance) {
  Simulation sim;
  const Result<Scene> scene = baked(sim.scheduler, R"(
    "lamp": {"position": [0, 5, 3], "components": {"throng.Collider": {}, "throng.RigidBody": {},
             "throng.Joint": {"kind": "distance", "other_anchor": [2, 6, 3]}}},
    "door": {"position": [5, 5, 0], "components": {"throng.Collider": {}, "throng.RigidBody": {},
             "throng.Joint": {"kind": "hinge", "axis": [1, 0, 0], "anchor": [0, 0, 1], "upper": 0.3, "lower": -0.3,
                              "attached": true, "other_anchor": [5, 5, 1], "rest_rotation": [10, 0, 0]}}},
    "arm": {"position": [10, 5, 0], "components": {"throng.Collider": {}, "throng.RigidBody": {},
            "throng.Joint": {"kind": "ball", "anchor": [1, 0, 0],
                             "drive": {"frequency": 2, "target_rotation": [30, 0, 0]}}}},
    "thrown": {"position": [-5, 5, 0], "components": {"throng.Collider": {},
               "throng.RigidBody": {"velocity": [1, 2, -3], "angular_velocity": [2, 0, 1],
                                    "impulse": {"through_centre": [-900, 0, 0], "turning": [0, 0, 90]}}}},
    "doll": {"position": [0, 9, -9], "components": {"throng.RagdollDefinition": {"body": {"velocity": [3, 0, 0]},
             "bones": [{"to": [0, 0.5, 0]}, {"to": [0.5, 0, 0], "swing_limit": 0.2}]}}},
    "lift": {"position": [0, -0.1, 9], "components": {"throng.Collider": {"shape": {"size": [9, 0.2, 9]}},
             "throng.RigidBody": {"kind": "animated"}}},
    "hero": {"position": [0, 0.91, 9], "components": {"throng.Character": {"walk": [1, 0, 0]},
             "throng.Collider": {"shape": {"kind": "capsule", "size": [0.8, 1.8, 0.8]}}}})");
  ASSERT_TRUE(succeeds(scene));
  const auto move_lift = [](World& world, const RigidTransform& instance) {
    world.query<LocalTransform, const RigidBody>().each([&](LocalTransform& local, const RigidBody& body) {
      if (body.kind == BodyKind::animated) local.position += instance.transform_direction({0, 0.02F, 0.03F});
    });
  };
  expect_same_motion_when_moved(*scene, move_lift);

  // A save also has what the steps have written: rest poses, loads, footholds and last poses.
  scene->spawn(sim.world);
  for (int step = 0; step < 20; ++step) {
    move_lift(sim.world, {});
    sim.run(1);
  }
  const Result<Scene> saved = Scene::read(sim.scheduler, save_to_bytes(sim.world).value().bytes, "saved.throng");
  ASSERT_TRUE(succeeds(saved));
  expect_same_motion_when_moved(*saved, move_lift);
}

TEST(PhysicsDrawOptions, ShowsEdgesContactsAndJoints) {
  Simulation sim;
  sim.add_floor();
  const Entity box = sim.add_body({}, {3, 0.5F, 0});
  sim.world.add(box, Joint{.kind = JointKind::distance, .other_anchor = {3, 9, 0}, .upper = 20});
  sim.run(3);
  const auto lines = [&](const PhysicsDrawOptions& what) {
    const DebugDraw draw = DebugDraw::create();
    draw_physics(sim.world, draw, what);
    std::vector<LineEnd> ends;
    draw.take(ends);
    return ends;
  };
  const auto ends_at = [](const std::vector<LineEnd>& ends, Vec3 point) {
    return std::ranges::count_if(ends, [&](const LineEnd& end) { return glm::length(end.position - point) < 2e-3F; });
  };
  EXPECT_EQ(lines({true, false, false}).size(), 2 * 24);
  EXPECT_EQ(ends_at(lines({true, false, false}), {3.5F, 1, 0.5F}), 3);
  EXPECT_EQ(ends_at(lines({false, true, false}), {2.5F, 0.2F, 0.5F}), 1);
  EXPECT_EQ(ends_at(lines({false, false, true}), {3, 9, 0}), 1);
}

}  // namespace
}  // namespace throng::test
