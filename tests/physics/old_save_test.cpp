// A save of release 1.0 with the same scene twice, all at rest: stacks, hulls, compounds and spheres on a box, voxels
// and a mesh, and loaded joints of every kind. One copy sleeps, and the bodies of the other may not.
#include <throng/save.hpp>

#include "physics/simulation.hpp"

#include <map>

namespace throng::test {
namespace {

TEST(OldSave, GoesOnAtRestAsleepOrAwake) {
  for (const bool wakes_all : {false, true}) {
    Simulation sim;
    const Result<LoadReport> report = load_world(sim.world, PHYSICS_TEST_FILES "/at_rest_1.0.throng");
    ASSERT_TRUE(report) << report.error().message;
    EXPECT_THAT(report->losses, testing::IsEmpty());
    ASSERT_EQ(physics_stats(sim.world).sleeping_bodies, 36);
    if (wakes_all) sim.world.query<RigidBody>().each([](RigidBody& body) { body.wake(); });
    std::map<Entity, Vec3> start;
    sim.world.query<const LocalTransform>().each(
        [&](Entity entity, const LocalTransform& transform) { start[entity] = transform.position; });

    for (int step = 0; step < 120; ++step) {
      sim.run(1);
      if (!wakes_all) {
        ASSERT_EQ(physics_stats(sim.world).sleeping_bodies, 36) << step;
      }
      for (const auto& [entity, position] : start)
        ASSERT_TRUE(is_near(sim.position(entity), position, 0.003F))
            << "entity " << entity.index() << ", step " << step;
    }
    EXPECT_EQ(physics_stats(sim.world).sleeping_bodies, 36);
    EXPECT_THAT(sim.faults, testing::IsEmpty());
    EXPECT_THAT(sim.contacts, testing::IsEmpty());
    EXPECT_THAT(sim.triggers, testing::IsEmpty());
  }
}

}  // namespace
}  // namespace throng::test
