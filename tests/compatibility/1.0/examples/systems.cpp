// A system's parameters are its access. The schedule runs side by side whatever does not conflict,
// and the result is the same on any number of threads.
#include <throng/ecs.hpp>

#include <cstdio>

using namespace throng;

struct Position {
  Vec3 value;
};
struct Velocity {
  Vec3 value;
};
THRONG_DESCRIBE(Position, "demo.Position", value);

std::uint64_t simulate(std::size_t threads) {
  Scheduler scheduler({.threads = threads});
  World world(scheduler);

  Schedule frame;
  frame.add("refill", [](Query<With<Velocity>> sparks, Res<const Time> time, Commands& commands) {
    Random random(/*seed=*/7, time->tick);
    for (std::size_t i = sparks.count(); i < 10'000; ++i) commands.spawn(Position{}, Velocity{random.in_sphere()});
  });
  frame.add_each("move", [](Position& position, const Velocity& velocity, Res<const Time> time) {
    position.value += velocity.value * time->delta;
  });
  frame.add_each("expire", [](Entity spark, const Position& position, Commands& commands) {
    if (length_squared(position.value) > 1) commands.destroy(spark);
  });

  for (int tick = 0; tick < 120; ++tick) frame.run(world, 1.0F / 60);
  return world.hash();
}

int main() {
  std::puts(simulate(1) == simulate(8) ? "same bits" : "diverged");  // prints: same bits
}
