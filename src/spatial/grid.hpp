#pragma once

#include <throng/jobs/options.hpp>

#include "spatial/cell_layout.hpp"
#include "spatial/point_columns.hpp"

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>

namespace throng {
class Scheduler;
}

namespace throng::detail {

/// Points sorted by the key of their cell. A row of neighbouring cells is one contiguous run of points.
class Grid {
 public:
  /// From this many points on, a grid outgrows a core's own cache. It is then built, and best searched, part by part.
  static constexpr std::size_t large = std::size_t{1} << 15U;

  explicit Grid(std::pmr::memory_resource* memory = persistent_memory()) : points(memory), starts(memory) {}

  /// Takes the memory, which `fill` then writes to from any thread.
  void prepare(const PointColumns& source, const CellLayout& cell_layout);
  void fill(Scheduler& scheduler, const PointColumns& source);

  /// Writes the key of `item_at(i)`, a `Located`, for each i in `range`.
  template <class ItemAt>
  void find_keys(IndexRange range, const ItemAt& item_at, std::uint32_t* __restrict found) const {
    const CellLayout cells = layout;
    glm::vec<3, std::uint32_t> strides;
    strides[cells.axes[0]] = 1;
    strides[cells.axes[1]] = keys.row_stride;
    strides[cells.axes[2]] = keys.layer_stride;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const Vec3 at = item_at(i).position;
      *found++ = (cells.cell(at.x) * strides.x + cells.cell(at.y) * strides.y + cells.cell(at.z) * strides.z) & keys.mask;
    }
  }

  CellLayout layout;
  CellKeys keys;
  PointColumns points;

  /// The points with key k are those from `starts[k]` up to `starts[k + 1]`. One more entry, far too large, makes a
  /// pair of cells that wraps around the table look crowded.
  Buffer<std::uint32_t> starts;

 private:
  template <class PointAt>
  void sort_part(const PointColumns& source, IndexRange key_range, IndexRange places, const PointAt& point_at);
};

}  // namespace throng::detail
