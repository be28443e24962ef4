// Finds the first tick and the first value of a desync.
//
// Only some ticks are hashed, so a client knows only that the worlds diverged between two of them. It runs those
// ticks again, and sends the hash of each. The server does the same, finds the first that differs, and sends a save of
// that state. The client compares it with its own, and tells the server what it found.
#pragma once

#include <throng/net/desync.hpp>

#include "net/lockstep/state_history.hpp"
#include "net/protocol/wire_format.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::net {

/// A client's notice that its hash differs from the server's.
struct DesyncNotice {
  // The last state whose hashes were equal, and the first whose hashes were not.
  std::uint64_t agreed_tick = 0;
  std::uint64_t failed_tick = 0;

  /// `StateHistory::rerun_hashes` of those two. It is empty if no state lies between them.
  std::vector<std::uint32_t> hashes = {};

  [[nodiscard]] static DesyncNotice of(const StateHistory& history, std::uint64_t agreed_tick,
                                       std::uint64_t failed_tick);
  [[nodiscard]] BitWriter write() const;
  [[nodiscard]] static DesyncNotice read(BitReader& in);
};

/// The server's answer to a notice: the first state that is known to differ.
struct DesyncState {
  /// The first state that may differ.
  std::uint64_t earliest_tick = 0;
  std::uint64_t tick = 0;

  /// It is empty if the server no longer has the state.
  ByteVector save = {};

  [[nodiscard]] static DesyncState find(const StateHistory& history, const DesyncNotice& notice);
  [[nodiscard]] BitWriter write() const;
  [[nodiscard]] static DesyncState read(BitReader& in);
};

/// Compares the server's state with the client's own of that tick. Each may take `max_memory` bytes.
[[nodiscard]] DesyncReport make_desync_report(const StateHistory& history, DesyncState server, Scheduler& scheduler,
                                              std::uint64_t max_memory);

}  // namespace throng::detail::net
