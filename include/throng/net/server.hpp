#pragma once

#include <throng/core/error.hpp>
#include <throng/ecs/detail/erased_callable.hpp>
#include <throng/ecs/schedule.hpp>
#include <throng/net/components.hpp>
#include <throng/net/key.hpp>
#include <throng/net/protocol.hpp>
#include <throng/net/transport.hpp>
#include <throng/save/save.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace throng {

namespace detail::net {
class ServerCore;
}

/// Of UDP.
inline constexpr std::uint16_t default_port = 7457;

/// For a `Server`. Numbers out of range are misuse.
struct ServerOptions {
  /// Without one, traffic is still encrypted, but anyone may join, or pose as the server.
  std::optional<NetKey> key = {};

  /// What a client can read before it joins, such as which level to load. Up to 16 KiB.
  SaveNotes notes = {};

  /// Up to `max_client_id`.
  std::uint32_t max_clients = 64;

  /// Of state, for each client, with all headers. What a client predicts is sent even beyond it.
  std::uint32_t bytes_per_second = 30'000;

  /// The same for messages, for entities that are too large for a packet, and for the save that a client joins with.
  std::uint32_t bulk_bytes_per_second = 1'000'000;

  // In seconds: how far `Hindsight` looks back, and how long a client may be silent.
  double max_hindsight = 0.6;
  double timeout = 10;
};

/// Where `Server::listen` listens.
struct ListenOptions {
  /// IPv4, or a name. `0.0.0.0` is all of this machine's.
  std::string address = "127.0.0.1";

  /// With 0, any that is free.
  std::uint16_t port = default_port;

  /// Beyond loopback, a server needs either this or a key.
  bool is_public = false;
};

/// What happened to a connection.
struct ServerEvent {
  /// A client joined or left, one was turned away, or one's world differed.
  enum class Kind : std::uint8_t { joined, left, refused, desync };

  /// Which of those it is.
  Kind kind = Kind::joined;

  /// 0 for one that was refused.
  ClientId client = 0;

  /// For a desync, the tick after which the hashes first differed. Otherwise the next to run.
  std::uint64_t tick = 0;

  /// Why, unless it joined.
  std::string reason = {};
};

/// A message to a server.
template <class Message>
struct Received {
  /// The sender, who may have left since.
  ClientId from = 0;

  /// What it sent.
  Message message;
};

/// Runs a world at a fixed tick, and keeps its clients up with it. The world and the schedule must outlive it, and stay
/// where they are. Change the world as you like between updates, but do not run or restore it. If only inputs travel,
/// such a change is a desync on every client, which is then repaired.
class Server {
 public:
  /// Serves through a transport of your own, or of a `SimulatedLink`.
  Server(World& world, const Schedule& schedule, const Protocol& protocol, std::unique_ptr<Transport> transport,
         const ServerOptions& options = {});

  /// With ENet over UDP.
  [[nodiscard]] static Result<Server> listen(World& world, const Schedule& schedule, const Protocol& protocol,
                                             const ListenOptions& where = {}, const ServerOptions& options = {});

  /// Tells the clients.
  ~Server();
  Server(Server&& other) noexcept;
  Server& operator=(Server&& other) noexcept;

  /// Receives, runs the ticks that are due after so many more seconds, and sends. Call it about once a tick. It runs at
  /// most a quarter of a second's ticks, and returns how many. `options` are for each of them.
  std::uint32_t update(double seconds, const RunOptions& options = {});

  /// Those of the last update.
  [[nodiscard]] std::span<const ServerEvent> events() const;

  /// Those of the last update. Each client's are in order. Every float is finite.
  template <class Message>
  [[nodiscard]] std::vector<Received<Message>> messages() const {
    std::vector<Received<Message>> all;
    each_message(detail::type_of<Message>(), [&](ClientId from, const void* message) {
      all.push_back({from, *static_cast<const Message*>(message)});
    });
    return all;
  }

  /// It arrives once, and in order. An `Entity` in it arrives as the client's copy, or null if that has none yet.
  /// Nothing is sent to a client that has left. It fails beyond `max_message_bytes`.
  template <class Message>
  Result<void> send(ClientId client, const Message& message) {
    return send_value({&client, 1}, detail::type_of<Message>(), &message);
  }

  /// The same, to every client.
  template <class Message>
  Result<void> send_to_all(const Message& message) {
    return send_value(clients(), detail::type_of<Message>(), &message);
  }

  /// From now on the client has only these entities, besides its own and those that are always relevant.
  void set_relevant(ClientId client, std::span<const Entity> entities);

  /// As at first.
  void set_all_relevant(ClientId client);

  /// The client is told the reason. Messages that wait are sent first, but not again if they are lost.
  void disconnect(ClientId client, const std::string& reason);

  /// In order.
  [[nodiscard]] std::vector<ClientId> clients() const;

  /// All 0 for one that has left.
  [[nodiscard]] TrafficStats traffic(ClientId client) const;

  /// 0 unless it came from `listen`.
  [[nodiscard]] std::uint16_t port() const { return port_; }

 private:
  void each_message(const detail::TypeInfo& type, detail::Callback<ClientId, const void*> visit) const;
  Result<void> send_value(std::span<const ClientId> to, const detail::TypeInfo& type, const void* message);

  std::unique_ptr<detail::net::ServerCore> core_;
  std::uint16_t port_ = 0;
};

}  // namespace throng
