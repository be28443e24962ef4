#include "net/rig.hpp"

#include <algorithm>

namespace throng::test {

void Tap::send(Peer peer, std::span<const std::byte> bytes) {
  ByteVector own(bytes.begin(), bytes.end());
  if (pass(Way::up, own)) end_->send(peer, own);
}

std::optional<Transport::Datagram> Tap::receive() {
  if (!injected_.empty()) {
    received_ = std::move(injected_.front());
    injected_.pop_front();
    return Datagram{0, received_};
  }
  while (const std::optional<Datagram> datagram = end_->receive()) {
    received_.assign(datagram->bytes.begin(), datagram->bytes.end());
    if (pass(Way::down, received_)) return Datagram{0, received_};
  }
  return std::nullopt;
}

void Tap::break_encryption() { caller_.emplace(std::nullopt); }

bool Tap::shake_hands(Way way, ByteVector& bytes) {
  if (way == Way::up) {
    if (!toward_client_) toward_client_ = detail::net::answer_hello(bytes, std::nullopt);
    bytes.assign(caller_->hello().begin(), caller_->hello().end());
  } else {
    if (!toward_server_) toward_server_ = caller_->take_answer(bytes).value().value();
    bytes = toward_client_->datagram;
  }
  return true;
}

bool Tap::pass(Way way, ByteVector& bytes) {
  if (!caller_) return meddler(way, bytes);
  if (bytes[0] != static_cast<std::byte>(detail::net::Envelope::sealed)) return shake_hands(way, bytes);
  detail::net::Cipher* from = &*toward_client_->cipher;
  detail::net::Cipher* to = &*toward_server_;
  if (way == Way::down) std::swap(from, to);
  ByteVector plain;
  const std::optional<std::uint32_t> sequence = from->open(bytes, plain);
  if (!sequence || !meddler(way, plain)) return false;
  to->seal(*sequence, plain, bytes);
  return true;
}

Rig::Rig(const RigOptions& options)
    : scheduler({.threads = options.threads}),
      protocol(game_protocol(options.protocol)),
      conditions(options.conditions),
      link(options.link),
      server(world, schedule, protocol, link.server_end(), options.server) {}

Rig::~Rig() {
  // What the meddlers refer to may be gone before the clients' farewells.
  for (const Guest& guest : guests) guest.tap.meddler = [](Way /*way*/, ByteVector& /*bytes*/) { return false; };
}

Guest& Rig::add(const ClientOptions& options, const std::optional<Protocol>& own) {
  Guest& guest = guests.emplace_back(scheduler, std::make_unique<Tap>(link.client_end(conditions)), options);
  guest.client.join(guest.world, schedule, own.value_or(protocol));
  return guest;
}

Guest& Rig::join(const ClientOptions& options, const std::optional<Protocol>& own) {
  Guest& guest = add(options, own);
  run_until([&] { return guest.client.state() >= ClientState::playing; });
  run(60);
  return guest;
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
    for (Guest& guest : guests) {
      if (guest.is_frozen) continue;
      guest.client.update(tick_time);
      for (const Note& note : guest.client.messages<Note>()) guest.notes.push_back(note);
    }
  }
}

bool Rig::run_until(const std::function<bool()>& holds, int ticks) {
  for (; ticks > 0 && !holds(); --ticks) run(1);
  return holds();
}

Entity Rig::copy_of(Entity entity, const Guest& guest) const {
  return guest.client.find(world.get<Replicated>(entity).id);
}

std::vector<ServerEvent> Rig::events_of(ServerEvent::Kind kind) const {
  std::vector<ServerEvent> found = events;
  std::erase_if(found, [&](const ServerEvent& event) { return event.kind != kind; });
  return found;
}

}  // namespace throng::test
