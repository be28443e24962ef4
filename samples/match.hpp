// A sample's server and its bots, in one process.
#pragma once

#include "samples/sample.hpp"

#include <cstdint>
#include <deque>
#include <vector>

namespace samples {

/// A client of a sample, with a world of its own.
class Participant {
 public:
  Participant(const Sample& played, throng::Scheduler& scheduler, std::uint64_t seed, throng::Client connected);
  Participant(const Participant&) = delete;
  Participant& operator=(const Participant&) = delete;

  [[nodiscard]] bool is_playing() const { return client.state() == throng::ClientState::playing; }

  /// What a bot would do now.
  [[nodiscard]] Gamepad play() const { return is_playing() ? sample.play(simulation.world, client.id()) : Gamepad(); }

  /// Returns the new ticks.
  std::uint32_t update(double seconds, const Gamepad& gamepad, const throng::RunOptions& options = {});

  const Sample& sample;
  Simulation simulation;
  throng::Client client;
};

class Match {
 public:
  /// There is a bot for each link. Returns a second after all have joined, or have had a minute to.
  Match(const Sample& sample, Simulation& simulation, std::uint64_t seed,
        std::span<const throng::LinkConditions> links);

  // A frame is one of each.
  void step_server(const throng::RunOptions& options = {});
  void step_clients();

  /// Those of the frames so far, and whether the clients converge. For that, it brings the world to rest.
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

  // Since the constructor.
  std::uint64_t frames_ = 0;
  std::uint64_t bytes_before_ = 0;
};

}  // namespace samples
