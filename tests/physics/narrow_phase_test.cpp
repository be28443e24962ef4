// The oracle knows a shape only by how far it reaches in a direction, which it finds from the points that it was made
// of.
#include "physics/box_tree.hpp"
#include "physics/distance.hpp"
#include "physics/form.hpp"
#include "physics/lab.hpp"
#include "physics/touch.hpp"
#include "support/simd.hpp"

#include <algorithm>

namespace throng::test {
namespace {

namespace inner = detail::physics;

struct Specimen {
  Specimen(ShapeKind kind, Vec3 position, Random& random) : shape{kind, any_size(random)} {
    // Poses that line up are where the special cases are.
    const bool is_upright = random.chance(0.25F);
    pose = {position,
            is_upright ? axis_angle({0, 1, 0}, pi / 4 * static_cast<float>(random.below(4))) : any_rotation(random)};
    if (kind == ShapeKind::box) points = corners_of_box(shape.size);
    if (kind == ShapeKind::hull) {
      points.resize(5 + random.below(25));
      for (Vec3& point : points) point = random.on_sphere() * 0.8F;
      shape.geometry = Shape::hull(points)->geometry;
      for (Vec3& point : points) point *= shape.size;
    }
    if (kind == ShapeKind::sphere || kind == ShapeKind::capsule) {
      radius = random.uniform(0.2F, 0.5F);
      const float half = kind == ShapeKind::capsule ? random.uniform(0.1F, 0.8F) : 0;
      shape = {kind, 2.0F * Vec3(radius, radius + half, radius)};
      points = {{0, -half, 0}, {0, half, 0}};
    }
    for (Vec3& point : points) point = pose.transform_point(point);
  }

  /// A point.
  explicit Specimen(Vec3 point) : points{point} {}

  [[nodiscard]] float reach(Vec3 direction) const {
    float furthest = -unlimited;
    for (const Vec3 point : points) furthest = std::max(furthest, glm::dot(point, direction));
    return furthest + radius;
  }
  [[nodiscard]] inner::Convex convex() const { return inner::Form::of(shape, pose).piece(0); }

  Shape shape;
  RigidTransform pose;
  std::vector<Vec3> points;
  float radius = 0;
};

float gap_along(const Specimen& a, const Specimen& b, Vec3 direction) {
  return -b.reach(-direction) - a.reach(direction);
}

/// The signed distance is the widest gap along any direction. A search can only fall short of it.
float searched_gap(const Specimen& a, const Specimen& b, Random& random, int tries = 500) {
  float widest = -unlimited;
  Vec3 best(0);
  float spread = 1;
  for (int i = 0; i < tries; ++i) {
    const Vec3 direction =
        i < tries / 2 ? random.on_sphere() : glm::normalize(best + random.in_sphere() * (spread *= 0.97F) * 0.3F);
    if (const float gap = gap_along(a, b, direction); gap > widest) std::tie(widest, best) = std::pair(gap, direction);
  }
  return widest;
}

/// How far a point lies outside. The normals of the faces are only hints, which the oracle judges as any other.
float height_over(const Specimen& shape, Vec3 point, Random& random) {
  float height = searched_gap(shape, Specimen(point), random, 300);
  const inner::Solid solid(shape.convex());
  for (std::size_t face = 0; face < solid.face_count(); ++face)
    height = std::max(height, gap_along(shape, Specimen(point), solid.normal(face)));
  return height;
}

template <class Check>
void for_random_pairs(std::uint64_t count, float spread, const Check& check) {
  for (std::uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Specimen a(static_cast<ShapeKind>(seed % 4), Vec3(0), random);
    const Specimen b(static_cast<ShapeKind>(seed / 4 % 4), random.in_sphere() * spread, random);
    check(a, b, random);
  }
}

TEST(NarrowPhase, NearestPointsAreProvedByThePlaneBetweenThem) {
  for_random_pairs(1600, 2.5F, [](const Specimen& a, const Specimen& b, Random& random) {
    const inner::Nearest nearest = nearest_points(inner::Solid(a.convex()), inner::Solid(b.convex()));
    const float gap = nearest.distance - a.radius - b.radius;
    if (nearest.distance > 1e-3F) {
      EXPECT_NEAR(gap_along(a, b, nearest.direction), gap, 3e-4);
    }
    EXPECT_LE(searched_gap(a, b, random, 100), gap + 1e-4F);
    EXPECT_LE(searched_gap(a, Specimen(nearest.on_a), random, 100), 1e-4F - a.radius);
    EXPECT_LE(searched_gap(b, Specimen(nearest.on_b), random, 100), 1e-4F - b.radius);
  });
}

TEST(NarrowPhase, ContactsHaveTheLeastOverlapAndLieOnBothSurfaces) {
  constexpr float margin = 0.05F;
  int touching = 0;
  for_random_pairs(3200, 1.7F, [&](const Specimen& a, const Specimen& b, Random& random) {
    const float truth = searched_gap(a, b, random);
    inner::Touch touch;
    if (!touch.find(a.convex(), b.convex(), margin)) {
      // Corners that are apart and point at each other need no contact yet.
      EXPECT_GT(gap_between(inner::Solid(a.convex()), inner::Solid(b.convex())), 0);
      return;
    }
    ++touching;
    EXPECT_LE(truth, margin + 1e-3F);
    EXPECT_NEAR(glm::length(touch.normal), 1, 1e-4);
    const float along_normal = gap_along(a, b, touch.normal);
    const float deepest = std::ranges::min(touch.points(), {}, &inner::ContactPoint::gap).gap;
    EXPECT_GE(along_normal, std::min(truth, 0.0F) * 1.06F - (a.radius + b.radius > 0 ? 0.05F : 3e-3F));
    EXPECT_GE(deepest, along_normal - 2e-3F);
    if (along_normal < -0.1F) return;
    if (gap_between(inner::Solid(a.convex()), inner::Solid(b.convex())) == 0 || truth < 0) {
      EXPECT_LE(deepest, std::max(truth, along_normal) + 0.025F);
    }
    for (const inner::ContactPoint& point : touch.points()) {
      // The further point of a tilted capsule lies a little inside it.
      const float tolerance = a.radius + b.radius > 0 && point.gap > deepest ? 0.06F : 0.015F;
      EXPECT_NEAR(height_over(b, point.position, random), 0, tolerance);
      EXPECT_NEAR(height_over(a, point.position - touch.normal * point.gap, random), 0, tolerance);
    }
  });
  EXPECT_GT(touching, 1000);
}

TEST(NarrowPhase, ASweepStopsWhereTheGapCloses) {
  int hits = 0;
  for_random_pairs(800, 4, [&](const Specimen& a, const Specimen& b, Random& random) {
    const Vec3 direction = random.in_sphere() * 1.5F - b.pose.position;
    const auto moved = [&](float time) {
      Specimen later = b;
      later.pose.position += direction * time;
      for (Vec3& point : later.points) point += direction * time;
      return later;
    };
    const inner::Solid obstacle(a.convex());
    const std::optional<inner::Strike> strike = sweep_at(obstacle, inner::Solid(b.convex()), direction, 1);
    if (strike && strike->is_inside) {
      EXPECT_LE(searched_gap(a, b, random), 1e-4F);
    } else if (strike) {
      ++hits;
      EXPECT_NEAR(gap_along(a, moved(strike->time), strike->normal), 0, 1e-3);
      EXPECT_LE(searched_gap(a, moved(strike->time), random), 1e-3F);
      EXPECT_LT(glm::dot(strike->normal, direction), 0);
    } else {
      for (int i = 0; i <= 20; ++i)
        EXPECT_GT(gap_between(obstacle, inner::Solid(moved(static_cast<float>(i) / 20).convex())), -2e-4F);
    }
  });
  EXPECT_GT(hits, 300);
}

TEST(BoxTree, FindsWhatAScanFindsAmongOutliersAndDuplicates) {
  on_every_simd_target([] {
    for (const std::size_t count : {0U, 1U, 9U, 100U, 3000U}) {
      Random random(count);
      std::vector<Box> boxes(count);
      const auto scatter = [&] {
        for (Box& box : boxes) {
          const float spread = std::array{0.0F, 1e-3F, 20.0F, 20.0F, 20.0F, 1e7F}[random.below(6)];
          const Vec3 centre = random.in_sphere() * spread;
          box = Box::around(centre, any_size(random));
        }
      };
      inner::BoxTree tree;
      scatter();
      tree.build(boxes);
      for (std::uint32_t query = 0; query < 60; ++query) {
        if (query == 30) {
          scatter();
          tree.move(boxes);
        }
        const Box box = Box::around(random.in_sphere() * 20.0F, Vec3(3));
        std::vector<std::uint32_t> expected;
        for (std::uint32_t i = query; i < count; ++i) {
          if (boxes[i].overlaps(box)) expected.push_back(i);
        }
        std::vector<std::uint32_t> found;
        tree.overlapping(box, found, query);
        std::ranges::sort(found);
        ASSERT_EQ(found, expected);
      }
    }
  });
}

}  // namespace
}  // namespace throng::test
