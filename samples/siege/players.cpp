// The players. Each is driven by its `Controls`, whether a client or a bot sets them.
#include "samples/siege/systems.hpp"

#include <algorithm>
#include <map>

namespace samples::siege {
namespace {

using namespace throng;

/// Clamps a vector's length. A client can send any finite numbers, so the components are first bounded to avoid
/// overflow.
Vec3 clamp_length(Vec3 vector, float length) {
  const Vec3 bounded = glm::clamp(vector, Vec3(-1e6F), Vec3(1e6F));
  return length_squared(bounded) > length * length ? glm::normalize(bounded) * length : bounded;
}

/// Returns the launch velocity of a projectile that reaches the offset `aim` after `seconds`.
Vec3 ballistic_velocity(Vec3 aim, float seconds) { return aim / seconds - gravity * (seconds / 2); }

/// Gives each client the first free player, and makes the rest wait. Either way a client owns an entity, so a server
/// that resumes from a save reports it as having left.
void assign_players(Events<ClientLeft> left, Events<ClientJoined> joined,
                    Query<Owner, With<Player>, Including<Disabled>> players, Query<const Owner, With<Watcher>> watchers,
                    Commands& commands) {
  if (left.empty() && joined.empty()) return;
  std::vector<ClientId> waiting;
  watchers.each([&](const Owner& owner) { waiting.push_back(owner.client); });
  for (const ClientLeft& event : left) std::erase(waiting, event.client);
  for (const ClientJoined& event : joined) waiting.push_back(event.client);

  // A query's order changes as players die and respawn, so they are sorted.
  std::map<Entity, Owner*> in_order;
  players.each([&](Entity player, Owner& owner) { in_order[player] = &owner; });
  for (const auto& [player, owner] : in_order) {
    if (std::ranges::count(left, owner->client, &ClientLeft::client) > 0) owner->client = 0;
    if (owner->client != 0 || waiting.empty()) continue;
    owner->client = waiting.front();
    waiting.erase(waiting.begin());
  }
  commands.destroy(watchers);
  for (const ClientId client : waiting) commands.spawn(Watcher{}, Owner{client});
}

void play_bot(Entity self, Controls& controls, const Player& player, const LocalTransform& transform,
              Res<const Raiders> raiders, Res<const Campaign> campaign, Res<const Time> time) {
  if (controls.is_given) return;
  const Gamepad gamepad = bot_input(player, transform.position, bot_random(self, *campaign, *time), *raiders);
  apply_gamepad(gamepad, transform.position, controls);
}

/// Sets the character's walking velocity, and keeps it within the flow field. The player jumps automatically at
/// anything that is too high to step onto, such as the wall of a crater.
void walk_player(Character& character, const Controls& controls, const LocalTransform& transform,
                 Res<const Rules> rules, Res<const HeightMap> ground) {
  constexpr float jump_speed = 9;
  const auto edge = static_cast<float>(rules->reach - 3);
  Vec3 direction = clamp_length(on_ground(controls.walk), 1);
  for (const int axis : {0, 2}) {
    if (transform.position[axis] * glm::sign(direction[axis]) >= edge) direction[axis] = 0;
  }
  character.walk = direction * rules->player_speed;
  if (ground->under(transform.position + direction) > character.foothold.y + 1.5F) character.jump = jump_speed;
}

/// Fires the player's gun, and throws its grenades.
void use_arms(Entity self, Player& player, const Controls& controls, const LocalTransform& transform,
              Res<const Arms> arms, Res<const Campaign> campaign, Res<const Time> time, Commands& commands) {
  constexpr int shots_per_tick = 3;
  constexpr float spread = 0.07F;
  constexpr float grenade_seconds = 1.4F;
  constexpr float max_aim_distance = 200;
  const Vec3 hand = transform.position + Vec3(0, 0.8F, 0);
  const Vec3 aim = clamp_length(controls.aim, max_aim_distance) + (transform.position - hand);

  Random random(campaign->seed, time->tick, self.bits(), shooting);
  for (int shot = 0; controls.fires && shot < shots_per_tick; ++shot) {
    const Vec3 velocity = ballistic_velocity(aim, std::max(glm::length(aim), 1.0F) / arms->shot_speed);
    commands.instantiate(arms->shot, Position{hand},
                         Velocity{velocity + random.in_sphere() * (spread * arms->shot_speed)});
  }

  player.next_grenade = std::max(player.next_grenade - time->delta, 0.0F);
  if (!controls.grenade || player.next_grenade > 0) return;
  player.next_grenade = arms->seconds_between_grenades;
  commands.instantiate(
      arms->grenade, LocalTransform{.position = hand},
      RigidBody{.velocity = ballistic_velocity(clamp_length(aim, arms->grenade_range), grenade_seconds)});
}

/// Clears the input, so that a bot takes over in any tick for which none arrives.
void release_controls(Controls& controls, Including<Disabled> /*fallen_too*/) { controls = {}; }

/// Applies the damage of the raiders that have reached a player, and kills a player who has no health left or has
/// fallen out of the world.
void take_assault(Query<Player, const LocalTransform> players, Lookup<Raider> raider_states, Res<const Raiders> raiders,
                  Res<const Rules> rules, Res<Round> round, Commands& commands) {
  constexpr float melee_range = 1.4F;
  constexpr float kill_height = -100;
  std::vector<Entity> near;
  players.each([&](Entity self, Player& player, const LocalTransform& transform) {
    raiders->all_within(transform.position, melee_range, near);
    for (const Entity attacker : near) {
      Raider& raider = raider_states.get(attacker);
      if (std::exchange(raider.health, 0.0F) > 0) player.health -= raider.damage;
    }
    if (player.health > 0 && transform.position.y > kill_height) return;
    player.next_life = rules->seconds_to_return;
    round->lives -= std::min(round->lives, 1U);
    commands.disable(self);
  });
}

}  // namespace

Random bot_random(Entity player, const Campaign& campaign, const Time& time) {
  constexpr std::uint64_t ticks_per_waypoint = 150;
  return Random(campaign.seed, time.tick / ticks_per_waypoint, player.bits(), bot_walking);
}

Gamepad bot_input(const Player& player, Vec3 position, Random random, const Raiders& raiders) {
  constexpr float patrol_radius = 12;
  constexpr float retreat_distance = 9;
  constexpr float grenade_range = 35;
  constexpr float gun_range = 70;
  Vec3 direction = player.post + on_ground(random.in_disc()) * patrol_radius - position;
  const std::uint32_t target = raiders.points().nearest_within(position, gun_range);
  if (target == no_hit) return {.walk = {direction.x, direction.z}};

  const Vec3 threat = raiders.positions()[target];
  const float distance = glm::distance(threat, position);
  if (distance < retreat_distance) direction = direction / patrol_radius + (position - threat);
  return {.walk = {direction.x, direction.z},
          .aim_at = threat,
          .fires = true,
          .throws = distance > retreat_distance && distance < grenade_range};
}

void apply_gamepad(const Gamepad& gamepad, Vec3 position, Controls& controls) {
  controls = {true, gamepad.walk, gamepad.aim_at - position, gamepad.fires, controls.grenade};
  if (gamepad.throws) controls.grenade.press();
}

void add_players(SystemGroup tick) {
  tick.add("seat clients", assign_players).add_each("play bots", play_bot);
  tick.add_each("walk players", walk_player).add_each("use arms", use_arms);
  tick.add_each("release controls", release_controls).add("take assault", take_assault);
}

}  // namespace samples::siege
