// Queries against meshes, height fields, mirrored shapes and cylinders, each compared with brute force.
#include "physics/narrow_phase/gjk.hpp"
#include "physics/query/convex_cast.hpp"
#include "physics/shapes/transformed_shape.hpp"
#include "physics/simulation.hpp"
#include "support/simd.hpp"

#include <algorithm>

namespace throng::test {
namespace {

namespace inner = detail::physics;

/// Returns a random sphere, capsule, box, hull or cylinder.
Shape random_probe(Random& random) {
  return random.chance(0.2F) ? Shape::cylinder(0.4F, random.uniform(0.2F, 1.5F)) : random_shape(random, 4);
}

void expect_same_time(float found, float expected, float tolerance) {
  if (found != expected) {
    EXPECT_NEAR(found, expected, tolerance);
  }
}

/// Compares all four queries on a world of one surface with a scan of that surface's triangles in world space.
void expect_answers_of_a_scan(const ColliderIndex& index, const Mesh& mesh, const LocalTransform& transform) {
  std::vector<inner::Facet> facets;
  for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
    const auto corner = [&](std::size_t k) {
      return WorldTransform::of(transform).transform_point(mesh.vertices[mesh.indices[i + k]].position);
    };
    facets.push_back(inner::Facet::of(std::array{corner(0), corner(1), corner(2)}));
  }
  Random random(7);
  int hits = 0;
  for (int query = 0; query < 60; ++query) {
    SCOPED_TRACE(query);
    const Vec3 target = facets[random.below(static_cast<std::uint32_t>(facets.size()))].bounds().centre();
    const RigidTransform start{target + random.in_sphere() * 5.0F, random_rotation(random)};
    const Ray ray{start.position,
                  query % 6 == 0 ? Vec3(0, -1, 0) : glm::normalize(target + random.in_sphere() - start.position)};
    const float duration = query % 2 == 0 ? unlimited : 3;
    const Shape shape = random_probe(random);
    const inner::ConvexProxy moving(inner::TransformedShape::of(shape, start).piece(0));
    const inner::ConvexProxy point(inner::ConvexShape::sphere(start.position, 0));

    float ray_time = unlimited;
    float sweep_time = unlimited;
    float distance = unlimited;
    float separation = unlimited;
    for (const inner::Facet& facet : facets) {
      const inner::ConvexProxy triangle(facet);
      ray_time = std::min(ray_time, facet.cast_ray(ray, duration).value_or(unlimited));
      if (const auto hit = inner::cast_shape(triangle, moving, ray.direction, duration))
        sweep_time = std::min(sweep_time, hit->time);
      distance = std::min(distance, inner::gjk_distance(triangle, point).distance);
      separation = std::min(separation, inner::separation_between(triangle, moving));
    }
    hits += ray_time < unlimited && sweep_time > 0 ? 1 : 0;

    const ColliderHit first = index.sweep(ShapeSweep{shape, start, ray.direction, duration});
    expect_same_time(first.time, sweep_time, 2e-3F);
    on_every_simd_target([&] {
      EXPECT_EQ(index.sweep(ShapeSweep{shape, start, ray.direction, duration}), first);
      const ColliderHit hit = index.cast(RayCast{ray, duration});
      expect_same_time(hit.time, ray_time, 1e-3F);
      EXPECT_LE(glm::dot(hit.normal, ray.direction), 0);
      EXPECT_NEAR(index.closest_point({start.position}).distance, distance, 1e-3F);
    });
    std::vector<Entity> found;
    index.all_overlapping({shape, start}, found);
    EXPECT_EQ(found.empty(), separation > 0);
  }
  EXPECT_GT(hits, 10);
}

TEST(ShapeQueries, MeshesAndHeightFieldsAnswerAsAScanOfTheirTriangles) {
  Random random(1);
  std::vector<float> heights(std::size_t{19} * 8);
  for (float& height : heights) height = random.uniform(-0.6F, 0.6F);
  HeightField field = HeightField::of({18, 7}, heights, {.cell_size = 0.7F}).value();
  ASSERT_TRUE(field.set_holes({5, 2}, {3, 2}));
  const Mesh mesh = field.to_mesh();
  for (const Vec3 scale : {Vec3(1), Vec3(-1.5F, 0.7F, 1), Vec3(1, -2, -0.8F)}) {
    const LocalTransform transform{{3, -2, 40}, scale == Vec3(1) ? Quat(1, Vec3(0)) : random_rotation(random), scale};
    std::array<Simulation, 2> sims;
    sims[0].world.spawn(Collider{Shape::mesh(mesh).value()}, transform);
    sims[1].world.spawn(Collider{Shape::height_field()}, field, transform);
    for (Simulation& sim : sims) expect_answers_of_a_scan(index_colliders(sim.world), mesh, transform);
  }
}

TEST(ShapeQueries, AMirroredShapeAnswersAsTheMirrorImageOfTheQuery) {
  Random random(2);
  VoxelWorld blocks;
  for (int i = 0; i < 12; ++i)
    blocks.set(Int3(random.in_sphere() * 2.5F), Block::ramp(0, static_cast<Facing>(random.below(4))));
  int hits = 0;
  for (int round = 0; round < 21; ++round) {
    const Vec3 signs((round % 7 + 1) & 1 ? -1 : 1, (round % 7 + 1) & 2 ? -1 : 1, (round % 7 + 1) & 4 ? -1 : 1);
    Shape shape = Shape::voxels();
    while (round >= 7 && shape.kind != (round < 14 ? ShapeKind::hull : ShapeKind::compound))
      shape = random_shape(random);
    std::array<Simulation, 2> sims;
    sims[0].world.spawn(Collider{shape}, Voxels{blocks}, LocalTransform{.scale = Vec3(1.5F)});
    sims[1].world.spawn(Collider{shape}, Voxels{blocks}, LocalTransform{.scale = 1.5F * signs});
    const ColliderIndex& plain = index_colliders(sims[0].world);
    const ColliderIndex& mirrored = index_colliders(sims[1].world);
    for (int query = 0; query < 12; ++query) {
      SCOPED_TRACE(testing::Message() << round << " " << query);
      const Vec3 origin = random.on_sphere() * 7.0F;
      const Vec3 direction = glm::normalize(random.in_sphere() - origin);
      const ColliderHit hit = plain.cast(RayCast{{origin, direction}});
      const ColliderHit image = mirrored.cast(RayCast{{origin * signs, direction * signs}});
      hits += hit ? 1 : 0;
      expect_same_time(image.time, hit.time, 1e-3F);
      EXPECT_TRUE(is_near(image.normal, hit.normal * signs, 1e-3F));
      const Shape box = Shape::box({0.3F, 0.5F, 0.7F});
      expect_same_time(mirrored.sweep({box, {origin * signs}, direction * signs}).time,
                       plain.sweep({box, {origin}, direction}).time, 2e-3F);
      EXPECT_NEAR(mirrored.closest_point({origin * signs}).distance, plain.closest_point({origin}).distance, 1e-3F);
    }
  }
  EXPECT_GT(hits, 100);
}

TEST(ShapeQueries, ACylinderAnswersAsItsDistanceFunction) {
  Random random(3);
  int hits = 0;
  for (int round = 0; round < 10; ++round) {
    const float radius = random.uniform(0.3F, 2);
    const float height = random.uniform(0.2F, 4);
    const RigidTransform pose{random.in_sphere() * 20.0F, random_rotation(random)};
    Simulation sim;
    sim.add_static({Shape::cylinder(radius, height)}, pose.position, pose.rotation);
    const ColliderIndex& index = index_colliders(sim.world);
    const auto distance_to = [&](Vec3 point) {
      const Vec3 local = pose.inverse().transform_point(point);
      const Vec2 outside(glm::length(Vec2(local.x, local.z)) - radius, std::abs(local.y) - height / 2);
      return glm::length(glm::max(outside, 0.0F));
    };
    // Sphere tracing: no point of the cylinder is nearer than the distance, so the ball can advance by that much.
    const auto trace = [&](const Ray& ray, float ball_radius) {
      float time = 0;
      while (time < 20 && distance_to(ray.at(time)) > ball_radius + 1e-5F)
        time += distance_to(ray.at(time)) - ball_radius;
      return time < 20 ? time : unlimited;
    };
    for (int query = 0; query < 20; ++query) {
      SCOPED_TRACE(testing::Message() << round << " " << query);
      const Vec3 origin = pose.position + random.on_sphere() * random.uniform(3.5F, 6);
      const Ray ray{origin, glm::normalize(pose.position + 2.0F * random.in_sphere() - origin)};
      hits += index.cast(RayCast{ray}) ? 1 : 0;
      expect_same_time(index.cast(RayCast{ray}).time, trace(ray, 0), 2e-3F);
      expect_same_time(index.sweep({Shape::sphere(0.5F), {origin}, ray.direction}).time, trace(ray, 0.5F), 5e-3F);
      EXPECT_NEAR(index.closest_point({origin}).distance, distance_to(origin), 1e-3F);
      for (const float excess : {-0.01F, 0.01F}) {
        std::vector<Entity> found;
        index.all_overlapping({Shape::sphere(distance_to(origin) + excess), {origin}}, found);
        EXPECT_EQ(found.empty(), excess < 0);
      }
    }
  }
  EXPECT_GT(hits, 50);
}

}  // namespace
}  // namespace throng::test
