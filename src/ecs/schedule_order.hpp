// Settles `before` and `after`.
#pragma once

#include "ecs/schedule_tree.hpp"

#include <span>
#include <vector>

namespace throng::detail {

struct Constraint {
  const ScheduleNode* earlier;
  const ScheduleNode* later;

  /// Whether the earlier one asked, with `before`. The one that asked is the one that moves.
  bool pulls_forward;
};

/// An unknown name is misuse.
[[nodiscard]] std::vector<Constraint> constraints_of(const ScheduleTree& tree);

/// A group's children, as near to the order of adding as the constraints allow. A cycle is misuse.
[[nodiscard]] std::vector<const ScheduleNode*> ordered_children(const ScheduleNode& group,
                                                                std::span<const Constraint> constraints);

}  // namespace throng::detail
