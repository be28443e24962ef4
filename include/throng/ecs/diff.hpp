#pragma once

#include <throng/ecs/entity.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace throng {

class World;

/// One value in which two worlds differ.
struct Difference {
  /// Null unless it is in an entity.
  Entity entity;

  /// What holds the value, such as `entity 7 (generation 1)`, `resource`, `events` or `system "spawn"`.
  std::string owner;

  /// The type's name. Empty if it is in the owner itself, such as an entity that only one world has.
  std::string component;

  /// The path within the component, such as `parts[1].weight`. It may be empty.
  std::string field;

  /// The value in each world, as text.
  std::string first;
  std::string second;

  /// All of it, in one line.
  [[nodiscard]] std::string text() const;
};

/// For `diff`.
struct DiffOptions {
  /// It stops after so many.
  std::size_t max_differences = 100;
};

/// Compares what `World::hash` covers: the entities by index, then events, resources and locals. If those are equal, it
/// compares the order of the entities and the ids that come next. Numbers are compared by their bits.
[[nodiscard]] std::vector<Difference> diff(const World& first, const World& second, const DiffOptions& options = {});

}  // namespace throng
