#include <throng/jobs.hpp>
#include <throng/spatial.hpp>
#include <throng/voxel.hpp>

#include "heap/counting_heap.hpp"
#include "samples/bullets/bullets.hpp"
#include "support/proximity.hpp"

#include <gtest/gtest.h>

#include <array>

namespace throng::test {
namespace {

using samples::bullets::BulletStorm;

TEST(Heap, AFrameInSteadyStateAllocatesNothing) {
  for (const std::size_t threads : {1U, 2U, 5U}) {
    const std::size_t at_start = heap_use().allocations;
    Scheduler scheduler({.threads = threads});
    samples::Simulation simulation(BulletStorm(), scheduler, 1);
    std::vector<SystemTime> times;
    for (int frame = 0; frame < 10; ++frame) simulation.step({.times = &times});
    const std::size_t warmed_up = heap_use().allocations;
    EXPECT_GT(warmed_up, at_start);
    for (int frame = 0; frame < 600; ++frame) simulation.step({.times = &times});
    EXPECT_EQ(heap_use().allocations, warmed_up) << threads << " threads";
  }
}

TEST(Heap, ABulletTakesAtMostAHundredBytes) {
  constexpr std::uint32_t bullets = 1'000'000;
  Scheduler scheduler({.threads = 2});
  samples::Simulation simulation(BulletStorm({.bullets = bullets, .enemies = 20'000}), scheduler, 1);
  for (int frame = 0; frame < 30; ++frame) simulation.step();
  EXPECT_LE(heap_use().peak_bytes, std::size_t{100} * bullets);
}

TEST(Heap, AnIndexWithAllItsStructuresTakesUnder64BytesAPoint) {
  Scheduler scheduler({.threads = 1});
  for (std::uint32_t trial = 0; trial < 40; ++trial) {
    Random random(trial);
    std::vector<Vec3> points(std::size_t{2} + (8192U << trial % 3));
    for (Vec3& point : points) point = test::shaped_point(trial / 4, random) + random.in_sphere() * 0.1F;
    std::vector<std::uint32_t> hits(points.size());
    auto index = std::make_unique<SpatialIndex>();
    index->build(scheduler, points,
                 {.radii = trial % 2 == 0 ? 0 : 1e-3F, .layers = trial % 4 < 2 ? all_layers : 1, .eager = true});
    for (int frame = 0; frame < 4; ++frame) index->nearest_within(scheduler, points, 0.01F, hits);

    const std::size_t with_index = heap_use().live_bytes;
    index.reset();
    EXPECT_LT(with_index - heap_use().live_bytes, 64 * points.size()) << trial;
  }
}

TEST(Heap, RebuildingAnIndexForSingleQueriesAllocatesNothing) {
  Scheduler scheduler({.threads = 1});
  const std::vector<Vec3> points = test::awkward_scene(1, 5000, 0).points;
  SpatialIndex index;
  std::size_t warmed_up = 0;
  for (int frame = 0; frame < 5; ++frame) {
    if (frame == 2) warmed_up = heap_use().allocations;
    index.build(scheduler, points);
    for (int query = 0; query < 200; ++query) ASSERT_NE(index.nearest(Vec3(0)), no_hit);
  }
  EXPECT_EQ(heap_use().allocations, warmed_up);
}

TEST(Heap, MemoryGoesBackAfterAMassDestroyOnRequest) {
  constexpr std::size_t count = 200'000;
  Scheduler scheduler({.threads = 1});
  World world(scheduler);
  const std::size_t before = heap_use().live_bytes;
  Schedule schedule;
  schedule.add("spawn", [](Commands& commands) {
    for (std::size_t i = 0; i < count; ++i) commands.spawn(std::array<float, 50>{});
  });
  schedule.run(world, 1);
  static_cast<void>(world.snapshot());
  const Entity survivor = world.spawn(std::array<float, 50>{7}, 1);
  world.destroy(world.query<Without<int>>());
  EXPECT_GT(heap_use().live_bytes - before, 600 * count);

  // What stays is the ids' generations: 20 bytes each, in tables that grow by doubling.
  world.shrink_to_fit();
  EXPECT_LT(heap_use().live_bytes - before, 42 * count);
  EXPECT_EQ((world.get<std::array<float, 50>>(survivor)[0]), 7);
}

TEST(Heap, ARingOfSnapshotsStaysFlatAndStoresUnchangedChunksOnce) {
  Scheduler scheduler({.threads = 1});
  World world(scheduler);
  const std::span<const Entity> spawned = world.spawn_many(100'000, std::array<float, 25>{});
  const std::vector<Entity> entities(spawned.begin(), spawned.end());
  const std::size_t before = heap_use().live_bytes;
  std::array<Snapshot, 30> ring;
  Random random(1);
  for (std::size_t tick = 0; tick < 3000; ++tick) {
    for (int i = 0; i < 8; ++i) world.get<std::array<float, 25>>(entities[random.below(100'000)])[0] += 1;
    ring[tick % ring.size()] = world.snapshot();
    if (tick > 30 && tick % 7 == 0) world.restore(ring[random.below(30)]);
  }
  EXPECT_LT(heap_use().live_bytes - before, 3 * std::size_t{100} * entities.size());
}

TEST(Heap, TerrainTakesUnderTwoBytesABlockAndItsCopiesShareIt) {
  Scheduler scheduler({.threads = 1});
  const std::size_t at_start = heap_use().live_bytes;
  const VoxelWorld island = generate_island(scheduler, {.blocks = 600'000});
  const std::size_t with_island = heap_use().live_bytes;
  EXPECT_LT(with_island - at_start, 2 * island.block_count());

  VoxelWorld copy = island;
  EXPECT_EQ(heap_use().live_bytes, with_island);
  copy.set(Int3(0), Block());
  EXPECT_LT(heap_use().live_bytes - with_island, (with_island - at_start) / 20);
}

TEST(Heap, NothingIsAllocatedBetweenTwoDistantBlocks) {
  const std::size_t before = heap_use().live_bytes;
  VoxelWorld world;
  world.set(Int3(-1'000'000), Block::cube());
  world.set(Int3(1'000'000), Block::cube());
  EXPECT_LT(heap_use().live_bytes - before, 2000U);
}

TEST(Heap, JobsThatNobodyCompletesDoNotPileUp) {
  Array<int> count(1);
  Scheduler scheduler({.threads = 1});
  const std::size_t before = heap_use().live_bytes;
  JobHandle last;
  for (int i = 0; i < 100'000; ++i) {
    last = scheduler.schedule({.after = last}, [](std::span<int> value) { ++value[0]; }, writes(count));
    ASSERT_TRUE(last.is_complete());
  }
  EXPECT_LT(heap_use().live_bytes, before + 100'000);
}

}  // namespace
}  // namespace throng::test
