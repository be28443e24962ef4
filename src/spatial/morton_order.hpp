#pragma once

#include <throng/core/geometry.hpp>

#include "spatial/point_columns.hpp"

#include <cstddef>
#include <cstdint>
#include <span>

namespace throng {
class Scheduler;
}

namespace throng::detail {

class Workspace;

[[nodiscard]] Box bounds_of(std::span<const Located> items);

/// Sorts finite positions along a Z curve, a few bits at a time. Each step is fitted to the bounds of the positions
/// that it sorts, so outliers and dense knots do not spoil the order. Threads may work on separate ranges.
class MortonOrder {
 public:
  MortonOrder(Scheduler& scheduler, std::span<Located> items, Workspace& workspace);

  /// Gives the items from `begin` up to `end` new codes, and sorts them by those, stably. The first and the last
  /// code then differ, unless all the positions are identical: then nothing changes and the result is false.
  [[nodiscard]] bool refine(std::size_t begin, std::size_t end) const;

  /// Refines until at most `run` items share a code, unless they are identical.
  void sort(std::size_t begin, std::size_t end, std::size_t run) const;

  [[nodiscard]] std::span<const Located> items() const { return items_; }
  [[nodiscard]] std::span<const std::uint16_t> codes() const { return codes_; }

 private:
  [[nodiscard]] bool refine_alone(std::size_t begin, std::size_t end) const;
  [[nodiscard]] bool refine_together(std::size_t begin, std::size_t end) const;

  Scheduler& scheduler_;
  std::span<Located> items_;
  std::span<Located> spare_;
  std::span<std::uint16_t> codes_;
};

}  // namespace throng::detail
