#include "storm.hpp"

#include <cinttypes>
#include <cstdio>

int main() {
  const Schedule tick = storm_schedule();
  for (const std::size_t threads : {1U, 8U}) {
    Scheduler scheduler({.threads = threads});
    World world(scheduler);
    start_storm(world);
    for (int count = 0; count < 600; ++count) tick.run(world, 1.0F / 60);
    std::printf("threads %zu, kills %d, hash %016" PRIx64 "\n", threads, world.resource<Score>().kills, world.hash());
  }
}
