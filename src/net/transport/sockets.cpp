// Opens the sockets of a server and of a client, from the addresses that a user gives.
#include <throng/net/server.hpp>

#include "net/transport/limits.hpp"
#include "net/transport/udp.hpp"

#include <fmt/format.h>

namespace throng {

using namespace detail::net;

Result<std::unique_ptr<Transport>> detail::net::open_socket_to(const std::string& address) {
  return UdpAddress::parse(address, default_port).and_then(connect_by_udp);
}

Result<Server> Server::listen(World& world, const Schedule& schedule, const Protocol& protocol,
                              const ListenOptions& where, const ServerOptions& options) {
  Result<UdpAddress> address = UdpAddress::find(where.address, where.port);
  if (!address) return failure(address.error().message);
  if (!address->may_listen(options.key.has_value(), where.is_public))
    return failure(fmt::format("to listen on {}, where others can reach it, a server needs a key or must be public",
                               where.address));

  auto transport = listen_on_udp(*address, 2 * max_client_id + max_pending_peers + 1);
  if (!transport)
    return failure(fmt::format("cannot listen on {}:{}: {}", where.address, where.port, transport.error().message));
  Server server(world, schedule, protocol, std::move(*transport), options);
  server.port_ = address->port;
  return server;
}

}  // namespace throng
