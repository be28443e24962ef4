// A network simulator for tests.
#pragma once

#include <throng/net/transport.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace throng {

namespace detail::net {
struct LinkState;
}

/// The latency and the faults of a simulated client's link. They apply to each datagram, in both directions.
struct LinkConditions {
  /// The round-trip time in seconds. Each datagram is delayed by half of it.
  double round_trip = 0;

  /// Each datagram is delayed by a further random time of up to this many seconds.
  double jitter = 0;

  /// The probability that a datagram is lost.
  float loss = 0;

  /// The probability that a datagram is sent twice.
  float duplication = 0;

  /// The probability that a datagram is delayed by up to 50 ms more, so that later ones overtake it.
  float reordering = 0;

  /// The rate of the link's bottleneck, including all headers, or 0 for none. Datagrams queue there for their turn.
  double bytes_per_second = 0;

  /// The capacity of the bottleneck's queue. A datagram that does not fit is dropped.
  std::size_t queue_bytes = 64'000;
};

/// Options for a `SimulatedLink`.
struct LinkOptions {
  /// Seeds the random delays and faults.
  std::uint64_t seed = 0;

  /// The size of the largest packet in bytes, including the 28 of the IPv4 and UDP headers, as on a real path. Less
  /// than 528 is misuse.
  std::size_t mtu = 1200;
};

/// A network inside the process, with its own clock, so that a test runs at full speed and behaves the same every time.
/// Use the link and its ends from one thread. The ends may outlive the link.
class SimulatedLink {
 public:
  /// Makes a link that has no ends yet.
  explicit SimulatedLink(const LinkOptions& options = {});

  /// The transport for the `Server`. Asking for another while the first exists is misuse.
  [[nodiscard]] std::unique_ptr<Transport> server_end();

  /// Makes the transport for one more `Client`.
  [[nodiscard]] std::unique_ptr<Transport> client_end(const LinkConditions& conditions = {});

  /// Changes the conditions of all existing clients. Datagrams in flight are not affected.
  void set_conditions(const LinkConditions& conditions);

  /// Advances the link's clock, so that the datagrams that are then due can be received.
  void advance(double seconds);

 private:
  std::shared_ptr<detail::net::LinkState> state_;
};

}  // namespace throng
