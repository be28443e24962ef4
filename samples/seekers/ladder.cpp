#include "samples/seekers/ladder.hpp"

#include <limits>
#include <span>

namespace samples::seekers {
namespace {

using namespace throng;

struct Best {
  float distance_squared = std::numeric_limits<float>::infinity();
  std::uint32_t number = no_hit;

  void offer(float distance, std::uint32_t candidate) {
    if (distance > distance_squared) [[likely]]
      return;
    if (distance < distance_squared || candidate < number) *this = {distance, candidate};
  }
};

std::uint32_t scan_all(Vec3 seeker, std::span<const Vec3> targets) {
  Best best;
  for (std::uint32_t i = 0; i < targets.size(); ++i) best.offer(distance_squared(seeker, targets[i]), i);
  return best.number;
}

void scan_for_each(std::span<const Vec3> seekers, std::span<const Vec3> targets, std::span<std::uint32_t> nearest) {
  for (std::size_t i = 0; i < seekers.size(); ++i) nearest[i] = scan_all(seekers[i], targets);
}

void brute(Search& search) { scan_for_each(search.seekers, search.targets, search.nearest); }

void brute_job(Scheduler& scheduler, Search& search) {
  const JobHandle scanned = scheduler.schedule({.name = "scan"}, scan_for_each, reads(search.seekers),
                                               reads(search.targets), writes(search.nearest));
  scanned.complete();
}

void brute_parallel(Scheduler& scheduler, Search& search) {
  const JobHandle scanned = scheduler.parallel_for(
      {.name = "scan", .count = search.seekers.size(), .batch = 100},
      [](std::size_t i, std::span<const Vec3> seekers, std::span<const Vec3> targets, std::uint32_t& nearest) {
        nearest = scan_all(seekers[i], targets);
      },
      reads(search.seekers), reads(search.targets), writes_each(search.nearest));
  scanned.complete();
}

constexpr auto x_of = [](const NumberedTarget& target) { return target.position.x; };

std::uint32_t scan_outward(Vec3 seeker, std::span<const NumberedTarget> by_x) {
  Best best;
  const auto offer_unless_too_far = [&](const NumberedTarget& target) {
    const float dx = target.position.x - seeker.x;
    if (dx * dx > best.distance_squared) return false;
    best.offer(distance_squared(seeker, target.position), target.number);
    return true;
  };
  // Both ways in step, so that a near target on either side cuts the other short.
  std::size_t right = lower_bound_index(by_x, seeker.x, x_of);
  std::size_t left = right;
  while (left > 0 || right < by_x.size()) {
    if (left > 0) left = offer_unless_too_far(by_x[left - 1]) ? left - 1 : 0;
    if (right < by_x.size()) right = offer_unless_too_far(by_x[right]) ? right + 1 : by_x.size();
  }
  return best.number;
}

void sweep(Scheduler& scheduler, Search& search) {
  search.by_x.resize(search.targets.size());
  for (std::uint32_t i = 0; i < search.targets.size(); ++i) search.by_x[i] = {search.targets[i], i};

  const JobHandle sorted = schedule_sort_by_key(scheduler, {.name = "sort"}, search.by_x, x_of);
  const JobHandle swept = scheduler.parallel_for(
      {.name = "sweep", .count = search.seekers.size(), .batch = 100, .after = {sorted}},
      [](std::size_t i, std::span<const Vec3> seekers, std::span<const NumberedTarget> by_x, std::uint32_t& nearest) {
        nearest = scan_outward(seekers[i], by_x);
      },
      reads(search.seekers), reads(search.by_x), writes_each(search.nearest));
  swept.complete();
}

void with_index(Scheduler& scheduler, Search& search) {
  search.index.build(scheduler, search.targets);
  search.index.nearest(scheduler, search.seekers, search.nearest);
}

}  // namespace

void find_nearest(Scheduler& scheduler, Search& search) {
  search.nearest.resize(search.seekers.size());
  switch (search.method) {
    case Method::brute: brute(search); break;
    case Method::brute_job: brute_job(scheduler, search); break;
    case Method::brute_parallel: brute_parallel(scheduler, search); break;
    case Method::sweep: sweep(scheduler, search); break;
    case Method::automatic: with_index(scheduler, search); break;
  }
}

}  // namespace samples::seekers
