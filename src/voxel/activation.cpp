#include <throng/voxel/activation.hpp>

#include "core/misuse.hpp"
#include "voxel/directory.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace throng {
namespace detail::voxel {
namespace {

struct RankedChunk {
  double rank;
  Int3 chunk;
};

/// Squared. NaN if no viewer is finite.
double distance_to_viewers(Int3 chunk, StridedSpan<Vec3> viewers) {
  double least = std::numeric_limits<double>::quiet_NaN();
  for (std::size_t i = 0; i < viewers.size(); ++i) {
    double squared = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double past_middle = std::abs(viewers[i][axis] - (chunk[axis] + 0.5) * chunk_side);
      const double gap = std::max(past_middle - chunk_side / 2.0, 0.0);
      squared += gap * gap;
    }
    if (std::isfinite(squared) && !(least <= squared)) least = squared;
  }
  return least;
}

/// Appends the chunks of the lowest ranks, in their order. Returns whether that was all of them.
bool take_lowest(std::vector<RankedChunk>& ranked, std::size_t budget, std::vector<Int3>& taken) {
  const auto last = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(budget, ranked.size()));
  std::partial_sort(ranked.begin(), last, ranked.end(), [](const RankedChunk& a, const RankedChunk& b) {
    return a.rank != b.rank ? a.rank < b.rank : comes_before(a.chunk, b.chunk);
  });
  for (auto entry = ranked.begin(); entry != last; ++entry) taken.push_back(entry->chunk);
  return last == ranked.end();
}

}  // namespace
}  // namespace detail::voxel

using namespace detail::voxel;

void ChunkActivation::set_options(const ActivationOptions& options) {
  if (!(options.radius >= 0 && options.margin >= 0)) {
    detail::misuse("a ChunkActivation has radius {} and margin {}. Make both at least 0.", options.radius,
                   options.margin);
  }
  options_ = options;
}

void ChunkActivation::update(const VoxelWorld& world, StridedSpan<Vec3> viewers) {
  // Only the active chunks and those near a viewer matter, however large the world is.
  std::vector<Int3> chunks;
  std::ranges::copy_if(active_, std::back_inserter(chunks), [&](Int3 chunk) { return world.has_chunk(chunk); });
  for (std::size_t i = 0; i < viewers.size(); ++i) {
    const Vec3 reach = (glm::abs(viewers[i]) + options_.radius) * 0x1p-20F + (options_.radius + 1);
    for (const Int3 chunk : WorldAccess::read(world).chunks_in(CellBox::overlapping(Box::around(viewers[i], reach)))) {
      if (!is_active(chunk)) chunks.push_back(chunk);
    }
  }
  sort_chunks(chunks);
  update(chunks, viewers);
}

void ChunkActivation::update(std::span<const Int3> chunks, StridedSpan<Vec3> viewers) {
  if (!std::ranges::is_sorted(chunks, comes_before)) {
    detail::misuse("a ChunkActivation was given chunks out of order. Sort them by comes_before.");
  }
  const double near = options_.radius;
  const double far = near + options_.margin;
  std::vector<RankedChunk> coming;
  std::vector<RankedChunk> going;
  for (const Int3 chunk : chunks) {
    const double squared = distance_to_viewers(chunk, viewers);
    if (!is_active(chunk)) {
      if (squared <= near * near) coming.push_back({squared, chunk});
    } else if (!(squared <= far * far)) {
      going.push_back({std::isnan(squared) ? 0 : -squared, chunk});
    }
  }

  activated_.clear();
  deactivated_.clear();
  std::ranges::set_difference(active_, chunks, std::back_inserter(deactivated_), comes_before);
  const bool all_came = take_lowest(coming, options_.budget, activated_);
  const bool all_went = take_lowest(going, options_.budget, deactivated_);
  is_settled_ = all_came && all_went;

  std::vector<Int3> gone = deactivated_;
  sort_chunks(gone);
  std::erase_if(active_, [&](Int3 chunk) { return place_of(gone, chunk) != gone.size(); });
  active_.insert(active_.end(), activated_.begin(), activated_.end());
  sort_chunks(active_);
}

bool ChunkActivation::is_active(Int3 chunk) const { return place_of(active_, chunk) != active_.size(); }

}  // namespace throng
