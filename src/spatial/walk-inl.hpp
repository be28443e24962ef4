// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_WALK_INL
#undef THRONG_SPATIAL_WALK_INL
#else
#define THRONG_SPATIAL_WALK_INL
#endif

#include "spatial/grid_walk-inl.hpp"
#include "spatial/tree_walk-inl.hpp"

#include <shared_mutex>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

/// Answers one query from the tree, or else from every point.
template <class Query, class Search>
HWY_NOINLINE void answer_without_grid(const Place& place, Search& search, const Located& probe) {
  const Query query(search.batch, probe);
  if (!query.valid()) return;
  auto collector = search.collector(query.ceiling(unlimited, place.set));
  query.scan_giants(place.set, collector);
  if (place.tree != nullptr) {
    TreeWalk<Query, decltype(collector), Search::ordered>(place, query, collector).visit(0);
  } else {
    const auto locked = place.order != nullptr ? std::shared_lock(*place.order) : std::shared_lock<std::shared_mutex>();
    collector.scan(query, place.set.points.view(), 0, place.set.points.size);
  }
  collector.settle();
  search.deliver(probe.id, collector);
}

/// `QueryBatch::search`, for a `Search` that has these members:
/// - `batch`;
/// - `collector(ceiling)`, and `deliver(query, collector)`, which writes the answer;
/// - `crowded()`: the most points worth scanning in a grid;
/// - `ordered`: whether a match lowers the ceiling;
/// - `widens`: whether a full collector is final, however much further the query reaches.
template <class Query, class Search>
std::size_t answer_probes(const Place& place, Search& search, std::span<Located> probes) {
  if (place.grid != nullptr) {
    GridWalk<Query, Search> walk(place, search);
    return place.grid->layout.flat ? walk.template answer<2>(probes) : walk.template answer<4>(probes);
  }
  for (const Located& probe : probes) answer_without_grid<Query>(place, search, probe);
  return 0;
}

inline bool needs_rich_kernel(const QueryBatch& batch, const Place& place) {
  return batch.sieve.active || place.set.points.traits.any();
}

/// `answer_probes`, by the plain kernel where that is enough.
template <class Shape, class Search>
std::size_t answer_with_shape(const Place& place, Search& search, std::span<Located> probes) {
  return needs_rich_kernel(search.batch, place)
             ? answer_probes<Query<Shape, true>>(place, search, probes)
             : answer_probes<Query<Shape, false>>(place, search, probes);
}

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
