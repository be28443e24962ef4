// A server of the tests' game and its clients, on a simulated link.
#pragma once

#include "net/cipher.hpp"
#include "net/game.hpp"

#include <deque>
#include <functional>

namespace throng::test {

using detail::net::ByteVector;

enum class Way : std::uint8_t { up, down };

/// It may change the bytes. If it returns false, they are lost.
using Meddler = std::function<bool(Way way, ByteVector& bytes)>;

/// A client's end of a link, with a meddler on the wire.
class Tap : public Transport {
 public:
  explicit Tap(std::unique_ptr<Transport> end) : end_(std::move(end)) {}

  void send(Peer peer, std::span<const std::byte> bytes) override;
  std::optional<Datagram> receive() override;
  void close(Peer peer) override { end_->close(peer); }
  [[nodiscard]] std::size_t max_datagram() const override { return end_->max_datagram(); }
  [[nodiscard]] std::size_t overhead() const override { return end_->overhead(); }

  // Past the meddler.
  void inject_up(std::span<const std::byte> bytes) { end_->send(0, bytes); }
  void inject_down(ByteVector bytes) { injected_.push_back(std::move(bytes)); }

  /// Before the first update. The meddler then gets packets as they are behind the encryption, which needs no key.
  void break_encryption();

  Meddler meddler = [](Way /*way*/, ByteVector& /*bytes*/) { return true; };

 private:
  bool pass(Way way, ByteVector& bytes);
  bool shake_hands(Way way, ByteVector& bytes);

  std::unique_ptr<Transport> end_;
  std::deque<ByteVector> injected_;
  ByteVector received_;

  std::optional<detail::net::Caller> caller_;
  std::optional<detail::net::Answer> toward_client_;
  std::optional<detail::net::Cipher> toward_server_;
};

struct Guest {
  Guest(Scheduler& scheduler, std::unique_ptr<Tap> end, const ClientOptions& options)
      : world(scheduler), tap(*end), client(std::move(end), options) {}

  [[nodiscard]] Pad& pad() { return client.input<Pad>(); }
  [[nodiscard]] Entity hero() const { return hero_of(world, client.id()); }
  [[nodiscard]] bool is_playing() const { return client.state() == ClientState::playing; }

  World world;
  Tap& tap;
  Client client;
  bool is_frozen = false;
  std::vector<Note> notes;
};

struct RigOptions {
  ProtocolOptions protocol = {};
  ServerOptions server = {};
  LinkConditions conditions = {};
  LinkOptions link = {};
  std::size_t threads = 1;
};

class Rig {
 public:
  explicit Rig(const RigOptions& options = {});
  ~Rig();

  /// It has yet to be updated.
  Guest& add(const ClientOptions& options = {}, const std::optional<Protocol>& own = {});

  /// Returns once it is playing and has had a second to settle, or has been turned away.
  Guest& join(const ClientOptions& options = {}, const std::optional<Protocol>& own = {});

  void step_server(double seconds = tick_time);
  void run(int ticks);

  /// Returns whether it came true within so many ticks.
  bool run_until(const std::function<bool()>& holds, int ticks = 1800);

  [[nodiscard]] std::uint64_t tick() const { return world.resource<Time>().tick; }

  /// A client's copy of one of the server's entities, or null.
  [[nodiscard]] Entity copy_of(Entity entity, const Guest& guest) const;

  [[nodiscard]] std::vector<ServerEvent> events_of(ServerEvent::Kind kind) const;

  Scheduler scheduler;
  World world{scheduler};
  Schedule schedule = game_schedule();
  Protocol protocol;
  LinkConditions conditions;
  SimulatedLink link;
  Server server;
  std::deque<Guest> guests;

  // All that there have been.
  std::vector<ServerEvent> events;
  std::vector<Received<Note>> notes;
};

}  // namespace throng::test
