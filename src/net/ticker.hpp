#pragma once

#include <throng/ecs/schedule.hpp>
#include <throng/net/hindsight.hpp>

#include "net/bits.hpp"
#include "net/record.hpp"

#include <cstdint>
#include <map>

namespace throng::detail::net {

/// Who takes part in a tick, and with what input.
using Frame = std::map<ClientId, WordVector>;

/// As it differs from the one before.
void write_frame(BitWriter& out, const Schema& schema, const Frame& before, const Frame& now);
[[nodiscard]] Frame read_frame(BitReader& in, const Schema& schema, const Frame& before);

/// Runs the ticks of one world, alike on a server and on a client.
class Ticker {
 public:
  Ticker(const Schema& schema, World& world, const Schedule& schedule);

  [[nodiscard]] const Schema& schema() const { return recorder_.schema(); }
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] World& world() const { return recorder_.world(); }
  [[nodiscard]] Recorder& recorder() { return recorder_; }

  /// The next to run.
  [[nodiscard]] std::uint64_t tick() const;

  /// Sends the events of those who have come or gone, and makes the input of the latter idle.
  void announce(const Frame& before, const Frame& now);

  /// Returns the replicated entities that the tick has spawned.
  std::span<const Entity> run(const Frame& frame, const RunOptions& options, const Hindsight& hindsight = {});

  ClientId client = 0;

 private:
  void give_inputs(const Frame& frame);
  void clear_presses() const;

  Recorder recorder_;
  const Schedule& schedule_;
  std::uint64_t first_new_tick_ = 0;
};

}  // namespace throng::detail::net
