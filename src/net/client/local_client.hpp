// The client of a player in the server's own process.
#pragma once

#include "net/client/client_core.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::net {

class ServerCore;

/// Has no world and no connection of its own: it hands its input straight to the server, and shows the server's world.
/// Either may be destroyed first, and tells the other.
class LocalClient final : public ClientCore {
 public:
  LocalClient(ServerCore& server, ClientId client);
  ~LocalClient() override;

  void join(World& world, const Schedule& schedule, const Protocol& protocol) override;
  void reconnect(std::unique_ptr<Transport> transport) override;
  std::uint32_t update(double seconds, const RunOptions& options) override;
  void send(ByteVector message) override;
  void give(EncodedValue order) override;
  void request(const PaceRequest& request) override;
  [[nodiscard]] Result<void> record(const std::string& path, const RecordOptions& options) override;
  [[nodiscard]] Result<void> stop_recording() override;
  [[nodiscard]] const NetIdMap* wire_ids() const override;

  // The server calls the rest.

  /// Encodes the input for the next tick, and clears its presses.
  [[nodiscard]] WordVector take_input();
  void on_tick();

  /// Queues a complete reliable message for the next update.
  void deliver(Bytes message) { append_bytes(inbox_.emplace_back(), message); }

  /// Closes the client. It no longer refers to the server afterwards. `recorded` is the result of a recording that
  /// ends with it.
  void close(std::string why, Result<void> recorded = {});

 private:
  void read_server_clock();

  /// Null once the client is closed.
  ServerCore* server_;
  std::vector<ByteVector> inbox_;
  Result<void> recorded_;

  /// The ticks that the server has run since the last update.
  std::uint32_t new_ticks_ = 0;
};

}  // namespace throng::detail::net
