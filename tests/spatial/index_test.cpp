#include <throng/spatial.hpp>

#include "support/misuse.hpp"
#include "support/proximity.hpp"
#include "support/simd.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

namespace throng::test {
namespace {

class Index : public testing::Test {
 protected:
  static std::vector<Vec3> scatter(std::size_t count, std::uint64_t seed) {
    Random random(seed);
    std::vector<Vec3> points(count);
    for (Vec3& point : points) point = shaped_point(1, random);
    return points;
  }

  Scheduler scheduler{{.threads = 4}};
  SpatialIndex index;
  std::vector<Vec3> points = scatter(300, 1);
  std::vector<Vec3> queries = scatter(1500, 2);
  std::vector<std::uint32_t> hits = std::vector<std::uint32_t>(queries.size());
};

TEST_F(Index, NoPointsGiveNoHits) {
  index.nearest(scheduler, queries, hits);
  EXPECT_EQ(std::ranges::count(hits, no_hit), 1500);
  index.build(scheduler, points);
  index.nearest(scheduler, {}, {});
  index.build(scheduler, {});
  index.nearest_within(scheduler, queries, 100, hits);
  EXPECT_EQ(std::ranges::count(hits, no_hit), 1500);
  EXPECT_EQ(index.size(), 0U);
}

TEST_F(Index, BuildCopiesThePoints) {
  const std::vector<std::uint32_t> expected = brute_force(points, queries, std::vector(1500, 1.0F));
  index.build(scheduler, points);
  std::ranges::fill(points, Vec3(not_a_number));
  const SpatialIndex moved = std::move(index);
  moved.nearest_within(scheduler, queries, 1, hits);
  EXPECT_EQ(hits, expected);
}

TEST_F(Index, FieldsOfStructsAreReadInPlace) {
  struct Bullet {
    int id;
    Vec3 position;
    float radius;
  };
  std::vector<Bullet> bullets;
  bullets.reserve(queries.size());
  std::vector<float> radii;
  for (const Vec3 position : queries) bullets.push_back({0, position, radii.emplace_back(std::abs(position.x) / 10)});
  index.build(scheduler, field(std::span(bullets).first(200), &Bullet::position));
  index.nearest_within(scheduler, field(bullets, &Bullet::position), field(bullets, &Bullet::radius), hits);
  EXPECT_EQ(hits, brute_force(std::span(queries).first(200), queries, radii));
}

TEST_F(Index, SmallCallsOnAStaticIndexStayExactAsItBuildsItsStructures) {
  index.build(scheduler, points);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    index.nearest_within(scheduler, std::span(queries).subspan(i, 1), i % 2 == 0 ? 1 : infinity, {&hits[i], 1});
  }
  std::vector<float> radii(1500, 1);
  for (std::size_t i = 1; i < radii.size(); i += 2) radii[i] = infinity;
  EXPECT_EQ(hits, brute_force(points, queries, radii));
}

TEST_F(Index, ManyJobsAskAboutDifferentRadiiAtOnce) {
  index.build(scheduler, points);
  scheduler.run_parallel({.count = 40, .batch = 1}, [&](IndexRange job) {
    const std::vector radii(queries.size(), std::ldexp(0.05F, static_cast<int>(job.begin * 7 % 10)));
    std::vector<std::uint32_t> own(queries.size());
    index.nearest_within(scheduler, queries, radii, own);
    EXPECT_EQ(own, brute_force(points, queries, radii));
  });
}

TEST_F(Index, SpansOfUnequalLengthAreReported) {
  EXPECT_TRUE(reports([&] { index.nearest(scheduler, points, hits); }, {"300 queries", "1500 hits"}));
  EXPECT_TRUE(reports([&] { index.nearest_within(scheduler, queries, std::vector(2, 1.0F), hits); }, {"2 radii"}));
}

TEST(Hits, ForEachHitVisitsExactlyTheHitsInOrder) {
  using Visits = std::vector<std::pair<std::size_t, std::uint32_t>>;
  on_every_simd_target([] {
    Random random(1);
    for (std::size_t size = 0; size < 300; ++size) {
      std::vector<std::uint32_t> hits(size, no_hit);
      Visits expected;
      for (std::size_t i = 0; i < size; ++i) {
        if (random.chance(size % 2 == 0 ? 0.01F : 0.9F)) expected.emplace_back(i, hits[i] = random.below(0x7FFF'0000));
      }
      Visits visits;
      for_each_hit(hits, [&](std::size_t query, std::uint32_t point) { visits.emplace_back(query, point); });
      ASSERT_EQ(visits, expected);
    }
  });
}

}  // namespace
}  // namespace throng::test
