// Moves the world-space fields of the physics' components with a scene that is spawned at an offset or a rotation.
#pragma once

#include <throng/physics/body.hpp>
#include <throng/physics/character.hpp>
#include <throng/physics/joint.hpp>

namespace throng::detail::physics {

void transform_body(RigidBody& body, const RigidTransform& instance);
void transform_joint(Joint& joint, const RigidTransform& instance);
void transform_character(Character& character, const RigidTransform& instance);

}  // namespace throng::detail::physics
