// The caches and buffers that the physics keeps from step to step. `ColliderIndex` owns them.
#pragma once

#include <throng/physics/collider_index.hpp>

#include "physics/broad_phase/proxy_table.hpp"
#include "physics/continuous/continuous_collision.hpp"
#include "physics/events/triggers.hpp"
#include "physics/followers.hpp"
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
  nested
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
  Followers followers;

  std::vector<SolverBody> bodies;
  bool has_kinematic_body = false;

  // These are indexed by body index.
  std::vector<BodyState> end_states;
  std::vector<PoseUpdate> pose_updates;
  std::vector<Activity> activities;

  std::vector<JointLink> joints;

  static Workspace& of(ColliderIndex& index) {
    if (index.workspace_ == nullptr) index.workspace_ = std::make_unique<Workspace>();
    return *index.workspace_;
  }
};

}  // namespace throng::detail::physics
