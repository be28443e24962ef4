// The kinematic character controller.
//
// A character is a capsule that moves by shape casts ("collide and slide") and not by the solver. In each step it
// follows its ground or falls, resolves penetration, walks along slopes and up steps, and then snaps to the ground. The
// solver sees it as a kinematic body that moves with its ground, and it pushes dynamic bodies through their components.
#pragma once

#include <throng/physics/character.hpp>

#include "physics/character/character_mover.hpp"
#include "physics/character/ground_load.hpp"
#include "physics/narrow_phase/scratch.hpp"

#include <optional>
#include <vector>

namespace throng::detail::physics {

/// The push or the weight that a character applies to a dynamic body in the next step.
struct CharacterPush {
  Entity body;

  /// An impulse in kg m/s, and a force in newtons.
  Vec3 impulse;
  Vec3 force{0};

  /// Where they act, relative to the body's position. Without it, the impulse goes through the centre of mass.
  std::optional<Vec3> offset = {};
};

/// Temporary lists that one thread reuses from character to character.
struct CharacterScratch {
  Scratch queries;
  std::vector<const Proxy*> obstacles;
  CharacterMover::Storage mover;
};

/// Moves a character through one step, and returns its new position. It updates `character` and appends to `pushes`,
/// but changes no proxy, so characters can move in parallel.
[[nodiscard]] Vec3 move_character(Obstacles& obstacles, const Lookup<const RigidBody>& bodies, const GroundLoads& loads,
                                  Vec3 gravity, Character& character, CharacterMover::Storage& storage,
                                  std::vector<CharacterPush>& pushes);

/// Estimates how far `move_character` will move a character in this step, before the bodies have moved. The estimate
/// leaves out the motion of its parent, and whatever will push it. It is exactly 0 for one that stays where it is.
[[nodiscard]] Vec3 predict_move(Obstacles& obstacles, Vec3 gravity, const Character& character,
                                CharacterMover::Storage& storage);

}  // namespace throng::detail::physics
