// Union-find against the flood fill of the validator, and the validator against wrong islands.
#include "physics/islands/islands.hpp"

#include "physics/constraint_scene.hpp"
#include "support/misuse.hpp"

#include <gmock/gmock.h>

#include <vector>

namespace throng::test {
namespace {

namespace inner = detail::physics;
using inner::Activity;

TEST(Islands, UnionFindAgreesWithAFloodFill) {
  inner::IslandBuilder builder;
  std::size_t resting_bodies = 0;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    ConstraintScene scene(200, random.below(200), random);
    std::vector<Activity> activities(200);
    for (Activity& each : activities)
      each = random.chance(0.9F) ? Activity::resting : (random.chance(0.5F) ? Activity::moving : Activity::character);
    const inner::RestingIslands resting = builder.find_resting(scene.constraints(), activities);
    inner::validate_islands(resting, scene.constraints(), activities);
    resting_bodies += resting.slots.size();
  }
  EXPECT_GT(resting_bodies, 2000);
  EXPECT_LT(resting_bodies, 8500);
}

TEST(Islands, TheirValidatorRejectsSplitMergedAwakeAndMissingIslands) {
  // Bodies 0 and 1 rest together, 2 rests alone on the same ground, and 3 rests against 4, which moves.
  Random random(1);
  ConstraintScene scene(5, 0, random);
  scene.add_contact(0, 1);
  scene.add_contact(1, inner::no_index);
  scene.add_contact(2, inner::no_index);
  scene.add_contact(3, 4);
  std::vector<Activity> activities(4, Activity::resting);
  activities.push_back(Activity::moving);
  const inner::RestingIslands found = inner::IslandBuilder().find_resting(scene.constraints(), activities);
  EXPECT_THAT(found.slots, testing::ElementsAre(0, 3, 6));
  EXPECT_THAT(found.islands, testing::ElementsAre(1, 1, 2));

  const auto is_rejected = [&](const inner::RestingIslands& resting) {
    return misuse_of([&] { inner::validate_islands(resting, scene.constraints(), activities); }).has_value();
  };
  EXPECT_FALSE(is_rejected(found));
  EXPECT_TRUE(is_rejected({{0, 3, 6}, {0, 1, 2}}));
  EXPECT_TRUE(is_rejected({{0, 3, 6}, {2, 2, 2}}));
  EXPECT_TRUE(is_rejected({{0, 3, 6, 9}, {1, 1, 2, 3}}));
  EXPECT_TRUE(is_rejected({{0, 3}, {1, 1}}));
}

}  // namespace
}  // namespace throng::test
