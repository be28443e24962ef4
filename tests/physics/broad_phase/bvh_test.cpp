// The BVH against a linear scan, and its validator against damaged trees.
#include "physics/broad_phase/bvh.hpp"

#include "physics/broad_phase/box_scan.hpp"
#include "physics/math.hpp"
#include "physics/simulation.hpp"
#include "support/misuse.hpp"
#include "support/simd.hpp"

#include <algorithm>
#include <vector>

namespace throng::test {
namespace {

namespace inner = detail::physics;

TEST(Bvh, FindsWhatAScanFindsAmongOutliersAndDuplicates) {
  on_every_simd_target([] {
    std::size_t found_in_all = 0;
    for (const std::size_t count : {0U, 1U, 9U, 100U, 3000U}) {
      Random random(count);
      std::vector<Box> boxes(count);
      const auto scatter = [&] {
        for (Box& box : boxes) {
          const float spread = std::array{0.0F, 1e-3F, 20.0F, 20.0F, 20.0F, 1e7F}[random.below(6)];
          const Vec3 centre = random.in_sphere() * spread;
          box = Box::around(centre, random_size(random));
        }
      };
      inner::Bvh tree;
      scatter();
      tree.build(boxes);
      for (std::uint32_t query = 0; query < 60; ++query) {
        if (query == 30) {
          scatter();
          tree.build(boxes);
        }
        if (query % 30 == 0) inner::validate_bvh(tree.nodes(), boxes);
        const Box box = Box::around(random.in_sphere() * 20.0F, Vec3(3));
        const std::vector<std::uint32_t> found = sorted_query(tree, box);
        ASSERT_EQ(found, scan_for(boxes, box));
        found_in_all += found.size();
      }
    }
    EXPECT_GT(found_in_all, 1000);
  });
}

TEST(Bvh, OrderedQueriesFindTheNearestBoxThatAScanFinds) {
  Random random(2);
  std::vector<Box> boxes(500);
  for (Box& box : boxes) box = Box::around(random.in_sphere() * 20.0F, random_size(random));
  inner::Bvh tree;
  tree.build(boxes);
  on_every_simd_target([&] {
    for (int query = 0; query < 40; ++query) {
      Ray ray{random.in_sphere() * 25.0F, random.on_sphere()};
      if (query % 4 != 3) ray.direction[query % 4] = 0;
      const float half_size = query % 3 == 0 ? 0 : 0.7F;
      const auto time_of = [&](const Box& box) {
        const inner::TimeInterval inside = inner::ray_box_interval(box.expanded(half_size), ray, unlimited);
        return inside.first <= inside.last ? inside.first : unlimited;
      };
      const auto distance_of = [&](const Box& box) { return glm::distance(box.closest_point(ray.origin), ray.origin); };
      float time = unlimited;
      float distance = unlimited;
      tree.query_cast(ray, Vec3(half_size), time,
                      [&](std::uint32_t item) { time = std::min(time, time_of(boxes[item])); });
      tree.query_nearest(ray.origin, distance,
                         [&](std::uint32_t item) { distance = std::min(distance, distance_of(boxes[item])); });
      EXPECT_EQ(time, time_of(std::ranges::min(boxes, {}, time_of)));
      EXPECT_EQ(distance, distance_of(std::ranges::min(boxes, {}, distance_of)));
    }
  });
}

TEST(Bvh, FillsItsNodesAndKeepsAFloorNearTheRoot) {
  Random random(3);
  std::vector<Box> boxes(4000);
  for (Box& box : boxes) box = Box::around(random.in_sphere() * Vec3(100, 2, 100), Vec3(0.5F));
  boxes[0] = Box::around({0, -4, 0}, {100, 1, 100});
  inner::Bvh tree;
  tree.build(boxes);
  EXPECT_LT(tree.nodes().size(), boxes.size() / 5);
  const auto holds_floor = [](const inner::Bvh::Node& node) { return std::ranges::min(node.min[1]) == -5; };
  EXPECT_LE(std::ranges::count_if(tree.nodes(), holds_floor), 2);

  std::ranges::fill(boxes, Box{Vec3(1), Vec3(1)});
  tree.build(boxes);
  inner::validate_bvh(tree.nodes(), boxes);
  EXPECT_LT(tree.nodes().size(), boxes.size() / 5);
}

TEST(Bvh, ItsValidatorRejectsEachKindOfDamage) {
  Random random(1);
  std::vector<Box> boxes(100);
  for (Box& box : boxes) box = Box::around(random.in_sphere() * 20.0F, Vec3(1));
  inner::Bvh tree;
  tree.build(boxes);

  using Nodes = std::vector<inner::Bvh::Node>;
  const auto after = [&](const auto& damage) {
    Nodes nodes(tree.nodes().begin(), tree.nodes().end());
    damage(nodes);
    return [nodes, &boxes] { inner::validate_bvh(nodes, boxes); };
  };
  // The last node has only leaves, and at least two.
  EXPECT_FALSE(misuse_of(after([](Nodes& /*nodes*/) {})));
  EXPECT_TRUE(reports(after([](Nodes& nodes) { nodes[0].max[1][0] -= 1; }), {"node.bounds(lane) =="}));
  EXPECT_TRUE(reports(after([](Nodes& nodes) { nodes.back().child[1] = 1; }), {"is_node_seen_"}));
  EXPECT_TRUE(reports(after([](Nodes& nodes) { nodes[0].child[1] = 0; }), {"node.uses(lane)"}));
  EXPECT_TRUE(reports(after([](Nodes& nodes) { nodes.back().child[1] = nodes.back().child[0]; }), {"is_item_seen_"}));
  EXPECT_TRUE(reports(after([](Nodes& nodes) { nodes.push_back(nodes.back()); }), {"is_node_seen_"}));

  boxes[7].max.x += 1;
  EXPECT_TRUE(reports([&] { inner::validate_bvh(tree.nodes(), boxes); }, {"boxes_[item]"}));
}

}  // namespace
}  // namespace throng::test
