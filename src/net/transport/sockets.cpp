// Opens the sockets of a server and of a client, from the addresses that a user gives.
#include <throng/net/server.hpp>

#include "net/transport/udp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace throng {
namespace detail::net {
namespace {

struct HostAndPort {
  std::string_view host;
  std::uint16_t port = default_port;
};

/// An IPv6 address has colons of its own, so it needs brackets if a port follows.
std::optional<HostAndPort> split_host_and_port(std::string_view text) {
  HostAndPort parts{text};
  if (text.starts_with('[')) {
    const std::size_t bracket = text.find(']');
    if (bracket == std::string_view::npos) return std::nullopt;
    parts.host = text.substr(1, bracket - 1);
    text.remove_prefix(bracket + 1);
  } else {
    if (std::ranges::count(text, ':') == 1) parts.host = text.substr(0, text.find(':'));
    text.remove_prefix(parts.host.size());
  }
  if (text.empty()) return parts;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data() + 1, last, parts.port);
  return text[0] == ':' && error == std::errc() && end == last && parts.port != 0 ? std::optional(parts) : std::nullopt;
}

}  // namespace

Result<std::unique_ptr<Transport>> open_socket_to(const std::string& address) {
  const std::optional<HostAndPort> parts = split_host_and_port(address);
  if (!parts)
    return failure(fmt::format("\"{}\" is not HOST, HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535", address));
  const Result<std::vector<UdpAddress>> found = UdpAddress::resolve(std::string(parts->host), parts->port);
  if (!found) return failure(found.error().message);
  Result<std::unique_ptr<Transport>> transport = connect_by_udp(*found);
  if (!transport) return failure(fmt::format("cannot connect to {}: {}", address, transport.error().message));
  return transport;
}

}  // namespace detail::net

using namespace detail::net;

Result<Server> Server::listen(World& world, const Schedule& schedule, const Protocol& protocol,
                              const ListenOptions& where, const ServerOptions& options) {
  const bool has_brackets = where.address.starts_with('[') && where.address.ends_with(']');
  const std::string host = has_brackets ? where.address.substr(1, where.address.size() - 2) : where.address;
  Result<std::vector<UdpAddress>> found = UdpAddress::resolve(host, where.port);
  if (!found) return failure(found.error().message);
  UdpAddress& address = found->front();
  if (!address.may_listen(options.key.has_value(), where.is_public))
    return failure(fmt::format("to listen on {}, where others can reach it, a server needs a key or must be public",
                               where.address));

  Result<std::unique_ptr<Transport>> transport = listen_on_udp(address);
  if (!transport) {
    const std::string shown = host.find(':') != std::string::npos ? "[" + host + "]" : host;
    return failure(fmt::format("cannot listen on {}:{}: {}", shown, where.port, transport.error().message));
  }
  Server server(world, schedule, protocol, std::move(*transport), options);
  server.port_ = address.port;
  return server;
}

}  // namespace throng
