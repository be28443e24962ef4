// How far a client's prediction of a body may be off before the client corrects it.
#pragma once

#include <throng/physics/body.hpp>
#include <throng/physics/character.hpp>
#include <throng/physics/joint.hpp>
#include <throng/transform/transform.hpp>

#include "ecs/internal/replication_resources.hpp"

namespace throng::detail::physics {

/// Returns tolerances for all that a step writes. They are too small to see, and well above the error that a body in
/// steady contact has for lack of the server's warm-start forces.
inline PredictionTolerances prediction_tolerances() {
  constexpr float distance = 1e-3F;
  constexpr float angle = 2e-3F;
  constexpr float speed = 0.03F;
  constexpr float spin = 0.05F;

  // Several contacts and joints can share a load in many ways. An error that matters shows in the velocities.
  constexpr float load = unlimited;

  const TypeInfo* local = &type_of<LocalTransform>();
  const TypeInfo* world = &type_of<WorldTransform>();
  const TypeInfo* body = &type_of<RigidBody>();
  const TypeInfo* joint = &type_of<Joint>();
  const TypeInfo* character = &type_of<Character>();
  return {.inexact_types = {body, joint, character},
          .tolerances = {{local, "position", distance},
                         {local, "rotation", angle / 2},
                         {world, "position", distance},
                         {world, "x_axis", angle},
                         {world, "y_axis", angle},
                         {world, "z_axis", angle},
                         {body, "velocity", speed},
                         {body, "angular_velocity", spin},
                         {body, "force", load},
                         {body, "impulse", load},
                         {joint, "position", angle},
                         {joint, "force", load},
                         {joint, "torque", load},
                         {character, "velocity", speed},
                         {character, "ground_velocity", speed},
                         {character, "ground_normal", angle},
                         {character, "foothold", distance},
                         {character, "ground_pose", distance}}};
}

}  // namespace throng::detail::physics
