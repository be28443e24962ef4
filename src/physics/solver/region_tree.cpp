// Builds the region tree by median splits of a sample of points.
#include "physics/solver/region_tree.hpp"

#include "core/internal/assert.hpp"

#include <algorithm>
#include <bit>

namespace throng::detail::physics {
namespace {

/// Returns the median of values in no particular order. It bisects by counting, with each value that lies between the
/// bounds so far as the next pivot. Counting is vectorised, so this is several times quicker than `std::nth_element`.
float median_of(std::span<const float> values) {
  float low = -infinity;
  float high = infinity;
  for (const float pivot : values) {
    if (std::min(pivot - low, high - pivot) <= 0) continue;
    std::uint32_t below = 0;
    for (const float value : values) below += value < pivot ? 1U : 0U;
    (below <= values.size() / 2 ? low : high) = pivot;
  }
  return low;
}

}  // namespace

void RegionTree::build(std::uint32_t leaf_count, std::span<Vec3> sample) {
  THRONG_ASSERT(std::has_single_bit(leaf_count));
  leaf_count_ = leaf_count;
  if (children_done_.size() < leaf_count_) children_done_ = std::vector<Counter>(leaf_count_);
  splits_.resize(leaf_count_);
  split(1, sample);
}

/// Splits a region at the median of the sample's longest axis, where the fewest constraints are likely to cross.
void RegionTree::split(std::uint32_t region, std::span<Vec3> sample) {
  if (region >= leaf_count_) return;
  Box bounds;
  for (const Vec3 point : sample) bounds.add(point);
  const Vec3 size = bounds.size();
  const int axis = max_component(size) == size.x ? 0 : (max_component(size) == size.z ? 2 : 1);
  coordinates_.resize(sample.size());
  std::ranges::transform(sample, coordinates_.begin(), [axis](const Vec3& point) { return point[axis]; });
  const float position = median_of(coordinates_);
  splits_[region] = {axis, position};

  // Lomuto's partition scheme needs no branch.
  std::size_t lower_count = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    std::swap(sample[i], sample[lower_count]);
    lower_count += coordinates_[i] < position ? 1U : 0U;
  }
  split(2 * region, sample.first(lower_count));
  split(2 * region + 1, sample.subspan(lower_count));
}

}  // namespace throng::detail::physics
