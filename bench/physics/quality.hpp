// Measures how well an engine has simulated a scene. Only the poses of its bodies are read, so that every engine is
// measured in the same way. All results are in metres.
#pragma once

#include "engine.hpp"

namespace bench::physics {

/// Returns the deepest penetration, by the contacts that Throng finds in a step too short to move anything.
[[nodiscard]] float deepest_penetration(const Engine& engine, const Scene& scene);

/// Returns the furthest that any body has moved horizontally from its start.
[[nodiscard]] float furthest_drift(const Engine& engine, const Scene& scene);

/// Returns the greatest distance between the two ends' anchors of any joint.
[[nodiscard]] float widest_joint_gap(const Engine& engine, const Scene& scene);

/// Returns the number of bodies that have fallen through the ground or off its edge, or whose position is not finite.
[[nodiscard]] std::uint32_t count_lost_bodies(const Engine& engine, const Scene& scene);

}  // namespace bench::physics
