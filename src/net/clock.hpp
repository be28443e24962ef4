#pragma once

#include <throng/net/transport.hpp>

#include "net/schema.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace throng::detail::net {

/// A client's idea of time, in ticks. It runs so far ahead of the server that an input arrives just before its tick,
/// and gets there by running a little fast or slow.
class Clock {
 public:
  Clock(const Schema& schema, double interpolation_delay) : schema_(schema), delay_(interpolation_delay) {}

  /// It must come first in each update.
  void advance(double seconds) {
    elapsed_ = schema_.ticks_in(seconds);
    frame_ += (elapsed_ - frame_) * (elapsed_ > frame_ ? 0.5 : 0.01);
    if (heard_) *heard_ += elapsed_;
  }

  /// A packet has come that the server sent before it ran this tick.
  void hear(std::uint64_t tick) {
    if (tick <= newest_) return;
    newest_ = tick;
    const double error = static_cast<double>(tick) - heard_.value_or(0);
    heard_ = !heard_ || std::abs(error) > schema_.ticks_in(0.5) ? static_cast<double>(tick) : *heard_ + error / 16;
  }

  void steer(const TrafficStats& traffic) {
    if (!heard_) return;

    // It cannot go back. So if the server may have paused, it soon waits.
    const double furthest = static_cast<double>(newest_ + schema_.options.ticks_per_snapshot) + schema_.ticks_in(0.5);
    const double heard = std::min(*heard_, furthest);
    const double target = heard + 2 + frame_ + schema_.ticks_in(traffic.round_trip + 3 * traffic.jitter);
    const double seconds_behind = (target - now_ - elapsed_) / schema_.ticks_in(1);
    if (lag_ == 0 || seconds_behind > 0.25) {
      now_ = target;
    } else if (heard < furthest) {
      now_ += elapsed_ * std::clamp(1 + 2 * seconds_behind, 0.0, 1.25);
    }

    // Each change of the lag is a small jolt, so it is put off.
    const double lag = std::max(now_ - heard, 0.0) + schema_.ticks_in(delay_ + 2 * traffic.jitter);
    if (lag_ == 0 || std::abs(lag - lag_) > 1.5)
      lag_ = static_cast<std::uint32_t>(std::clamp(lag + 0.5, 1.0, schema_.ticks_in(60)));
  }

  [[nodiscard]] bool is_set() const { return lag_ != 0; }

  /// The ticks before this one are due.
  [[nodiscard]] std::uint64_t tick() const { return static_cast<std::uint64_t>(now_); }
  [[nodiscard]] float progress() const { return static_cast<float>(std::min(now_ - std::floor(now_), 0.999)); }

  /// By how many ticks interpolated entities are behind.
  [[nodiscard]] std::uint32_t view_lag() const { return lag_; }
  [[nodiscard]] std::uint64_t newest_heard() const { return newest_; }

 private:
  const Schema& schema_;
  double delay_;

  /// What a packet that came now would say.
  std::optional<double> heard_;
  std::uint64_t newest_ = 0;
  double now_ = 0;
  double elapsed_ = 0;

  /// About the longest of the recent updates. Inputs wait that long to be sent.
  double frame_ = 0;
  std::uint32_t lag_ = 0;
};

}  // namespace throng::detail::net
