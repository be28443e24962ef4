// One simulation tick. Servers and clients run it through the same code, so a prediction can match the server exactly.
#pragma once

#include <throng/ecs/schedule.hpp>
#include <throng/net/hindsight.hpp>

#include "net/input/input_frame.hpp"
#include "net/replication/entity_codec.hpp"

#include <cstdint>
#include <span>

namespace throng::detail::net {

/// Runs a schedule on a world with the clients' inputs. The schema, the world and the schedule must outlive it.
class TickRunner {
 public:
  TickRunner(const Schema& schema, World& world, const Schedule& schedule);

  [[nodiscard]] const Schema& schema() const { return entity_codec_.schema(); }
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] World& world() const { return entity_codec_.world(); }
  [[nodiscard]] EntityCodec& entity_codec() { return entity_codec_; }

  /// The next tick to run.
  [[nodiscard]] std::uint64_t tick() const;

  /// Returns one of the resources that replication keeps in the world. It creates it again if a load has removed it.
  template <class Resource>
  [[nodiscard]] Resource& resource() const {
    auto* found = world().try_resource<Resource>();
    return found != nullptr ? *found : world().set_resource(Resource());
  }

  /// Whether the next tick has run before.
  [[nodiscard]] bool is_replay() const { return tick() < first_new_tick_; }

  /// Sends `ClientJoined` and `ClientLeft` for the difference between two frames, and resets the inputs of the clients
  /// that left.
  void send_joins_and_leaves(const InputFrame& before, const InputFrame& now);

  /// Applies the frame's inputs and runs one tick. `options` is ignored when the tick is a replay. With replication, it
  /// then quantises the state, and returns the replicated entities that have just been given their ids.
  std::span<const Entity> run(const InputFrame& frame, const RunOptions& options, const Hindsight& hindsight = {});

  /// The client that this world belongs to, or 0 on the server.
  ClientId client = 0;

 private:
  /// Copies each client's input to the entities that it owns.
  void apply_inputs(const InputFrame& frame);

  /// Resets every `Press` in the world after a tick, so that it counts once even if no new input replaces it.
  void clear_presses() const;

  EntityCodec entity_codec_;
  const Schedule& schedule_;

  /// Ticks before this one have run before, so running one again is a replay.
  std::uint64_t first_new_tick_ = 0;
};

}  // namespace throng::detail::net
