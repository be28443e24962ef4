#pragma once

#include <throng/core/error.hpp>
#include <throng/net/transport.hpp>

#include <cstdint>
#include <memory>
#include <string>

namespace throng::detail::net {

/// The headers of IPv4, of UDP and of ENet.
inline constexpr std::size_t udp_overhead = 20 + 8 + 12;

struct UdpAddress {
  /// In the network's byte order.
  std::uint32_t host;
  std::uint16_t port;

  [[nodiscard]] static Result<UdpAddress> find(const std::string& name, std::uint16_t port);

  /// From `host` or `host:port`.
  [[nodiscard]] static Result<UdpAddress> parse(const std::string& text, std::uint16_t usual_port);
  [[nodiscard]] bool is_loopback() const { return (host & 0xFFU) == 127; }

  /// A server that others can reach must have a key, or be meant for anyone.
  [[nodiscard]] bool may_listen(bool has_key, bool is_public) const { return is_loopback() || has_key || is_public; }
};

/// A port of 0 is replaced by the one that was free.
[[nodiscard]] Result<std::unique_ptr<Transport>> listen_on_udp(UdpAddress& address, std::size_t most_peers);
[[nodiscard]] Result<std::unique_ptr<Transport>> connect_by_udp(const UdpAddress& address);

}  // namespace throng::detail::net
