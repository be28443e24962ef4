// Pause and game speed in lockstep.
#pragma once

#include <throng/net/components.hpp>

#include <vector>

namespace throng {

/// The lowest game speed.
inline constexpr float min_game_speed = 0.125F;

/// The highest game speed.
inline constexpr float max_game_speed = 8;

/// Whether the game runs, and how fast. The server decides it, and tells every client. It changes only when ticks are
/// run, and never what they compute.
struct GamePace {
  /// Whether the game is paused. Every peer then comes to rest in the same tick.
  bool is_paused = false;

  /// The ticks run in a second, as a multiple of the protocol's `ticks_per_second`.
  float speed = 1;

  /// The player who last changed the pause or the speed, or 0 if the server did.
  ClientId changed_by = 0;

  /// The slow players for whom the game has stopped, in ascending order. See `ServerOptions::waits_for_slow_players`.
  std::vector<ClientId> waiting_for = {};

  /// Whether time passes: the game is neither paused nor waiting.
  [[nodiscard]] bool is_running() const { return !is_paused && waiting_for.empty(); }

  friend bool operator==(const GamePace&, const GamePace&) = default;
};

}  // namespace throng
