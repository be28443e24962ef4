#pragma once

#include <throng/ecs/detail/system_descriptor.hpp>

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace throng::detail {

/// A need of one system and a need of an earlier one that touch the same type, at least one of them writing.
/// Two resources always conflict. Two queries do only in a world where they share an archetype.
struct Conflict {
  std::size_t earlier_system;
  std::size_t earlier_need;
  std::size_t own_need;
};

struct PlannedSystem {
  std::string name;
  SystemDescriptor descriptor;

  /// With systems since the last flush, in their order.
  std::vector<Conflict> conflicts;
};

/// What a schedule knows without a world.
struct SchedulePlan {
  void add(std::string_view name, SystemDescriptor descriptor);
  void flush();

  /// A deque, so that names keep their addresses.
  std::deque<PlannedSystem> systems;

  /// The number of systems before each flush.
  std::vector<std::size_t> flushes;
};

}  // namespace throng::detail
