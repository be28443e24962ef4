// A small strategy game for the lockstep tests, and a party of peers that play it over a simulated link.
#pragma once

#include <throng/core.hpp>
#include <throng/net.hpp>

#include <deque>
#include <functional>
#include <optional>
#include <vector>

namespace throng::test::strategy {

/// The input.
struct Cursor {
  float x = 0;
  Press fire = {};
};
THRONG_DESCRIBE(Cursor, "strategy.Cursor", x, fire);

/// An order. The tests give each its own cell, so that it can be traced.
struct Build {
  std::uint32_t cell = 0;
};
THRONG_DESCRIBE(Build, "strategy.Build", cell);

/// An order with a list.
struct March {
  std::vector<Entity> units = {};
  float speed = 0;
};
THRONG_DESCRIBE(March, "strategy.March", units, speed);

struct Unit {
  float x = 0;
  float speed = 0;
};
THRONG_DESCRIBE(Unit, "strategy.Unit", x, speed);

/// A player's entity, which stays while the player is away.
struct Keep {
  float x = 0;
  std::uint32_t departures = 0;
  std::uint32_t returns = 0;
};
THRONG_DESCRIBE(Keep, "strategy.Keep", x, departures, returns);

/// What a `Build` makes. It is an entity, and also an event.
struct Wall {
  ClientId player = 0;
  std::uint32_t cell = 0;
  std::uint64_t tick = 0;

  friend bool operator==(const Wall&, const Wall&) = default;
};
THRONG_DESCRIBE(Wall, "strategy.Wall", player, cell, tick);

/// The event of a press. Its place depends on every player's input, so a correction changes it.
struct Bang {
  ClientId player = 0;
  float x = 0;
};
THRONG_DESCRIBE(Bang, "strategy.Bang", player, x);

[[nodiscard]] Protocol make_protocol(std::uint32_t max_predicted_ticks = 30, std::uint32_t ticks_per_hash = 0);
[[nodiscard]] Schedule make_schedule();

/// The walls, in the order in which they were built.
[[nodiscard]] std::vector<Wall> walls_of(const World& world);

/// The keep that a player owns, if any.
[[nodiscard]] std::optional<Keep> keep_of(const World& world, ClientId player);

/// A client, and all that it has been told.
struct Peer {
  Peer(Scheduler& scheduler, Client connected) : own_world(scheduler), client(std::move(connected)) {}

  [[nodiscard]] std::uint64_t tick() const { return world->resource<Time>().tick; }
  [[nodiscard]] double shown_time() const { return static_cast<double>(tick()) + client.tick_progress(); }
  [[nodiscard]] bool is_playing() const { return client.state() == ClientState::playing; }

  World own_world;

  /// The server's world if this is the host, and otherwise `own_world`.
  World* world = &own_world;
  Client client;

  /// While this is set, `Party::run` does not update the client.
  bool is_frozen = false;

  std::uint64_t ticks_counted = 0;
  std::vector<Bang> predicted_bangs;
  std::vector<Bang> confirmed_bangs;
  std::vector<DesyncReport> reports;
};

struct PartyOptions {
  Protocol protocol = make_protocol();
  ServerOptions server = {};
  LinkConditions conditions = {};
  std::uint64_t seed = 0;
  double frames_per_second = 60;
  std::size_t units = 10;
};

class Party {
 public:
  explicit Party(PartyOptions party_options = {});

  Peer& add_host();

  /// Adds a remote client without running any frames.
  Peer& add(const ClientOptions& client_options = {});

  /// Adds a remote client, runs until it is playing or has been refused, and then runs one second more.
  Peer& join(const ClientOptions& client_options = {});

  void reconnect(Peer& peer) { peer.client.reconnect(link.client_end(options.conditions)); }

  void run_frame();
  void run(double seconds);

  /// Runs until the condition is true, for at most a minute. Returns whether it became true.
  bool run_until(const std::function<bool()>& condition);

  /// Pauses the game. Returns whether every peer then comes to rest in the server's tick, with the server's hash.
  [[nodiscard]] bool pause_on_one_hash();

  [[nodiscard]] std::uint64_t tick() const { return world.resource<Time>().tick; }
  [[nodiscard]] std::vector<ServerEvent> events_of(ServerEvent::Kind kind) const;

  const PartyOptions options;
  Scheduler scheduler{{.threads = 1}};
  World world{scheduler};
  Schedule schedule = make_schedule();
  std::vector<Entity> units;
  SimulatedLink link;
  Server server;
  std::deque<Peer> peers;
  std::vector<ServerEvent> events;
};

}  // namespace throng::test::strategy
