// Builds the region tree by median splits of a sample of points.
#include "physics/solver/region_tree.hpp"

#include "core/internal/assert.hpp"

#include <algorithm>
#include <bit>

namespace throng::detail::physics {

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
  const auto along = [axis](Vec3 point) { return point[axis]; };

  float position = 0;
  if (!sample.empty()) {
    const auto middle = sample.begin() + static_cast<std::ptrdiff_t>(sample.size() / 2);
    std::ranges::nth_element(sample, middle, {}, along);
    position = along(*middle);
  }
  splits_[region] = {axis, position};
  const std::span<Vec3> upper = std::ranges::partition(sample, [&](Vec3 point) { return along(point) < position; });
  split(2 * region, sample.first(sample.size() - upper.size()));
  split(2 * region + 1, upper);
}

}  // namespace throng::detail::physics
