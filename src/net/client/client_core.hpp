// The implementation of `Client`, which is either connected to a server or lives in the server's own process.
#pragma once

#include <throng/net/client.hpp>

#include "net/presentation/event_feed.hpp"
#include "net/protocol/session_messages.hpp"
#include "net/protocol/user_messages.hpp"

#include <memory>
#include <optional>
#include <string>

namespace throng::detail::net {

/// What the game reads and writes through a client, once that has a protocol.
struct ClientGame {
  explicit ClientGame(Schema game_schema)
      : schema(std::move(game_schema)), input(schema.input ? schema.input->default_value() : BoxedValue()) {}
  ClientGame(const ClientGame&) = delete;
  ClientGame& operator=(const ClientGame&) = delete;

  const Schema schema;
  UserMessages messages{schema};
  EventFeed feed{schema};

  /// The value behind `Client::input`. It is empty if the protocol has no input.
  BoxedValue input;
};

/// The virtual functions have the contracts of those in `Client`, which has checked their arguments.
class ClientCore {
 public:
  virtual ~ClientCore() = default;

  virtual void join(World& world, const Schedule& schedule, const Protocol& protocol) = 0;
  virtual void reconnect(std::unique_ptr<Transport> transport) = 0;
  virtual std::uint32_t update(double seconds, const RunOptions& options) = 0;

  // These need a game, and a state other than closed.
  virtual void send(ByteVector message) = 0;
  virtual void give(EncodedValue order) = 0;
  virtual void request(const PaceRequest& request) = 0;
  [[nodiscard]] virtual Result<void> record(const std::string& path, const RecordOptions& options) = 0;

  [[nodiscard]] virtual Result<void> stop_recording() = 0;

  /// The network ids of the client's world. It is null in lockstep, and while there is no world.
  [[nodiscard]] virtual const NetIdMap* wire_ids() const = 0;

  std::optional<ClientGame> game;
  ClientState state = ClientState::connecting;
  std::string reason;
  bool was_lost = false;
  SaveNotes notes;
  ClientId id = 0;
  bool is_spectator = false;
  bool may_set_pace = false;
  GamePace pace;
  float tick_progress = 0;
  ClientStats stats;
  std::optional<NetKey> reconnect_token;
  std::optional<DesyncReport> desync_report;

  /// The address that was given to `Client::connect`, if that made this client.
  std::optional<std::string> address;
};

}  // namespace throng::detail::net
