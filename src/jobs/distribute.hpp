#pragma once

#include <throng/jobs/scheduler.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace throng::detail {

inline constexpr std::size_t bucket_bits = 8;
inline constexpr std::size_t bucket_count = std::size_t{1} << bucket_bits;

/// Bucket b holds the places from `starts[b]` up to `starts[b + 1]`.
using BucketStarts = std::array<std::uint32_t, bucket_count + 1>;

/// One stable, parallel pass of a counting sort over fewer than 2^32 items. `bucket_of(i)` is the bucket of item i,
/// and `move(i, place)` must put that item at its place in the output.
template <class BucketOf, class Move>
BucketStarts distribute(Scheduler& scheduler, std::size_t count, const BucketOf& bucket_of, const Move& move) {
  // A stable sort has only one result, so the parts may depend on the number of threads.
  constexpr std::size_t most_parts = 16;
  constexpr std::size_t smallest_part = 8192;
  const std::size_t parts =
      std::clamp<std::size_t>(count / smallest_part, 1, std::min(most_parts, scheduler.threads()));
  const LoopOptions loop{.name = "distribute", .count = count, .batch = count / parts + 1};

  using Tally = std::array<std::uint32_t, bucket_count>;
  std::array<Tally, most_parts> tallies;
  std::fill_n(tallies.begin(), parts, Tally{});
  scheduler.run_parallel(loop, [&](IndexRange range) {
    Tally tally{};
    for (std::size_t i = range.begin; i < range.end; ++i) ++tally[bucket_of(i)];
    tallies[range.begin / loop.batch] = tally;
  });

  BucketStarts starts;
  std::uint32_t place = 0;
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    starts[bucket] = place;
    for (std::size_t part = 0; part < parts; ++part) place += std::exchange(tallies[part][bucket], place);
  }
  starts.back() = place;

  scheduler.run_parallel(loop, [&](IndexRange range) {
    Tally next_place = tallies[range.begin / loop.batch];
    for (std::size_t i = range.begin; i < range.end; ++i) move(i, next_place[bucket_of(i)]++);
  });
  return starts;
}

}  // namespace throng::detail
