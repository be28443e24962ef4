#pragma once

#include <throng/spatial.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace samples::bullets {

class NearestSoFar;

/// The grid that games write by hand: square cells of 10 m on the ground, in a flat open-addressing table.
/// A query looks at the 3 x 3 cells around it, or at more if its radius needs them.
///
/// As the "bit grid", it first tests one occupancy bit for each cell, and so skips the table for most empty ones.
class HashGrid {
 public:
  void build(std::span<const throng::Vec3> targets, bool with_occupancy_bits);

  /// Answers the queries in `range`.
  void nearest_within(throng::StridedSpan<throng::Vec3> queries, throng::StridedSpan<float> radii,
                      std::span<std::uint32_t> hits, throng::IndexRange range) const;

 private:
  struct Cell {
    std::uint32_t x;
    std::uint32_t z;

    friend bool operator==(Cell, Cell) = default;
  };

  /// A cell's targets are `count` consecutive entries. A slot with none is free.
  struct Slot {
    Cell cell;
    std::uint32_t first;
    std::uint32_t count;
  };

  struct Entry {
    throng::Vec3 position;
    std::uint32_t index;
  };

  static Cell cell_of(throng::Vec3 position);
  [[nodiscard]] std::size_t slot_of(Cell cell) const;
  [[nodiscard]] bool may_be_occupied(Cell cell) const;
  void search_cell(Cell cell, NearestSoFar& nearest) const;
  void search_far(throng::Vec3 query, float radius, NearestSoFar& nearest) const;

  template <bool WithBits>
  [[nodiscard]] std::uint32_t search(throng::Vec3 query, float radius) const;

  std::vector<Slot> slots_;
  int slot_shift_ = 0;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slot_of_target_;

  /// Empty for the plain hash grid.
  std::vector<std::uint64_t> occupancy_;
};

}  // namespace samples::bullets
