// The estimators and the rules that change the congestion window.
#include "net/transport/congestion_control.hpp"

#include "core/internal/assert.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace throng::detail::net {
namespace {

/// A round has at least this many packets.
constexpr double min_round_packets = 8;

/// Background loss is an average over about this many packets.
constexpr double loss_memory_packets = 512;

/// A delay that lasts this many seconds may be a longer route or another sender's queue, and not our own.
constexpr double max_seconds_undrained = 3;

}  // namespace

void QueueingDelay::add(double round_trip) {
  if (count_ == 0) recent_.fill(round_trip);

  // A stall of either peer gives one huge step, which says nothing about the network.
  const double step = std::abs(round_trip - recent_[count_ % recent_.size()]);
  variation_ += (std::min(step, 2 * variation_ + 0.03) - variation_) / 16;
  recent_[++count_ % recent_.size()] = round_trip;
  base_ = std::min(base_, round_trip);
}

int BackgroundLoss::compare(double lost, double count) const {
  // The number of losses is binomial. Allow two standard deviations, and one packet.
  const double expected = count * rate();
  const double margin = 2 * std::sqrt(expected * (1 - rate())) + 1;
  if (lost > expected + margin) return 1;
  return lost < expected - margin ? -1 : 0;
}

void BackgroundLoss::add(double lost, double count) {
  // If the path has changed, the past counts for no more than this sample.
  const double kept = std::min(count_, compare(lost, count) != 0 ? count : loss_memory_packets);
  lost_ = lost + (count_ > 0 ? lost_ * kept / count_ : 0);
  count_ = count + kept;
}

void CongestionControl::on_resolved(double sent_at, bool is_lost) {
  if (sent_at < round_.begin) return;
  round_.end = sent_at;
  round_.count += 1;
  round_.lost += is_lost ? 1 : 0;
}

void CongestionControl::update(double now) {
  if (round_.count < min_round_packets || round_.end - round_.begin < delay_.recent_round_trip() / 2) return;
  if (const std::optional<double> window = std::exchange(window_before_drain_, std::nullopt)) {
    delay_.reset_base();
    drained_at_ = now;
    window_ = *window;
  } else if (!respond_to_loss() && !respond_to_delay(now)) {
    if (is_window_in_use()) window_ *= 1 + growth_;
    growth_ = std::min(1.5 * growth_, max_growth);
  }
  THRONG_ASSERT(window_ >= min_window);
  restart_round(now);
}

bool CongestionControl::respond_to_loss() {
  const int excess = background_loss_.compare(round_.lost, round_.count);
  if (std::exchange(has_backed_off_, false)) {
    // If backing off has cured the loss then it was congestion, and the path's capacity is near.
    if (excess <= 0) growth_ = min_growth;
    background_loss_.add(round_.lost, round_.count);
  } else if (excess < 0 || (excess == 0 && !is_window_in_use())) {
    background_loss_.add(round_.lost, round_.count);
  }
  if (background_loss_.compare(round_.lost, round_.count) <= 0) return false;

  // Send a little less than has got through the bottleneck.
  shrink(0.85 * (1 - round_.lost / round_.count) / (1 - background_loss_.rate()));
  has_backed_off_ = true;
  return true;
}

bool CongestionControl::respond_to_delay(double now) {
  const double delay = delay_.estimate();
  if (delay <= delay_.target() / 2) {
    drained_at_ = now;
    return false;
  }
  if (now - drained_at_ > max_seconds_undrained) {
    window_before_drain_ = window_;
    shrink(0.5);
    return true;
  }

  // On a slow link even one packet takes longer than the target, so a queue of less than that is no congestion.
  const double round_trip = delay_.recent_round_trip();
  if (round_.peak * delay / round_trip < max_packet_bytes) return false;
  if (delay > delay_.target()) shrink(1 - (delay - delay_.target() / 2) / round_trip);
  growth_ = min_growth;
  return true;
}

void CongestionControl::shrink(double factor) {
  window_ = std::max(std::min(window_, round_.peak) * std::max(factor, 0.25), min_window);
}

void CongestionControl::on_silence() {
  window_ = std::max(window_before_drain_.value_or(window_) / 2, min_window);
  window_before_drain_.reset();
  growth_ = max_growth;
}

}  // namespace throng::detail::net
