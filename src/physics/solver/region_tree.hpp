// The spatial partition that lets the solver use many threads and still give the same bits.
#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/math.hpp"

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace throng::detail::physics {

/// A k-d tree that splits space into leaves with about equal amounts of work. A constraint belongs to the smallest
/// region that contains both of its bodies, so two regions can be solved in parallel unless one contains the other.
///
/// Region 1 is the root, and the children of region r are 2r and 2r + 1. The tree does not depend on the number of
/// threads.
class RegionTree {
 public:
  /// Builds a tree with a power of two of leaves, which hold about equally many of the sample's points. The sample must
  /// be in no spatial order, and is reordered.
  void build(std::uint32_t leaf_count, std::span<Vec3> sample);

  /// The number of leaves, a power of two. The leaves are the regions from this number up to, but not including, twice
  /// it.
  [[nodiscard]] std::uint32_t leaf_count() const { return leaf_count_; }

  [[nodiscard]] std::uint32_t leaf_of(Vec3 point) const {
    std::uint32_t region = 1;
    while (region < leaf_count_)
      region = 2 * region + (point[splits_[region].axis] >= splits_[region].position ? 1 : 0);
    return region;
  }

  /// Returns the lowest common ancestor of two leaves. 0 stands for a body that is in no leaf, which fits any region.
  [[nodiscard]] static std::uint32_t common_region(std::uint32_t one, std::uint32_t other) {
    return one == 0 || other == 0 ? one | other : one >> static_cast<unsigned>(std::bit_width(one ^ other));
  }

  /// Calls `visit(region)` in parallel for every region, each after both of its children. Whichever thread finishes the
  /// second child goes on with the parent, so no thread waits.
  template <class Visit>
  void for_each_bottom_up(Scheduler& scheduler, std::string_view name, const Visit& visit) {
    scheduler.run_parallel({.name = name, .count = leaf_count_, .batch = 1}, [&](IndexRange range) {
      for (auto region = static_cast<std::uint32_t>(leaf_count_ + range.begin); region != 0; region /= 2) {
        visit(region);
        if (region != 1 && children_done_[region / 2].count.fetch_add(1, std::memory_order_acq_rel) % 2 == 0) return;
      }
    });
  }

 private:
  struct Split {
    int axis = 0;
    float position = 0;
  };
  struct alignas(64) Counter {
    std::atomic<std::uint32_t> count{0};
  };

  void split(std::uint32_t region, std::span<Vec3> sample);

  std::uint32_t leaf_count_ = 1;
  std::vector<Split> splits_;

  /// Scratch memory: the points of a region along its axis.
  std::vector<float> coordinates_;

  /// For each inner region, the number of its children that have finished. It is even between traversals.
  std::vector<Counter> children_done_;
};

}  // namespace throng::detail::physics
