#include "net/gate.hpp"

#include <fmt/format.h>

namespace throng::detail::net {

Gate::Gate(std::unique_ptr<Transport> transport, ServerOptions options, Bytes greeting)
    : transport_(std::move(transport)), options_(std::move(options)), greeting_(greeting.begin(), greeting.end()) {}

Gate::~Gate() {
  for (auto& [peer, guest] : guests_) {
    if (guest.connection) guest.connection->take_leave("the server has shut down");
  }
  transport_->flush();
}

void Gate::advance(double seconds) {
  datagrams_left_ = most_datagrams_per_update;
  for (auto& [peer, guest] : guests_) {
    guest.age += seconds;
    guest.packets.accrue(seconds);
    guest.bytes.accrue(seconds);
    if (guest.connection) guest.connection->advance(seconds);
  }
}

/// Null if the datagram is to be ignored.
Guest* Gate::guest_for(const Transport::Datagram& datagram) {
  if (!guests_.contains(datagram.peer)) {
    if (datagram.gone) return nullptr;
    if (guests_.size() >= options_.max_clients + most_peers_beyond_clients) {
      transport_->send(datagram.peer, refusal_for(Refusal::busy));
      transport_->close(datagram.peer);
      return nullptr;
    }
  }
  Guest& guest = guests_[datagram.peer];
  guest.packets.spend(1);
  guest.bytes.spend(static_cast<double>(datagram.bytes.size()));
  const bool floods = guest.packets.is_spent() || guest.bytes.is_spent();
  if (guest.is_gone || (!floods && !datagram.gone)) return guest.is_gone ? nullptr : &guest;

  if (guest.connection) {
    guest.connection->end(floods ? fmt::format("the client sent more than {} packets or {} bytes a second",
                                               most_packets_per_second, most_bytes_per_second)
                                 : "the connection was lost");
  }
  guest.is_gone = true;
  transport_->close(datagram.peer);
  return nullptr;
}

void Gate::shake_hands(Transport::Peer peer, Guest& guest, Bytes hello) {
  if (guest.answer.empty()) {
    Answer answer = answer_hello(hello, options_.key);
    if (answer.datagram.empty()) return;
    guest.hello.assign(hello.begin(), hello.end());
    guest.answer = std::move(answer.datagram);
    if (answer.cipher) {
      guest.connection.emplace(*transport_, peer, *answer.cipher, Side::server, options_.bulk_bytes_per_second);
    } else {
      guest.refusal = answer.cipher.error().message;
    }
  }
  if (std::ranges::equal(hello, guest.hello)) transport_->send(peer, guest.answer);
}

std::optional<Gate::Arrival> Gate::receive() {
  while (datagrams_left_ > 0) {
    --datagrams_left_;
    const std::optional<Transport::Datagram> datagram = transport_->receive();
    if (!datagram) break;
    Guest* guest = guest_for(*datagram);
    if (guest == nullptr) continue;
    const auto packet = guest->connection ? guest->connection->receive(datagram->bytes) : std::nullopt;
    if (!packet) {
      if (!guest->is_proven) shake_hands(datagram->peer, *guest, datagram->bytes);
      continue;
    }
    if (!std::exchange(guest->is_proven, true)) guest->connection->stream().push(greeting_);
    guest->connection->acknowledge(packet->sequence);
    return Arrival{*guest, packet->payload};
  }
  return std::nullopt;
}

bool Gate::has_ended(Guest& guest) const {
  if (!guest.is_proven && guest.age > seconds_to_shake_hands) return true;
  if (!guest.connection) return guest.is_gone;
  Connection& connection = *guest.connection;
  if (guest.id == 0 && guest.age > seconds_to_join)
    connection.end(fmt::format("the client did not join within {} seconds", seconds_to_join));
  if (guest.id != 0 && connection.silence() > options_.timeout)
    connection.end(fmt::format("the client was silent for {} seconds", options_.timeout));
  return connection.ending().has_value();
}

void Gate::sweep(std::uint64_t tick, std::vector<ServerEvent>& events) {
  using Kind = ServerEvent::Kind;
  for (auto each = guests_.begin(); each != guests_.end();) {
    Guest& guest = each->second;
    if (guest.refusal) events.push_back({Kind::refused, 0, tick, *std::exchange(guest.refusal, std::nullopt)});
    if (!has_ended(guest)) {
      ++each;
      continue;
    }
    if (guest.is_proven)
      events.push_back({guest.id != 0 ? Kind::left : Kind::refused, guest.id, tick, *guest.connection->ending()});
    transport_->close(each->first);
    each = guests_.erase(each);
  }
}

void Gate::flush() {
  for (auto& [peer, guest] : guests_) {
    if (guest.is_proven) guest.connection->send_the_rest();
  }
  transport_->flush();
}

}  // namespace throng::detail::net
