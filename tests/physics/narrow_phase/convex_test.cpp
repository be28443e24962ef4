// Distances, manifolds, shape casts and rays, against an oracle. The oracle knows a shape only by its support function,
// which it computes from the points that the shape was made of.
#include "physics/narrow_phase/closest_points.hpp"
#include "physics/narrow_phase/contact_manifold.hpp"
#include "physics/narrow_phase/gjk.hpp"
#include "physics/query/convex_cast.hpp"
#include "physics/shapes/mass_properties.hpp"
#include "physics/shapes/transformed_shape.hpp"
#include "physics/simulation.hpp"

#include <algorithm>

namespace throng::test {
namespace {

namespace inner = detail::physics;

/// `mesh` stands for a single facet.
constexpr std::array convex_kinds{ShapeKind::box,  ShapeKind::sphere,   ShapeKind::capsule,
                                  ShapeKind::hull, ShapeKind::cylinder, ShapeKind::mesh};

struct TestShape {
  TestShape(ShapeKind kind, Vec3 position, Random& random) : shape{kind, random_size(random)} {
    // Aligned poses are where the degenerate cases are.
    const bool is_upright = random.chance(0.25F);
    pose = {position,
            is_upright ? axis_angle({0, 1, 0}, pi / 4 * static_cast<float>(random.below(4))) : random_rotation(random)};
    if (kind == ShapeKind::box) points = corners_of_box(shape.size);
    if (kind == ShapeKind::hull) make_hull(random);
    if (kind == ShapeKind::mesh) {
      points = {{-0.7F, 0, -0.6F}, {-0.8F, 0, 0.7F}, {0.9F, 0, 0.5F}, {0.6F, 0, -0.8F}};
      points.resize(3 + random.below(2));
      for (Vec3& point : points) point *= shape.size;
    }
    if (kind == ShapeKind::sphere || kind == ShapeKind::capsule) {
      radius = random.uniform(0.2F, 0.5F);
      const float half = kind == ShapeKind::capsule ? random.uniform(0.1F, 0.8F) : 0;
      shape = {kind, 2.0F * Vec3(radius, radius + half, radius)};
      points = {{0, -half, 0}, {0, half, 0}};
    }
    if (kind == ShapeKind::cylinder) {
      cap_radius = random.uniform(0.1F, 0.8F);
      const float half = random.uniform(0.05F, 0.9F);
      shape = Shape::cylinder(cap_radius, 2 * half);
      points = {{0, -half, 0}, {0, half, 0}};
    }
    for (Vec3& point : points) point = pose.transform_point(point);
  }

  /// Makes a shape that is a single point.
  explicit TestShape(Vec3 point) : points{point} {}

  void make_hull(Random& random) {
    points.resize(5 + random.below(25));
    for (Vec3& point : points) point = random.on_sphere() * 0.8F;
    shape.geometry = Shape::hull(points)->geometry;
    if (random.chance(0.5F)) shape.size = Vec3(shape.size.x);
    for (int axis = 0; axis < 3; ++axis) scale[axis] = random.chance(0.3F) ? -1 : 1;
    for (Vec3& point : points) point *= shape.size * scale;
  }

  [[nodiscard]] float support(Vec3 direction) const {
    float furthest = -unlimited;
    for (const Vec3& point : points)
      furthest = std::max(furthest, point.x * direction.x + point.y * direction.y + point.z * direction.z);
    if (cap_radius > 0) furthest += cap_radius * glm::length(glm::cross(direction, rotate(pose.rotation, {0, 1, 0})));
    return furthest + radius;
  }

  [[nodiscard]] TestShape moved(Vec3 translation) const {
    TestShape later = *this;
    later.pose.position += translation;
    for (Vec3& point : later.points) point += translation;
    return later;
  }

  [[nodiscard]] bool is_facet() const { return shape.kind == ShapeKind::mesh; }
  [[nodiscard]] inner::Facet facet() const { return inner::Facet::of(points); }
  [[nodiscard]] inner::ConvexShape convex() const { return inner::TransformedShape::of(shape, pose, scale).piece(0); }
  [[nodiscard]] inner::ConvexProxy proxy() const {
    return is_facet() ? inner::ConvexProxy(facet()) : inner::ConvexProxy(convex());
  }

  Shape shape;
  RigidTransform pose;
  Vec3 scale{1};
  std::vector<Vec3> points;
  float radius = 0;
  float cap_radius = 0;
};

float separation_along(const TestShape& a, const TestShape& b, Vec3 direction) {
  return -b.support(-direction) - a.support(direction);
}

/// The signed distance is the greatest separation along any direction, so this random search gives a lower bound.
float searched_separation(const TestShape& a, const TestShape& b, Random& random, int tries = 500) {
  float greatest = -unlimited;
  Vec3 best(0);
  float spread = 1;
  for (int i = 0; i < tries; ++i) {
    const Vec3 direction =
        i < tries / 2 ? random.on_sphere() : glm::normalize(best + random.in_sphere() * (spread *= 0.97F) * 0.3F);
    if (const float separation = separation_along(a, b, direction); separation > greatest)
      std::tie(greatest, best) = std::pair(separation, direction);
  }
  return greatest;
}

/// Returns how far a point lies outside a shape. The code under test only suggests a direction for the oracle to try.
float distance_outside(const TestShape& shape, Vec3 point, Random& random) {
  const inner::ConvexProxy probe(inner::ConvexShape::sphere(point, 0));
  const Vec3 suggested = closest_or_deepest_points(shape.proxy(), probe, unlimited).direction;
  return std::max(searched_separation(shape, TestShape(point), random, 30),
                  separation_along(shape, TestShape(point), suggested));
}

/// Checks pairs of every two kinds. Only the first shape can be a facet.
template <class Check>
void for_random_pairs(std::uint64_t count, float spread, const Check& check) {
  for (std::uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const TestShape a(convex_kinds[seed % 6], Vec3(0), random);
    const TestShape b(convex_kinds[seed / 6 % 5], random.in_sphere() * spread, random);
    check(a, b, random);
  }
}

TEST(NarrowPhase, ClosestPointsHaveASeparatingPlane) {
  for_random_pairs(1200, 2.5F, [](const TestShape& a, const TestShape& b, Random& random) {
    for (const inner::GjkResult& nearest : {gjk_distance(a.proxy(), b.proxy()), closest_points(a.proxy(), b.proxy())}) {
      const float separation = nearest.distance - a.radius - b.radius;
      if (nearest.distance > 1e-3F) {
        EXPECT_NEAR(separation_along(a, b, nearest.direction), separation, 3e-4);
      }
      EXPECT_NEAR(glm::distance(nearest.point_a, nearest.point_b), nearest.distance, 1e-5);
      EXPECT_LE(searched_separation(a, b, random, 40), separation + 1e-4F);
      EXPECT_LE(distance_outside(a, nearest.point_a, random), 1e-4F - a.radius);
      EXPECT_LE(distance_outside(b, nearest.point_b, random), 1e-4F - b.radius);
      if (std::abs(separation) > 1e-5F || nearest.distance == 0) {
        EXPECT_EQ(a.is_facet() ? overlaps(a.facet(), b.proxy()) : overlaps(a.convex(), b.proxy()), separation <= 0);
      }
    }
  });
}

TEST(NarrowPhase, NoDirectionHasLessPenetrationThanThatOfEpa) {
  for_random_pairs(900, 1, [](const TestShape& a, const TestShape& b, Random& random) {
    // Shapes with the same centre and axes have the most ties.
    const TestShape& other = random.chance(0.1F) && !a.is_facet() ? a : b;
    const inner::GjkResult deepest = closest_or_deepest_points(a.proxy(), other.proxy(), unlimited);
    const float separation = deepest.distance - a.radius - other.radius;
    EXPECT_NEAR(glm::length(deepest.direction), 1, 1e-4);
    EXPECT_NEAR(separation_along(a, other, deepest.direction), separation, 3e-4);
    EXPECT_LE(searched_separation(a, other, random, 300), separation + 0.02F * std::abs(separation) + 3e-4F);
  });
}

TEST(NarrowPhase, ShapesOnAGridPenetrateNoDeeperThanTheirBounds) {
  // Quarter turns and shared planes put many support points in line, to within rounding.
  for (std::uint64_t seed = 0; seed < 6000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const float unit = std::array{0.004F, 1.0F, 300.0F}[seed % 3];
    const auto steps = [&](std::uint32_t count) { return static_cast<float>(random.below(count)); };
    const auto shape_on_grid = [&](ShapeKind kind) {
      const Vec3 size = Vec3{steps(2), steps(2), steps(2)} + 1.0F;
      const Vec3 position{steps(3), steps(3), steps(3)};
      const Quat turn = axis_angle({1, 0, 0}, pi / 2 * steps(4));
      return inner::ConvexShape::of(kind, size * unit, nullptr,
                                    {position * (unit / 2), turn * axis_angle({0, 0, 1}, pi / 2 * steps(4))});
    };
    const inner::ConvexShape a = shape_on_grid(ShapeKind::box);
    const inner::ConvexShape b = shape_on_grid(ShapeKind::cylinder);
    const float along_axes =
        inner::max_component(glm::max(a.bounds().min - b.bounds().max, b.bounds().min - a.bounds().max));
    EXPECT_GE(closest_or_deepest_points(inner::ConvexProxy(a), inner::ConvexProxy(b), unlimited).distance,
              along_axes - 0.05F * std::abs(along_axes) - 0.01F * unit);
  }
}

TEST(NarrowPhase, ManifoldsHaveTheLeastPenetrationAndLieOnBothSurfaces) {
  constexpr float margin = 0.05F;
  int touching = 0;
  for_random_pairs(2400, 1.7F, [&](const TestShape& a, const TestShape& b, Random& random) {
    if (a.is_facet() && a.facet().signed_distance(b.convex().pose.position) < 0) return;
    inner::Manifold manifold;
    if (!(a.is_facet() ? manifold.collide(a.proxy(), b.proxy(), margin)
                       : manifold.collide(a.convex(), b.convex(), margin))) {
      // Two separated corners of boxes that point at each other need no contact yet.
      const bool are_boxes = a.shape.kind == ShapeKind::box && b.shape.kind == ShapeKind::box;
      EXPECT_GT(separation_between(a.proxy(), b.proxy()), are_boxes ? 0 : margin - 1e-4F);
      return;
    }
    ++touching;
    const float truth = searched_separation(a, b, random, 300);
    EXPECT_LE(truth, margin + 1e-3F);
    EXPECT_NEAR(glm::length(manifold.normal), 1, 1e-4);
    const float along_normal = separation_along(a, b, manifold.normal);
    const float deepest = std::ranges::min(manifold.points(), {}, &inner::ContactPoint::gap).gap;
    EXPECT_GE(deepest, along_normal - 2e-3F);
    if (a.is_facet() && truth < -0.1F) return;
    EXPECT_GE(along_normal, std::min(truth, 0.0F) * 1.06F - (a.radius + b.radius > 0 ? 0.01F : 3e-3F));
    if (along_normal < -0.1F) return;
    if (separation_between(a.proxy(), b.proxy()) <= 0) {
      EXPECT_LE(deepest, std::max(truth, along_normal) + 0.025F);
    }
    for (const inner::ContactPoint& point : manifold.points()) {
      // The further point of a tilted capsule lies a little inside it.
      const float tolerance = a.radius + b.radius > 0 && point.gap > deepest ? 0.06F : 0.015F;
      EXPECT_NEAR(distance_outside(b, point.position, random), 0, tolerance);
      EXPECT_NEAR(distance_outside(a, point.position - manifold.normal * point.gap, random), 0, tolerance);
    }
  });
  EXPECT_GT(touching, 600);
}

TEST(NarrowPhase, FacesThatLieFlushAreHeldAtEveryCornerOfTheirOverlap) {
  for (std::uint64_t seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const RigidTransform pose{random.in_sphere() * 5.0F, random_rotation(random)};
    const Shape cube = seed % 2 == 0 ? Shape::box(Vec3(1)) : Shape::hull(corners_of_box(Vec3(1))).value();

    // Edges that coincide are where rounding can lose a corner.
    const auto shift = [&] { return random.chance(0.5F) ? 0 : random.uniform(0, 0.9F); };
    const Vec3 offset{shift(), random.uniform(0.99F, 1.01F), shift()};
    inner::Manifold manifold;
    ASSERT_TRUE(manifold.collide(inner::TransformedShape::of(cube, pose).piece(0),
                                 inner::TransformedShape::of(cube, pose * RigidTransform{offset}).piece(0), 0.02F));
    const auto reduced = inner::ReducedManifold::of(manifold.normal, manifold.points());
    ASSERT_EQ(reduced.count, 4U);
    for (const Vec2 corner : {Vec2(offset.x, offset.z), Vec2(1, offset.z), Vec2(offset.x, 1), Vec2(1, 1)}) {
      const Vec3 expected = pose.transform_point(Vec3(corner.x, offset.y, corner.y) - 0.5F);
      EXPECT_TRUE(std::ranges::any_of(reduced.points, [&](const inner::ContactPoint& point) {
        return is_near(point.position, expected, 0.02F) && std::abs(point.gap - (offset.y - 1)) < 1e-4F;
      }));
    }
  }
}

TEST(NarrowPhase, ALargeHullWithASlightlyDomedBaseRestsOnItsCorners) {
  std::vector<Vec3> points = corners_of_box(Vec3(20));
  points.emplace_back(1, -10.004F, 2);
  const Shape block = Shape::hull(points).value();
  inner::Manifold manifold;
  ASSERT_TRUE(manifold.collide(inner::TransformedShape::of(Shape::box({100, 2, 100}), {{0, -1, 0}}).piece(0),
                               inner::TransformedShape::of(block, {{0, 10, 0}}).piece(0), 0.02F));
  EXPECT_EQ(inner::ReducedManifold::of(manifold.normal, manifold.points()).count, 4U);
}

TEST(NarrowPhase, AShapeCastStopsAtTheTimeOfImpact) {
  int hits = 0;
  for_random_pairs(1200, 4, [&](const TestShape& a, const TestShape& b, Random& random) {
    const Vec3 direction = random.in_sphere() * 1.5F - b.pose.position;
    const std::optional<inner::CastHit> hit = random.chance(0.3F) ? cast_shape(a.proxy(), b.proxy(), direction, 1)
                                              : a.is_facet()      ? cast_shape(a.facet(), b.proxy(), direction, 1)
                                                                  : cast_shape(a.convex(), b.proxy(), direction, 1);
    if (hit && hit->is_inside) {
      EXPECT_LE(searched_separation(a, b, random, 200), 1e-4F);
    } else if (hit) {
      ++hits;
      const TestShape arrived = b.moved(direction * hit->time);
      EXPECT_NEAR(separation_along(a, arrived, hit->normal), 0, 1e-3);
      EXPECT_LT(glm::dot(hit->normal, direction), 0);
      EXPECT_NEAR(distance_outside(a, hit->point, random), 0, 1e-3);
      EXPECT_NEAR(distance_outside(arrived, hit->point, random), 0, 1e-3);
    } else {
      for (int i = 0; i <= 12; ++i) {
        const TestShape passing = b.moved(direction * (static_cast<float>(i) / 12));
        EXPECT_GT(closest_or_deepest_points(a.proxy(), passing.proxy(), unlimited).distance - a.radius - b.radius,
                  -2e-4F);
      }
    }
  });
  EXPECT_GT(hits, 400);
}

TEST(NarrowPhase, ARayStopsWhereItEntersAShape) {
  int hits = 0;
  for_random_pairs(900, 3, [&](const TestShape& /*a*/, const TestShape& shape, Random& random) {
    Ray ray{shape.pose.position + random.in_sphere() * 3.0F, Vec3(0)};
    ray.direction = shape.pose.position + random.in_sphere() - ray.origin;
    if (random.chance(0.2F)) ray = {shape.pose.position + Vec3(0, 2, 0) + random.in_sphere(), {0, -3, 0}};
    const std::optional<inner::CastHit> hit = cast_ray(shape.convex(), ray, 1);
    if (hit && hit->is_inside) {
      EXPECT_LE(distance_outside(shape, ray.origin, random), 2e-3F);
    } else if (hit) {
      ++hits;
      EXPECT_TRUE(is_near(hit->point, ray.at(hit->time), 1e-5F));
      EXPECT_NEAR(separation_along(shape, TestShape(hit->point), hit->normal), 0, 1e-4);
      EXPECT_NEAR(distance_outside(shape, hit->point, random), 0, 2e-3);
      EXPECT_LT(glm::dot(hit->normal, ray.direction), 0);
    } else {
      for (int i = 0; i <= 8; ++i)
        EXPECT_GT(distance_outside(shape, ray.at(static_cast<float>(i) / 8), random), -1e-4F);
    }
  });
  EXPECT_GT(hits, 250);
}

TEST(NarrowPhase, BoundsAndRadiiEncloseTheShapeAndItsShrunkCopy) {
  for_random_pairs(300, 3, [&](const TestShape& /*a*/, const TestShape& shape, Random& random) {
    const inner::ConvexShape convex = shape.convex();
    const Box bounds = convex.bounds();
    for (int axis = 0; axis < 3; ++axis) {
      Vec3 along(0);
      along[axis] = 1;
      const Vec2 slack(bounds.max[axis] - shape.support(along), -bounds.min[axis] - shape.support(-along));
      EXPECT_GE(std::min(slack.x, slack.y), -1e-5F);
      EXPECT_LE(std::max(slack.x, slack.y), shape.shape.kind == ShapeKind::hull ? unlimited : 1e-5F);
    }
    const Vec3 direction = random.on_sphere();
    const float reach = shape.support(direction) - glm::dot(convex.pose.position, direction);
    EXPECT_GE(reach, convex.inner_radius() - 1e-5F);
    EXPECT_LE(reach, convex.outer_radius() + 1e-5F);
    const float depth = convex.inner_radius() / 2;
    const inner::ConvexProxy core(convex.shrunk(depth));
    EXPECT_LE(glm::dot(core.support_point(direction), direction) + core.radius(),
              shape.support(direction) - depth + 1e-5F);
  });
}

TEST(NarrowPhase, AMirroredHullHasTheMomentsOfTheHullOfItsMirroredPoints) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    TestShape mirrored(ShapeKind::hull, Vec3(0), random);
    for (Vec3& point : mirrored.points) point = inner::to_local(mirrored.pose, point);
    const Shape rebuilt = Shape::hull(mirrored.points).value();
    const inner::Moments expected = moments_of(inner::TransformedShape::of(rebuilt, {}));
    const inner::Moments found = moments_of(inner::TransformedShape::of(mirrored.shape, {}, mirrored.scale));
    EXPECT_NEAR(found.volume, expected.volume, 1e-4);
    EXPECT_TRUE(is_near(found.centre, expected.centre, 1e-4F));
    const Vec3 probe = random.on_sphere();
    EXPECT_TRUE(is_near(found.covariance * probe, expected.covariance * probe, 1e-4F));
  }
}

}  // namespace
}  // namespace throng::test
