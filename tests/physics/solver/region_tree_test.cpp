// The solver's partition of space.
#include "physics/solver/region_tree.hpp"

#include <throng/core.hpp>

#include <gmock/gmock.h>

#include <vector>

namespace throng::test {
namespace {

TEST(RegionTree, GivesEachLeafAnEqualShareOfItsSampleDespiteOutliers) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    std::vector<Vec3> sample(1024);
    for (Vec3& point : sample) {
      const float scale = random.chance(0.01F) ? 1e6F : 10;
      point = random.in_sphere() * scale;
    }
    detail::physics::RegionTree tree;
    tree.build(16, sample);
    std::vector<int> counts(16);
    for (const Vec3 point : sample) ++counts.at(tree.leaf_of(point) - 16);
    EXPECT_THAT(counts, testing::Each(64)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace throng::test
