// What the tests of the character controller share.
#pragma once

#include "physics/simulation.hpp"

namespace throng::test {

/// Spawns a character whose feet are at `position`.
inline Entity spawn_character(Simulation& sim, Vec3 position, const Character& settings = {}) {
  return sim.world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, settings,
                         LocalTransform{.position = position + Vec3(0, 0.91F, 0)});
}

inline Vec3 feet_of(const Simulation& sim, Entity character) { return sim.position(character) - Vec3(0, 0.91F, 0); }

inline bool is_grounded(const Simulation& sim, Entity character) {
  return sim.world.get<Character>(character).is_grounded();
}

inline testing::AssertionResult stays_grounded(Simulation& sim, Entity character, int steps) {
  for (int step = 0; step < steps; ++step) {
    sim.run(1);
    if (!is_grounded(sim, character)) return testing::AssertionFailure() << "it is in the air at step " << step;
  }
  return testing::AssertionSuccess();
}

}  // namespace throng::test
