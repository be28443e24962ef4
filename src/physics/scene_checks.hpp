// Finds the mistakes in a scene's physics, and names the field that is wrong. Some would be a `PhysicsFault` at run
// time. The rest would be simulated without one, but not as their author meant.
#pragma once

#include <throng/core/error.hpp>
#include <throng/physics/joint.hpp>
#include <throng/scene/bakers.hpp>

namespace throng::detail::physics {

/// Checks a joint's own fields as a scene wrote them. It does not look at the two ends.
[[nodiscard]] Result<void> check_authored_joint(const Joint& joint);

/// Adds the baking system that checks every collider, body, character and joint.
void add_scene_checks(Bakers& bakers);

}  // namespace throng::detail::physics
