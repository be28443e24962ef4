// Accepts connections on a server, and enforces the rate limits and timeouts of each peer.
#pragma once

#include <throng/net/server.hpp>

#include "net/transport/connection.hpp"
#include "net/transport/handshake.hpp"
#include "net/transport/limits.hpp"
#include "net/transport/refusal_log.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace throng::detail::net {

/// What the server knows about a peer that has proved its address and its key. It is a pending connection until it has
/// an id.
struct RemotePeer {
  std::unique_ptr<Connection> connection;

  // The peer's public key, and the welcome that is sent again whenever its hello is repeated.
  KeyBytes client_key{};
  ByteVector welcome = {};

  /// Counts the peers in the order in which they were welcomed.
  std::uint64_t arrival = 0;

  /// Whether a sealed packet has come from the peer, which completes the handshake.
  bool is_authenticated = false;

  /// The peer's client id, or 0 until it has joined.
  ClientId id = 0;

  /// Whether the same player has connected again. This connection is then closed, and its end is not reported.
  bool is_replaced = false;

  /// The seconds since the peer was welcomed.
  double age = 0;

  TokenBucket packets{max_packets_per_second, 1};
  TokenBucket bytes{max_bytes_per_second, 1};
};

/// Owns the server's transport and all of its connections. In each update, call `advance` first and `flush` last.
class Listener {
 public:
  /// `greeting` is the first reliable message that each authenticated peer is sent.
  Listener(std::unique_ptr<Transport> transport, ServerOptions options, Bytes greeting);

  /// Closes every connection.
  ~Listener();

  /// Advances the clocks of all connections, and refills their rate limits.
  void advance(double seconds);

  /// The payload is valid until the next `receive`.
  struct ReceivedPacket {
    RemotePeer& remote;
    Bytes payload;
  };

  /// Handles handshakes, and returns the next authentic packet, which it has already acked. Returns nothing when no
  /// more have arrived, or when this update has received its limit.
  [[nodiscard]] std::optional<ReceivedPacket> receive();

  /// A client that has left or, if `client` is 0, a peer that was refused.
  struct Departure {
    ClientId client;
    std::string reason;
    bool was_lost = false;
  };

  /// Removes the peers that have disconnected or timed out, and returns the clients among them, and the recent
  /// refusals. References to removed peers become invalid.
  [[nodiscard]] std::vector<Departure> remove_disconnected();

  /// Sends what is due on every connection.
  void flush();

 private:
  /// Handles a datagram from a peer that has not been authenticated.
  void handle_hello(Transport::Peer peer, Bytes datagram);
  void add_peer(Transport::Peer peer, const KeyBytes& client_key);
  void handle_gone(Transport::Peer peer);

  /// Charges an authentic datagram to its sender's rate limits. Returns false if that has closed the connection.
  [[nodiscard]] static bool charge(RemotePeer& remote, std::size_t bytes);

  /// Closes the connections that have waited longest, if too many are half open or have not joined.
  void displace_pending_peers();

  /// Closes the peer's connection if it has timed out. Returns whether the peer can be removed.
  [[nodiscard]] bool check_disconnected(RemotePeer& remote) const;

  std::unique_ptr<Transport> transport_;
  ServerOptions options_;
  ByteVector greeting_;
  std::map<Transport::Peer, RemotePeer> peers_;
  ServerHandshake handshake_{options_.key};
  TokenBucket key_exchanges_{max_key_exchanges_per_second, 0.25};
  RefusalLog refusals_;

  /// The peers that a transport with connections of its own has announced, and when each is closed unless welcomed.
  std::map<Transport::Peer, double> announced_;

  /// The seconds since the server started.
  double now_ = 0;

  std::uint64_t arrivals_ = 0;
  std::size_t datagrams_left_ = 0;
};

}  // namespace throng::detail::net
