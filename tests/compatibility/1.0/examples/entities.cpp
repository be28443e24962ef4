// Any struct is a component. A query visits the entities that have the components it names.
#include <throng/ecs.hpp>

#include <cstdio>
#include <string>

using namespace throng;

struct Position {
  Vec3 value;
};
struct Velocity {
  Vec3 value;
};
struct Name {
  std::string text;
};
struct Frozen {};

int main() {
  Scheduler scheduler;
  World world(scheduler);

  world.spawn_many(1000, Position{}, Velocity{{1, 0, 0}});
  const Entity hero = world.spawn(Position{}, Velocity{{0, 2, 0}}, Name{"hero"});
  const Entity statue = world.spawn(Position{}, Velocity{{5, 5, 5}});
  world.add(statue, Frozen{});

  auto moving = world.query<Position, const Velocity, Without<Frozen>>();
  moving.each([](Position& position, const Velocity& velocity) { position.value += velocity.value; });

  world.remove<Name>(hero);
  world.destroy(statue);

  std::printf("%zu %g %d %d %d\n", moving.count(), world.get<Position>(hero).value.y, world.has<Name>(hero),
              world.alive(statue), world.try_get<Position>(statue) != nullptr);  // prints: 1001 2 0 0 0
}
