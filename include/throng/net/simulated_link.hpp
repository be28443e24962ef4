#pragma once

#include <throng/net/transport.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace throng {

namespace detail::net {
struct LinkState;
}

/// Times are in seconds, and the rest are the chances for each datagram, in either direction.
struct LinkConditions {
  /// A datagram takes half of it.
  double round_trip = 0;

  /// A datagram takes up to this much longer.
  double jitter = 0;

  /// It never arrives, or it arrives twice.
  float loss = 0;
  float duplication = 0;

  /// It takes up to 50 ms longer still, so that others overtake it.
  float reordering = 0;
};

/// For a `SimulatedLink`.
struct LinkOptions {
  /// Of what happens to each datagram.
  std::uint64_t seed = 0;

  /// Counting the headers of IP, UDP and ENet, as on a real path.
  std::size_t mtu = 1200;
};

/// A network within the process, with a clock of its own, so that a test runs at full speed and the same every time.
/// Use it and its ends from one thread. They may outlive it.
class SimulatedLink {
 public:
  /// It starts with no ends.
  explicit SimulatedLink(const LinkOptions& options = {});

  /// There is one of these.
  [[nodiscard]] std::unique_ptr<Transport> server_end();

  /// Each call makes another client.
  [[nodiscard]] std::unique_ptr<Transport> client_end(const LinkConditions& conditions = {});

  /// For all the clients that there are. What is on its way is not affected.
  void set_conditions(const LinkConditions& conditions);

  /// Moves its clock on, so that what is due can be received.
  void advance(double seconds);

 private:
  std::shared_ptr<detail::net::LinkState> state_;
};

}  // namespace throng
