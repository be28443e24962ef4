#pragma once

#include <throng/physics/collider_index.hpp>

#include "physics/form_tests.hpp"
#include "physics/proxy_table.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace throng::detail::physics {

struct ProxyStrike : Strike {
  const Proxy* proxy;
};

/// Keeps the first strike among colliders that come in any order. A tie goes to the lowest entity.
class FirstStrike {
 public:
  explicit FirstStrike(float duration) : limit_(duration) {}

  [[nodiscard]] const float& limit() const { return limit_; }
  [[nodiscard]] const std::optional<ProxyStrike>& result() const { return first_; }

  void offer(const Proxy& proxy, const std::optional<Strike>& strike) {
    if (!strike || (first_ && strike->time == limit_ && first_->proxy->entity <= proxy.entity)) return;
    first_ = {*strike, &proxy};
    limit_ = strike->time;
  }

 private:
  std::optional<ProxyStrike> first_;
  float limit_;
};

/// Offers what a piece strikes among the colliders of some layers that `sees(proxy)` lets through.
template <class Sees>
void sweep_through(const ProxyTable& table, std::span<const Layer> layers, const Sweep& sweep, const Sees& sees,
                   Spare& spare, FirstStrike& first) {
  const Box box = sweep.piece.bounds();
  for (const Layer& layer : layers) {
    layer.tree.along({box.centre(), sweep.direction}, 0.5F * box.size(), first.limit(), [&](std::uint32_t item) {
      const Proxy& proxy = table[layer.slots[item]];
      if (sees(proxy)) first.offer(proxy, sweep_at(proxy.form, sweep, first.limit(), spare));
    });
  }
}

/// Calls `visit(proxy)` for the colliders whose boxes touch this one, by their entities. `spare.indices` is left as it
/// was.
template <class Visit>
void for_proxies_in(const ProxyTable& table, const Box& box, Spare& spare, const Visit& visit) {
  std::vector<std::uint32_t>& slots = spare.indices;
  const std::size_t first = slots.size();
  for (const Layer& layer : table.layers()) {
    const std::size_t start = slots.size();
    layer.tree.overlapping(box, slots);
    for (std::uint32_t& item : std::span(slots).subspan(start)) item = layer.slots[item];
  }
  std::ranges::sort(std::span(slots).subspan(first), {}, [&](std::uint32_t slot) { return table[slot].entity; });
  for (std::size_t i = first, end = slots.size(); i < end; ++i) visit(table[slots[i]]);
  slots.resize(first);
}

}  // namespace throng::detail::physics
