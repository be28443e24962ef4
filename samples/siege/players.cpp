// Each player is driven by its controls, whoever gives them: a client, the viewer, or a bot.
#include "samples/siege/systems.hpp"

#include <algorithm>

namespace samples::siege {
namespace {

using namespace throng;

/// A client can send any finite numbers.
Vec3 no_longer_than(Vec3 vector, float length) {
  const Vec3 tame = glm::clamp(vector, Vec3(-1e6F), Vec3(1e6F));
  return length_squared(tame) > length * length ? glm::normalize(tame) * length : tame;
}

/// The velocity with which something falls onto `aim` after so many seconds.
Vec3 lob(Vec3 aim, float seconds) { return aim / seconds - gravity * (seconds / 2); }

/// A client watches until a player is free. Either way it owns an entity, so a server that resumes a save dismisses it.
void seat_clients(Events<ClientLeft> left, Events<ClientJoined> joined,
                  Query<Owner, With<Player>, Including<Disabled>> seats, Query<const Owner, With<Watcher>> watchers,
                  Commands& commands) {
  if (left.empty() && joined.empty()) return;
  std::vector<ClientId> waiting;
  watchers.each([&](const Owner& owner) { waiting.push_back(owner.client); });
  for (const ClientLeft& event : left) std::erase(waiting, event.client);
  for (const ClientJoined& event : joined) waiting.push_back(event.client);
  seats.each([&](Owner& owner) {
    if (std::ranges::count(left, owner.client, &ClientLeft::client) > 0) owner.client = 0;
    if (owner.client != 0 || waiting.empty()) return;
    owner.client = waiting.front();
    waiting.erase(waiting.begin());
  });
  commands.destroy(watchers);
  for (const ClientId client : waiting) commands.spawn(Watcher{}, Owner{client});
}

void play_bot(Entity self, Controls& controls, const Player& player, const LocalTransform& transform,
              Res<const Raiders> raiders, Res<const Campaign> campaign, Res<const Time> time) {
  if (controls.is_given) return;
  const Gamepad gamepad = play_by_itself(player, transform.position, stroll_of(self, *campaign, *time), *raiders);
  apply(gamepad, transform.position, controls);
}

/// A player leaps at whatever is too high to step on, such as the wall of a crater, and stays where routes can lead.
void walk_player(Character& character, const Controls& controls, const LocalTransform& transform,
                 Res<const Rules> rules, Res<const HeightMap> ground) {
  constexpr float leap_speed = 9;
  const auto edge = static_cast<float>(rules->reach - 3);
  Vec3 way = no_longer_than(on_ground(controls.walk), 1);
  for (const int axis : {0, 2}) {
    if (transform.position[axis] * glm::sign(way[axis]) >= edge) way[axis] = 0;
  }
  character.walk = way * rules->player_speed;
  if (ground->under(transform.position + way) > character.foothold.y + 1.5F) character.jump = leap_speed;
}

void use_arms(Entity self, Player& player, const Controls& controls, const LocalTransform& transform,
              Res<const Arms> arms, Res<const Campaign> campaign, Res<const Time> time, Commands& commands) {
  constexpr int shots_in_a_tick = 3;
  constexpr float stray = 0.07F;
  constexpr float grenade_seconds = 1.4F;
  constexpr float longest_aim = 200;
  const Vec3 hand = transform.position + Vec3(0, 0.8F, 0);
  const Vec3 aim = no_longer_than(controls.aim, longest_aim) + (transform.position - hand);

  Random random(campaign->seed, time->tick, self.bits(), shooting);
  for (int shot = 0; controls.fires && shot < shots_in_a_tick; ++shot) {
    const Vec3 velocity = lob(aim, std::max(glm::length(aim), 1.0F) / arms->shot_speed);
    commands.instantiate(arms->shot, Position{hand},
                         Velocity{velocity + random.in_sphere() * (stray * arms->shot_speed)});
  }

  player.next_grenade = std::max(player.next_grenade - time->delta, 0.0F);
  if (!controls.grenade || player.next_grenade > 0) return;
  player.next_grenade = arms->seconds_between_grenades;
  commands.instantiate(arms->grenade, LocalTransform{.position = hand},
                       RigidBody{.velocity = lob(no_longer_than(aim, arms->grenade_range), grenade_seconds)});
}

void release_controls(Controls& controls, Including<Disabled> /*fallen_too*/) { controls = {}; }

void take_assault(Query<Player, const LocalTransform> players, Lookup<Raider> states, Res<const Raiders> raiders,
                  Res<const Rules> rules, Res<Round> round, Commands& commands) {
  constexpr float arms_length = 1.4F;
  constexpr float abyss = -100;
  std::vector<Entity> near;
  players.each([&](Entity self, Player& player, const LocalTransform& transform) {
    raiders->all_within(transform.position, arms_length, near);
    for (const Entity attacker : near) {
      Raider& raider = states.get(attacker);
      if (std::exchange(raider.health, 0.0F) > 0) player.health -= raider.damage;
    }
    if (player.health > 0 && transform.position.y > abyss) return;
    player.next_life = rules->seconds_to_return;
    round->lives -= std::min(round->lives, 1U);
    commands.disable(self);
  });
}

}  // namespace

Random stroll_of(Entity player, const Campaign& campaign, const Time& time) {
  constexpr std::uint64_t ticks_of_a_stroll = 150;
  return Random(campaign.seed, time.tick / ticks_of_a_stroll, player.bits(), strolling);
}

Gamepad play_by_itself(const Player& player, Vec3 place, Random stroll, const Raiders& raiders) {
  constexpr float beat = 12;
  constexpr float too_near = 9;
  constexpr float grenade_range = 35;
  constexpr float gun_range = 70;
  Vec3 way = player.post + on_ground(stroll.in_disc()) * beat - place;
  const std::uint32_t target = raiders.points().nearest_within(place, gun_range);
  if (target == no_hit) return {.walk = {way.x, way.z}};

  const Vec3 threat = raiders.positions()[target];
  const float distance = glm::distance(threat, place);
  if (distance < too_near) way = way / beat + (place - threat);
  return {.walk = {way.x, way.z},
          .aim_at = threat,
          .fires = true,
          .throws = distance > too_near && distance < grenade_range};
}

void apply(const Gamepad& gamepad, Vec3 place, Controls& controls) {
  controls = {true, gamepad.walk, gamepad.aim_at - place, gamepad.fires, controls.grenade};
  if (gamepad.throws) controls.grenade.press();
}

void add_players(SystemGroup tick) {
  tick.add("seat clients", seat_clients).add_each("play bots", play_bot);
  tick.add_each("walk players", walk_player).add_each("use arms", use_arms);
  tick.add_each("release controls", release_controls).add("take assault", take_assault);
}

}  // namespace samples::siege
