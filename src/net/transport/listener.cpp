// The life of a peer on a server: handshake, authentication, rate limiting, timeout and removal.
#include "net/transport/listener.hpp"

#include "core/internal/assert.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace throng::detail::net {
namespace {

void close_all_but_newest(std::vector<RemotePeer*>& pending, std::size_t kept) {
  if (pending.size() <= kept) return;
  std::ranges::sort(pending, std::greater(), &RemotePeer::arrival);
  for (RemotePeer* remote : std::span(pending).subspan(kept))
    remote->connection->close("the server is busy with too many peers that have not joined; try again");
}

}  // namespace

Listener::Listener(std::unique_ptr<Transport> transport, ServerOptions options, Bytes greeting)
    : transport_(std::move(transport)), options_(std::move(options)), greeting_(greeting.begin(), greeting.end()) {}

Listener::~Listener() {
  for (auto& [peer, remote] : peers_) remote.connection->flush_and_close("the server has shut down");
  transport_->flush();
}

void Listener::advance(double seconds) {
  now_ += seconds;
  datagrams_left_ = max_datagrams_per_update;
  key_exchanges_.refill(seconds);
  refusals_.advance(seconds);
  for (auto& [peer, remote] : peers_) {
    remote.age += seconds;
    remote.packets.refill(seconds);
    remote.bytes.refill(seconds);
    remote.connection->advance(seconds);
  }
  std::erase_if(announced_, [&](const auto& announced) {
    if (announced.second < now_) transport_->close(announced.first);
    return announced.second < now_;
  });
}

void Listener::handle_hello(Transport::Peer peer, Bytes datagram) {
  if (transport_->remembers_senders() && !peers_.contains(peer) && !announced_.contains(peer)) {
    // The oldest sender gives way, so that silent ones cannot lock others out.
    if (announced_.size() >= max_half_open_peers) {
      const auto oldest = std::ranges::min_element(announced_, {}, [](const auto& each) { return each.second; });
      transport_->close(announced_.extract(oldest).key());
    }
    announced_[peer] = now_ + handshake_timeout;
  }
  ServerHandshake::Verdict verdict = handshake_.check_hello(peer, datagram, now_);
  if (!verdict.refusal.empty()) refusals_.add_once(verdict.hello_id, std::move(verdict.refusal));
  if (verdict.client_key) {
    if (!peers_.contains(peer)) add_peer(peer, *verdict.client_key);
    const auto found = peers_.find(peer);
    if (found != peers_.end() && found->second.client_key == *verdict.client_key) verdict.reply = found->second.welcome;
  }
  THRONG_ASSERT(verdict.reply.size() <= datagram.size());
  if (!verdict.reply.empty()) transport_->send(peer, verdict.reply);
}

void Listener::add_peer(Transport::Peer peer, const KeyBytes& client_key) {
  if (key_exchanges_.is_empty()) return;
  key_exchanges_.consume(1);
  std::optional<ServerHandshake::Welcome> welcome = handshake_.welcome(client_key);
  if (!welcome) return;
  transport_->accept(peer);
  announced_.erase(peer);
  auto connection =
      std::make_unique<Connection>(*transport_, peer, welcome->cipher, Side::server, options_.bulk_bytes_per_second);
  peers_.emplace(peer, RemotePeer{std::move(connection), client_key, std::move(welcome->datagram), ++arrivals_});
}

void Listener::handle_gone(Transport::Peer peer) {
  announced_.erase(peer);
  if (const auto found = peers_.find(peer); found != peers_.end())
    found->second.connection->close_as_lost("the connection was lost");
}

bool Listener::charge(RemotePeer& remote, std::size_t bytes) {
  remote.packets.consume(1);
  remote.bytes.consume(static_cast<double>(bytes));
  if (!remote.packets.is_empty() && !remote.bytes.is_empty()) return true;
  remote.connection->close(fmt::format("the client sent more than {} packets or {} bytes a second",
                                       max_packets_per_second, max_bytes_per_second));
  return false;
}

std::optional<Listener::ReceivedPacket> Listener::receive() {
  while (datagrams_left_ > 0) {
    --datagrams_left_;
    const std::optional<Transport::Datagram> datagram = transport_->receive();
    if (!datagram) break;
    if (datagram->gone) {
      handle_gone(datagram->peer);
      continue;
    }
    const auto found = peers_.find(datagram->peer);
    RemotePeer* remote = found != peers_.end() ? &found->second : nullptr;
    const auto packet = remote != nullptr ? remote->connection->receive(datagram->bytes) : std::nullopt;
    if (!packet) {
      if (remote == nullptr || !remote->is_authenticated) handle_hello(datagram->peer, datagram->bytes);
      continue;
    }
    if (!charge(*remote, datagram->bytes.size())) continue;
    if (!std::exchange(remote->is_authenticated, true)) remote->connection->stream().push(greeting_);
    remote->connection->acknowledge(packet->sequence);
    return ReceivedPacket{*remote, packet->payload};
  }
  return std::nullopt;
}

void Listener::displace_pending_peers() {
  std::vector<RemotePeer*> half_open;
  std::vector<RemotePeer*> waiting;
  std::size_t places = options_.max_clients + options_.max_spectators;
  for (auto& [peer, remote] : peers_) {
    if (remote.connection->close_reason()) continue;
    if (remote.id == 0) {
      (remote.is_authenticated ? waiting : half_open).push_back(&remote);
    } else if (places > 0) {
      --places;
    }
  }
  close_all_but_newest(half_open, max_half_open_peers);
  close_all_but_newest(waiting, places + max_pending_peers);
}

bool Listener::check_disconnected(RemotePeer& remote) const {
  THRONG_ASSERT(remote.id == 0 || remote.is_authenticated);
  if (!remote.is_authenticated && remote.age > handshake_timeout) return true;
  Connection& connection = *remote.connection;
  if (remote.id == 0 && remote.age > join_timeout)
    connection.close(fmt::format("the client did not join within {} seconds", join_timeout));
  if (remote.id != 0 && connection.seconds_silent() > options_.timeout)
    connection.close_as_lost(fmt::format("the client was silent for {} seconds", options_.timeout));
  return connection.close_reason().has_value();
}

std::vector<Listener::Departure> Listener::remove_disconnected() {
  displace_pending_peers();
  std::vector<Departure> departures;
  for (auto each = peers_.begin(); each != peers_.end();) {
    RemotePeer& remote = each->second;
    if (!check_disconnected(remote)) {
      ++each;
      continue;
    }
    const std::string reason = remote.connection->close_reason().value_or("it fell silent during the handshake");
    if (remote.id == 0) {
      refusals_.add(reason);
    } else if (!remote.is_replaced) {
      departures.push_back({remote.id, reason, remote.connection->was_lost()});
    }
    transport_->close(each->first);
    each = peers_.erase(each);
  }
  for (std::string& reason : refusals_.take()) departures.push_back({0, std::move(reason)});
  return departures;
}

void Listener::flush() {
  for (auto& [peer, remote] : peers_) {
    if (remote.is_authenticated) remote.connection->flush();
  }
  transport_->flush();
}

}  // namespace throng::detail::net
