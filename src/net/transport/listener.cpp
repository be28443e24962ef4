// The life of a peer on a server: handshake, authentication, rate limiting, timeout and removal.
#include "net/transport/listener.hpp"

#include "core/internal/assert.hpp"
#include "net/transport/handshake.hpp"

#include <fmt/format.h>

namespace throng::detail::net {

Listener::Listener(std::unique_ptr<Transport> transport, ServerOptions options, Bytes greeting)
    : transport_(std::move(transport)), options_(std::move(options)), greeting_(greeting.begin(), greeting.end()) {}

Listener::~Listener() {
  for (auto& [peer, remote] : peers_) {
    if (remote.connection) remote.connection->flush_and_close("the server has shut down");
  }
  transport_->flush();
}

void Listener::advance(double seconds) {
  datagrams_left_ = max_datagrams_per_update;
  for (auto& [peer, remote] : peers_) {
    remote.age += seconds;
    remote.packets.refill(seconds);
    remote.bytes.refill(seconds);
    if (remote.connection) remote.connection->advance(seconds);
  }
}

RemotePeer* Listener::sender_of(const Transport::Datagram& datagram) {
  if (!peers_.contains(datagram.peer)) {
    if (datagram.gone) return nullptr;
    if (peers_.size() >= options_.max_clients + options_.max_spectators.value_or(0) + max_pending_peers) {
      transport_->send(datagram.peer, make_refusal(RefusalReason::busy));
      transport_->close(datagram.peer);
      return nullptr;
    }
  }
  RemotePeer& remote = peers_[datagram.peer];
  remote.packets.consume(1);
  remote.bytes.consume(static_cast<double>(datagram.bytes.size()));
  const bool is_flooding = remote.packets.is_empty() || remote.bytes.is_empty();
  if (remote.is_closed || (!is_flooding && !datagram.gone)) return remote.is_closed ? nullptr : &remote;

  if (remote.connection && is_flooding) {
    remote.connection->close(fmt::format("the client sent more than {} packets or {} bytes a second",
                                         max_packets_per_second, max_bytes_per_second));
  }
  if (remote.connection) remote.connection->close_as_lost("the connection was lost");
  remote.is_closed = true;
  transport_->close(datagram.peer);
  return nullptr;
}

void Listener::handle_hello(Transport::Peer peer, RemotePeer& remote, Bytes hello) {
  THRONG_ASSERT(!remote.is_authenticated);
  if (remote.response.empty()) {
    HelloResponse response = respond_to_hello(hello, options_.key);
    if (response.datagram.empty()) return;
    remote.hello.assign(hello.begin(), hello.end());
    remote.response = std::move(response.datagram);
    if (response.cipher) {
      remote.connection.emplace(*transport_, peer, *response.cipher, Side::server, options_.bulk_bytes_per_second);
    } else {
      remote.refusal = response.cipher.error().message;
    }
  }
  if (std::ranges::equal(hello, remote.hello)) transport_->send(peer, remote.response);
}

std::optional<Listener::ReceivedPacket> Listener::receive() {
  while (datagrams_left_ > 0) {
    --datagrams_left_;
    const std::optional<Transport::Datagram> datagram = transport_->receive();
    if (!datagram) break;
    RemotePeer* remote = sender_of(*datagram);
    if (remote == nullptr) continue;
    const auto packet = remote->connection ? remote->connection->receive(datagram->bytes) : std::nullopt;
    if (!packet) {
      if (!remote->is_authenticated) handle_hello(datagram->peer, *remote, datagram->bytes);
      continue;
    }
    if (!std::exchange(remote->is_authenticated, true)) remote->connection->stream().push(greeting_);
    remote->connection->acknowledge(packet->sequence);
    return ReceivedPacket{*remote, packet->payload};
  }
  return std::nullopt;
}

bool Listener::check_disconnected(RemotePeer& remote) const {
  THRONG_ASSERT(remote.id == 0 || remote.is_authenticated);
  if (!remote.is_authenticated && remote.age > handshake_timeout) return true;
  if (!remote.connection) return remote.is_closed;
  Connection& connection = *remote.connection;
  if (remote.id == 0 && remote.age > join_timeout)
    connection.close(fmt::format("the client did not join within {} seconds", join_timeout));
  if (remote.id != 0 && connection.seconds_silent() > options_.timeout)
    connection.close_as_lost(fmt::format("the client was silent for {} seconds", options_.timeout));
  return connection.close_reason().has_value();
}

std::vector<Listener::Departure> Listener::remove_disconnected() {
  std::vector<Departure> departures;
  for (auto each = peers_.begin(); each != peers_.end();) {
    RemotePeer& remote = each->second;
    if (remote.refusal) departures.push_back({0, *std::exchange(remote.refusal, std::nullopt)});
    if (!check_disconnected(remote)) {
      ++each;
      continue;
    }
    THRONG_ASSERT(!remote.is_authenticated || (remote.connection && remote.connection->close_reason()));
    if (remote.is_authenticated && !remote.is_replaced)
      departures.push_back({remote.id, *remote.connection->close_reason(), remote.connection->was_lost()});
    transport_->close(each->first);
    each = peers_.erase(each);
  }
  return departures;
}

void Listener::flush() {
  for (auto& [peer, remote] : peers_) {
    if (remote.is_authenticated) remote.connection->flush();
  }
  transport_->flush();
}

}  // namespace throng::detail::net
