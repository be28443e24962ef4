#pragma once

#include <throng/jobs/detail/hash_table.hpp>
#include <throng/jobs/hash.hpp>
#include <throng/voxel/world.hpp>

#include "voxel/chunk.hpp"

#include <span>
#include <utility>
#include <vector>

namespace throng::detail::voxel {

using SharedChunk = CopyOnWrite<Chunk>;

template <class Value>
using ChunkTable = HashTable<Int3, std::pair<Int3, Value>, Hash<Int3>>;

/// The chunks of a world, each of which holds a block.
class Directory {
 public:
  Directory() : chunks_(persistent_memory()) {}
  Directory(const Directory& other)
      : chunks_(other.chunks_, persistent_memory()), block_count_(other.block_count_), reach_(other.reach_) {}

  /// Null if there is none.
  [[nodiscard]] const Chunk* find(Int3 chunk) const {
    const auto* entry = chunks_.find(chunk);
    return entry != nullptr ? entry->second.get() : nullptr;
  }

  /// In an order that depends on past edits.
  [[nodiscard]] std::span<const std::pair<Int3, SharedChunk>> entries() const { return chunks_.span(); }

  /// Those that reach into a box of cells, in no fixed order.
  [[nodiscard]] std::vector<Int3> chunks_in(const CellBox& cells) const;

  [[nodiscard]] std::uint64_t block_count() const { return block_count_; }

  /// Holds every chunk that there is or was.
  [[nodiscard]] const CellBox& reach() const { return reach_; }

  /// With an empty or null chunk, it removes the old one.
  void put(Int3 chunk, SharedChunk contents);

  /// Calls `edit(Chunk&)` on a chunk that is not shared, or on an empty one.
  template <class Edit>
  void edit(Int3 chunk, const Edit& edit) {
    std::pair<Int3, SharedChunk>& entry = take_out_of_count(chunk);
    edit(entry.second.edit());
    count_or_erase(entry);
  }

 private:
  std::pair<Int3, SharedChunk>& take_out_of_count(Int3 chunk);
  void count_or_erase(std::pair<Int3, SharedChunk>& entry);

  ChunkTable<SharedChunk> chunks_;
  std::uint64_t block_count_ = 0;
  CellBox reach_;
};

struct WorldAccess {
  static const Directory& read(const VoxelWorld& world);
  static Directory& edit(VoxelWorld& world) { return world.directory_.edit(); }
};

/// The chunks that hold some cells, which are not none.
inline CellBox chunks_of(const CellBox& cells) { return {chunk_of(cells.min), chunk_of(cells.max)}; }

/// As a double, which cannot overflow.
inline double volume_of(const CellBox& box) {
  const auto length = [&](int axis) { return static_cast<double>(box.max[axis]) - box.min[axis] + 1; };
  return box.empty() ? 0 : length(0) * length(1) * length(2);
}

/// The part of a box that lies in a chunk, in local cells. It may be empty.
inline CellBox local_part(const CellBox& cells, Int3 chunk) {
  const CellBox part = cells.intersection(CellBox::of_chunk(chunk));
  return part.empty() ? CellBox() : CellBox{local_cell(part.min), local_cell(part.max)};
}

/// In the order of `comes_before`.
template <class Visit>
void for_each_chunk_in(const CellBox& chunks, const Visit& visit) {
  for (int x = chunks.min.x; x <= chunks.max.x; ++x) {
    for (int y = chunks.min.y; y <= chunks.max.y; ++y) {
      for (int z = chunks.min.z; z <= chunks.max.z; ++z) visit(Int3(x, y, z));
    }
  }
}

/// Sorts into the order of `comes_before`, and drops repeats.
void sort_chunks(std::vector<Int3>& chunks);

/// The place of a chunk in a sorted list, or the list's size.
[[nodiscard]] std::size_t place_of(std::span<const Int3> sorted, Int3 chunk);

}  // namespace throng::detail::voxel
