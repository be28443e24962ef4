#include "types.hpp"

namespace {
struct State {
  int value;
};
}  // namespace

/// Uses the types in the opposite order to its host.
extern "C" [[gnu::visibility("default")]] int plugin_main(throng::World& world, throng::Entity entity) {
  world.get<Bounty>(entity).value += 10;
  world.query<Armour>().each([](Armour& armour) { armour.value += 100; });
  return world.has<State>(entity) ? 1 : 0;
}
