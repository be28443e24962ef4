// A single-player game: the server of a networked game, with no socket.
#pragma once

#include "samples/sample.hpp"

#include <optional>

namespace samples {

/// Runs a simulation one tick at a time, with at most one local player. The sample and the simulation must outlive it.
/// After restoring or replacing the world, make a new one.
class SoloGame {
 public:
  /// The local player always has this id, so that it keeps its entities in a world that was loaded or rewound.
  static constexpr throng::ClientId player_id = 1;

  /// The protocol is lockstep, whatever the sample's own mode. It names no input unless the sample can be played alone,
  /// so that the server leaves the inputs of the sample's own bots as they are.
  [[nodiscard]] static throng::Protocol protocol_for(const Sample& sample);

  SoloGame(const Sample& sample, Simulation& simulation);

  /// Runs one tick. The player joins in the first tick that has a gamepad, and leaves in the first that has none.
  void step(const std::optional<Gamepad>& gamepad, const throng::RunOptions& options = {});

  /// The server, which records the game.
  [[nodiscard]] throng::Server& server() { return server_; }

 private:
  const Sample& sample_;
  const throng::World& world_;
  throng::Server server_;
  std::optional<throng::Client> player_;
};

}  // namespace samples
