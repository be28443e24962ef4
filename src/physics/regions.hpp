#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/mover.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// Halves space again and again, into leaves with about equally many movers. A constraint belongs to the least region
/// that holds both its bodies, so regions that do not contain one another can be solved side by side.
///
/// Region 1 is everything, and the halves of region r are 2r and 2r + 1. The number of threads plays no part.
class Regions {
 public:
  void divide(Scheduler& scheduler, std::span<const Mover> movers);

  /// The leaves are the regions from this number up to twice it.
  [[nodiscard]] std::uint32_t leaves() const { return leaves_; }
  [[nodiscard]] std::uint32_t leaf_of(std::uint32_t mover) const { return leaf_of_[mover]; }

  /// For two leaves. 0 stands for no leaf at all.
  [[nodiscard]] static std::uint32_t common_region(std::uint32_t one, std::uint32_t other) {
    return one == 0 || other == 0 ? one | other : one >> static_cast<unsigned>(std::bit_width(one ^ other));
  }

  /// Calls `visit(region)` for each, after its halves. Whichever thread finishes the second half goes on with the
  /// whole.
  template <class Visit>
  void upward(Scheduler& scheduler, std::string_view name, const Visit& visit) {
    scheduler.run_parallel({.name = name, .count = leaves_, .batch = 1}, [&](IndexRange range) {
      for (auto region = static_cast<std::uint32_t>(leaves_ + range.begin); region != 0; region /= 2) {
        visit(region);
        if (region != 1 && halves_done_[region / 2].count.fetch_add(1, std::memory_order_acq_rel) % 2 == 0) return;
      }
    });
  }

 private:
  struct Cut {
    int axis = 0;
    float position = 0;
  };
  struct alignas(64) Counter {
    std::atomic<std::uint32_t> count{0};
  };

  void cut(std::uint32_t region, std::span<Vec3> sample);

  std::uint32_t leaves_ = 1;
  std::vector<Cut> cuts_;
  std::vector<Vec3> sample_;
  std::vector<std::uint16_t> leaf_of_;
  std::vector<Counter> halves_done_;
};

}  // namespace throng::detail::physics
