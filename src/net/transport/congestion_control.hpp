// Congestion control: a congestion window that follows queueing delay first, and loss second.
//
// The window is changed once a round. A round ends when the fate is known of enough packets that were sent after the
// last change, so each decision sees the effect of the one before.
//
// - Queueing delay is the recent round trip less the smallest, as in delay-based TCP. Above a target, the window
//   shrinks by as much as drains the queue. This keeps the latency of a game low while a save shares its link.
// - A bottleneck with a short queue drops packets before it delays them much. But a radio link drops them at any rate,
//   and slowing down does not help there. So the window shrinks only for loss above the path's *background loss*, which
//   is what remains after it has shrunk.
// - Otherwise a window that is in use grows: gently after congestion, then faster, and at first by doubling (slow
//   start).
#pragma once

#include "net/transport/limits.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

namespace throng::detail::net {

/// Estimates queueing delay from round-trip samples. Times are in seconds.
class QueueingDelay {
 public:
  void add(double round_trip);

  /// The smallest of the last few samples, which filters out jitter.
  [[nodiscard]] double recent_round_trip() const { return std::ranges::min(recent_); }
  [[nodiscard]] double estimate() const { return count_ > 0 ? recent_round_trip() - base_ : 0; }

  /// The delay beyond which the path is congested. It allows for the jitter that the filter lets through.
  [[nodiscard]] double target() const { return 0.025 + 2 * variation_; }

  /// Takes the present round trip for that of an empty queue.
  void reset_base() { base_ = recent_round_trip(); }

 private:
  std::array<double, 4> recent_{};
  std::size_t count_ = 0;
  double base_ = std::numeric_limits<double>::infinity();

  /// The mean difference of consecutive samples. A queue that grows steadily hardly raises it.
  double variation_ = 0;
};

/// Estimates the loss that does not depend on the send rate.
class BackgroundLoss {
 public:
  /// Whether `lost` of `count` packets is more (1) or less (-1) than chance explains, or neither (0).
  [[nodiscard]] int compare(double lost, double count) const;

  /// Learns from packets that met no congestion.
  void add(double lost, double count);

  /// Loss beyond a third always counts as congestion.
  [[nodiscard]] double rate() const { return count_ > 0 ? std::min(lost_ / count_, 1.0 / 3) : 0; }

 private:
  double lost_ = 0;
  double count_ = 0;
};

/// Decides how many bytes one connection may have in flight. Times are in seconds on the connection's clock.
class CongestionControl {
 public:
  /// In bytes, including all headers.
  [[nodiscard]] double window() const { return window_; }

  void on_sent(std::size_t bytes_in_flight) {
    round_.peak = std::max(round_.peak, static_cast<double>(bytes_in_flight));
  }
  void on_round_trip(double seconds) { delay_.add(seconds); }

  /// Call it for each packet that has been acked or declared lost, in the order of sending.
  void on_resolved(double sent_at, bool is_lost);

  /// Changes the window if the round is complete.
  void update(double now);

  /// Halves the window, because nothing has been acked for a while. Slow start follows.
  void on_silence();

  /// Ignores the packets sent so far, whose loss would tell of an outage and not of congestion.
  void restart_round(double now) { round_ = {now, now}; }

 private:
  static constexpr double min_window = 2 * max_packet_bytes;
  static constexpr double initial_window = 8 * max_packet_bytes;

  // The least and the most by which the window grows in a round, as a fraction of itself.
  static constexpr double min_growth = 0.04;
  static constexpr double max_growth = 1;

  struct Round {
    // When it began, and when its last resolved packet was sent.
    double begin = 0;
    double end = 0;

    // The packets that have been resolved, and the lost ones among them.
    double count = 0;
    double lost = 0;

    /// The most bytes in flight.
    double peak = 0;
  };

  // Each returns whether it has decided the window for the next round.
  bool respond_to_loss();
  bool respond_to_delay(double now);

  void shrink(double factor);
  [[nodiscard]] bool is_window_in_use() const { return 2 * round_.peak >= window_; }

  double window_ = initial_window;
  double growth_ = max_growth;
  Round round_;
  QueueingDelay delay_;
  BackgroundLoss background_loss_;

  /// Whether the last round shrank the window because of loss.
  bool has_backed_off_ = false;

  /// When the queue was last seen nearly empty.
  double drained_at_ = 0;

  /// The window to return to after a round that drains the queue, to measure the base round trip again.
  std::optional<double> window_before_drain_;
};

}  // namespace throng::detail::net
