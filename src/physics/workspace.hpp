#pragma once

#include <throng/physics/collider_index.hpp>

#include "physics/collision.hpp"
#include "physics/proxy_table.hpp"
#include "physics/sleep.hpp"
#include "physics/solver.hpp"
#include "physics/ties.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace throng::detail::physics {

/// Where a body ends its step, in the world and within its parent.
struct Move {
  RigidTransform pose;
  RigidTransform local;
  bool happens;

  /// For a dynamic body, its `bodies_above`.
  std::uint32_t nesting;
};

/// All that the physics derives from the world, and its scratch memory. A fresh one gives the same results.
struct Workspace {
  ProxyTable table;
  Ties ties;
  Sleep sleep;
  Collision collision;
  Solver solver;

  std::vector<Mover> movers;
  std::vector<std::uint32_t> movers_by_slot;
  std::vector<Move> moves;
  std::vector<std::uint8_t> is_tired;
  std::vector<JointLink> joints;

  static Workspace& of(ColliderIndex& index) {
    if (index.workspace_ == nullptr) index.workspace_ = std::make_unique<Workspace>();
    return *index.workspace_;
  }
};

}  // namespace throng::detail::physics
