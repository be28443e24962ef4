// Turns real time into ticks.
#include "net/server/pacer.hpp"

#include <algorithm>
#include <cmath>

namespace throng::detail::net {
namespace {

/// The longest that clients can delay a change of pace, in seconds.
constexpr double max_pace_delay = 2;

/// A tick is due this much early, so that updates of exactly one tick do not alternate between none and two.
constexpr double tick_margin = 1 - max_tick_progress;

}  // namespace

void Pacer::request(const PaceRequest& request, ClientId client) {
  const GamePace before = pace_;
  pace_.is_paused = request.is_paused.value_or(pace_.is_paused);
  pace_.speed = request.speed.value_or(pace_.speed);
  if (pace_ != before) pace_.changed_by = client;
}

bool Pacer::apply_changes(std::uint64_t tick, double lead) {
  // One change is completed before the next begins, unless that stops the game.
  if (pace_ == in_effect_ || (delay_ > 0 && pace_.is_running())) return false;
  const bool was_running = in_effect_.is_running();
  if (was_running && !pace_.is_running())
    last_tick_to_follow_ = tick + static_cast<std::uint64_t>(ticks_in(max_pace_delay));
  old_rate_ = is_at_rest_ ? 0 : ticks_in(1);
  delay_ = pace_.is_running() ? std::min(lead, max_pace_delay) : 0;
  is_at_rest_ = is_at_rest_ && !pace_.is_running();
  in_effect_ = pace_;
  return true;
}

PaceChange Pacer::announcement(std::uint64_t tick) const {
  const double ticks_until_change = std::max(ticks_due_, 0.0) + old_rate_ * delay_;
  const double next_whole_tick = std::ceil(ticks_until_change);
  return {in_effect_, tick + static_cast<std::uint64_t>(next_whole_tick),
          delay_ + (next_whole_tick - ticks_until_change) / ticks_in(1)};
}

std::uint32_t Pacer::take_ticks(double seconds, std::uint64_t tick, std::uint64_t furthest_tick) {
  const double at_old_rate = std::min(seconds, delay_);
  delay_ -= at_old_rate;
  double due = ticks_due_ + old_rate_ * at_old_rate + ticks_in(seconds - at_old_rate);
  if (!in_effect_.is_running()) {
    const std::uint64_t rest_tick = std::max(std::min(furthest_tick, last_tick_to_follow_), tick);
    is_at_rest_ = rest_tick == tick;
    due = std::min(due, std::max(static_cast<double>(rest_tick - tick) + 1 - 2 * tick_margin, ticks_due_));
  }
  const auto count = static_cast<std::uint32_t>(std::max(due + tick_margin, 0.0));
  ticks_due_ = due - count;
  return count;
}

float Pacer::progress() const { return static_cast<float>(std::clamp(ticks_due_, 0.0, max_tick_progress)); }

}  // namespace throng::detail::net
