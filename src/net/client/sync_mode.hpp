// The interface between a client's connection and the two ways of synchronising its world.
#pragma once

#include <throng/net/client.hpp>

#include "net/input/commands.hpp"
#include "net/input/orders.hpp"
#include "net/prediction/clock_sync.hpp"
#include "net/presentation/event_feed.hpp"
#include "net/replay/replay_writer.hpp"
#include "net/replication/client_view.hpp"
#include "net/tick_runner.hpp"
#include "net/transport/connection.hpp"

#include <cstdint>
#include <optional>

namespace throng::detail::net {

/// The parts of a client that a SyncMode uses. They outlive it.
struct ClientContext {
  TickRunner& runner;
  const CommandHistory& commands;
  const ClientClock& clock;
  OrderOutbox& orders;
  EventFeed& feed;
  Connection& connection;
  const ClientOptions& options;
  ClientStats& stats;
  std::optional<ReplayWriter>& recording;
  std::optional<DesyncReport>& desync_report;
};

/// How far an update has moved the time that the world shows.
struct SimulationStep {
  std::uint32_t new_ticks = 0;

  /// The value of `Client::tick_progress`.
  float progress = 0;
};

/// Keeps a client's world in sync with the server over one connection: by replication with prediction, or by lockstep.
class SyncMode {
 public:
  virtual ~SyncMode() = default;

  /// Takes the sequence number of the packet whose payload is about to be handled.
  virtual void begin_payload(std::uint32_t /*sequence*/) {}

  /// Reads an unreliable payload, whose leading tick has been read. Returns whether to ack the packet.
  virtual bool handle_payload(BitReader& in, std::uint64_t tick) = 0;

  /// Reads a reliable message. The reader fails if the message does not belong to this mode.
  virtual void handle_message(MessageType type, BitReader& in) = 0;

  /// Writes what precedes the commands in a payload to the server.
  virtual void write_progress(BitWriter& /*out*/) const {}

  /// Returns what the player sees while giving the command of `tick`, if the last update asked for `view_lag`.
  [[nodiscard]] virtual ClientView view_for(std::uint64_t /*tick*/, std::uint32_t view_lag) const { return {view_lag}; }

  /// Rolls back if necessary, and then simulates toward the newest command. `view_lag` is how many ticks behind to show
  /// interpolated entities afterwards, which the next command will report.
  virtual SimulationStep simulate(std::uint32_t view_lag, const RunOptions& options) = 0;

  /// Takes the place of `simulate` in the update in which the connection ends. Returns nothing if it runs no ticks.
  virtual std::optional<SimulationStep> finish(const RunOptions& /*options*/) { return std::nullopt; }

  /// Adds the hash of the last confirmed state to the recording, which is about to end.
  virtual void record_hash() {}

  /// Leaves the world to the game, when the connection has ended.
  virtual void stop() = 0;

  /// Whether the world has received its first state from the server.
  [[nodiscard]] virtual bool has_started() const = 0;
};

/// Creates the mode for `NetMode::replicated`.
[[nodiscard]] std::unique_ptr<SyncMode> make_predicting_client(const ClientContext& context);

/// Creates the mode for `NetMode::inputs_only`. `shown_time` is the time in ticks that an earlier connection reached.
[[nodiscard]] std::unique_ptr<SyncMode> make_lockstep_client(const ClientContext& context, double shown_time);

}  // namespace throng::detail::net
