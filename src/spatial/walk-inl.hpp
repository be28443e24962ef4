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
/// `hint` is the leaf that answered the query before. Starting there leaves little choice on the way down.
template <class Query, class Search>
HWY_NOINLINE void answer_without_grid(const Place& place, Search& search, const Located& probe,
                                      std::optional<TreeLink>& hint) {
  const Query query(search.batch, probe);
  if (!query.valid()) return;
  auto collector = search.collector(query.ceiling(unlimited, place.set));
  query.scan_giants(place.set, collector);
  if (place.tree != nullptr) {
    TreeWalk<Query, decltype(collector), Search::ordered> walk(place, query, collector);
    if (Search::may_overrun && hint) walk.scan(*hint);
    walk.visit(0);
    hint = walk.best_leaf();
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
/// - `may_overrun`: whether scanning points twice, or the padding, does no harm;
/// - `widens`: whether a full collector is final, however much further the query reaches;
/// - `follows_density`: whether it pays to guess, from the points in the near cells, how far to look;
/// - optionally `answer_many(grid, near, probes, open)`, which answers the easy probes first.
template <class Query, class Search>
std::size_t answer_probes(const Place& place, Search& search, std::span<Located> probes) {
  if (place.grid != nullptr) {
    return place.grid->layout.flat ? GridWalk<Query, Search, 2>(place, search).answer(probes)
                                   : GridWalk<Query, Search, 4>(place, search).answer(probes);
  }
  for (const Located& probe : probes) __builtin_prefetch(&search.batch.radii[probe.id]);
  std::optional<TreeLink> hint;
  for (const Located& probe : probes) answer_without_grid<Query>(place, search, probe, hint);
  return 0;
}

inline bool needs_rich_kernel(const QueryBatch& batch, const Place& place) {
  return batch.sieve.active || place.set.points.traits.any();
}

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
