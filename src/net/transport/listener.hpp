// Accepts connections on a server, and enforces the rate limits and timeouts of each peer.
#pragma once

#include <throng/net/server.hpp>

#include "net/transport/connection.hpp"
#include "net/transport/limits.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace throng::detail::net {

/// What the server knows about a peer, from its first datagram on. It is a pending connection until it has an id.
struct RemotePeer {
  /// Empty until the peer's hello has been accepted.
  std::optional<Connection> connection;

  /// Whether a sealed packet has come from the peer, which proves that its hello was not a replay.
  bool is_authenticated = false;

  /// The peer's client id, or 0 until it has joined.
  ClientId id = 0;

  /// Whether the same player has connected again. This connection is then closed, and its end is not reported.
  bool is_replaced = false;

  // The first hello and the response to it, which is sent again whenever the same hello is repeated.
  ByteVector hello;
  ByteVector response;

  /// Why the hello was refused, until that has been reported as an event.
  std::optional<std::string> refusal;

  /// Whether the transport has lost the peer, or has been told to drop it.
  bool is_closed = false;

  /// The seconds since the peer's first datagram.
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

  /// Removes the peers that have disconnected or timed out, and returns those that were authenticated, and the refused
  /// hellos. References to removed peers become invalid.
  [[nodiscard]] std::vector<Departure> remove_disconnected();

  /// Sends what is due on every connection.
  void flush();

 private:
  /// Finds or adds the sender, and charges the datagram to its rate limits. Returns null if the datagram must be
  /// ignored.
  RemotePeer* sender_of(const Transport::Datagram& datagram);

  void handle_hello(Transport::Peer peer, RemotePeer& remote, Bytes hello);

  /// Closes the peer's connection if it has timed out. Returns whether the peer can be removed.
  [[nodiscard]] bool check_disconnected(RemotePeer& remote) const;

  std::unique_ptr<Transport> transport_;
  ServerOptions options_;
  ByteVector greeting_;
  std::map<Transport::Peer, RemotePeer> peers_;
  std::size_t datagrams_left_ = 0;
};

}  // namespace throng::detail::net
