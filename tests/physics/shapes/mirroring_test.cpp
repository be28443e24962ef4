// A negative scale mirrors a shape. The oracle is the same shape unmirrored, met by the mirror image of each query.
#include <throng/scene/drawable.hpp>

#include "physics/shapes/mass_properties.hpp"
#include "physics/simulation.hpp"
#include "support/files.hpp"

namespace throng::test {
namespace {

namespace inner = detail::physics;

/// Spawns a lopsided collider of this kind, a few metres across, at the origin.
void spawn_lopsided(World& world, ShapeKind kind, Random random, Vec3 scale) {
  const Entity entity = world.spawn(Collider{Shape{kind}}, LocalTransform{.scale = scale});
  Shape& shape = world.get<Collider>(entity).shape;
  std::vector<Vec3> points(12);
  for (Vec3& point : points) point = Vec3(1, 0.5F, 0.8F) + 2.0F * random.in_sphere();
  if (kind == ShapeKind::hull) shape = Shape::hull(points).value();
  if (kind == ShapeKind::mesh)
    shape = Shape::mesh(points, std::array<std::uint32_t, 12>{0, 1, 2, 2, 1, 3, 4, 5, 6, 7, 8, 9}).value();
  if (kind == ShapeKind::compound) {
    std::vector<ShapePart> parts;
    parts.reserve(points.size());
    for (const Vec3 point : points) parts.push_back({random_shape(random, 4), {point, random_rotation(random)}});
    shape = Shape::compound(parts).value();
  }
  if (kind == ShapeKind::voxels) {
    VoxelWorld blocks;
    for (const Vec3 point : points)
      blocks.set(cell_of(point), random.chance(0.5F) ? Block::cube() : Block::ramp(0, Facing(random.below(4))));
    world.add(entity, Voxels{blocks});
  }
  if (kind == ShapeKind::height_field) {
    std::array<float, 12> heights{};
    std::ranges::transform(points, heights.begin(), [](Vec3 point) { return point.y; });
    world.add(entity, HeightField::of({3, 2}, heights, {.thickness = 1}).value());
  }
}

constexpr std::array lopsided_kinds{ShapeKind::hull, ShapeKind::compound, ShapeKind::mesh, ShapeKind::voxels,
                                    ShapeKind::height_field};

TEST(Mirroring, EveryKindIsSolidWhereItIsDrawn) {
  Random random(1);
  for (const ShapeKind kind : lopsided_kinds) {
    for (inner::MirroredAxes axes = 1; axes < 8; ++axes) {
      SCOPED_TRACE(testing::Message() << "kind " << static_cast<int>(kind) << ", axes " << static_cast<int>(axes));
      const Vec3 signs = inner::signs_of(axes);
      const Vec3 scale = axes % 2 == 0 ? Vec3(1.2F) : random_size(random);
      Simulation plain;
      Simulation mirrored;
      spawn_lopsided(plain.world, kind, Random(axes), scale);
      spawn_lopsided(mirrored.world, kind, Random(axes), scale * signs);
      const ColliderIndex& expected = index_colliders(plain.world);
      const ColliderIndex& found = index_colliders(mirrored.world);
      for (int i = 0; i < 40; ++i) {
        const Vec3 from = 7.0F * random.on_sphere();
        const Vec3 direction = glm::normalize(Vec3(1) + random.in_sphere() - from);
        const ColliderHit ray = expected.cast(RayCast{{from, direction}});
        const ColliderHit image = found.cast(RayCast{{from * signs, direction * signs}});
        EXPECT_TRUE(is_near(image.point, ray.point * signs, 1e-3F));
        EXPECT_TRUE(is_near(image.normal, ray.normal * signs, 1e-3F));
        const Shape ball = Shape::sphere(0.3F);
        EXPECT_NEAR(std::min(found.sweep({ball, {from * signs}, direction * signs}).time, 99.0F),
                    std::min(expected.sweep({ball, {from}, direction}).time, 99.0F), 5e-3);
        EXPECT_NEAR(found.closest_point({0.4F * from * signs}).distance, expected.closest_point({0.4F * from}).distance,
                    1e-3);
      }
    }
  }
}

TEST(Mirroring, ABallBouncesOffTheMirrorImageTheMirroredWay) {
  for (const ShapeKind kind : lopsided_kinds) {
    for (const inner::MirroredAxes axes : std::array<inner::MirroredAxes, 4>{1, 2, 5, 7}) {
      const auto end_of_throw = [&](Vec3 signs) {
        Simulation sim(no_gravity);
        spawn_lopsided(sim.world, kind, Random(3), signs);
        const Entity ball = sim.add_body({.shape = Shape::sphere(0.6F), .friction = 0}, Vec3(1.3F, 4, 0.6F) * signs,
                                         {.velocity = Vec3(0, -4, 0) * signs});
        sim.run(70);
        return sim.position(ball) * signs;
      };
      const Vec3 expected = end_of_throw(Vec3(1));
      EXPECT_FALSE(is_near(expected, {1.3F, 4 - 70 * 4 * tick, 0.6F}, 0.2F)) << static_cast<int>(kind);
      EXPECT_TRUE(is_near(end_of_throw(inner::signs_of(axes)), expected, 0.02F))
          << static_cast<int>(kind) << ", " << static_cast<int>(axes);
    }
  }
}

TEST(Mirroring, TheCentreOfMassAndTheInertiaAreMirrored) {
  Random random(2);
  for (int i = 0; i < 60; ++i) {
    const Shape shape = random_shape(random);
    const Vec3 scale = random_size(random);
    const Vec3 signs = inner::signs_of(static_cast<inner::MirroredAxes>(1 + i % 7));
    const inner::Moments plain = inner::moments_of(inner::TransformedShape::of(shape, {}, scale));
    const inner::Moments image = inner::moments_of(inner::TransformedShape::of(shape, {}, scale * signs));
    const Vec3 probe = random.on_sphere();
    EXPECT_NEAR(image.volume, plain.volume, 1e-4);
    EXPECT_TRUE(is_near(image.centre, plain.centre * signs, 1e-4F));
    EXPECT_TRUE(is_near(image.covariance * (probe * signs), plain.covariance * probe * signs, 1e-4F));
  }
}

TEST(Mirroring, FlippingAShelfDropsWhatSleptOnIt) {
  Simulation sim;
  const std::array parts{ShapePart{Shape::box(Vec3(2)), {{3, 0, 0}}}, ShapePart{Shape::box(Vec3(2)), {{-3, 0, 5}}},
                         ShapePart{Shape::box(Vec3(2)), {{-3, 0, -5}}}};
  const Entity shelf = sim.add_static({Shape::compound(parts).value()}, Vec3(0));
  const Entity sleeper = sim.add_body({}, {3, 1.5F, 0});
  sim.run(60);
  ASSERT_TRUE(sim.body(sleeper).is_asleep());
  sim.world.get<LocalTransform>(shelf).scale.x = -1;
  const Entity newcomer = sim.add_body({}, {-3, 2, 0});
  sim.run(60);
  EXPECT_LT(sim.position(sleeper).y, -2);
  EXPECT_NEAR(sim.position(newcomer).y, 1.5F, 5e-3);
}

TEST(Mirroring, AModelWithANegativeSizeBakesToAMirroredShape) {
  const TemporaryFolder folder;
  folder.write("crate.mesh", "");
  Bakers bakers;
  add_physics_bakers(bakers);
  bakers.add_loader([](const AssetFile& /*file*/) -> Result<Mesh> {
    Mesh mesh{.indices = {2, 3, 6, 3, 7, 6}, .parts = {{.index_count = 6}}};
    for (const Vec3 corner : corners_of_box(Vec3(1), {3, 0, 0})) mesh.vertices.push_back({corner});
    return mesh;
  });
  for (const std::string component : {"HullShape", "MeshShape"}) {
    Simulation sim;
    const std::string text = R"({"objects": {"crate": {"components": {
        "throng.Model": {"mesh": "crate.mesh", "size": [-2, 1, 1]}, "throng.)" +
                             component + R"(": {}}}}})";
    const Result<Scene> scene = Scene::read(sim.scheduler, text, folder / "level.json", {.bakers = &bakers});
    ASSERT_TRUE(succeeds(scene));
    scene->spawn(sim.world);
    const ColliderIndex& colliders = index_colliders(sim.world);
    EXPECT_NEAR(colliders.cast(RayCast{{{-6.5F, 2, 0.1F}, {0, -1, 0}}}).time, 1.5F, 1e-4);
    EXPECT_FALSE(colliders.cast(RayCast{{{6.5F, 2, 0.1F}, {0, -1, 0}}}));
  }
}

}  // namespace
}  // namespace throng::test
