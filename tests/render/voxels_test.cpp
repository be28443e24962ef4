#include "render/fixture.hpp"

#include <set>

namespace throng::test {
namespace {

class VoxelBatches : public StageTest {
 protected:
  VoxelBatches() {
    camera = {.eye = {64, 150, 150}, .target = {64, 0, 16}};
    strip.fill({{0, 0, 0}, {127, 3, 31}}, Block::cube());
  }

  std::set<std::shared_ptr<const ChunkMesh>> meshes() {
    std::set<std::shared_ptr<const ChunkMesh>> all;
    for (const ChunkBatch& batch : stage.gather(camera).chunks) all.insert(batch.mesh);
    return all;
  }

  /// Four chunks in a row.
  VoxelWorld strip;
};

TEST_F(VoxelBatches, EqualVolumesShareCallsAndAnEditRemeshesOnlyItsChunk) {
  world.spawn(Voxels{strip}, WorldTransform{});
  const Entity second = world.spawn(Voxels{strip}, WorldTransform{.position = {0, -20, 0}});
  const auto before = meshes();
  EXPECT_EQ(before.size(), 4);
  for (const ChunkBatch& batch : stage.gather(camera).chunks) EXPECT_EQ(batch.instances.size(), 2);

  world.get<Voxels>(second).world.set({10, 3, 10}, {});
  const auto after = meshes();
  EXPECT_EQ(after.size(), 5);
  EXPECT_TRUE(std::ranges::includes(after, before));

  const Pick pick = stage.pick({.eye = {10.5F, -5, 10.5F}, .target = {10.5F, -30, 10.5F}}, {640, 360}).value();
  EXPECT_EQ(pick.entity, second);
  EXPECT_EQ(pick.block.cell, Int3(10, 2, 10));
  EXPECT_EQ(stage.bounds(second), (Box{{0, -20, 0}, {128, -16, 32}}));
}

TEST_F(VoxelBatches, ChunksAreCulledAndFarOnesArePoints) {
  world.spawn(Voxels{strip}, WorldTransform{}, Shared{Material{.casts_shadows = false}});
  EXPECT_THAT(stage.gather({.eye = {-60, 0, 0}, .target = {-70, 0, 0}}).chunks, testing::IsEmpty());
  const Frame& far = stage.gather({.eye = Vec3(1e5F)});
  EXPECT_THAT(far.chunks, testing::IsEmpty());
  EXPECT_THAT(far.batches.at(0).instances.tints,
              testing::AllOf(testing::SizeIs(4), testing::Each(BlockTable().material(Block::cube()).colour)));
}

TEST_F(VoxelBatches, ABudgetTakesTheNearestFirstAndOnlyActiveChunksAreDrawn) {
  stage.set_options({.chunk_budget = 1});
  const Entity land = world.spawn(Voxels{strip}, WorldTransform{});
  camera.eye.x = 97;
  EXPECT_EQ(stage.gather(camera).chunks.at(0).instances.transforms[0].position, Vec3(96, 0, 0));
  for (const std::size_t waiting : {2U, 1U, 0U, 0U}) EXPECT_EQ(stage.gather(camera).chunks_waiting, waiting);
  EXPECT_EQ(meshes().size(), 4);

  world.add(land, ActiveChunks{.radius = 5, .margin = 0});
  world.spawn(VoxelViewer{}, WorldTransform{});
  Schedule frame;
  add_chunk_activation(frame);
  frame.run(world, 0);
  EXPECT_EQ(meshes().size(), 1);
}

/// When a ray meets a triangle from the front, if it does.
std::optional<float> meeting(const Ray& ray, Vec3 a, Vec3 b, Vec3 c) {
  const Plane plane = Plane::through(a, b, c).value();
  const std::optional<float> time = ray.hit(plane);
  if (!time || glm::dot(plane.normal, ray.direction) > 0) return std::nullopt;
  const auto is_inside = [&](Vec3 from, Vec3 to) {
    return glm::dot(glm::cross(to - from, ray.at(*time) - from), plane.normal) > 1e-3F;
  };
  return is_inside(a, b) && is_inside(b, c) && is_inside(c, a) ? time : std::nullopt;
}

std::vector<float> meetings_in_order(const Frame& frame, const Ray& ray) {
  std::vector<float> times;
  for (const GlassBatch& batch : frame.glass) {
    const std::span indices = batch.indices.empty() ? std::span(batch.triangles->indices) : batch.indices;
    const auto corner = [&](std::size_t i) {
      return batch.instances.transforms[0].transform_point(batch.triangles->vertices[indices[i]].position);
    };
    for (std::size_t i = 0; i < indices.size(); i += 3) {
      if (const std::optional<float> time = meeting(ray, corner(i), corner(i + 1), corner(i + 2)))
        times.push_back(*time);
    }
  }
  return times;
}

TEST_F(VoxelBatches, EveryRayMeetsGlassFromFarToNear) {
  BlockTable table;
  for (const std::uint16_t kind : {std::uint16_t{0}, std::uint16_t{1}})
    table.set_material(Block::cube(kind), {.transparent = true});
  VoxelWorld blocks;
  Random random(1);
  for (int i = 0; i < 60; ++i) {
    const Int3 corner = cell_of(random.in_sphere() * 6.0F);
    blocks.fill({corner, corner + Int3(random.below(4), 0, random.below(4))},
                Block::cube(static_cast<std::uint16_t>(i % 2)));
  }
  world.spawn(Voxels{blocks, Asset(table)}, WorldTransform::of({{1, 0, 0}, axis_angle({0, 1, 0}, 1)}));
  std::size_t meetings = 0;
  for (int view = 0; view < 10; ++view) {
    camera = {.eye = random.on_sphere() * random.uniform(2, 30)};
    const Frame& frame = stage.gather(camera);
    for (int ray = 0; ray < 10; ++ray) {
      const std::vector<float> times =
          meetings_in_order(frame, camera.ray_through({random.uniform(500, 780), random.uniform(220, 500)}));
      EXPECT_TRUE(std::ranges::is_sorted(times, std::ranges::greater()));
      meetings += times.size();
    }
  }
  EXPECT_GT(meetings, 200);
}

}  // namespace
}  // namespace throng::test
