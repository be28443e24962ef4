#include "physics/regions.hpp"

#include <algorithm>
#include <bit>

namespace throng::detail::physics {

void Regions::divide(Scheduler& scheduler, std::span<const Mover> movers) {
  // Smaller leaves would leave too many lanes empty, and too many constraints to the regions above them.
  constexpr std::size_t least_movers_per_leaf = 256;
  constexpr std::size_t most_leaves = 1024;
  constexpr std::size_t samples_per_leaf = 48;
  leaves_ = static_cast<std::uint32_t>(
      std::bit_floor(std::clamp<std::size_t>(movers.size() / least_movers_per_leaf, 1, most_leaves)));
  if (halves_done_.size() < leaves_) halves_done_ = std::vector<Counter>(leaves_);
  cuts_.resize(leaves_);

  // Steps of the golden ratio do not fall in with the rows of a lattice, as equal steps would.
  sample_.resize(leaves_ > 1 ? leaves_ * samples_per_leaf : 0);
  for (std::size_t i = 0; i < sample_.size(); ++i)
    sample_[i] = movers[static_cast<std::uint32_t>(i * 0x9E37'79B9U) * movers.size() >> 32U].centre;
  cut(1, sample_);

  leaf_of_.resize(movers.size());
  scheduler.run_parallel({.name = "divide bodies", .count = movers.size(), .batch = 1024}, [&](IndexRange range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      std::uint32_t region = 1;
      while (region < leaves_)
        region = 2 * region + (movers[i].centre[cuts_[region].axis] >= cuts_[region].position ? 1 : 0);
      leaf_of_[i] = static_cast<std::uint16_t>(region);
    }
  });
}

/// At the median, across the axis along which the sample is longest. That is where the fewest constraints cross.
void Regions::cut(std::uint32_t region, std::span<Vec3> sample) {
  if (region >= leaves_) return;
  Box bounds;
  for (const Vec3 point : sample) bounds.add(point);
  const Vec3 size = bounds.size();
  const int axis = most_of(size) == size.x ? 0 : (most_of(size) == size.z ? 2 : 1);
  const auto along = [axis](Vec3 point) { return point[axis]; };

  float position = 0;
  if (!sample.empty()) {
    const auto middle = sample.begin() + static_cast<std::ptrdiff_t>(sample.size() / 2);
    std::ranges::nth_element(sample, middle, {}, along);
    position = along(*middle);
  }
  cuts_[region] = {axis, position};
  const std::span<Vec3> upper = std::ranges::partition(sample, [&](Vec3 point) { return along(point) < position; });
  cut(2 * region, sample.first(sample.size() - upper.size()));
  cut(2 * region + 1, upper);
}

}  // namespace throng::detail::physics
