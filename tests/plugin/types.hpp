#pragma once

#include <throng/ecs.hpp>

struct Armour {
  int value;
};
struct Bounty {
  int value;
};

/// Adds that file's own `State`, and returns how many entities have one.
std::size_t add_other_files_state(throng::World& world, throng::Entity entity);
