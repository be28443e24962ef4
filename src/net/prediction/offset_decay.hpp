// How the offset that hides a correction fades, with replication and in lockstep: exponentially, until it is too small
// to see.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace throng::detail::net {

/// The fraction of an offset that remains after `elapsed`, if it falls to 1/e in `smoothing_time`.
[[nodiscard]] inline float remaining_fraction(double elapsed, double smoothing_time) {
  return smoothing_time > 0 ? static_cast<float>(std::exp(-elapsed / smoothing_time)) : 0;
}

[[nodiscard]] inline bool is_visible(std::span<const float> offset) {
  return std::ranges::any_of(offset, [](float part) { return std::abs(part) > 1e-4F && std::isfinite(part); });
}

}  // namespace throng::detail::net
