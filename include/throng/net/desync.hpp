// What a lockstep client finds out about a desync.
#pragma once

#include <throng/core/error.hpp>
#include <throng/ecs/diff.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace throng {

/// Where a client's world first differed from the server's.
struct DesyncReport {
  /// The tick after which the two states below were taken.
  std::uint64_t tick = 0;

  /// The first tick that can have caused the desync. It is less than `tick` only if running those ticks again gave
  /// equal worlds, which means that a world was changed between updates, or that a system is not deterministic.
  std::uint64_t earliest_tick = 0;

  /// The first 100 values that differ, each with its entity, component and field. `first` is the server's value. It is
  /// empty if either peer no longer had its state.
  std::vector<Difference> differences = {};

  /// A save of the server's world after `tick`.
  std::vector<std::byte> server_save = {};

  /// A save of the client's world after `tick`.
  std::vector<std::byte> client_save = {};

  /// The tick and the first difference, on one line.
  [[nodiscard]] std::string text() const;

  /// Writes the two saves to `PREFIX-server.throng` and `PREFIX-client.throng`, for `throng diff`.
  [[nodiscard]] Result<void> write(const std::string& prefix) const;
};

}  // namespace throng
