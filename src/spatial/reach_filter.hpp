#pragma once

#include "spatial/cell_layout.hpp"
#include "spatial/point_columns.hpp"

#include <cstdint>

namespace throng::detail {

/// Marks each cell from which a query could reach a point. A single look-up then rejects most queries.
///
/// Distant cells share keys, so this is a Bloom filter: a cell has two marks, both in one word.
struct ReachFilter {
  void build(const PointColumns& points, const CellLayout& layout);

  /// Counted from the top, so that a shift to the left makes either the sign.
  static std::uint32_t marks_of(std::uint32_t wide_key) {
    constexpr std::uint32_t top = 0x8000'0000;
    return (top >> (wide_key % 32)) | (top >> (wide_key >> 27U));
  }

  CellKeys keys;

  /// The marks of key k are in word k / 32.
  Buffer<std::uint32_t> words;
};

}  // namespace throng::detail
