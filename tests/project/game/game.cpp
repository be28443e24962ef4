// Succeeds if a parallel query moves every entity.
#include <throng/ecs.hpp>

struct Height {
  int metres = 0;
};

int main() {
  throng::Scheduler scheduler({.threads = 2});
  throng::World world(scheduler);
  world.spawn_many(1000, Height{});
  world.query<Height>().par_each([](Height& height) { height.metres += 2; });

  int total = 0;
  world.query<const Height>().each([&](const Height& height) { total += height.metres; });
  return total == 2000 ? 0 : 1;
}
