#include "storm.hpp"

#include <cstdio>

int fail(const Error& error) {
  std::fprintf(stderr, "%s\n", error.message.c_str());
  return 1;
}

int main() {
  const Schedule tick = storm_schedule();
  const auto play = [&](World& world) {
    for (int count = 0; count < 120; ++count) tick.run(world, 1.0F / 60);
    return world.hash();
  };

  Scheduler scheduler;
  World world(scheduler);
  start_storm(world);
  play(world);
  const Snapshot earlier = world.snapshot();
  if (const auto saved = save_world(world, "storm.throng"); !saved) return fail(saved.error());
  const std::uint64_t expected = play(world);

  world.restore(earlier);
  std::puts(play(world) == expected ? "rewound exactly" : "the rewind differs");

  World other(scheduler);
  if (const auto loaded = load_world(other, "storm.throng"); !loaded) return fail(loaded.error());
  std::puts(play(other) == expected ? "resumed exactly" : "the save differs");

  const Verification result =
      verify({.ticks = 120}, start_storm, [&](World& each, std::uint64_t /*tick*/) { tick.run(each, 1.0F / 60); });
  std::puts(result.divergence ? result.divergence->text().c_str() : "deterministic");
}
