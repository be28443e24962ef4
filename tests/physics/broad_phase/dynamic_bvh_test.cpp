// The layers' BVH under insertions, removals and refits, against a list of boxes.
#include "physics/broad_phase/dynamic_bvh.hpp"

#include <throng/core.hpp>

#include "physics/broad_phase/box_scan.hpp"
#include "support/misuse.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace throng::test {
namespace {

using detail::physics::DynamicBvh;

Box box_of_any_size(Random& random) {
  return Box::around(random.in_sphere() * 50.0F, Vec3(random.chance(0.02F) ? 40 : random.uniform(0.1F, 2)));
}

std::size_t height_of(const DynamicBvh& bvh, std::size_t node = 0) {
  std::size_t below = 0;
  for (const std::int32_t child : bvh.nodes()[node].child) {
    if (child > 0) below = std::max(below, height_of(bvh, static_cast<std::size_t>(child)));
  }
  return below + 1;
}

TEST(DynamicBvh, FindsWhatAListFindsAfterAnyEdits) {
  Scheduler scheduler({.threads = 2});
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    std::vector<Box> boxes(25 * seed);
    for (Box& box : boxes) box = box_of_any_size(random);
    DynamicBvh bvh;
    bvh.build(boxes, seed % 2 == 0 ? DynamicBvh::Builder::linear : DynamicBvh::Builder::surface_area);
    boxes.resize(200);
    for (int edit = 0; edit < 2400; ++edit) {
      // The tree fills up and empties in turns.
      const std::uint32_t item = random.below(200);
      if (!boxes[item].empty()) bvh.remove(item);
      boxes[item] = edit < 600 || edit > 2000 ? box_of_any_size(random) : Box();
      if (!boxes[item].empty()) bvh.insert(item, boxes[item]);
      if (edit % 40 != 0) continue;

      bvh.validate(boxes);
      std::vector<std::uint32_t> reversed(boxes.size());
      std::iota(reversed.rbegin(), reversed.rend(), 0);
      std::ranges::reverse(boxes);
      bvh.renumber(reversed, boxes.size());
      bvh.validate(boxes);
      for (Box& box : boxes) box = box.expanded(0.01F);
      std::ignore = bvh.refit(scheduler, boxes);
      bvh.validate(boxes);
      const Box query = box_of_any_size(random).expanded(10);
      ASSERT_EQ(sorted_query(bvh, query), scan_for(boxes, query)) << "seed " << seed;
    }
  }
}

TEST(DynamicBvh, StaysShallowWhenBoxesArriveInOrderOrAtOnePoint) {
  for (const float spacing : {1.0F, 0.0F}) {
    DynamicBvh bvh;
    for (std::uint32_t item = 0; item < 4000; ++item)
      bvh.insert(item, Box::around({spacing * static_cast<float>(item), 0, 0}, Vec3(0.5F)));
    EXPECT_LE(height_of(bvh), 9);
  }
}

TEST(DynamicBvh, ItsValidatorRejectsMovedAndMissingBoxes) {
  Random random(1);
  std::vector<Box> boxes(50);
  for (Box& box : boxes) box = box_of_any_size(random);
  DynamicBvh bvh;
  bvh.build(boxes, DynamicBvh::Builder::linear);
  const auto is_rejected = [&] { return misuse_of([&] { bvh.validate(boxes); }).has_value(); };
  EXPECT_FALSE(is_rejected());
  bvh.remove(7);
  EXPECT_TRUE(is_rejected());
  bvh.insert(7, boxes[7].expanded(1));
  EXPECT_TRUE(is_rejected());
}

}  // namespace
}  // namespace throng::test
