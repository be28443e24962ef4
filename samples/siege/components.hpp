// The data of the siege. siege.json gives the prefabs and the rules their values.
#pragma once

#include <throng/net.hpp>
#include <throng/physics.hpp>

#include <cstdint>

namespace samples::siege {

// Raiders and bullets are many, so they have a bare position and no transform.

struct Position {
  throng::Vec3 value{0};
};
THRONG_DESCRIBE(Position, "siege.Position", value);

struct Velocity {
  throng::Vec3 value{0};
};
THRONG_DESCRIBE(Velocity, "siege.Velocity", value);

struct Raider {
  float speed = 5;
  float health = 1;

  /// What it takes from a player whom it reaches. That is its end too.
  float damage = 1;
};
THRONG_DESCRIBE(Raider, "siege.Raider", speed, health, damage);

struct Bullet {
  /// How near to a raider's centre it must pass.
  float reach = 0.5F;
  float damage = 1;

  /// How long it flies in this tick. That is less than the whole if it meets the ground.
  float flight_time = 0;
};
THRONG_DESCRIBE(Bullet, "siege.Bullet", reach, damage, flight_time);

/// A bullet from a player's gun.
struct Shot {};
THRONG_DESCRIBE(Shot, "siege.Shot");

using IsRaider = throng::With<Position, Velocity, Raider>;
using IsBullet = throng::With<Position, Velocity, Bullet>;

/// It goes off at the end of its raider or its grenade.
struct Charge {
  float radius = 3;
  float damage = 10;
};
THRONG_DESCRIBE(Charge, "siege.Charge", radius, damage);

/// What is left of a grenade's or a piece of debris's time, in seconds.
struct Lifetime {
  float seconds = 1;
};
THRONG_DESCRIBE(Lifetime, "siege.Lifetime", seconds);

/// It sprays its share of the storm from its place, and turns as it does.
struct Battery {
  /// In radians, and radians a second.
  float heading = 0;
  float turn_rate = 1;
};
THRONG_DESCRIBE(Battery, "siege.Battery", heading, turn_rate);

/// Its `Owner` waits for a player. The rows are in the order of the line.
struct Watcher {};
THRONG_DESCRIBE(Watcher, "siege.Watcher");

/// One who has fallen is `Disabled`.
struct Player {
  /// Where it starts, and comes back.
  throng::Vec3 post{0};
  float health = 0;

  // In seconds.
  float next_grenade = 0;
  float next_life = 0;
};
THRONG_DESCRIBE(Player, "siege.Player", post, health, next_grenade, next_life);

/// The input. It counts for one tick.
struct Controls {
  /// Otherwise a bot takes over.
  bool is_given = false;
  throng::Vec2 walk{0};

  /// From the player to its target.
  throng::Vec3 aim{0};
  bool fires = false;
  throng::Press grenade = {};
};
THRONG_DESCRIBE(Controls, "siege.Controls", is_given, walk, aim, fires, grenade);

/// An event.
struct Blast {
  throng::Vec3 centre{0};
  Charge charge = {};
};
THRONG_DESCRIBE(Blast, "siege.Blast", centre, charge);

// Resources that the scene sets.

struct Rules {
  /// The battlefield is a square that reaches this many metres from the origin.
  int reach = 200;

  /// A round is lost once the players have fallen so often.
  std::uint32_t lives = 8;
  float player_health = 100;
  float player_speed = 8;
  float seconds_to_return = 4;
};
THRONG_DESCRIBE(Rules, "siege.Rules", reach, lives, player_health, player_speed, seconds_to_return);

struct Horde {
  throng::Entity raider = {};
  throng::Entity sapper = {};
  float share_of_sappers = 0;
  std::uint32_t population = 0;

  /// A round starts with raiders between these distances from the origin. Later ones land at the second.
  float nearest = 0;
  float furthest = 0;

  /// Each time that so many seconds of a round have passed, those who land have their prefab's health once more.
  float seconds_to_toughen = 60;
};
THRONG_DESCRIBE(Horde, "siege.Horde", raider, sapper, share_of_sappers, population, nearest, furthest,
                seconds_to_toughen);

struct Storm {
  throng::Entity bullet = {};
  std::uint32_t population = 0;
  float slowest = 0;
  float fastest = 0;

  /// The angle above the horizon, and how far a bullet may stray from its battery's aim, in radians.
  float elevation = 0;
  float spread = 0;
};
THRONG_DESCRIBE(Storm, "siege.Storm", bullet, population, slowest, fastest, elevation, spread);

struct Arms {
  throng::Entity shot = {};
  float shot_speed = 70;
  throng::Entity grenade = {};
  float grenade_range = 40;
  float seconds_between_grenades = 1;

  /// A blast throws about so many pieces for each metre of its radius.
  throng::Entity debris = {};
  std::uint8_t debris_per_metre = 4;
};
THRONG_DESCRIBE(Arms, "siege.Arms", shot, shot_speed, grenade, grenade_range, seconds_between_grenades, debris,
                debris_per_metre);

struct Looks {
  throng::Look raider = {};
  throng::Look sapper = {};
  throng::Look bullet = {};
  throng::Look shot = {};
};
THRONG_DESCRIBE_UNHASHED(Looks, "siege.Looks", raider, sapper, bullet, shot);

// Resources that the game keeps.

struct Campaign {
  std::uint64_t seed = 0;

  /// The island as each round finds it.
  throng::VoxelWorld untouched = {};
  std::uint64_t rounds = 0;
  std::uint64_t kills = 0;
  std::uint64_t blasts = 0;
  float longest_round = 0;
};
THRONG_DESCRIBE(Campaign, "siege.Campaign", seed, untouched, rounds, kills, blasts, longest_round);

/// The default one is lost, so the first tick starts a new one.
struct Round {
  std::uint32_t lives = 0;

  /// 0 during its first tick.
  float seconds = 0;
};
THRONG_DESCRIBE(Round, "siege.Round", lives, seconds);

/// Where the raiders stood when the tick began.
struct Raiders : throng::EntityIndex {};
THRONG_DESCRIBE_DERIVED(Raiders, "siege.Raiders");

}  // namespace samples::siege
