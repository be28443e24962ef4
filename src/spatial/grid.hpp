#pragma once

#include <throng/jobs/options.hpp>

#include "spatial/cell_layout.hpp"
#include "spatial/point_columns.hpp"

#include <cstdint>

namespace throng {
class Scheduler;
}

namespace throng::detail {

/// Points sorted by the key of their cell. A row of neighbouring cells is one contiguous run of points.
class Grid {
 public:
  void build(Scheduler& scheduler, const PointColumns& source, const CellLayout& cell_layout);

  CellLayout layout;
  CellKeys keys;
  PointColumns points;

  /// The points with key k are those from `starts[k]` up to `starts[k + 1]`.
  Buffer<std::uint32_t> starts;

 private:
  template <class SourceOf>
  void sort_part(const PointColumns& source, IndexRange key_range, IndexRange places, const SourceOf& source_of);

  Buffer<std::uint32_t> point_keys_;
  Buffer<std::uint32_t> by_part_;
};

}  // namespace throng::detail
