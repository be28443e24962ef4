// The built-in Transport: plain UDP over IPv4 and IPv6.
#pragma once

#include <throng/core/error.hpp>
#include <throng/net/transport.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace throng::detail::net {

// The bytes of the IP and UDP headers.
inline constexpr std::size_t ipv4_udp_overhead = 20 + 8;
inline constexpr std::size_t ipv6_udp_overhead = 40 + 8;

/// An IP address and a port.
struct UdpAddress {
  /// An IPv6 address in network byte order. An IPv4 address is mapped into it, as `::ffff:a.b.c.d`.
  std::array<unsigned char, 16> host{};

  /// The interface of a link-local address.
  std::uint32_t scope = 0;

  std::uint16_t port = 0;

  /// Resolves a host name or a numeric address to at least one address, those of IPv4 first. It may block on DNS.
  [[nodiscard]] static Result<std::vector<UdpAddress>> resolve(const std::string& host, std::uint16_t port);

  [[nodiscard]] bool is_loopback() const;

  /// A server that other machines can reach must have a key, or be explicitly public.
  [[nodiscard]] bool may_listen(bool has_key, bool is_public) const { return is_loopback() || has_key || is_public; }
};

/// Opens a server's transport. A port of 0 in `address` is replaced by the port that the system chose.
[[nodiscard]] Result<std::unique_ptr<Transport>> listen_on_udp(UdpAddress& address);

/// Opens a client's transport. It sends to all of the addresses until `Transport::accept`, and then only to the one
/// that has just answered. It fails if there is a route to none of them.
[[nodiscard]] Result<std::unique_ptr<Transport>> connect_by_udp(const std::vector<UdpAddress>& addresses);

/// Resolves `host`, `host:port` or `[host]:port`, and opens a client's transport to it. It may block on DNS.
[[nodiscard]] Result<std::unique_ptr<Transport>> open_socket_to(const std::string& address);

}  // namespace throng::detail::net
