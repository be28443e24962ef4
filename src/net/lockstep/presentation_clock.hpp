// Which moment a lockstep client shows.
//
// Frames arrive unevenly, and a world that ran each on arrival would judder. So the client plays them out on a clock of
// its own, as a telephone plays out speech. A jitter buffer says how far that clock must stay behind the average
// arrival, and the clock converges on its target by running a little fast or slow.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>

namespace throng::detail::net {

/// An adaptive jitter buffer, of which only the depth is kept here. Lateness is kept in real time, so that
/// it stays true when the game's speed changes.
class JitterBuffer {
 public:
  /// Notes by how many seconds a frame came later than the average.
  void add(double lateness) {
    recent_[next_++ % recent_.size()] = static_cast<float>(lateness);
    is_depth_stale_ = true;
  }

  /// The delay in ticks at which all but one of the recent frames would have been in time, and a margin.
  [[nodiscard]] double depth(double ticks_per_second) {
    if (is_depth_stale_) {
      std::array<float, 2> latest{};
      std::ranges::partial_sort_copy(recent_, latest, std::greater());
      seconds_ = std::max(latest[1], 0.0F);
      is_depth_stale_ = false;
    }
    return margin + seconds_ * ticks_per_second;
  }

 private:
  static constexpr double margin = 1;

  std::array<float, 512> recent_{};
  std::size_t next_ = 0;
  double seconds_ = 0;
  bool is_depth_stale_ = false;
};

/// The time that is shown, in ticks. It never decreases.
class PresentationClock {
 public:
  [[nodiscard]] double now() const { return now_; }

  /// Jumps to a time, unless that has passed.
  void skip_to(double time) { now_ = std::max(now_, time); }

  /// The time to show after `elapsed` ticks of real time, in which a second is `ticks_per_second`.
  [[nodiscard]] double next(double elapsed, double ticks_per_second, double target) const {
    const double seconds_behind = (target - now_ - elapsed) / ticks_per_second;
    const double beyond_tolerance = seconds_behind - std::clamp(seconds_behind, -tolerance, tolerance);
    const double rate = 1 + std::clamp(2 * seconds_behind, -max_dilation, max_dilation) + 4 * beyond_tolerance;
    return std::min(now_ + elapsed * std::max(rate, 0.0), std::max(target, now_ + elapsed));
  }

 private:
  /// Within this many seconds of its target, the clock's rate stays within `max_dilation` of real time, which is too
  /// little to see. Further off, it hurries or waits.
  static constexpr double tolerance = 0.15;
  static constexpr double max_dilation = 0.08;

  double now_ = 0;
};

}  // namespace throng::detail::net
