#pragma once

#include <throng/ecs/describe.hpp>

#include <cstdint>

namespace throng {

/// A resource that every world has. `Schedule::run` keeps it up to date.
struct Time {
  /// The runs that have ended: 0 during the first.
  std::uint64_t tick = 0;

  /// The seconds that those runs covered.
  double elapsed = 0;

  /// The seconds that this run covers.
  float delta = 0;
};
THRONG_DESCRIBE(Time, "throng.Time", tick, elapsed, delta);

}  // namespace throng
