#include <throng/jobs.hpp>

#include "heap/counting_heap.hpp"
#include "samples/bullets/bullets.hpp"

#include <gtest/gtest.h>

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
