// The built-in Transport: UDP over IPv4.
#pragma once

#include <throng/core/error.hpp>
#include <throng/net/transport.hpp>

#include <cstdint>
#include <memory>
#include <string>

namespace throng::detail::net {

/// The bytes of the IPv4, UDP and ENet headers.
inline constexpr std::size_t udp_overhead = 20 + 8 + 12;

/// An IPv4 address and a port.
struct UdpAddress {
  /// The IPv4 address, in network byte order.
  std::uint32_t host;

  std::uint16_t port;

  /// Resolves a host name or a dotted address. It may block on DNS.
  [[nodiscard]] static Result<UdpAddress> find(const std::string& name, std::uint16_t port);

  /// Parses and resolves `host` or `host:port`.
  [[nodiscard]] static Result<UdpAddress> parse(const std::string& text, std::uint16_t fallback_port);

  [[nodiscard]] bool is_loopback() const { return (host & 0xFFU) == 127; }

  /// A server that other machines can reach must have a key, or be explicitly public.
  [[nodiscard]] bool may_listen(bool has_key, bool is_public) const { return is_loopback() || has_key || is_public; }
};

/// Opens a server's transport. A port of 0 in `address` is replaced by the port that the system chose.
[[nodiscard]] Result<std::unique_ptr<Transport>> listen_on_udp(UdpAddress& address, std::size_t max_peers);

/// Opens a client's transport, and starts to connect without blocking.
[[nodiscard]] Result<std::unique_ptr<Transport>> connect_by_udp(const UdpAddress& address);

/// Resolves `host` or `host:port`, and opens a client's transport to it. It may block on DNS.
[[nodiscard]] Result<std::unique_ptr<Transport>> open_socket_to(const std::string& address);

}  // namespace throng::detail::net
