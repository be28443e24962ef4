#include "samples/bullets/bullets.hpp"

#include "samples/bullets/systems.hpp"

#include <limits>

namespace samples::bullets {

std::vector<Option> BulletStorm::options() {
  using Count = NumberSetting<std::uint32_t>;
  return {
      {"bullets", "Bullets in flight", Count{&settings_.bullets, 0, most_entities}},
      {"enemies", "Enemies alive", Count{&settings_.enemies, 0, most_entities}},
      {"radius", "A bullet's radius in metres",
       NumberSetting<float>{&settings_.radius, 0, std::numeric_limits<float>::max()}},
      {"health", "Hits that kill an enemy", Count{&settings_.health, 1, std::numeric_limits<std::uint32_t>::max()}},
      {"swept", "Test each bullet's whole path through a frame, not only its end", FlagSetting{&settings_.swept}},
      {"method", "How bullets find enemies: the library's index, or a baseline",
       ChoiceSetting{{"auto", "brute", "hash-grid", "bit-grid"},
                     [this](std::size_t word) { settings_.method = static_cast<Method>(word); }}},
  };
}

void BulletStorm::populate(throng::World& world, std::uint64_t seed) const {
  using throng::Prefab;
  const auto bullet = world.spawn(Prefab{}, Position{}, Velocity{}, Radius{settings_.radius}, Power{1});
  const auto enemy = world.spawn(Prefab{}, Position{}, Wander{.speed = 10}, Health{settings_.health});

  world.set_resource(Arena{.seed = seed, .radius = 1000});
  world.set_resource(BulletSpawner{.prefab = bullet, .population = settings_.bullets, .slowest = 30, .fastest = 80});
  world.set_resource(EnemySpawner{.prefab = enemy, .population = settings_.enemies, .furthest = 990});
  world.set_resource(Score{});
  world.set_resource(Targeting{settings_.method});
  world.set_resource(Collisions{});
  start_storm(world);
}

throng::Schedule BulletStorm::schedule() const { return storm_frame(settings_.swept); }

std::vector<Stat> BulletStorm::stats(const throng::World& world) const {
  return {{"kills", world.resource<Score>().kills}};
}

}  // namespace samples::bullets
