// `ColliderIndex`: ray casts, shape casts, closest-point and overlap queries against the world, singly or in parallel
// batches. Each query traverses the broad phase's BVHs, and tests the shapes that it finds there.
#include <throng/physics/collider_index.hpp>

#include "core/internal/misuse.hpp"
#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/query/world_queries.hpp"
#include "physics/workspace.hpp"

#include <algorithm>

namespace throng {
namespace detail::physics {
namespace {

const ProxyTable& table_of(const std::unique_ptr<Workspace>& workspace) {
  if (workspace == nullptr || !workspace->table.was_refreshed()) {
    misuse(
        "a ColliderIndex was queried while it was out of date, as it is at first and after a restore or a load. Put "
        "its "
        "readers after "
        "add_physics or add_collider_indexing, or call index_colliders.");
  }
  return workspace->table;
}

bool passes_filter(const ColliderFilter& filter, const Proxy& proxy) {
  return (filter.mask & proxy.layers) != 0 && proxy.entity != filter.exclude &&
         (filter.sees_triggers || !proxy.is_trigger);
}

bool is_in_world(Vec3 point) { return in_range(point, -max_position, max_position); }

/// Returns the query's shape at its pose, or nothing if a number is out of range.
std::optional<TransformedShape> query_shape_of(const Shape& shape, const RigidTransform& pose) {
  if (is_surface(shape.kind))
    misuse("the shape of a query cannot be a mesh or voxels, or a height field. Use a hull or a compound.");
  if (!is_valid(shape, shape.size) || !is_in_world(pose.position) || !is_rotation(pose.rotation)) return std::nullopt;
  return TransformedShape::of(shape, {pose.position, normalized(pose.rotation)});
}

ColliderHit hit_of(const ClosestHitCollector& collector) {
  const std::optional<ProxyHit>& hit = collector.result();
  return hit ? ColliderHit{hit->proxy->entity, hit->time, hit->point, hit->normal} : ColliderHit{};
}

void run_query(const ProxyTable& table, const RayCast& query, Scratch& /*scratch*/, ColliderHit& hit) {
  ClosestHitCollector collector(query.duration);
  const auto filter = [&](const Proxy& proxy) { return passes_filter(query.filter, proxy); };
  if (is_in_world(query.ray.origin) && is_bounded(query.ray.direction) && query.duration >= 0)
    cast_ray_in_world(table, query.ray, filter, collector);
  hit = hit_of(collector);
}

void run_query(const ProxyTable& table, const ShapeSweep& query, Scratch& scratch, ColliderHit& hit) {
  ClosestHitCollector collector(query.duration);
  const std::optional<TransformedShape> transformed = query_shape_of(query.shape, query.start);
  const bool is_valid_query = transformed && is_bounded(query.direction) && query.duration >= 0;
  for (std::uint32_t index = 0; is_valid_query && index < transformed->piece_count(); ++index) {
    cast_shape_in_layers(
        table, table.layers(), {transformed->piece(index), query.direction},
        [&](const Proxy& proxy) { return passes_filter(query.filter, proxy); }, scratch, collector);
  }
  hit = hit_of(collector);
}

void run_query(const ProxyTable& table, const ClosestPointQuery& query, Scratch& scratch, ClosestPoint& found) {
  ClosestHitCollector collector(query.max_distance);
  const bool is_valid_query = is_in_world(query.point) && query.max_distance >= 0;
  for (const BroadPhaseLayer& layer : is_valid_query ? table.layers() : std::span<const BroadPhaseLayer>()) {
    layer.bvh.query_nearest(query.point, collector.limit(), [&](std::uint32_t item) {
      const Proxy& proxy = table[layer.slots[item]];
      if (passes_filter(query.filter, proxy))
        collector.add_hit(proxy, closest_point_of(proxy.shape, query.point, collector.limit(), scratch));
    });
  }
  const ColliderHit hit = hit_of(collector);
  found = {hit.entity, hit.time, hit.point, hit.normal};
}

void run_query(const ProxyTable& table, const OverlapQuery& query, Scratch& scratch, std::vector<Entity>& found) {
  found.clear();
  const std::optional<TransformedShape> transformed = query_shape_of(query.shape, query.placement);
  if (!transformed) return;
  for_proxies_in(table, transformed->bounds(), scratch, [&](const Proxy& proxy) {
    if (passes_filter(query.filter, proxy) && overlap(proxy.shape, *transformed, scratch))
      found.push_back(proxy.entity);
  });
}

/// Each thread keeps its scratch memory, so that a single query allocates nothing. Queries never nest.
Scratch& query_scratch() {
  thread_local Scratch scratch;
  return scratch;
}

template <class Result, class QueryType>
Result run_one(const ProxyTable& table, const QueryType& query, Result result = {}) {
  run_query(table, query, query_scratch(), result);
  return result;
}

template <class QueryType, class Result>
void run_batch(Scheduler& scheduler, const ProxyTable& table, StridedSpan<QueryType> queries,
               std::span<Result> results) {
  if (results.size() != queries.size())
    misuse("a ColliderIndex was given {} queries and room for {} results. Make them equal.", queries.size(),
           results.size());
  if constexpr (requires { queries[0].shape; }) {
    // Check for misuse here, so that it is reported on the caller's thread.
    for (std::size_t i = 0; i < queries.size(); ++i) {
      if (is_surface(queries[i].shape.kind)) query_shape_of(queries[i].shape, {});
    }
  }
  scheduler.run_parallel({.name = "query colliders", .count = queries.size(), .batch = 64}, [&](IndexRange range) {
    Scratch& scratch = query_scratch();
    for (std::size_t i = range.begin; i < range.end; ++i) run_query(table, queries[i], scratch, results[i]);
  });
}

}  // namespace
}  // namespace detail::physics

using namespace detail::physics;

ColliderIndex::ColliderIndex() = default;
ColliderIndex::ColliderIndex(ColliderIndex&& other) noexcept = default;
ColliderIndex& ColliderIndex::operator=(ColliderIndex&& other) noexcept = default;
ColliderIndex::~ColliderIndex() = default;

ColliderHit ColliderIndex::cast(const RayCast& ray) const { return run_one<ColliderHit>(table_of(workspace_), ray); }
ColliderHit ColliderIndex::sweep(const ShapeSweep& shape) const {
  return run_one<ColliderHit>(table_of(workspace_), shape);
}

ClosestPoint ColliderIndex::closest_point(const ClosestPointQuery& query) const {
  return run_one<ClosestPoint>(table_of(workspace_), query);
}

void ColliderIndex::all_overlapping(const OverlapQuery& query, std::vector<Entity>& found) const {
  found = run_one(table_of(workspace_), query, std::move(found));
}

void ColliderIndex::cast(Scheduler& scheduler, StridedSpan<RayCast> rays, std::span<ColliderHit> hits) const {
  run_batch(scheduler, table_of(workspace_), rays, hits);
}

void ColliderIndex::sweep(Scheduler& scheduler, StridedSpan<ShapeSweep> shapes, std::span<ColliderHit> hits) const {
  run_batch(scheduler, table_of(workspace_), shapes, hits);
}

void ColliderIndex::closest_point(Scheduler& scheduler, StridedSpan<ClosestPointQuery> queries,
                                  std::span<ClosestPoint> found) const {
  run_batch(scheduler, table_of(workspace_), queries, found);
}

void ColliderIndex::all_overlapping(Scheduler& scheduler, StridedSpan<OverlapQuery> queries,
                                    std::span<std::vector<Entity>> found) const {
  run_batch(scheduler, table_of(workspace_), queries, found);
}

}  // namespace throng
