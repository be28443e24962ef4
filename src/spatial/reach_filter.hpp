#pragma once

#include "spatial/cell_layout.hpp"
#include "spatial/point_set.hpp"

#include <cstddef>
#include <cstdint>
#include <memory_resource>

namespace throng::detail {

/// Consecutive queries, as cubes that hold all they can touch.
struct QueryBlock {
  /// Small enough that a block's queries and scratch stay in the first-level cache.
  static constexpr std::size_t max_size = 1024;

  const Vec3* centres;
  const float* extents;
  std::size_t first_id;
  std::size_t size;

  /// As many centres that are worth prefetching.
  const Vec3* next_centres = centres;
};

/// Marks each cell from which a query could reach a point. A single look-up then rejects most queries.
///
/// Distant cells share keys, so this is a Bloom filter: a cell has two marks, both in one word.
struct ReachFilter {
  explicit ReachFilter(std::pmr::memory_resource* memory = persistent_memory()) : words(memory) {}

  /// Takes the memory, which `fill` then writes to from any thread.
  void prepare(const PointColumns& points, const CellLayout& grid_layout);

  /// The cells are the grid's, or half as wide if so many queries repay the further marks.
  void fill(const PointColumns& points, std::size_t queries);

  /// Lists the queries of a block that might match a point or one of the giants. Returns how many.
  std::size_t sift(const QueryBlock& block, const PointColumns& giants, Located* survivors) const;

  /// Of `count` consecutive keys in one word. Counted from the top, so that a shift to the left makes a mark the sign.
  static std::uint32_t marks_of(std::uint32_t wide_key, std::uint32_t count) {
    constexpr std::uint32_t top = 0x8000'0000;
    return (~0U << (32 - count) >> (wide_key % 32)) | (top >> (wide_key >> 27U));
  }

  CellLayout layout;
  CellKeys keys;

  /// The marks of key k are in word k / 32.
  Buffer<std::uint32_t> words;
};

}  // namespace throng::detail
