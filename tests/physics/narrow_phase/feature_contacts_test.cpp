// Contacts and overlaps with meshes and height fields, against GJK on every single triangle.
#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/narrow_phase/gjk.hpp"
#include "physics/simulation.hpp"
#include "support/simd.hpp"

#include <cmath>

namespace throng::test {
namespace {

namespace inner = detail::physics;

/// Bumpy ground of 8 x 8 cells, both as a height field and as a mesh.
struct BumpyGround {
  BumpyGround(Random& random, float cell_size, float roughness, Vec3 scale) {
    std::vector<float> heights(81);
    for (float& height : heights) height = random.uniform(-1, 1) * roughness * cell_size;
    field = HeightField::of({8, 8}, heights, {cell_size, 0}).value();
    EXPECT_TRUE(field.set_hole({5, 3}));
    const Mesh drawn = field.to_mesh();
    mesh = Shape::mesh(drawn).value();
    for (std::size_t i = 0; i < drawn.indices.size(); i += 3) {
      const auto corner = [&](std::size_t k) { return drawn.vertices[drawn.indices[i + k]].position * scale; };
      facets.push_back(inner::Facet::of(std::array{corner(0), corner(1), corner(2)}));
    }
    shapes = {inner::TransformedShape::of(mesh, {}, scale),
              inner::TransformedShape::of(Shape::height_field(), {}, scale)};
    shapes[1].height_field = &field;
  }

  [[nodiscard]] float distance_to(const inner::ConvexShape& piece) const {
    const inner::ConvexProxy convex(piece);
    const Box near = piece.bounds().expanded(0.5F);
    float distance = 0.5F;
    for (const inner::Facet& facet : facets) {
      if (facet.bounds().overlaps(near))
        distance = std::min(distance, inner::separation_between(inner::ConvexProxy(facet), convex));
    }
    return distance;
  }

  /// Lowers a shape from above until it is `clearance` from the ground. Returns false if it misses the ground.
  bool lower(inner::TransformedShape& shape, float clearance) const {
    for (int step = 0; step < 40; ++step) {
      const float excess = distance_to(shape.piece(0)) - clearance;
      if (excess < 2e-4F) return true;
      shape.pose.position.y -= excess;
    }
    return false;
  }

  HeightField field;
  Shape mesh;
  std::vector<inner::Facet> facets;
  std::array<inner::TransformedShape, 2> shapes;
};

/// Calls `check(ground, shape)` for shapes that are 1 mm above random ground. Half of them lie about level.
template <class Check>
void for_shapes_near_ground(int count, const Check& check) {
  Random random(1);
  for (int i = 0; i < count; ++i) {
    SCOPED_TRACE(i);
    const float cell_size = random.uniform(0.25F, 1.5F);
    const float roughness = std::array{0.01F, 0.03F, 0.06F, 0.3F}[random.below(4)];
    const Vec3 scale = random.chance(0.7F) ? Vec3(1) : random_size(random) * Vec3(-1, 1, 1);
    const BumpyGround ground(random, cell_size, roughness, scale);
    const Shape shape = random_shape(random, 4);
    const Quat level = axis_angle({0, 1, 0}, random.uniform(0, 6)) * axis_angle({1, 0, 0}, pi / 2);
    const Vec3 above = (Vec3(4, 0, 4) + random.in_sphere() * Vec3(3, 0, 3)) * cell_size * scale + Vec3(0, 2.5F, 0);
    auto placed = inner::TransformedShape::of(shape, {above, i % 2 == 0 ? level : random_rotation(random)});
    if (ground.lower(placed, 1e-3F)) check(ground, placed);
  }
}

std::vector<inner::ReducedManifold> manifolds_on(const inner::TransformedShape& surface,
                                                 const inner::TransformedShape& shape) {
  inner::Scratch scratch;
  std::vector<inner::ReducedManifold> manifolds;
  inner::collide_shapes(surface, shape, shape.pose, 0.02F, scratch, manifolds);
  return manifolds;
}

TEST(FeatureContacts, TheDeepestContactIsAtTheTrueDistanceAndPointsAway) {
  for_shapes_near_ground(600, [](const BumpyGround& ground, const inner::TransformedShape& shape) {
    const float distance = ground.distance_to(shape.piece(0));
    for (const inner::TransformedShape& surface : ground.shapes) {
      const std::vector<inner::ReducedManifold> manifolds = manifolds_on(surface, shape);
      ASSERT_FALSE(manifolds.empty()) << "kind " << static_cast<int>(shape.kind);
      const auto deepest = std::ranges::min(manifolds, {}, [](const auto& each) { return each.points[0].gap; });
      EXPECT_NEAR(deepest.points[0].gap, distance, 1.5e-3) << "kind " << static_cast<int>(shape.kind);
      for (const inner::ReducedManifold& manifold : manifolds) {
        for (const inner::ContactPoint& point : std::span(manifold.points).first(manifold.count)) {
          const Vec3 on_ground = point.position - manifold.normal * point.gap;
          EXPECT_LT(ground.distance_to(inner::ConvexShape::sphere(on_ground, 0)), 0.015F)
              << static_cast<int>(shape.kind);
        }
      }
    }
  });
}

TEST(FeatureContacts, AShapeThatIsPressedInIsPushedBackOut) {
  for_shapes_near_ground(200, [](const BumpyGround& ground, inner::TransformedShape shape) {
    for (const float step : {0.01F, 0.1F}) {
      shape.pose.position.y -= step;
      if (ground.distance_to(shape.piece(0)) > 0) continue;
      for (const inner::TransformedShape& surface : ground.shapes) {
        EXPECT_TRUE(std::ranges::any_of(manifolds_on(surface, shape),
                                        [](const inner::ReducedManifold& manifold) {
                                          return manifold.points[0].gap < 1e-3F && manifold.normal.y > 0;
                                        }))
            << "kind " << static_cast<int>(shape.kind);
      }
    }
  });
}

TEST(FeatureContacts, ASlantedRodThatPiercesTheGroundIsPushedBackOut) {
  Random random(3);
  const BumpyGround ground(random, 0.25F, 0, Vec3(1));
  for (const Shape& rod : {Shape::box({0.04F, 2, 0.04F}), Shape::hull(corners_of_box({0.04F, 2, 0.04F})).value(),
                           Shape::capsule(0.02F, 2)}) {
    for (int i = 0; i < 40; ++i) {
      const Quat slant = axis_angle({0, 1, 0}, random.uniform(0, 6)) * axis_angle({1, 0, 0}, random.uniform(0, 0.8F));
      const Vec3 entry = Vec3(0.7F, 0, 1.3F) + random.in_sphere() * Vec3(0.1F, 0, 0.1F);
      const auto placed = inner::TransformedShape::of(rod, {entry + rotate(slant, {0, 0.7F, 0}), slant});
      ASSERT_TRUE(std::ranges::any_of(
          manifolds_on(ground.shapes[0], placed),
          [](const inner::ReducedManifold& each) { return each.points[0].gap < 0 && each.normal.y > 0.5F; }))
          << "kind " << static_cast<int>(rod.kind) << ", pose " << i;
    }
  }
}

TEST(FeatureContacts, OverlapAgreesWithTheDistance) {
  for_shapes_near_ground(200, [](const BumpyGround& ground, inner::TransformedShape shape) {
    inner::Scratch scratch;
    for (const float step : {0.0F, 0.005F, 0.3F}) {
      shape.pose.position.y -= step;
      for (const inner::TransformedShape& surface : ground.shapes)
        EXPECT_EQ(inner::overlap(surface, shape, scratch), ground.distance_to(shape.piece(0)) <= 0);
    }
  });
}

TEST(FeatureContacts, EverySimdTargetGivesTheSameBits) {
  std::vector<std::vector<float>> results;
  on_every_simd_target([&] {
    std::vector<float>& numbers = results.emplace_back();
    for_shapes_near_ground(80, [&](const BumpyGround& ground, const inner::TransformedShape& shape) {
      for (const inner::ReducedManifold& manifold : manifolds_on(ground.shapes[0], shape)) {
        for (const inner::ContactPoint& point : manifold.points)
          numbers.insert(numbers.end(), {manifold.normal.x, point.position.x, point.position.z, point.gap});
      }
    });
    EXPECT_EQ(numbers, results.front());
  });
}

TEST(FeatureContacts, NothingCatchesOnTJunctions) {
  // Rows of bricks of different lengths, so that almost no two triangles of neighbouring rows share an edge.
  std::vector<Vec3> vertices;
  std::vector<std::uint32_t> indices;
  for (int brick = 0; brick < 40 * 30; ++brick) {
    const Int2 at(brick % 30 - 15, brick / 30 - 20);
    const Vec2 size(0.7F + 0.13F * static_cast<float>(brick / 30 % 3), 0.5F);
    for (const Vec2 corner : {Vec2(0, 0), Vec2(0, 1), Vec2(1, 1), Vec2(0, 0), Vec2(1, 1), Vec2(1, 0)}) {
      indices.push_back(static_cast<std::uint32_t>(vertices.size()));
      vertices.push_back((Vec3(at.x, 0, at.y) + Vec3(corner.x, 0, corner.y)) * Vec3(size.x, 0, size.y));
    }
  }
  const Shape floor = Shape::mesh(vertices, indices).value();
  for (const Shape& shape : {Shape::box(Vec3(1)), Shape::sphere(0.5F), Shape::capsule(0.5F, 3),
                             Shape::cylinder(0.5F, 2), Shape::hull(corners_of_box({1, 2, 1})).value()}) {
    Simulation sim(no_sleep);
    sim.add_static({.shape = floor, .rolling_resistance = 0}, Vec3(0));
    const Entity body = sim.add_body({.shape = shape, .friction = 0, .rolling_resistance = 0}, {-4, 0.5F, -5},
                                     {.velocity = {3, 0, 5}}, axis_angle({0, 0, 1}, pi / 2));
    sim.run(120);
    EXPECT_TRUE(is_near(sim.body(body).velocity, {3, 0, 5}, 5e-3F)) << static_cast<int>(shape.kind);
    EXPECT_NEAR(sim.position(body).y, 0.5F, 1e-3);
  }
}

TEST(FeatureContacts, BoxesAndHullsFallAsleepOnGentleBumps) {
  Random random(2);
  Simulation sim;
  sim.add_static({grid_mesh(24, 0.4F, [&](float x, float z) { return 0.03F * std::sin(3 * x) * std::cos(2.3F * z); })},
                 Vec3(0));
  for (int i = 0; i < 25; ++i) {
    const Shape shape =
        i % 2 == 0 ? Shape::box(1.3F * random_size(random)) : Shape::hull(corners_of_box(random_size(random))).value();
    sim.add_body({shape}, Vec3(Int3(i % 5 - 2, 1, i / 5 - 2)) * Vec3(3.5F, 1.6F, 3.5F), {.angular_damping = 2},
                 random_rotation(random));
  }
  sim.run(600);
  EXPECT_EQ(physics_stats(sim.world).awake_bodies, 0);
}

}  // namespace
}  // namespace throng::test
