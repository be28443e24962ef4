#pragma once

#include <throng/ecs/entity.hpp>

#include <cstddef>
#include <span>

namespace throng {

/// An archetype's rows are grouped into chunks of this many. Threads never share a chunk.
inline constexpr std::size_t chunk_rows = 128;

/// One or more adjacent chunks of one archetype, which a query visits in one loop.
struct Rows {
  std::span<const Entity> entities;

  /// How many entities come before these in the query's order: where they go in an array of `count()` elements.
  std::size_t offset = 0;

  [[nodiscard]] std::size_t size() const { return entities.size(); }
};

}  // namespace throng
