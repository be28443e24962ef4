// For looking at a simulation between runs.
#pragma once

#include <throng/scene/debug_draw.hpp>

#include <cstddef>

namespace throng {

class World;

/// As of the last step.
struct PhysicsStats {
  /// Of those with a `RigidBody`.
  std::size_t awake_bodies = 0;
  std::size_t sleeping_bodies = 0;

  /// Patches of up to four points at which awake bodies touch, or nearly do.
  std::size_t contacts = 0;

  /// The deepest overlap among them, in metres.
  float penetration = 0;
};

/// It looks at every body.
[[nodiscard]] PhysicsStats physics_stats(const World& world);

/// What `draw_physics` draws.
struct PhysicsDrawOptions {
  /// Static ones are grey, kinematic ones blue, dynamic ones green or, asleep, brown, and triggers yellow. Of voxels,
  /// it draws only a box.
  bool colliders = true;

  /// Each point of awake bodies, with its normal.
  bool contacts = true;

  /// Each at its anchor.
  bool joints = true;
};

/// Adds the outlines of the last step to `draw`.
void draw_physics(const World& world, const DebugDraw& draw, const PhysicsDrawOptions& what = {});

}  // namespace throng
