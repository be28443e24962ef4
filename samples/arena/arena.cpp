// The arena's options, network protocol and initial world. Its rules are in systems.cpp.
#include "samples/arena/arena.hpp"

#include "samples/arena/systems.hpp"

#include <cmath>

namespace samples::arena {

using namespace throng;

namespace {

/// Returns the radius in metres that gives each enemy 20 square metres.
float radius_for(std::uint32_t enemies) { return std::max(std::sqrt(20 * static_cast<float>(enemies) / pi), 20.0F); }

}  // namespace

std::vector<Option> Arena::options() {
  return {{"enemies", "Enemies in the arena", NumberSetting<std::uint32_t>{&settings_.enemies, 0, 10'000'000}},
          {"mode", "What travels to the clients", choice_of(settings_.mode, {"replicated", "inputs-only"})}};
}

ProtocolOptions Arena::protocol_options() const { return {.version = name(), .mode = settings_.mode}; }

void Arena::declare_types(Protocol& protocol) const {
  // Positions are quantised to 1/64 m, and velocities to 1/64 m/s.
  constexpr float length_step = 1.0F / 64;
  protocol.replicate<Position>({{.step = length_step}}).replicate<Bullet>({{.path = "velocity", .step = length_step}});
  protocol.replicate<Player>().replicate<Enemy>().input<Controls>({{.step = 1.0F / 1024}});
}

void Arena::populate_client(World& world, std::uint64_t seed) const {
  world.set_resource(Rules{seed, settings_.enemies, radius_for(settings_.enemies)});
}

void Arena::populate(World& world, std::uint64_t seed) const {
  populate_client(world, seed);
  world.set_resource(Hindsight());
  start_arena(world);
}

void Arena::apply_option(World& world, std::string_view /*option*/, std::uint64_t seed) const {
  populate_client(world, seed);
  const auto enemies = world.query<With<Enemy>>();
  if (enemies.count() > settings_.enemies) set_population(world, enemies, settings_.enemies);
}

Schedule Arena::schedule() const { return arena_schedule(); }

std::vector<Stat> Arena::stats(const World& world) const {
  std::uint64_t hits = 0;
  const auto players = world.query<const Player>();
  players.each([&](const Player& player) { hits += player.hits; });
  return {{"players", std::uint64_t{players.count()}}, {"hits", hits}};
}

std::optional<Vec3> Arena::place_of(const World& world, ClientId client) const {
  std::optional<Vec3> position;
  world.query<const Position, const Owner, With<Player>>().each([&](const Position& at, const Owner& owner) {
    if (owner.client == client) position = at.value;
  });
  return position;
}

Gamepad Arena::play(const World& world, ClientId client) const {
  const std::optional<Vec3> position = place_of(world, client);
  if (!position) return {};
  return bot_input(*position, client, world.resource<Time>().tick, world.resource<Rules>(), world.resource<Enemies>());
}

void Arena::steer(Client& client, const World& world, const Gamepad& gamepad) const {
  if (const std::optional<Vec3> position = place_of(world, client.id()))
    apply_gamepad(gamepad, *position, client.input<Controls>());
}

void Arena::stop_moving(World& world) const { world.resource<Rules>().is_calm = true; }

}  // namespace samples::arena
