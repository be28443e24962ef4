// The intercepting transport, and the loop that updates the rig's server and clients.
#include "net/rig.hpp"

#include <algorithm>

namespace throng::test {

void InterceptingTransport::send(Peer peer, std::span<const std::byte> bytes) {
  if (is_muted != nullptr && *is_muted) return;
  ByteVector own(bytes.begin(), bytes.end());
  if (relay(Direction::up, own)) end_->send(peer, own);
}

std::optional<Transport::Datagram> InterceptingTransport::receive() {
  if (!injected_.empty()) {
    received_ = std::move(injected_.front());
    injected_.pop_front();
    return Datagram{0, received_};
  }
  while (const std::optional<Datagram> datagram = end_->receive()) {
    received_.assign(datagram->bytes.begin(), datagram->bytes.end());
    if (relay(Direction::down, received_)) return Datagram{0, received_};
  }
  return std::nullopt;
}

void InterceptingTransport::intercept_plaintext() { handshake_.emplace(std::nullopt); }

bool InterceptingTransport::relay_handshake(Direction direction, ByteVector& bytes) {
  if (direction == Direction::up) {
    const detail::net::ServerHandshake::Verdict verdict = proxy_.check_hello(0, bytes, 0);
    if (!verdict.client_key) inject_down(verdict.reply);
    if (verdict.client_key && !client_session_) client_session_ = proxy_.welcome(*verdict.client_key);
    bytes.assign(handshake_->hello().begin(), handshake_->hello().end());
    return true;
  }
  if (handshake_->read_challenge(bytes)) inject_up(handshake_->hello());
  if (const auto response = handshake_->read_response(bytes); response && !server_session_)
    server_session_ = response->value();
  if (!server_session_ || !client_session_) return false;
  bytes = client_session_->datagram;
  return true;
}

bool InterceptingTransport::relay(Direction direction, ByteVector& bytes) {
  if (!handshake_) return filter(direction, bytes);
  if (bytes[0] != static_cast<std::byte>(detail::net::DatagramType::sealed)) return relay_handshake(direction, bytes);
  detail::net::PacketCipher* from = &client_session_->cipher;
  detail::net::PacketCipher* to = &*server_session_;
  if (direction == Direction::down) std::swap(from, to);
  ByteVector plaintext;
  const std::optional<std::uint32_t> sequence = from->open(bytes, plaintext);
  if (!sequence || !filter(direction, plaintext)) return false;
  to->seal(*sequence, plaintext, bytes);
  return true;
}

Rig::Rig(const RigOptions& options)
    : scheduler({.threads = options.threads}),
      protocol(game_protocol(options.protocol)),
      conditions(options.conditions),
      link(options.link),
      server(world, schedule, protocol, link.server_end(), options.server) {}

Rig::~Rig() {
  // Clients send a disconnect when they are destroyed, and by then whatever a filter has captured may be gone.
  is_ending = true;
}

TestClient& Rig::add(const ClientOptions& options, const std::optional<Protocol>& own) {
  TestClient& player =
      players.emplace_back(scheduler, std::make_unique<InterceptingTransport>(link.client_end(conditions)), options);
  player.transport.is_muted = &is_ending;
  player.client.join(player.world, schedule, own.value_or(protocol));
  return player;
}

TestClient& Rig::join(const ClientOptions& options, const std::optional<Protocol>& own) {
  TestClient& player = add(options, own);
  run_until([&] { return player.client.state() >= ClientState::playing; });
  run(60);
  return player;
}

void Rig::step_server(double seconds) {
  link.advance(seconds);
  server.update(seconds);
  events.insert(events.end(), server.events().begin(), server.events().end());
  for (const Received<Note>& note : server.messages<Note>()) notes.push_back(note);
}

void Rig::run(int ticks) {
  for (; ticks > 0; --ticks) {
    step_server();
    for (TestClient& player : players) {
      if (player.is_frozen) continue;
      player.client.update(tick_time);
      for (const Note& note : player.client.messages<Note>()) player.notes.push_back(note);
    }
  }
}

bool Rig::run_until(const std::function<bool()>& condition, int ticks) {
  for (; ticks > 0 && !condition(); --ticks) run(1);
  return condition();
}

Entity Rig::copy_of(Entity entity, const TestClient& player) const {
  return player.client.find(world.get<Replicated>(entity).id);
}

std::vector<ServerEvent> Rig::events_of(ServerEvent::Kind kind) const {
  std::vector<ServerEvent> found = events;
  std::erase_if(found, [&](const ServerEvent& event) { return event.kind != kind; });
  return found;
}

}  // namespace throng::test
