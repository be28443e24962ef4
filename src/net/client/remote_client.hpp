// A client that reaches its server through a Transport.
#pragma once

#include "net/client/client_core.hpp"
#include "net/client/sync_mode.hpp"
#include "net/transport/connector.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace throng::detail::net {

/// The client's state machine: greeting, join, and then commands and ticks in every update.
class RemoteClient final : public ClientCore {
 public:
  RemoteClient(std::unique_ptr<Transport> transport, const ClientOptions& options);
  ~RemoteClient() override;

  void join(World& world, const Schedule& schedule, const Protocol& protocol) override;
  void reconnect(std::unique_ptr<Transport> transport) override;
  std::uint32_t update(double seconds, const RunOptions& run_options) override;
  void send(ByteVector message) override { outbox_.push_back(std::move(message)); }
  void give(EncodedValue order) override { orders_.add(std::move(order)); }
  void request(const PaceRequest& request) override;
  [[nodiscard]] Result<void> record(const std::string& path, const RecordOptions& options) override;
  [[nodiscard]] Result<void> stop_recording() override;
  [[nodiscard]] const NetIdMap* wire_ids() const override { return runner_ ? runner_->wire_ids() : nullptr; }

 private:
  /// What lasts from an accepted join to the end of that connection.
  struct Session {
    Session(const Schema& schema, double interpolation_delay) : commands(schema), clock(schema, interpolation_delay) {}

    CommandHistory commands;
    ClientClock clock;
    std::unique_ptr<SyncMode> sync_mode;

    /// The ticks by which the interpolated entities now on show are behind. The next command reports this.
    std::uint32_t view_lag = 0;

    /// The seconds since the last payload was sent.
    double seconds_idle = 0;
  };

  [[nodiscard]] Connection& connection() { return *connector_->connection(); }

  /// Closes the connection, if it is still open, and ends the session.
  void close(const std::string& why);

  [[nodiscard]] std::optional<Bytes> next_message();
  void handle_packet(const Connection::Packet& packet);
  void handle_message(MessageType type, BitReader& in);
  void handle_greeting(BitReader& in);
  void handle_join_accepted(BitReader& in);
  void request_join();

  /// The part of an update that runs once the client has joined. Returns the number of new ticks.
  std::uint32_t update_session(double seconds, const RunOptions& run_options);

  /// Records a command for each tick that has become due. Returns whether there was one.
  bool add_commands();
  void send_payload();
  void flush_outbox();

  const ClientOptions options_;

  /// It is never empty. `reconnect` replaces it.
  std::optional<Connector> connector_;
  Manifest server_manifest_;

  /// Empty until `join`.
  std::optional<TickRunner> runner_;
  OrderOutbox orders_;
  std::optional<ReplayWriter> recording_;
  std::optional<Session> session_;

  /// Messages to send. They wait here until the next update after the join has been accepted.
  std::vector<ByteVector> outbox_;

  /// Received messages. They are decoded at the end of the update, when the entities that they refer to exist.
  std::vector<ByteVector> inbox_;
};

}  // namespace throng::detail::net
