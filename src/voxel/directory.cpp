#include "voxel/directory.hpp"

#include "core/misuse.hpp"

#include <algorithm>

namespace throng::detail::voxel {

std::vector<Int3> Directory::chunks_in(const CellBox& cells) const {
  std::vector<Int3> found;
  if (cells.empty()) return found;
  const CellBox wanted = chunks_of(cells).intersection(reach_);
  if (wanted.empty()) return found;
  if (volume_of(wanted) < static_cast<double>(chunks_.size())) {
    for_each_chunk_in(wanted, [&](Int3 chunk) {
      if (find(chunk) != nullptr) found.push_back(chunk);
    });
  } else {
    for (const auto& [chunk, contents] : entries()) {
      if (wanted.contains(chunk)) found.push_back(chunk);
    }
  }
  return found;
}

void Directory::put(Int3 chunk, SharedChunk contents) {
  std::pair<Int3, SharedChunk>& entry = take_out_of_count(chunk);
  entry.second = std::move(contents);
  count_or_erase(entry);
}

std::pair<Int3, SharedChunk>& Directory::take_out_of_count(Int3 chunk) {
  if (chunks_.size() == max_voxel_chunks && find(chunk) == nullptr) {
    misuse("a VoxelWorld holds at most {} chunks. Remove some blocks first.", max_voxel_chunks);
  }
  const auto [entry, is_new] = chunks_.try_emplace(chunk, chunk, SharedChunk());
  if (is_new) {
    reach_.add({chunk, chunk});
  } else {
    block_count_ -= entry->second.get()->block_count();
  }
  return *entry;
}

void Directory::count_or_erase(std::pair<Int3, SharedChunk>& entry) {
  const std::uint32_t count = entry.second.get() != nullptr ? entry.second.get()->block_count() : 0;
  block_count_ += count;
  if (count == 0) chunks_.erase(&entry);
}

const Directory& WorldAccess::read(const VoxelWorld& world) {
  static const Directory empty;
  return world.directory_.get() != nullptr ? *world.directory_.get() : empty;
}

void sort_chunks(std::vector<Int3>& chunks) {
  const auto order = [](Int3 a, Int3 b) { return comes_before(a, b); };
  if (!std::ranges::is_sorted(chunks, order)) std::ranges::sort(chunks, order);
  chunks.erase(std::ranges::unique(chunks).begin(), chunks.end());
}

std::size_t place_of(std::span<const Int3> sorted, Int3 chunk) {
  const auto found = std::ranges::lower_bound(sorted, chunk, [](Int3 a, Int3 b) { return comes_before(a, b); });
  return found != sorted.end() && *found == chunk ? static_cast<std::size_t>(found - sorted.begin()) : sorted.size();
}

}  // namespace throng::detail::voxel
