// One problem, solved five ways, each a step up from the last. docs/seekers.md walks through them.
#pragma once

#include <throng/jobs.hpp>
#include <throng/spatial.hpp>

#include <cstdint>

namespace samples::seekers {

enum class Method : std::uint8_t { automatic, brute, brute_job, brute_parallel, sweep };

struct NumberedTarget {
  throng::Vec3 position;
  std::uint32_t number;
};

/// Kept from frame to frame, so that its memory is too.
struct Search {
  Method method = Method::automatic;
  throng::Array<throng::Vec3> seekers{0, {.name = "seekers"}};
  throng::Array<throng::Vec3> targets{0, {.name = "targets"}};

  /// The answer: for each seeker, the number of its nearest target, or `no_hit`. A tie goes to the lowest number.
  throng::Array<std::uint32_t> nearest{0, {.name = "nearest"}};

  throng::Array<NumberedTarget> by_x{0, {.name = "targets by x"}};
  throng::SpatialIndex index = {};
};

/// Fills in `search.nearest`.
void find_nearest(throng::Scheduler& scheduler, Search& search);

}  // namespace samples::seekers
