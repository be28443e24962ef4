// Random job graphs, against a model that runs the jobs one by one and finds paths by brute force.
#include <throng/jobs.hpp>

#include "support/misuse.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <vector>

namespace throng {
namespace {

constexpr std::size_t array_size = 8;

struct PlannedJob {
  std::size_t source;
  std::size_t target;
  bool parallel;
  std::vector<std::size_t> after;

  [[nodiscard]] bool conflicts_with(const PlannedJob& other) const {
    return target == other.target || target == other.source || source == other.target;
  }
};

/// Each job reads one array and writes another, and depends on the last writers and the readers since.
std::vector<PlannedJob> plan_graph(Random& random, std::size_t jobs, std::uint32_t arrays) {
  std::vector<PlannedJob> plan;
  std::vector<std::vector<std::size_t>> holders(arrays);  // the last writer first, once there is one
  for (std::size_t index = 0; index < jobs; ++index) {
    const std::size_t source = random.below(arrays);
    PlannedJob job{source, (source + 1 + random.below(arrays - 1)) % arrays, random.chance(0.2F), {}};
    job.after = std::exchange(holders[job.target], {index});
    if (!holders[source].empty() && plan[holders[source].front()].target == source) {
      job.after.push_back(holders[source].front());
    }
    if (index != 0 && random.chance(0.1F)) job.after.push_back(random.below(static_cast<std::uint32_t>(index)));
    holders[source].push_back(index);
    plan.push_back(std::move(job));
  }
  return plan;
}

constexpr auto stir_one = [](std::size_t i, std::span<const std::uint64_t> source, std::uint64_t& target) {
  target = detail::mix_bits(target + source[(i + 1) % array_size] + 1);
};

constexpr auto stir = [](std::span<const std::uint64_t> source, std::span<std::uint64_t> target) {
  for (std::size_t i = 0; i < array_size; ++i) stir_one(i, source, target[i]);
};

class Runner {
 public:
  Runner(std::size_t threads, std::size_t array_count)
      : arrays(array_count, Array<std::uint64_t>(array_size)), scheduler_({.threads = threads}) {}

  void schedule(const PlannedJob& job) {
    std::vector<JobHandle> after(job.after.size());
    std::ranges::transform(job.after, after.begin(), [&](std::size_t earlier) { return handles[earlier]; });
    const auto source = reads(arrays[job.source]);
    handles.push_back(job.parallel ? scheduler_.parallel_for({.count = array_size, .batch = 2, .after = after},
                                                             stir_one, source, writes_each(arrays[job.target]))
                                   : scheduler_.schedule({.after = after}, stir, source, writes(arrays[job.target])));
  }

  void complete_all() { scheduler_.combine(handles).complete(); }

  std::vector<Array<std::uint64_t>> arrays;
  std::vector<JobHandle> handles;

 private:
  Scheduler scheduler_;
};

TEST(RandomGraph, MatchesASerialRun) {
  constexpr std::uint32_t array_count = 64;
  for (const std::size_t threads : {1U, 2U, 3U, 8U, 16U}) {
    Random random(threads);
    std::vector<std::array<std::uint64_t, array_size>> expected(array_count);
    Runner runner(threads, array_count);
    for (const PlannedJob& job : plan_graph(random, 100'000, array_count)) {
      stir(expected[job.source], expected[job.target]);
      runner.schedule(job);
      if (random.chance(0.001F))
        runner.handles[random.below(static_cast<std::uint32_t>(runner.handles.size()))].complete();
    }
    runner.complete_all();
    for (std::size_t i = 0; i < array_count; ++i) ASSERT_TRUE(std::ranges::equal(runner.arrays[i], expected[i]));
  }
}

TEST(RandomGraph, AJobIsReportedExactlyWhenAConflictHasNoPath) {
  constexpr std::size_t job_count = 100;
  using JobSet = std::bitset<job_count>;
  std::size_t races = 0;
  std::size_t spare_edges = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const std::uint32_t array_count = 2 + random.below(12);
    const std::vector<PlannedJob> plan = plan_graph(random, job_count, array_count);
    Runner runner(1 + seed % 3, array_count);
    std::vector<JobSet> with_ancestors;
    JobSet completed;
    const auto reached_by = [&](const PlannedJob& job) {
      JobSet reached;
      for (const std::size_t earlier : job.after) reached |= with_ancestors[earlier];
      return reached;
    };

    for (std::size_t index = 0; index < job_count; ++index) {
      PlannedJob weakened = plan[index];
      if (!weakened.after.empty()) {
        weakened.after.erase(weakened.after.begin() + random.below(static_cast<std::uint32_t>(weakened.after.size())));
      }
      const JobSet ordered = reached_by(weakened) | completed;
      bool races_with_one = false;
      for (std::size_t earlier = 0; earlier < index; ++earlier) {
        if (!ordered[earlier] && weakened.conflicts_with(plan[earlier])) races_with_one = true;
      }
      ASSERT_EQ(test::misuse_of([&] { runner.schedule(weakened); }).has_value(), races_with_one) << seed;
      ++(races_with_one ? races : spare_edges);
      if (races_with_one) runner.schedule(plan[index]);
      with_ancestors.push_back(reached_by(races_with_one ? plan[index] : weakened).set(index));

      if (random.chance(0.05F)) {
        const std::size_t chosen = random.below(static_cast<std::uint32_t>(index + 1));
        runner.handles[chosen].complete();
        completed |= with_ancestors[chosen];
      }
    }
  }
  EXPECT_GT(races, 1000U);
  EXPECT_GT(spare_edges, 1000U);
}

}  // namespace
}  // namespace throng
