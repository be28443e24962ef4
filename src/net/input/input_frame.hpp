// What the players do in one tick. In lockstep, these frames are what the server sends, and what a replay stores.
#pragma once

#include <throng/net/components.hpp>

#include "net/encoding/bit_stream.hpp"
#include "net/protocol/encoded_value.hpp"
#include "net/protocol/schema.hpp"

#include <map>
#include <set>
#include <vector>

namespace throng::detail::net {

/// The players who take part in a tick, each with its encoded input.
using PlayerInputs = std::map<ClientId, WordVector>;

struct GivenOrder {
  ClientId player = 0;
  EncodedValue order = {};

  friend bool operator==(const GivenOrder&, const GivenOrder&) = default;
};

struct InputFrame {
  PlayerInputs inputs = {};

  /// The players who are new in this frame, but have played before.
  std::set<ClientId> returning = {};

  /// Sorted by player, and then in the order in which they were given.
  std::vector<GivenOrder> orders = {};

  friend bool operator==(const InputFrame&, const InputFrame&) = default;
};

[[nodiscard]] bool have_same_players(const PlayerInputs& a, const PlayerInputs& b);

/// Writes a frame as a delta from the frame before it. A new player's input is a delta from the default input.
void write_frame(BitWriter& out, const Schema& schema, const InputFrame& before, const InputFrame& now);

/// The inverse of `write_frame`, given the same `before`.
[[nodiscard]] InputFrame read_frame(BitReader& in, const Schema& schema, const InputFrame& before);

}  // namespace throng::detail::net
