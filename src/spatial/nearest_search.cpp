#include "core/highway.hpp"
#include "spatial/batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/nearest_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/closest-inl.hpp"
#include "spatial/sphere-inl.hpp"
#include "spatial/walk-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

struct NearestSearch {
  static constexpr bool ordered = true;
  static constexpr bool widens = true;

  static std::size_t crowded() { return 512; }
  static HWY_INLINE Closest collector(std::int32_t ceiling) { return Closest(ceiling); }
  HWY_INLINE void deliver(std::size_t query, const Closest& closest) const { batch.hits[query] = closest.hit(); }

  const NearestBatch& batch;
};

}  // namespace

std::size_t find_nearest(const NearestBatch& batch, const Place& place, std::span<Located> probes) {
  NearestSearch search{batch};
  return answer_with_shape<Sphere>(place, search, probes);
}

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(find_nearest);

std::size_t NearestBatch::search(const Place& place, std::span<Located> probes) const {
  return HWY_DYNAMIC_DISPATCH(find_nearest)(*this, place, probes);
}

}  // namespace throng::detail
#endif
