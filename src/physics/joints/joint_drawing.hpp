// Debug drawing of a joint and its limits.
#pragma once

#include <throng/core/geometry.hpp>
#include <throng/physics/inspect.hpp>
#include <throng/physics/joint.hpp>

namespace throng::detail::physics {

/// Draws a joint whose two ends have these world-space poses: its anchors, its axis, its limits and its drive's target.
/// A joint that is not valid is left out.
void draw_joint(Joint joint, const RigidTransform& body, const RigidTransform& other, const DebugDraw& draw);

}  // namespace throng::detail::physics
