// The rules of the arena. One schedule runs on the server and on every client, in either mode.
#include "samples/arena/systems.hpp"

#include <algorithm>
#include <utility>

namespace samples::arena {
namespace {

using namespace throng;

enum Stream : std::uint8_t { turning, new_enemies, strolling };

// Speeds are in metres a second.
constexpr float player_speed = 8;
constexpr float bullet_speed = 40;
constexpr float enemy_speed = 3;
constexpr float hit_distance = 0.9F;
constexpr std::uint8_t ticks_between_shots = 8;
constexpr std::uint8_t bullet_ticks = 40;
constexpr std::uint32_t stand_ins = 4;

/// Longer than `Hindsight` looks back, so that an enemy is there for as long as anyone sees it stand.
constexpr std::uint32_t ticks_to_vanish = 60;

Vec3 no_longer_than(Vec3 vector, float length) { return vector * std::min(length / glm::length(vector), 1.0F); }

Position start_of(std::uint32_t player) {
  const trig::SinCos turn = trig::sin_cos(2.4F * static_cast<float>(player));
  return {Vec3(turn.sin, 0, turn.cos) * 10.0F};
}

template <class Spawner>
void add_enemy(Spawner& spawner, const Rules& rules, Random& random) {
  const Position position{on_ground(random.in_disc()) * rules.radius};
  spawner.spawn(position, Enemy{}, Wander{on_ground(random.on_circle()) * enemy_speed}, Replicated{});
}

// These run wherever there is authority.

void seat_players(Events<ClientJoined> joined, Events<ClientLeft> left, Query<const Owner, With<Player>> players,
                  Query<With<StandIn>> all_stand_ins, Commands& commands) {
  for (const ClientLeft& event : left) {
    players.each([&](Entity player, const Owner& owner) {
      if (owner.client == event.client) commands.destroy(player);
    });
  }
  for (const ClientJoined& event : joined) {
    all_stand_ins.each([&](Entity stand_in) { commands.destroy(stand_in); });
    commands.spawn(start_of(event.client), Player{}, Controls{}, Owner{event.client},
                   Replicated{.predicted_by = PredictedBy::owner, .priority = 8});
  }
}

constexpr auto stand_in = [](Entity self, Controls& controls, const Position& at, With<StandIn>, Res<const Rules> rules,
                             Res<const Enemies> enemies, Res<const Time> time) {
  controls.fire = {};
  apply(play_by_itself(at.value, self.bits(), time->tick, *rules, *enemies), at.value, controls);
};

constexpr auto wander = [](Entity self, Position& at, Wander& walk, const Enemy& enemy, Res<const Rules> rules,
                           Res<const Time> time, Commands& commands) {
  if (enemy.has_fallen && ++walk.ticks_fallen == ticks_to_vanish) commands.destroy(self);
  if (enemy.has_fallen || rules->is_calm) return;
  Random random(rules->seed, time->tick, self.bits(), turning);
  const bool strays = length_squared(at.value) > rules->radius * rules->radius;
  const Vec3 urge = strays ? -at.value / rules->radius : on_ground(random.on_circle());
  walk.velocity = glm::normalize(walk.velocity + urge * 0.2F) * enemy_speed;
  at.value += walk.velocity * time->delta;
};

void replace_enemies(Query<With<Enemy>> enemies, Res<const Rules> rules, Res<const Time> time, Commands& commands) {
  Random random(rules->seed, time->tick, 0, new_enemies);
  for (std::size_t count = enemies.count(); count < rules->enemies; ++count) add_enemy(commands, *rules, random);
}

// A client runs these too, for what it predicts.

constexpr auto walk = [](Position& at, const Controls& controls, Without<Interpolated>, Res<const Rules> rules,
                         Res<const Time> time) {
  const Vec3 step = no_longer_than(on_ground(controls.walk), 1) * (player_speed * time->delta);
  at.value = no_longer_than(at.value + step, rules->radius);
};

constexpr auto shoot = [](Entity self, Player& player, const Position& at, const Controls& controls, const Owner& owner,
                          Without<Interpolated>, Commands& commands) {
  if (player.ticks_to_reload > 0) --player.ticks_to_reload;
  if (!controls.fire || player.ticks_to_reload > 0 || controls.aim == Vec2(0)) return;
  player.ticks_to_reload = ticks_between_shots;
  commands.spawn(at, Bullet{self, glm::normalize(on_ground(controls.aim)) * bullet_speed, bullet_ticks}, owner,
                 Replicated{.predicted_by = PredictedBy::owner, .priority = 2});
};

constexpr auto fly = [](Entity self, Position& at, Bullet& bullet, Without<Interpolated>, Res<const Time> time,
                        Commands& commands) {
  at.value += bullet.velocity * time->delta;
  if (--bullet.ticks_left == 0) commands.destroy(self);
};

/// A bullet hits the enemies where its shooter saw them, so the server agrees with what the shooter predicted.
void strike(Query<const Position, const Bullet, const Owner, Without<Interpolated>> bullets, Lookup<Enemy> states,
            Lookup<const Position> places, Lookup<Player> players, Res<const Enemies> enemies,
            Res<const Hindsight> hindsight, Commands& commands) {
  constexpr float reach = hit_distance + enemy_speed;
  std::vector<Entity> near;
  bullets.each([&](Entity self, const Position& at, const Bullet& bullet, const Owner& owner) {
    enemies->all_within(at.value, reach, near);
    for (const Entity enemy : near) {
      const std::optional<Position> place = hindsight->seen_by(owner.client, enemy, places.get(enemy));
      if (!place || distance_squared(place->value, at.value) > hit_distance * hit_distance) continue;
      if (hindsight->seen_by(owner.client, enemy, states.get(enemy))->has_fallen) continue;
      states.get(enemy).has_fallen = true;
      if (Player* shooter = players.try_get(bullet.shooter)) ++shooter->hits;
      commands.destroy(self);
    }
  });
}

}  // namespace

Gamepad play_by_itself(Vec3 position, std::uint64_t key, std::uint64_t tick, const Rules& rules,
                       const Enemies& enemies) {
  constexpr std::uint64_t ticks_of_a_stroll = 45;
  Random stroll(rules.seed, tick / ticks_of_a_stroll, key, strolling);
  const Vec3 way = on_ground(stroll.on_circle()) - position / rules.radius;
  const std::uint32_t target = enemies.points().nearest(position + way * 15.0F);
  if (target == no_hit) return {.walk = {way.x, way.z}};
  return {.walk = {way.x, way.z}, .aim_at = enemies.positions()[target], .fires = (tick + key) % 15 == 0};
}

void apply(const Gamepad& gamepad, Vec3 position, Controls& controls) {
  controls.walk = gamepad.walk;
  if (!gamepad.fires && !gamepad.throws) return;
  const Vec3 aim = no_longer_than(gamepad.aim_at - position, 1);
  controls.aim = {aim.x, aim.z};
  controls.fire.press();
}

void start_arena(World& world) {
  const Rules rules = world.resource<Rules>();
  Random random(rules.seed, 0, 1, new_enemies);
  for (std::uint32_t i = 0; i < rules.enemies; ++i) add_enemy(world, rules, random);
  for (std::uint32_t i = 0; i < stand_ins; ++i) world.spawn(start_of(i), Player{}, Controls{}, Owner{}, StandIn{});
}

Schedule arena_frame() {
  Schedule frame;
  frame.add("seat players", seat_players).run_if("seat players", has_authority);
  frame.add_each("wander", wander).run_if("wander", has_authority);
  frame.add("index enemies", keep_indexed<Enemies, &Position::value, With<Enemy>>);
  frame.add_each("stand in", stand_in);
  frame.add_each("walk", walk).add_each("shoot", shoot).add_each("fly", fly).add("strike", strike);
  frame.add("replace enemies", replace_enemies).run_if("replace enemies", has_authority);
  return frame;
}

}  // namespace samples::arena
