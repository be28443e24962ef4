#pragma once

#include <throng/scene.hpp>

using namespace throng;

struct Position {
  Vec3 value{0};
};
THRONG_DESCRIBE(Position, "storm.Position", value);

struct Bullet {
  Vec3 velocity{0};
};
THRONG_DESCRIBE(Bullet, "storm.Bullet", velocity);

struct Enemy {};
THRONG_DESCRIBE(Enemy, "storm.Enemy");

struct Score {
  int kills = 0;
};
THRONG_DESCRIBE(Score, "storm.Score", kills);

inline constexpr float arena_radius = 100;

inline Vec3 on_ground(Vec2 point) { return {point.x, 0, point.y}; }

inline void refill(Query<With<Bullet>> bullets, Query<With<Enemy>> enemies, Res<const Time> time, Commands& commands) {
  Random random(/*seed=*/1, time->tick);
  for (int shot = 0; shot < 200 && bullets.count() < 20'000; ++shot) {
    const float speed = random.uniform(30, 60);
    commands.spawn(Position{}, Bullet{on_ground(random.on_circle()) * speed});
  }
  for (std::size_t count = enemies.count(); count < 300; ++count) {
    const float distance = random.uniform(40, arena_radius);
    commands.spawn(Position{on_ground(random.on_circle()) * distance}, Enemy{});
  }
}

inline void fly(Entity self, Position& at, const Bullet& bullet, Res<const Time> time, Commands& commands) {
  at.value += bullet.velocity * time->delta;
  if (length_squared(at.value) > arena_radius * arena_radius) commands.destroy(self);
}

struct Enemies : EntityIndex {};
THRONG_DESCRIBE_DERIVED(Enemies, "storm.Enemies");

inline void strike(Query<const Position, const Bullet> bullets, Res<const Enemies> enemies, Res<const Time> time,
                   Scheduler& scheduler, Commands& commands) {
  bullets.each_chunk([&](Rows rows, std::span<const Position> places, std::span<const Bullet> shots) {
    const Sweeps paths{field(places, &Position::value), field(shots, &Bullet::velocity), 0.3F, time->delta};
    std::pmr::vector<Entity> hits(rows.size(), scratch_memory());
    enemies->sweep(scheduler, paths, hits);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (!hits[row]) continue;
      commands.destroy(rows.entities[row]);
      commands.destroy(hits[row]);
    }
  });
}

inline void count_kills(Query<With<Enemy>> alive, Res<const Enemies> before, Res<Score> score) {
  score->kills += static_cast<int>(before->entities().size() - alive.count());
}

inline Schedule storm_schedule() {
  Schedule tick;
  tick.add("index enemies", keep_indexed<Enemies, &Position::value, With<Enemy>>);
  tick.add("strike", strike).add_each("fly", fly);
  tick.flush();
  tick.add("count kills", count_kills).add("refill", refill);
  return tick;
}

inline void start_storm(World& world) { world.set_resource(Score{}); }
