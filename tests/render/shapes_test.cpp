#include "render/fixture.hpp"

namespace throng::test {
namespace {

class Shapes : public StageTest {
 protected:
  /// From near to far, as long as it is not a point.
  std::vector<ModelBatch> levels_of(const Model& model) {
    const Entity entity = world.spawn(WorldTransform{}, Shared{model});
    std::vector<ModelBatch> levels;
    for (int step = 0; step < 120; ++step) {
      camera.eye.z = 3 * std::pow(1.1F, static_cast<float>(step));
      const ModelBatch& batch = stage.gather(camera).batches.at(0);
      if (batch.geometry == nullptr) break;
      if (levels.empty() || levels.back().geometry != batch.geometry) levels.push_back(batch);
    }
    EXPECT_EQ(stage.gather(camera).batches.at(0).geometry, nullptr);
    world.destroy(entity);
    return levels;
  }
};

/// It is right only for a closed surface that faces outward.
float volume_of(const ModelBatch& batch) {
  const Geometry& geometry = *batch.geometry;
  const auto corner = [&](std::size_t i) {
    return geometry.vertices.at(geometry.indices[i]).position * batch.scale + 1.0F;
  };
  double sum = 0;
  for (std::size_t i = 0; i < geometry.indices.size(); i += 3)
    sum += glm::dot(corner(i), glm::cross(corner(i + 1), corner(i + 2))) / 6;
  return static_cast<float>(sum);
}

TEST_F(Shapes, BuiltInOnesHaveTheirVolumesAtEveryLevel) {
  const float ball = pi / 6;
  for (const auto& [model, volume] : {std::pair{Model{.size = {1, 2, 3}}, 6.0F},
                                      {Model{.shape = BuiltInShape::sphere, .size = {1, 2, 3}}, 6 * ball},
                                      {Model{.shape = BuiltInShape::capsule, .size = {2, 5, 2}}, 8 * ball + 3 * pi}}) {
    const std::vector<ModelBatch> levels = levels_of(model);
    EXPECT_EQ(levels.size(), model.shape == BuiltInShape::box ? 1 : 4);
    EXPECT_NEAR(volume_of(levels.front()), volume, 0.005F * volume);
    for (const ModelBatch& level : levels) EXPECT_NEAR(volume_of(level), volume, 0.35F * volume);
  }
}

TEST_F(Shapes, AMeshGetsSimplerLevelsWhetherItsEdgesAreSmoothOrHard) {
  const std::shared_ptr<const Geometry> ball = levels_of({.shape = BuiltInShape::sphere}).front().geometry;
  Mesh smooth{.indices = ball->indices, .parts = {{.index_count = static_cast<std::uint32_t>(ball->indices.size())}}};
  for (const Geometry::Vertex& vertex : ball->vertices) smooth.vertices.push_back({vertex.position, vertex.normal});
  Mesh hard{.parts = smooth.parts};
  for (const std::uint32_t index : smooth.indices) {
    hard.indices.push_back(static_cast<std::uint32_t>(hard.vertices.size()));
    hard.vertices.push_back(smooth.vertices[index]);
  }
  for (const Mesh& mesh : {smooth, hard}) {
    const std::vector<ModelBatch> levels = levels_of({.mesh = Asset(mesh)});
    ASSERT_GE(levels.size(), 3);
    EXPECT_EQ(levels[0].geometry->indices.size(), mesh.indices.size());
    EXPECT_LT(levels[2].geometry->indices.size(), mesh.indices.size() / 10);
    EXPECT_NEAR(volume_of(levels[1]), pi / 6, 0.05F);
  }
}

TEST_F(Shapes, AWrongMeshOrTextureIsReportedAndTheRestIsDrawn) {
  Mesh wrong = square_mesh();
  wrong.indices[0] = 77;
  Mesh blank = square_mesh({.texture = 0});
  blank.textures = {Texture{std::vector<std::byte>(3)}};
  for (const Mesh& mesh : {wrong, blank}) world.spawn(WorldTransform{}, Shared{Model{.mesh = Asset(mesh)}});
  const Frame& frame = stage.gather(camera);
  EXPECT_EQ(frame.batches.size(), 1);
  EXPECT_THAT(frame.problems,
              testing::UnorderedElementsAre(testing::HasSubstr("index 77"), testing::HasSubstr("not a PNG")));
}

TEST_F(Shapes, APickIsTheNearestSurface) {
  stage.add<&Spot::value>({.model = {.shape = BuiltInShape::sphere, .size = Vec3(2)}});
  Random random(1);
  for (int i = 0; i < 40; ++i) world.spawn(Spot{random.in_sphere() * 4.0F});
  int hits = 0;
  for (int i = 0; i < 100; ++i) {
    const Vec2 pixel(random.uniform(300, 980), random.uniform(0, 720));
    const auto nearest = [&](float radius) {
      std::pair<float, Entity> best(100, {});
      world.query<const Spot>().each([&](Entity entity, const Spot& spot) {
        best = std::min(best, {camera.ray_through(pixel).hit_sphere(spot.value, radius).value_or(200), entity});
      });
      return best.second;
    };
    // The ray grazes an edge.
    if (nearest(0.98F) != nearest(1.02F)) continue;
    EXPECT_EQ(stage.pick(camera, pixel).value_or(Pick{}).entity, nearest(1));
    hits += nearest(1) ? 1 : 0;
  }
  EXPECT_GT(hits, 30);
}

TEST_F(Shapes, ASpeckCanBePickedUnlessItIsHidden) {
  const Entity speck = world.spawn(WorldTransform{.position = {0, 0, -5000}}, Shared{Model{}});
  EXPECT_EQ(stage.pick(camera, {643, 360})->entity, speck);
  EXPECT_FALSE(stage.pick(camera, {646, 360}));
  stage.add_scenery({});
  const Pick wall = stage.pick(camera, {640, 360}).value();
  EXPECT_FALSE(wall.entity);
  EXPECT_NEAR(wall.point.z, 0.5F, 1e-5);
  EXPECT_EQ(stage.bounds(), Box::around({0, 0, -5000}, Vec3(0.5F)));
}

}  // namespace
}  // namespace throng::test
