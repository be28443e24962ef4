// Simulation islands: the connected components of the graph whose nodes are the awake bodies, and whose edges are their
// contacts and joints. Static colliders connect nothing. Islands serve only for sleeping (sleep.hpp), since the solver
// is parallelised by regions instead.
//
// They are not kept between steps, but found by union-find whenever some body is resting. See Erin Catto, "Simulation
// Islands" (2023), for this and the alternatives.
#pragma once

#include "physics/solver/constraint_graph.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// The islands in which every body has rested long enough to sleep.
struct RestingIslands {
  /// The proxy slots of their bodies, in the order of the body indices.
  std::vector<std::uint32_t> slots;

  /// The island of each of those, which is identified by the highest body index in it.
  std::vector<std::uint32_t> islands;
};

/// How a body takes part in sleeping.
enum class Activity : std::uint8_t {
  /// It keeps its whole island awake.
  moving,

  /// It has rested long enough to sleep.
  resting,

  /// A character never sleeps, but its contacts connect nothing: to a sleeping island it is like a static collider.
  character
};

/// Finds the resting islands. It keeps only its memory from one step to the next.
class IslandBuilder {
 public:
  /// `activities` is indexed by body index.
  [[nodiscard]] RestingIslands find_resting(const Constraints& constraints, std::span<const Activity> activities);

 private:
  /// The union-find forest, by body index.
  std::vector<std::uint32_t> parents_;
};

/// Verifies, by an independent flood fill, that `resting` lists exactly the islands whose bodies are all resting.
void validate_islands(const RestingIslands& resting, const Constraints& constraints,
                      std::span<const Activity> activities);

}  // namespace throng::detail::physics
