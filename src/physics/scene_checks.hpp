// Finds the mistakes in a scene's physics, and names the field that is wrong. Some would be a `PhysicsFault` at run
// time. The rest would be simulated without one, but not as their author meant.
#pragma once

#include <throng/core/error.hpp>
#include <throng/physics/ragdoll.hpp>
#include <throng/scene/bakers.hpp>

namespace throng::detail::physics {

/// Checks the joint of a bone that is not the root, as a scene wrote it.
[[nodiscard]] Result<void> check_authored_bone(const Bone& bone);

/// Adds the baking system that checks every collider, body, character and joint.
void add_scene_checks(Bakers& bakers);

}  // namespace throng::detail::physics
