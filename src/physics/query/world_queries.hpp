// Queries against all the colliders of a world, which `ColliderIndex`, continuous collision and the character
// controller share. They traverse the broad phase, and pass each candidate to shape_queries.hpp.
#pragma once

#include <throng/physics/collider_index.hpp>

#include "physics/broad_phase/proxy_table.hpp"
#include "physics/query/shape_queries.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace throng::detail::physics {

/// A hit, and the collider that was hit.
struct ProxyHit : CastHit {
  const Proxy* proxy;
};

/// Keeps the earliest hit. A tie goes to the lowest entity, so the result does not depend on the order of traversal.
class ClosestHitCollector {
 public:
  explicit ClosestHitCollector(float duration) : limit_(duration) {}

  /// The time of the best hit so far. Traversals hold this reference, and prune by it.
  [[nodiscard]] const float& limit() const { return limit_; }
  [[nodiscard]] const std::optional<ProxyHit>& result() const { return closest_; }

  void add_hit(const Proxy& proxy, const std::optional<CastHit>& hit) {
    if (!hit || (closest_ && hit->time == limit_ && closest_->proxy->entity <= proxy.entity)) return;
    closest_ = {*hit, &proxy};
    limit_ = hit->time;
  }

 private:
  std::optional<ProxyHit> closest_;
  float limit_;
};

/// Casts a ray against each collider for which `filter(proxy)` is true.
template <class Filter>
void cast_ray_in_world(const ProxyTable& table, const Ray& ray, const Filter& filter, ClosestHitCollector& collector) {
  for (const BroadPhaseLayer& layer : table.layers()) {
    layer.bvh.query_cast(ray, Vec3(0), collector.limit(), [&](std::uint32_t item) {
      const Proxy& proxy = table[layer.slots[item]];
      if (filter(proxy)) collector.add_hit(proxy, cast_ray(proxy.shape, ray, collector.limit()));
    });
  }
}

/// Casts a convex shape against each collider of these layers for which `filter(proxy)` is true.
template <class Filter>
void cast_shape_in_layers(const ProxyTable& table, std::span<const BroadPhaseLayer> layers, const ShapeCast& cast,
                          const Filter& filter, Scratch& scratch, ClosestHitCollector& collector) {
  const Box box = cast.piece.bounds();
  for (const BroadPhaseLayer& layer : layers) {
    const auto test = [&](std::uint32_t item) {
      const Proxy& proxy = table[layer.slots[item]];
      if (filter(proxy)) collector.add_hit(proxy, cast_shape(proxy.shape, cast, collector.limit(), scratch));
    };
    layer.bvh.query_cast({box.centre(), cast.direction}, 0.5F * box.size(), collector.limit(), test);
  }
}

/// Calls `visit(proxy)`, in entity order, for each collider whose bounds overlap `box`. It uses the end of
/// `scratch.indices` and restores it, so calls can nest.
template <class Visit>
void for_proxies_in(const ProxyTable& table, const Box& box, Scratch& scratch, const Visit& visit) {
  std::vector<std::uint32_t>& slots = scratch.indices;
  const std::size_t base = slots.size();
  for (const BroadPhaseLayer& layer : table.layers()) {
    const std::size_t start = slots.size();
    layer.bvh.query_box(box, slots);
    for (std::uint32_t& item : std::span(slots).subspan(start)) item = layer.slots[item];
  }
  std::ranges::sort(std::span(slots).subspan(base), {}, [&](std::uint32_t slot) { return table[slot].entity; });
  for (std::size_t i = base, end = slots.size(); i < end; ++i) visit(table[slots[i]]);
  slots.resize(base);
}

}  // namespace throng::detail::physics
