// The interface through which a server or a client reaches the network.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace throng {

/// The smallest `Transport::max_datagram` that Throng accepts.
inline constexpr std::size_t min_datagram_bytes = 500;

/// Carries datagrams, which it may lose, duplicate or reorder. Throng adds encryption and reliability on top. Implement
/// it to use a network other than UDP. No function may block.
class Transport {
 public:
  /// Identifies the other end. A server's transport gives each connection a number of its own, and so a new one to a
  /// client that connects again. A client's only peer is 0.
  using Peer = std::uint64_t;

  /// The result of `receive`.
  struct Datagram {
    /// The sender.
    Peer peer = 0;

    /// The contents, which must stay valid until the next `receive`. They may be empty, to announce a new peer.
    std::span<const std::byte> bytes = {};

    /// Whether the peer is known to have disconnected. This ends its connection, so it must not be possible to forge.
    bool gone = false;
  };

  virtual ~Transport() = default;

  /// Sends a datagram of at most `max_datagram` bytes. A datagram for an unknown peer is dropped.
  virtual void send(Peer peer, std::span<const std::byte> bytes) = 0;

  /// Returns the next datagram that has arrived, if there is one.
  [[nodiscard]] virtual std::optional<Datagram> receive() = 0;

  /// Sends everything that was buffered. It is called at least at the end of each update that sends.
  virtual void flush() {}

  /// Stops receiving from a peer. Datagrams that were already sent to it should still be delivered.
  virtual void close(Peer peer) = 0;

  /// The size of the largest datagram in bytes, which is at least `min_datagram_bytes`.
  [[nodiscard]] virtual std::size_t max_datagram() const = 0;

  /// The bytes of headers that the network adds to each datagram, for bandwidth accounting.
  [[nodiscard]] virtual std::size_t overhead() const = 0;

  /// Whether the transport holds something for every sender. The server then closes each that has not completed the
  /// handshake within five seconds.
  [[nodiscard]] virtual bool remembers_senders() const { return true; }

  /// Says that the sender of the datagram just received has proved its address, and is a peer until `close`. Any other
  /// sender is only ever answered before the next `receive`, so a transport need not remember it.
  virtual void accept(Peer /*peer*/) {}
};

/// The counters of one end of a connection, since it was made.
struct TrafficStats {
  /// The bytes sent, including all headers.
  std::uint64_t bytes_sent = 0;

  /// The bytes of the authentic packets received, including all headers.
  std::uint64_t bytes_received = 0;

  /// The number of packets sent.
  std::uint64_t packets_sent = 0;

  /// The number of sent packets that were not acknowledged in time.
  std::uint64_t packets_lost = 0;

  /// The smoothed round-trip time, in seconds.
  double round_trip = 0;

  /// The mean deviation of the round-trip time, in seconds.
  double jitter = 0;
};

}  // namespace throng
