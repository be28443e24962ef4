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

/// A body's new pose, in world space and relative to its parent.
struct PoseUpdate {
  RigidTransform pose;
  RigidTransform local;
  bool has_moved;

  /// For a dynamic body, the number of its ancestors that are bodies.
  std::uint32_t body_ancestors;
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

  /// The body index of each awake proxy's slot.
  std::vector<std::uint32_t> body_indices_by_slot;

  // These are indexed by body index.
  std::vector<BodyState> end_states;
  std::vector<PoseUpdate> pose_updates;
  std::vector<std::uint8_t> is_resting;
  std::vector<JointLink> joints;

  static Workspace& of(ColliderIndex& index) {
    if (index.workspace_ == nullptr) index.workspace_ = std::make_unique<Workspace>();
    return *index.workspace_;
  }
};

}  // namespace throng::detail::physics
