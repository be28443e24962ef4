// Clock synchronisation, for both replication and lockstep.
//
// A client runs ahead of the server, far enough that each command arrives just before the server runs its tick. It
// estimates the server's tick from incoming packets, adds the round trip and a margin for jitter, and converges on that
// target by time dilation: running slightly fast or slow.
#pragma once

#include <throng/net/pace.hpp>
#include <throng/net/transport.hpp>

#include "core/internal/assert.hpp"
#include "net/protocol/schema.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include "net/protocol/wire_format.hpp"

namespace throng::detail::net {

/// A client's simulation time, in ticks. In each update, call `advance`, then `on_server_tick` for each packet, and
/// then `synchronise`.
class ClientClock {
 public:
  /// `interpolation_delay` is in seconds.
  ClientClock(const Schema& schema, double interpolation_delay)
      : schema_(schema), interpolation_delay_(interpolation_delay) {}

  /// Accounts for the real time since the last update.
  void advance(double seconds) {
    THRONG_ASSERT(seconds >= 0);
    seconds_at_pace_ += seconds;
    elapsed_ = ticks_in(seconds);
    frame_length_ += (elapsed_ - frame_length_) * (elapsed_ > frame_length_ ? 0.5 : 0.01);
    if (server_tick_ && is_running_) *server_tick_ += elapsed_;
  }

  /// Follows a change of the game's pace at once. The server follows it `delay` seconds later, just before `tick`.
  void set_pace(const GamePace& pace, std::uint64_t tick, double delay) {
    frame_length_ *= pace.speed / speed_;
    speed_ = pace.speed;
    is_running_ = pace.is_running();
    first_tick_of_pace_ = tick;
    seconds_at_pace_ = -delay;
    if (is_running_ && server_tick_) server_tick_ = static_cast<double>(tick) - ticks_in(delay);
  }

  /// Takes the tick from a packet, which the server sent just before it ran that tick. The estimate of the server's
  /// tick is a moving average, which snaps if it is wrong by more than half a second.
  void on_server_tick(std::uint64_t tick) {
    if (server_tick_ && tick <= newest_server_tick_) return;
    newest_server_tick_ = tick;
    if (server_tick_ && is_running_ && tick < first_tick_of_pace_) return;
    const double error = static_cast<double>(tick) - server_tick_.value_or(0);
    server_tick_ = !server_tick_ || std::abs(error) > ticks_in(0.5) || !is_running_ ? static_cast<double>(tick)
                                                                                    : *server_tick_ + error / 16;
  }

  /// Moves the clock forward, toward its target, and updates the view lag.
  void synchronise(const TrafficStats& traffic) {
    if (!server_tick_) return;
    if (!is_running_) return come_to_rest();

    // The clock cannot run backward. So if the server falls silent and may have paused, stop after half a second.
    const double furthest =
        static_cast<double>(newest_server_tick_ + schema_.options.ticks_per_snapshot) + ticks_in(0.5);
    const double server_tick = std::min(*server_tick_, furthest);
    const double target = server_tick + 2 + frame_length_ + ticks_in(traffic.round_trip + 3 * traffic.jitter);
    const double seconds_behind = (target - now_ - elapsed_) / ticks_in(1);
    if (view_lag_ == 0 || seconds_behind > 0.25) {
      now_ = target;
    } else if (server_tick < furthest) {
      now_ += elapsed_ * std::clamp(1 + 2 * seconds_behind, 0.0, 1.25);
    }

    // Each change of the view lag makes interpolated entities jump slightly, so it has hysteresis.
    const double lag = std::max(now_ - server_tick, 0.0) + schema_.ticks_in(interpolation_delay_ + 2 * traffic.jitter);
    if (view_lag_ == 0 || std::abs(lag - view_lag_) > 1.5)
      view_lag_ = static_cast<std::uint32_t>(std::clamp(lag + 0.5, 1.0, schema_.ticks_in(60)));
  }

  /// Whether the clock has been synchronised at least once.
  [[nodiscard]] bool is_synchronised() const { return view_lag_ != 0; }

  /// All ticks before this one are due.
  [[nodiscard]] std::uint64_t tick() const { return static_cast<std::uint64_t>(now_); }

  /// The fraction of the next tick that has passed, from 0 to just below 1.
  [[nodiscard]] float progress() const {
    return static_cast<float>(std::min(now_ - std::floor(now_), max_tick_progress));
  }

  /// The clock's time, which is `tick` plus `progress`.
  [[nodiscard]] double now() const { return now_; }

  /// The estimate of the tick that a packet would carry if it arrived now.
  [[nodiscard]] double server_tick() const { return server_tick_.value_or(0); }

  /// The length of the current update, in ticks.
  [[nodiscard]] double elapsed() const { return elapsed_; }

  /// False while the game is paused or waits for a player.
  [[nodiscard]] bool is_running() const { return is_running_; }

  /// The seconds since the server began to keep the present pace.
  [[nodiscard]] double seconds_at_pace() const { return seconds_at_pace_; }

  /// Converts real time to ticks, at the game's present speed.
  [[nodiscard]] double ticks_in(double seconds) const { return schema_.ticks_in(seconds) * speed_; }

  /// The ticks by which interpolated entities are shown behind the client's own tick.
  [[nodiscard]] std::uint32_t view_lag() const { return view_lag_; }

  /// The highest tick in any packet from the server.
  [[nodiscard]] std::uint64_t newest_server_tick() const { return newest_server_tick_; }

 private:
  /// While the game is stopped, the clock finishes its tick, and goes further only as far as the server does.
  void come_to_rest() {
    const double rest = static_cast<double>(std::max(tick(), newest_server_tick_)) + max_tick_progress;
    now_ = view_lag_ == 0 || rest - now_ > ticks_in(1) ? rest : std::clamp(rest, now_, now_ + elapsed_);
    view_lag_ = std::max(view_lag_, 1U);
  }

  const Schema& schema_;
  double speed_ = 1;
  bool is_running_ = true;
  std::uint64_t first_tick_of_pace_ = 0;
  double seconds_at_pace_ = 0;

  /// The interpolation delay, in seconds. Every other time below is in ticks.
  double interpolation_delay_;

  /// The value of `server_tick`, which is empty until a packet has arrived.
  std::optional<double> server_tick_;

  std::uint64_t newest_server_tick_ = 0;
  double now_ = 0;

  /// The length of the current update.
  double elapsed_ = 0;

  /// Roughly the longest of the recent updates. A command may wait this long before it is sent.
  double frame_length_ = 0;

  /// The value of `view_lag`, which is 0 until the clock has been synchronised.
  std::uint32_t view_lag_ = 0;
};

}  // namespace throng::detail::net
