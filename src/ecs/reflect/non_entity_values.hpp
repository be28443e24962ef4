// Lists the values of a world that belong to no entity, for hashing, diffing and verifying.
#pragma once

#include <throng/ecs/detail/type_info.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace throng::detail {

struct WorldState;

/// A resource, a simulation system's local, or a run of recent events. `bytes` points into the world.
struct NonEntityValues {
  /// What holds the value, such as `resource` or `system "spawn", local 1`. Together with the type, it is unique in its
  /// world.
  std::string owner;
  const TypeInfo* type;
  std::span<const std::byte> bytes;

  /// True for events, of which `bytes` may hold several.
  bool is_list = false;
};

/// The result is sorted by owner and then by the type's name. No entry is empty.
[[nodiscard]] std::vector<NonEntityValues> non_entity_values_of(const WorldState& world);

}  // namespace throng::detail
