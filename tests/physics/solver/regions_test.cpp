// A structure behaves the same wherever the borders of the solver's regions fall, and whatever state it is loaded with.
#include "physics/simulation.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>
#include <cmath>

namespace throng::test {
namespace {

using detail::physics::solver_state_of;

/// Adds weightless bodies in a tall column, so that the regions are split by level planes through whatever is between
/// 0 and 10 m high.
void add_bystanders(Simulation& sim, int count) {
  for (int i = 0; i < count; ++i) {
    const float height = 5 + (i % 2 == 0 ? 1.0F : -1.0F) * static_cast<float>(20 + i);
    sim.add_body({Shape::sphere(0.1F)}, {150, height, 0}, {.gravity_scale = 0});
  }
}

std::vector<Entity> hang_chain(Simulation& sim, JointKind kind) {
  std::vector<Entity> links;
  for (int i = 0; i < 20; ++i) {
    const Entity link = sim.add_body({Shape::sphere(0.2F)}, {0, 10 - 0.5F * static_cast<float>(i), 0}, {.mass = 1});
    sim.world.add(
        link,
        Joint{.kind = kind, .other = i == 0 ? Entity() : links.back(), .anchor = {0, 0.25F, 0}, .axis = {0, 0, 1}});
    links.push_back(link);
  }
  return links;
}

std::vector<Entity> stack_boxes(Simulation& sim) {
  sim.add_floor();
  std::vector<Entity> boxes(10);
  for (std::size_t i = 0; i < boxes.size(); ++i) boxes[i] = sim.add_body({}, {0, 0.5F + static_cast<float>(i), 0});
  return boxes;
}

template <class Build>
void expect_no_effect_of_bystanders(const Build& build) {
  Simulation alone(no_sleep);
  Simulation crowded(no_sleep);
  const std::vector<Entity> parts = build(alone);
  ASSERT_EQ(build(crowded), parts);
  add_bystanders(crowded, 512);
  alone.run(60);
  crowded.run(60);
  for (const Entity part : parts) EXPECT_NEAR(crowded.position(part).y, alone.position(part).y, 1e-4);
}

TEST(Regions, DistantBodiesDoNotStretchAChain) {
  expect_no_effect_of_bystanders([](Simulation& sim) { return hang_chain(sim, JointKind::ball); });
}

TEST(Regions, DistantBodiesDoNotSquashAStack) { expect_no_effect_of_bystanders(stack_boxes); }

// The files of release 1.0 have other values in `loads`, and replication sends none.
TEST(Regions, AChainIsWarmStartedByItsReportedForcesAlone) {
  for (const JointKind kind : {JointKind::ball, JointKind::hinge, JointKind::fixed}) {
    Simulation sim(no_sleep);
    const std::vector<Entity> links = hang_chain(sim, kind);
    sim.run(300);
    const Vec3 end = sim.position(links.back());
    std::array<float, 9> stale{};
    stale.fill(123);
    for (const Entity link : links) solver_state_of(sim.world.get<Joint>(link)).loads = stale;
    sim.run(2);
    EXPECT_TRUE(is_near(sim.position(links.back()), end, 2e-5F));
    EXPECT_NEAR(sim.world.get<Joint>(links.front()).force.y, 20 * g, 0.1);
  }
}

}  // namespace
}  // namespace throng::test
