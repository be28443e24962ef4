// One version of a game saves, and a later one, whose structs have changed, loads.
#include <throng/save.hpp>

#include <cstdint>
#include <cstdio>
#include <filesystem>

using namespace throng;

namespace version1 {
struct Heading {
  float degrees = 0;
};
THRONG_DESCRIBE(Heading, "demo.Heading", degrees);

struct Life {
  std::uint8_t hp = 0;
  bool poisoned = false;
};
THRONG_DESCRIBE(Life, "demo.Life", hp, poisoned);
}  // namespace version1

struct Heading {
  float turns = 0;
};
THRONG_DESCRIBE(Heading, "demo.Heading2", turns);

struct Health {
  int maximum = 100;
  int current = 0;
};
THRONG_DESCRIBE(Health, "demo.Health", maximum, current);

int fail(const Error& error) {
  std::fprintf(stderr, "%s\n", error.message.c_str());
  return 1;
}

int main() {
  const std::string path = "example-save.throng";
  Scheduler scheduler;
  World old(scheduler);
  const Entity hero = old.spawn(version1::Life{.hp = 40}, version1::Heading{90});
  if (const Result<SaveReport> saved = save_world(old, path); !saved) return fail(saved.error());

  Migrations migrations;
  migrations.rename_type("demo.Life", "demo.Health")
      .rename_field("demo.Health", "hp", "current")
      .convert([](const version1::Heading& heading) { return Heading{heading.degrees / 360}; });

  World world(scheduler);
  const Result<LoadReport> loaded = load_world(world, path, {.migrations = migrations});
  if (!loaded) return fail(loaded.error());

  std::filesystem::remove(path);
  const Health& health = world.get<Health>(hero);
  std::printf("%d of %d, %.2f turns, %zu loss\n", health.current, health.maximum, world.get<Heading>(hero).turns,
              loaded->losses.size());  // prints: 40 of 100, 0.25 turns, 1 loss
}
