// The siege's options, initial world, order of systems and network protocol.
#include "samples/siege/siege.hpp"

#include "samples/siege/flow_field.hpp"
#include "samples/siege/scene_check.hpp"
#include "samples/siege/siege_scene.hpp"
#include "samples/siege/systems.hpp"

#include <algorithm>

namespace samples::siege {
namespace {

using namespace throng;

/// Returns a client's player, or the null entity for a spectator.
Entity player_of(const World& world, ClientId client) {
  Entity found;
  world.query<const Owner, With<Player>, Including<Disabled>>().each([&](Entity player, const Owner& owner) {
    if (owner.client == client) found = player;
  });
  return found;
}

void set_populations(World& world, const Settings& settings) {
  const auto replace = [&](std::uint32_t& population, std::optional<std::uint32_t> given, const AnyQuery& present) {
    population = given.value_or(population);
    if (present.count() > population) set_population(world, present, population);
  };
  replace(world.resource<Horde>().population, settings.raiders, world.query<IsRaider>());
  replace(world.resource<Storm>().population, settings.bullets, world.query<IsBullet>());
}

}  // namespace

Siege::Siege(Settings settings)
    : settings_(std::move(settings)), source_("siege.json", siege_scene, find_scene_error) {}

std::vector<Option> Siege::options() {
  using Population = OverrideSetting<std::uint32_t>;
  return {
      {"scene", "An edited copy of siege.json, baked or not", FileSetting{&settings_.scene}},
      {"raiders", "The horde: 20000 in the built-in scene", Population{&settings_.raiders, 0, max_population}},
      {"bullets", "The storm: 100000 in the built-in scene", Population{&settings_.bullets, 0, max_population}},
      {"players", "From the next start on. Bots play those that nobody else does",
       NumberSetting<std::uint32_t>{&settings_.players, 1, 4}},
      {"predict", "The ticks that a client runs ahead, to answer its player sooner. Each costs a tick in every frame",
       NumberSetting<std::uint32_t>{&settings_.predicted_ticks, 0, 30}}};
}

void Siege::populate(World& world, std::uint64_t seed) const {
  source_.scene().spawn(world);
  const auto players = world.query<Player, const LocalTransform, Including<Disabled>>();
  players.each([](Player& player, const LocalTransform& transform) { player.post = transform.position; });
  std::vector<Entity> by_name = players.entities();
  std::ranges::sort(by_name);
  if (by_name.size() > settings_.players) world.destroy(std::span(by_name).subspan(settings_.players));
  set_populations(world, settings_);

  world.set_resource(Campaign{.seed = seed, .untouched = world.query<const Voxels>().only().world});
  world.set_resource(Round{});
  world.set_resource(Routes{});
}

Schedule Siege::schedule() const {
  Schedule tick;
  add_rounds(tick);
  tick.add("index raiders", keep_indexed<Raiders, &Position::value, IsRaider>);
  add_players(tick);
  add_bullets(tick);
  add_horde(tick);
  add_physics(tick);
  add_blasts(tick);
  add_landing(tick);
  add_batteries(tick);
  tick.flush();
  add_transform_propagation(tick);
  return tick;
}

std::vector<Stat> Siege::stats(const World& world) const {
  const auto& campaign = world.resource<Campaign>();
  const auto& round = world.resource<Round>();
  return {{"round", campaign.rounds},
          {"seconds", round.seconds},
          {"longest_round", campaign.longest_round},
          {"lives", std::uint64_t{round.lives}},
          {"kills", campaign.kills},
          {"blasts", campaign.blasts},
          {"blocks", world.query<const Voxels>().only().world.block_count()},
          {"bodies", std::uint64_t{world.query<With<RigidBody>>().count()}}};
}

void Siege::apply_option(World& world, std::string_view /*option*/, std::uint64_t /*seed*/) const {
  set_populations(world, settings_);
}

ProtocolOptions Siege::protocol_options() const {
  return {.version = name(), .mode = NetMode::inputs_only, .max_predicted_ticks = settings_.predicted_ticks};
}

void Siege::declare_types(Protocol& protocol) const { protocol.input<Controls>({{.step = 1.0F / 64}}); }

std::optional<Vec3> Siege::place_of(const World& world, ClientId client) const {
  const auto* transform = world.try_get<LocalTransform>(player_of(world, client));
  return transform != nullptr ? std::optional(transform->position) : std::nullopt;
}

// A player aims at the terrain or the sea under the pointer, at the height of a raider's chest.
std::optional<Vec3> Siege::aim_point(const World& world, const Ray& sight) const {
  const BlockHit hit = world.query<const Voxels>().only().world.cast(sight);
  const std::optional<float> time = hit ? hit.time : sight.hit(Plane{});
  return time ? std::optional(sight.at(*time) + Vec3(0, 0.8F, 0)) : std::nullopt;
}

Gamepad Siege::play(const World& world, ClientId client) const {
  const Entity player = player_of(world, client);
  const auto* raiders = world.try_resource<Raiders>();
  if (!player || raiders == nullptr) return {};
  return bot_input(world.get<Player>(player), world.get<LocalTransform>(player).position,
                   bot_random(player, world.resource<Campaign>(), world.resource<Time>()), *raiders);
}

void Siege::steer(Client& client, const World& world, const Gamepad& gamepad) const {
  if (const std::optional<Vec3> position = place_of(world, client.id()))
    apply_gamepad(gamepad, *position, client.input<Controls>());
}

}  // namespace samples::siege
