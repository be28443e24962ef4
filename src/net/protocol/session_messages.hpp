// The reliable messages with which a client joins, and with which the game's pace is agreed.
#pragma once

#include <throng/net/key.hpp>
#include <throng/net/pace.hpp>
#include <throng/save/save.hpp>

#include "net/protocol/wire_format.hpp"

#include <cstdint>
#include <optional>

namespace throng::detail::net {

// In each of these, `write` returns the whole message, and `read` expects that its `MessageType` has been read.

struct JoinRequest {
  std::uint64_t manifest_hash = 0;
  bool is_spectator = false;

  /// The proof of a returning player.
  std::optional<NetKey> reconnect_token = {};

  [[nodiscard]] BitWriter write() const;
  [[nodiscard]] static JoinRequest read(BitReader& in);
};

struct JoinAccepted {
  ClientId client = 0;
  bool may_set_pace = false;

  /// The number of orders that the server has had from this player, over all connections.
  std::uint64_t orders_received = 0;

  /// A spectator has none.
  std::optional<NetKey> reconnect_token = {};

  [[nodiscard]] BitWriter write() const;
  [[nodiscard]] static JoinAccepted read(BitReader& in);
};

/// A player's wish to change the pause, the speed, or both.
struct PaceRequest {
  std::optional<bool> is_paused = {};
  std::optional<float> speed = {};

  [[nodiscard]] BitWriter write() const;
  [[nodiscard]] static PaceRequest read(BitReader& in);
};

struct PaceChange {
  GamePace pace = {};

  // The server's clock will be about to run this tick, at the new pace, after this many seconds.
  std::uint64_t tick = 0;
  double delay = 0;

  [[nodiscard]] BitWriter write() const;
  [[nodiscard]] static PaceChange read(BitReader& in);
};

/// Returns its argument. A speed outside the limits is misuse.
[[nodiscard]] float checked_speed(float speed);

void write_notes(BitWriter& out, const SaveNotes& notes);
[[nodiscard]] SaveNotes read_notes(BitReader& in);

}  // namespace throng::detail::net
