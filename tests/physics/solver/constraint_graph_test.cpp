// Regions and graph colouring on random graphs, and their validator against damaged ones.
#include "physics/solver/constraint_graph.hpp"

#include "physics/constraint_scene.hpp"
#include "support/misuse.hpp"

#include <gtest/gtest.h>

#include <utility>

namespace throng::test {
namespace {

namespace inner = detail::physics;

void build_and_colour(inner::ConstraintGraph& graph, Scheduler& scheduler, ConstraintScene& scene) {
  graph.build(scheduler, scene.constraints());
  graph.for_each_region(scheduler, "colour",
                        [&](std::uint32_t index) { graph.fill_region(index, scene.constraints()); });
}

TEST(ConstraintGraph, IsValidAtEverySizeAndWhenColoursOverflow) {
  Scheduler scheduler({.threads = 2});
  inner::ConstraintGraph graph;
  for (const auto& [body_count, region_count] : {std::pair(1U, 2U), {2100U, 16U}, {100U, 2U}, {600U, 4U}}) {
    SCOPED_TRACE(body_count);
    Random random(body_count);
    ConstraintScene scene(body_count, 3 * body_count, random);
    for (int i = 0; i < 70; ++i) scene.add_contact(0, inner::no_index);
    for (int i = 0; i < 90; ++i) scene.add_joint(0, inner::no_index);
    build_and_colour(graph, scheduler, scene);
    EXPECT_EQ(graph.region_count(), region_count);
    graph.validate(scene.constraints());
  }
}

TEST(ConstraintGraph, ItsValidatorRejectsEachKindOfDamage) {
  Scheduler scheduler({.threads = 1});
  Random random(1);
  ConstraintScene scene(600, 1800, random);
  inner::ConstraintGraph graph;
  const auto after = [&](const auto& damage) {
    build_and_colour(graph, scheduler, scene);
    damage(graph.region(1), graph.region(2));
    return [&] { graph.validate(scene.constraints()); };
  };
  using inner::Region;
  EXPECT_FALSE(misuse_of(after([](Region& /*root*/, Region& /*leaf*/) {})));
  EXPECT_TRUE(reports(after([](Region& /*root*/, Region& leaf) { std::swap(leaf.bodies[0], leaf.bodies[1]); }),
                      {"locations_"}));
  EXPECT_TRUE(reports(after([](Region& root, Region& leaf) { std::swap(root.contacts, leaf.contacts); }),
                      {"is_lowest_region"}));
  EXPECT_TRUE(reports(after([](Region& root, Region& /*leaf*/) { root.joint_links.pop_back(); }), {"joint_count"}));
  EXPECT_TRUE(reports(after([](Region& /*root*/, Region& leaf) { --leaf.block_count; }), {"contacts_in_lanes"}));
  EXPECT_TRUE(reports(after([](Region& /*root*/, Region& leaf) { --leaf.joint_block_count; }), {"joints_in_lanes"}));
  EXPECT_TRUE(reports(after([](Region& root, Region& /*leaf*/) { root.blocks()[0].write_a[0] = 0; }), {"write_a"}));

  // Two lanes of one block get the same two bodies, as if their contacts had wrongly been given one colour.
  const auto repeat_a_lane = [](Region& root, Region& /*leaf*/) {
    inner::ContactBlock& block = root.blocks()[0];
    for (auto* lanes : {&block.contacts, &block.read_a, &block.read_b, &block.write_a, &block.write_b})
      (*lanes)[1] = (*lanes)[0];
  };
  EXPECT_TRUE(reports(after(repeat_a_lane), {"written_bodies"}));
}

}  // namespace
}  // namespace throng::test
