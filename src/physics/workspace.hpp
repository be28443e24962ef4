// The caches and buffers that the physics keeps from step to step. `ColliderIndex` owns them.
#pragma once

#include <throng/physics/collider_index.hpp>

#include "physics/broad_phase/proxy_table.hpp"
#include "physics/continuous/continuous_collision.hpp"
#include "physics/events/triggers.hpp"
#include "physics/islands/islands.hpp"
#include "physics/islands/sleep.hpp"
#include "physics/joints/joint_edges.hpp"
#include "physics/narrow_phase/narrow_phase.hpp"
#include "physics/solver/solver.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace throng::detail::physics {

/// How the end of a step gives a body its new pose.
enum class PoseUpdate : std::uint8_t {
  none,

  /// The pose of its end state is its new local transform, and that of its proxy.
  root,

  /// The pose is its new local transform, from which its proxy is read again: it has a parent, or has left the world.
  reread,

  /// A dynamic body with other bodies among its ancestors is placed after them.
  nested,

  /// Its transform is not written, but its proxy is read again: it is animated or carried.
  proxy_only
};

/// A collider that a kinematic ancestor carries in this step (carried_colliders.hpp).
struct CarriedCollider {
  std::uint32_t slot;

  // The velocities that its ancestors give it, and those of its own `RigidBody`.
  Vec3 velocity{0};
  Vec3 angular_velocity{0};
  Vec3 own_velocity{0};
  Vec3 own_angular_velocity{0};
};

/// Everything that the physics derives from the world, and its scratch memory. None of it is simulation state: a new
/// workspace gives the same results.
struct Workspace {
  ProxyTable table;
  JointEdges joint_edges;
  IslandBuilder islands;
  Sleep sleep;
  NarrowPhase narrow_phase;
  Solver solver;
  ContinuousCollision continuous;
  Triggers triggers;

  std::vector<SolverBody> bodies;

  // These are indexed by body index.
  std::vector<BodyState> end_states;
  std::vector<PoseUpdate> pose_updates;
  std::vector<Activity> activities;

  std::vector<CarriedCollider> carried;
  std::vector<JointLink> joints;

  static Workspace& of(ColliderIndex& index) {
    if (index.workspace_ == nullptr) index.workspace_ = std::make_unique<Workspace>();
    return *index.workspace_;
  }
};

}  // namespace throng::detail::physics
