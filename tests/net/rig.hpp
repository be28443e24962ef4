// The test rig: a server and its clients, which play the game of game.hpp over a simulated link.
#pragma once

#include "net/game.hpp"
#include "net/transport/handshake.hpp"

#include <deque>
#include <functional>

namespace throng::test {

using detail::net::ByteVector;

/// Up is from the client to the server.
enum class Direction : std::uint8_t { up, down };

/// Sees each datagram and may modify it. Returning false drops it.
using PacketFilter = std::function<bool(Direction direction, ByteVector& bytes)>;

/// A client's end of a link, which passes all datagrams through a filter.
class InterceptingTransport : public Transport {
 public:
  explicit InterceptingTransport(std::unique_ptr<Transport> end) : end_(std::move(end)) {}

  void send(Peer peer, std::span<const std::byte> bytes) override;
  std::optional<Datagram> receive() override;
  void accept(Peer peer) override { end_->accept(peer); }
  void close(Peer peer) override { end_->close(peer); }
  [[nodiscard]] std::size_t max_datagram() const override { return end_->max_datagram(); }
  [[nodiscard]] std::size_t overhead() const override { return end_->overhead(); }

  // These bypass the filter.
  void inject_up(std::span<const std::byte> bytes) { end_->send(0, bytes); }
  void inject_down(ByteVector bytes) { injected_.push_back(std::move(bytes)); }

  /// Makes this a proxy that has its own session with each side, so that the filter sees plaintext. Call it before the
  /// first update. It works only with a server that has no key.
  void intercept_plaintext();

  PacketFilter filter = [](Direction /*direction*/, ByteVector& /*bytes*/) { return true; };

  /// While this points to true, nothing is sent and the filter is not called.
  const bool* is_muted = nullptr;

 private:
  bool relay(Direction direction, ByteVector& bytes);
  bool relay_handshake(Direction direction, ByteVector& bytes);

  std::unique_ptr<Transport> end_;
  std::deque<ByteVector> injected_;
  ByteVector received_;

  std::optional<detail::net::ClientHandshake> handshake_;
  detail::net::ServerHandshake proxy_{std::nullopt};
  std::optional<detail::net::ServerHandshake::Welcome> client_session_;
  std::optional<detail::net::PacketCipher> server_session_;
};

/// A client with its own world.
struct TestClient {
  TestClient(Scheduler& scheduler, std::unique_ptr<InterceptingTransport> end, const ClientOptions& options)
      : world(scheduler), transport(*end), client(std::move(end), options) {}

  [[nodiscard]] Pad& pad() { return client.input<Pad>(); }
  [[nodiscard]] Entity hero() const { return hero_of(world, client.id()); }
  [[nodiscard]] bool is_playing() const { return client.state() == ClientState::playing; }

  World world;
  InterceptingTransport& transport;
  Client client;

  /// While this is set, `Rig::run` does not update the client.
  bool is_frozen = false;

  /// Every message that the client has received.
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

  /// Adds a client without running any ticks. `own` replaces the server's protocol.
  TestClient& add(const ClientOptions& options = {}, const std::optional<Protocol>& own = {});

  /// Adds a client, runs until it is playing or has been refused, and then runs one second more.
  TestClient& join(const ClientOptions& options = {}, const std::optional<Protocol>& own = {});

  void step_server(double seconds = tick_time);
  void run(int ticks);

  /// Runs until the condition is true, for at most `ticks`. Returns whether it became true.
  bool run_until(const std::function<bool()>& condition, int ticks = 1800);

  [[nodiscard]] std::uint64_t tick() const { return world.resource<Time>().tick; }

  /// A client's copy of one of the server's entities, or null.
  [[nodiscard]] Entity copy_of(Entity entity, const TestClient& player) const;

  [[nodiscard]] std::vector<ServerEvent> events_of(ServerEvent::Kind kind) const;

  Scheduler scheduler;
  World world{scheduler};
  Schedule schedule = game_schedule();
  Protocol protocol;
  LinkConditions conditions;
  SimulatedLink link;
  Server server;
  bool is_ending = false;
  std::deque<TestClient> players;

  // Every event and message that the server has had.
  std::vector<ServerEvent> events;
  std::vector<Received<Note>> notes;
};

}  // namespace throng::test
