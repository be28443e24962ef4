// Rate limiting.
#pragma once

#include "core/internal/assert.hpp"

#include <algorithm>

namespace throng::detail::net {

/// A token bucket that may be overdrawn, by at most one second's worth. A token is a byte or a packet.
class TokenBucket {
 public:
  /// The bucket starts full, and holds the tokens of `burst_seconds`.
  TokenBucket(double per_second, double burst_seconds)
      : rate_(per_second), burst_seconds_(burst_seconds), tokens_(per_second * burst_seconds) {}

  /// Changes the rate, and the capacity with it, from the next `refill` on.
  void set_rate(double per_second) { rate_ = per_second; }

  void refill(double seconds) {
    THRONG_ASSERT(seconds >= 0);
    tokens_ = std::min(tokens_ + rate_ * seconds, rate_ * burst_seconds_);
  }
  void consume(double amount) {
    THRONG_ASSERT(amount >= 0);
    tokens_ = std::max(tokens_ - amount, -rate_);
  }
  [[nodiscard]] bool is_empty() const { return tokens_ <= 0; }

  /// Whether the bucket is overdrawn by more than half a second's worth.
  [[nodiscard]] bool is_deeply_overdrawn() const { return tokens_ < -rate_ / 2; }

 private:
  /// The refill rate, in tokens a second.
  double rate_;

  double burst_seconds_;
  double tokens_;
};

}  // namespace throng::detail::net
