#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace throng {

/// The least `Transport::max_datagram` that will do.
inline constexpr std::size_t min_datagram_bytes = 500;

/// Carries datagrams, which it may lose, repeat or reorder. Nothing blocks. Throng adds encryption and reliability.
class Transport {
 public:
  /// A server's transport gives each peer a number, and never gives it out again. A client's one peer is 0.
  using Peer = std::uint64_t;

  /// What `receive` gives.
  struct Datagram {
    /// The sender.
    Peer peer = 0;

    /// Valid until the next `receive`. It may be empty, to say that a peer has come.
    std::span<const std::byte> bytes = {};

    /// Whether the peer is known to be gone.
    bool gone = false;
  };

  virtual ~Transport() = default;

  /// It has at most `max_datagram` bytes. One for an unknown peer is dropped.
  virtual void send(Peer peer, std::span<const std::byte> bytes) = 0;

  /// The next that has arrived, if any has.
  [[nodiscard]] virtual std::optional<Datagram> receive() = 0;

  /// Ends an update: whatever was held back must go now.
  virtual void flush() {}

  /// Nothing more is wanted from this peer. What has been sent to it should still go.
  virtual void close(Peer peer) = 0;

  /// The most bytes in one datagram: at least `min_datagram_bytes`.
  [[nodiscard]] virtual std::size_t max_datagram() const = 0;

  /// The bytes of headers that each datagram gets on its way.
  [[nodiscard]] virtual std::size_t overhead() const = 0;
};

/// What one end of a connection has counted. Bytes include all headers.
struct TrafficStats {
  /// Since it was made.
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
  std::uint64_t packets_sent = 0;
  std::uint64_t packets_lost = 0;

  // In seconds.
  double round_trip = 0;
  double jitter = 0;
};

}  // namespace throng
