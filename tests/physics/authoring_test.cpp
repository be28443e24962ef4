// Physics in baked scenes, and debug drawing.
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
