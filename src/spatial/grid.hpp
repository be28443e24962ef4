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

  /// Writes the key of each item. Both arrays have room up to a multiple of eight.
  void find_keys(std::span<const Located> items, std::uint32_t* found) const;

  CellLayout layout;
  CellKeys keys;
  PointColumns points;

  /// The points with key k are those from `starts[k]` up to `starts[k + 1]`. One more entry, far too large, makes a
  /// pair of cells that wraps around the table look crowded.
  Buffer<std::uint32_t> starts;

 private:
  void fill_at_once(const PointColumns& source);
  void fill_by_parts(Scheduler& scheduler, const PointColumns& source);
  void sort_part(const PointColumns& source, IndexRange key_range, std::span<const Located> items,
                 std::size_t first_place);
};

}  // namespace throng::detail
