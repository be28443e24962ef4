#pragma once

#include <throng/core/misuse.hpp>
#include <throng/ecs/entity.hpp>

#include <cstddef>
#include <span>

namespace throng {

/// An archetype's rows are grouped into chunks of this many. Threads never share a chunk.
inline constexpr std::size_t chunk_rows = 128;

/// Adjacent rows of one archetype, which a query visits in one loop.
struct Rows {
  /// One for each row.
  std::span<const Entity> entities;

  /// How many entities come before these in the query's order: where they go in an array of `count()` elements.
  std::size_t offset = 0;

  /// The number of rows.
  [[nodiscard]] std::size_t size() const { return entities.size(); }

  /// The part of such an array that belongs to these rows.
  template <class Range>
  [[nodiscard]] auto of(Range& array) const {
    const std::span whole(array);
    if (whole.size() < offset + size()) [[unlikely]] {
      report_misuse("Rows::of was given an array that is shorter than the query. Resize it to the query's count().");
    }
    return whole.subspan(offset, size());
  }
};

}  // namespace throng
