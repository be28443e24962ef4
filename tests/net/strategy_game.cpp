// The strategy game's systems, and the loop that updates its peers.
#include "net/strategy_game.hpp"

#include <algorithm>
#include <cmath>

namespace throng::test::strategy {
namespace {

void found_keeps(Events<ClientJoined> joined, Commands& commands) {
  for (const ClientJoined& event : joined) commands.spawn(Keep{}, Cursor{}, Owner{event.client});
}

void count_absences(Events<ClientLeft> left, Events<ClientReturned> returned, Query<Keep, const Owner> keeps) {
  keeps.each([&](Keep& keep, const Owner& owner) {
    keep.departures += static_cast<std::uint32_t>(std::ranges::count(left, owner.client, &ClientLeft::client));
    keep.returns += static_cast<std::uint32_t>(std::ranges::count(returned, owner.client, &ClientReturned::client));
  });
}

void build_walls(Events<PlayerOrder<Build>> orders, Res<const Time> time, Commands& commands) {
  for (const auto& [player, build] : orders) {
    const Wall wall{player, build.cell, time->tick};
    commands.spawn(wall);
    commands.send(wall);
  }
}

void set_marching(Events<PlayerOrder<March>> orders, Lookup<Unit> units) {
  for (const auto& [player, march] : orders) {
    for (const Entity entity : march.units) {
      if (Unit* unit = units.try_get(entity)) unit->speed = march.speed;
    }
  }
}

void fire_keeps(Query<Keep, const Cursor, const Owner> keeps, Commands& commands) {
  float sum = 0;
  keeps.each([&](Keep& keep, const Cursor& cursor, const Owner& /*owner*/) { sum += keep.x += cursor.x; });
  keeps.each([&](Keep& /*keep*/, const Cursor& cursor, const Owner& owner) {
    for (std::uint8_t shot = 0; shot < cursor.fire.count; ++shot) commands.send(Bang{owner.client, sum});
  });
}

}  // namespace

Protocol make_protocol(std::uint32_t max_predicted_ticks, std::uint32_t ticks_per_hash) {
  Protocol protocol(
      {.mode = NetMode::inputs_only, .ticks_per_hash = ticks_per_hash, .max_predicted_ticks = max_predicted_ticks});
  return protocol.input<Cursor>().order<Build>().order<March>().event<Bang>().event<Wall>();
}

Schedule make_schedule() {
  Schedule schedule;
  schedule.add("found keeps", found_keeps).add("count absences", count_absences).add("build walls", build_walls);
  schedule.add("set marching", set_marching).add("fire", fire_keeps);
  schedule.add_each("walk", [](Unit& unit) { unit.x += unit.speed; });
  return schedule;
}

std::vector<Wall> walls_of(const World& world) {
  std::vector<Wall> walls;
  world.query<const Wall>().each([&](const Wall& wall) { walls.push_back(wall); });
  return walls;
}

std::optional<Keep> keep_of(const World& world, ClientId player) {
  std::optional<Keep> found;
  world.query<const Keep, const Owner>().each([&](const Keep& keep, const Owner& owner) {
    if (owner.client == player) found = keep;
  });
  return found;
}

Party::Party(PartyOptions party_options)
    : options(std::move(party_options)),
      link({.seed = options.seed}),
      server(world, schedule, options.protocol, link.server_end(), options.server) {
  const std::span<const Entity> spawned = world.spawn_many(options.units, Unit{});
  units.assign(spawned.begin(), spawned.end());
}

Peer& Party::add_host() {
  Peer& host = peers.emplace_back(scheduler, server.add_local_player().value());
  host.world = &world;
  return host;
}

Peer& Party::add(const ClientOptions& client_options) {
  Peer& peer = peers.emplace_back(scheduler, Client(link.client_end(options.conditions), client_options));
  peer.client.join(peer.own_world, schedule, options.protocol);
  return peer;
}

Peer& Party::join(const ClientOptions& client_options) {
  Peer& peer = add(client_options);
  run_until([&] { return peer.client.state() >= ClientState::playing; });
  run(1);
  return peer;
}

void Party::run_frame() {
  const double seconds = 1 / options.frames_per_second;
  link.advance(seconds);
  server.update(seconds);
  events.insert(events.end(), server.events().begin(), server.events().end());
  for (Peer& peer : peers) {
    if (peer.is_frozen) continue;
    peer.ticks_counted += peer.client.update(seconds);
    std::ranges::copy(peer.client.events<Bang>(), std::back_inserter(peer.predicted_bangs));
    std::ranges::copy(peer.client.events<Bang>(EventTiming::confirmed), std::back_inserter(peer.confirmed_bangs));
    if (const DesyncReport* report = peer.client.desync_report()) peer.reports.push_back(*report);
  }
}

void Party::run(double seconds) {
  for (auto left = std::lround(seconds * options.frames_per_second); left > 0; --left) run_frame();
}

bool Party::run_until(const std::function<bool()>& condition) {
  for (auto left = std::lround(60 * options.frames_per_second); left > 0 && !condition(); --left) run_frame();
  return condition();
}

bool Party::pause_on_one_hash() {
  server.set_paused(true);
  run(2);
  return run_until([&] {
    return std::ranges::all_of(peers, [&](const Peer& peer) {
      return peer.is_playing() && peer.tick() == tick() && peer.world->hash() == world.hash();
    });
  });
}

std::vector<ServerEvent> Party::events_of(ServerEvent::Kind kind) const {
  std::vector<ServerEvent> found = events;
  std::erase_if(found, [&](const ServerEvent& event) { return event.kind != kind; });
  return found;
}

}  // namespace throng::test::strategy
