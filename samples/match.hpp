// A multiplayer match in one process: a sample's server and its bot clients, over simulated network links.
#pragma once

#include "samples/sample.hpp"

#include <cstdint>
#include <deque>
#include <vector>

namespace samples {

/// A client of a sample, with a world of its own.
class Participant {
 public:
  Participant(const Sample& played, const throng::Protocol& protocol, throng::Scheduler& scheduler, std::uint64_t seed,
              throng::Client connected);
  Participant(const Participant&) = delete;
  Participant& operator=(const Participant&) = delete;

  [[nodiscard]] bool is_playing() const { return client.state() == throng::ClientState::playing; }

  /// Returns the input that a bot would give now.
  [[nodiscard]] Gamepad play() const { return is_playing() ? sample.play(simulation.world, client.id()) : Gamepad(); }

  /// Applies the input, and advances the client by `seconds`. Returns the number of new ticks.
  std::uint32_t update(double seconds, const Gamepad& gamepad, const throng::RunOptions& options = {});

  const Sample& sample;
  Simulation simulation;
  throng::Client client;
};

/// Runs a server on the world of `simulation`, and a bot client for each link. The sample and the simulation must
/// outlive it.
class Match {
 public:
  /// Connects the bots, and runs until a simulated second after all have joined, or for a simulated minute at most.
  Match(const Sample& sample, Simulation& simulation, std::uint64_t seed,
        std::span<const throng::LinkConditions> links);

  // Call each of these once for every frame.
  void step_server(const throng::RunOptions& options = {});
  void step_clients();

  /// The server, which records the match.
  [[nodiscard]] throng::Server& server() { return server_; }

  /// Returns the network statistics of the frames so far, and whether the clients converge on the server's state. To
  /// find that out it runs more frames, in which nobody plays.
  [[nodiscard]] std::vector<Stat> finish();

 private:
  [[nodiscard]] std::uint64_t bytes_down() const;
  [[nodiscard]] bool converges();

  const Sample& sample_;
  throng::World& world_;
  throng::Protocol protocol_;
  throng::SimulatedLink link_;
  throng::Server server_;
  std::deque<Participant> bots_;
  bool bots_play_ = false;

  // The frames since the bots joined, and the bytes that had been sent to them before that.
  std::uint64_t frames_ = 0;
  std::uint64_t bytes_before_ = 0;
};

}  // namespace samples
