// Finds the system that breaks determinism.
#include <throng/ecs.hpp>

#include <cstdio>

using namespace throng;

struct Loot {
  int gold;
};
THRONG_DESCRIBE(Loot, "demo.Loot", gold);

int main() {
  Schedule frame;
  frame.add_each("interest", [](Loot& loot) { loot.gold += 1; });
  frame.add("bonus", [](Query<Loot> chests, Res<const Time> time) {
    static int bonus = 0;  // The mistake: state that is not in the world.
    if (time->tick >= 30) chests.each([](Loot& loot) { loot.gold += ++bonus; });
  });

  const Verification result = verify(
      {.ticks = 60, .rollbacks = false}, [](World& world) { world.spawn_many(100, Loot{}); },
      [&](World& world, std::uint64_t /*tick*/) { frame.run(world, 1.0F / 60); });

  if (const auto& found = result.divergence) {
    std::printf("%d %s %u %s\n", static_cast<int>(found->tick), found->system.c_str(), found->difference.entity.index(),
                found->difference.field.c_str());  // prints: 30 bonus 0 gold
  }
}
