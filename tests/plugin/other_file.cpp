#include "types.hpp"

namespace {
struct State {
  int value;
};
}  // namespace

std::size_t add_other_files_state(throng::World& world, throng::Entity entity) {
  world.add(entity, State{-1});
  return world.query<State>().count();
}
