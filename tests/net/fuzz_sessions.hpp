// A real server and a real client, each connected to a bare peer that sends whatever a fuzzer gives it.
#pragma once

#include "net/replication/entity_codec.hpp"
#include "net/rig.hpp"
#include "net/transport/connector.hpp"
#include "net/transport/listener.hpp"

#include <optional>
#include <vector>

namespace throng::test {

/// A game starts afresh after this many updates.
inline constexpr std::uint64_t inputs_per_game = 128;

/// Something for the bare peer to send, or that it has received.
struct FuzzRecord {
  /// In a timely payload to a client, the leading tick is replaced by the present one.
  enum class Kind : std::uint8_t { message, payload, timely_payload };

  Kind kind;
  ByteVector bytes;
};
using FuzzRecords = std::vector<FuzzRecord>;

/// How far the bare peer behaves before the fuzzer takes over. With `none`, the first record is the server's greeting.
enum class FuzzOpening : std::uint8_t { joined, greeted, none };

/// Spawns five entities that together cover the test game's kinds of data.
void spawn_one_of_each(World& world);

/// The game of game.hpp if it is replicated, and otherwise the strategy game. Both have orders and messages.
class FuzzedGame {
 public:
  explicit FuzzedGame(NetMode mode);

  /// Runs the decoders that this side has for a record, and returns whether they accept it.
  [[nodiscard]] bool decodes(detail::net::Side receiver, const FuzzRecord& record);

  Scheduler scheduler{{.threads = 1}};
  const Protocol protocol;
  const Schedule schedule;
  const detail::net::Schema schema{protocol};

  /// What a server sends until its first client has joined, starting with the greeting.
  FuzzRecords server_opening;

 private:
  void decode_message(detail::net::Side receiver, detail::net::BitReader& in);
  void decode_payload(detail::net::Side receiver, detail::net::BitReader& in);

  World scratch_world_{scheduler};
  detail::net::EntityCodec entity_codec_{schema, scratch_world_};
};

class FuzzedServer {
 public:
  static constexpr detail::net::Side side = detail::net::Side::server;

  explicit FuzzedServer(FuzzedGame& game, FuzzOpening opening = FuzzOpening::joined,
                        const FuzzRecords& /*records*/ = {});

  /// Sends the records, and runs one tick.
  void update(const FuzzRecords& records);

  [[nodiscard]] bool is_closed() const { return peer_.close_reason().has_value(); }
  [[nodiscard]] std::uint64_t updates() const { return updates_; }

  World world;
  SimulatedLink link;
  Server server;

  /// What the server sent in the last update, or during the opening.
  FuzzRecords sent;

 private:
  void exchange(double seconds);

  detail::net::Connector peer_;
  std::uint64_t updates_ = 0;
};

class FuzzedClient {
 public:
  static constexpr detail::net::Side side = detail::net::Side::client;

  explicit FuzzedClient(FuzzedGame& game, FuzzOpening opening = FuzzOpening::joined, const FuzzRecords& records = {});

  /// Sends the records, and updates the client for the time of one tick.
  void update(const FuzzRecords& records);

  [[nodiscard]] bool is_closed() const { return client.state() == ClientState::closed; }
  [[nodiscard]] std::uint64_t updates() const { return updates_; }

  World world;
  SimulatedLink link;

 private:
  void exchange(double seconds);

  bool is_lockstep_;
  detail::net::Listener peer_;
  detail::net::Connection* connection_ = nullptr;
  std::uint64_t updates_ = 0;

 public:
  Client client;

  /// What the client sent in the last update, or during the opening.
  FuzzRecords sent;
};

}  // namespace throng::test
