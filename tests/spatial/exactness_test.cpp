#include <throng/spatial.hpp>

#include "support/proximity.hpp"
#include "support/simd.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace throng::test {
namespace {

class Exactness : public testing::Test {
 protected:
  void expect_exact(const Scene& scene) {
    const std::vector<std::uint32_t> within = brute_force(scene.points, scene.queries, scene.radii);
    const std::vector<std::uint32_t> nearest =
        brute_force(scene.points, scene.queries, std::vector(scene.queries.size(), infinity));
    hit_count += within.size() - static_cast<std::size_t>(std::ranges::count(within, no_hit));
    on_every_simd_target([&] {
      std::vector<std::uint32_t> hits(scene.queries.size(), 12345);
      index.build(scheduler, scene.points);
      index.nearest_within(scheduler, scene.queries, scene.radii, hits);
      EXPECT_EQ(hits, within);
      index.nearest(scheduler, scene.queries, hits);
      EXPECT_EQ(hits, nearest);
    });
  }

  Scheduler scheduler{{.threads = 3}};

  /// One index throughout, so that whatever a build left behind would show.
  SpatialIndex index;
  std::size_t hit_count = 0;
};

TEST_F(Exactness, AwkwardScenesOfEverySize) {
  for (std::uint64_t seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, 1);
    const std::size_t points = random.below(seed % 4 == 0 ? 20 : 700);
    expect_exact(awkward_scene(seed, points, random.below(seed % 5 == 0 ? 70 : 1800)));
  }
  EXPECT_GT(hit_count, 50'000U);
}

TEST_F(Exactness, ScenesLargeEnoughToBeBuiltInParallel) {
  for (std::uint64_t seed = 1000; seed < 1012 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    expect_exact(awkward_scene(seed, 40'000, 200));
  }
  EXPECT_GT(hit_count, 500U);
}

// Each would take minutes if the index degraded to comparing all pairs.
TEST_F(Exactness, IdenticalPointsAndPointsOnOneLineAreNotQuadratic) {
  constexpr std::size_t count = 300'000;
  std::vector<Vec3> points(count, Vec3(1, 2, 3));
  std::vector<std::uint32_t> hits(count);
  index.build(scheduler, points);
  index.nearest_within(scheduler, points, 0.5F, hits);
  EXPECT_EQ(std::ranges::count(hits, 0U), count);

  for (std::size_t i = 0; i < count; ++i) points[i].z = static_cast<float>(i);
  index.build(scheduler, points);
  index.nearest(scheduler, points, hits);
  for (std::size_t i = 0; i < count; ++i) ASSERT_EQ(hits[i], i);
}

}  // namespace
}  // namespace throng::test
