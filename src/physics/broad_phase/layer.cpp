// Brings a layer up to date, in time that follows what has changed.
#include "physics/broad_phase/layer.hpp"

#include "core/internal/assert.hpp"
#include "jobs/internal/vqsort.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

std::uint64_t sort_key_of(const Proxy& proxy, std::uint32_t slot) {
  return std::uint64_t{proxy.entity.index()} << 32U | slot;
}

}  // namespace

void BroadPhaseLayer::update(Scheduler& scheduler, std::span<const Proxy> proxies) {
  if (!std::exchange(are_boxes_written_, false) && changed_.members().empty()) return;
  items_by_slot_.resize(proxies.size(), no_index);
  group_ == ProxyGroup::awake ? update_sorted(scheduler, proxies) : update_unsorted(scheduler, proxies);
  changed_.clear();
}

void BroadPhaseLayer::refit(Scheduler& scheduler) {
  if (!bvh.refit(scheduler, boxes)) rebuild(DynamicBvh::Builder::linear);
}

void BroadPhaseLayer::update_sorted(Scheduler& scheduler, std::span<const Proxy> proxies) {
  constexpr std::uint64_t removed = ~std::uint64_t{0};
  bool have_members_changed = false;
  for (const std::uint32_t slot : changed_.members()) {
    const Proxy& proxy = proxies[slot];
    const std::uint32_t item = items_by_slot_[slot];
    if (item != no_index && proxy.group == group_ && keys_[item] == sort_key_of(proxy, slot)) {
      boxes[item] = proxy.bounds;
      continue;
    }
    if (item != no_index) keys_[item] = removed;
    if (proxy.group == group_) keys_.push_back(sort_key_of(proxy, slot));
    have_members_changed = have_members_changed || item != no_index || proxy.group == group_;
    items_by_slot_[slot] = no_index;
  }
  if (!have_members_changed) return refit(scheduler);

  std::erase(keys_, removed);
  if (!std::ranges::is_sorted(keys_)) vqsort(std::span(keys_));
  slots.assign(keys_.begin(), keys_.end());
  boxes.resize(slots.size());
  std::ranges::transform(slots, boxes.begin(), [&](std::uint32_t slot) { return proxies[slot].bounds; });
  rebuild(DynamicBvh::Builder::linear);
}

void BroadPhaseLayer::update_unsorted(Scheduler& scheduler, std::span<const Proxy> proxies) {
  const auto is_member = [&](std::uint32_t slot) { return proxies[slot].group == group_; };
  const auto membership_changes = static_cast<std::size_t>(std::ranges::count_if(
      changed_.members(), [&](std::uint32_t slot) { return is_member(slot) != (items_by_slot_[slot] != no_index); }));

  // For each item, an insertion costs about twice as much as a build, and fifty times as much as a refit.
  const bool rebuilds = 2 * membership_changes > size();
  const bool refits = 50 * (changed_.members().size() - membership_changes) > size();
  for (const std::uint32_t slot : changed_.members()) {
    const std::uint32_t item = items_by_slot_[slot];
    if (item != no_index && is_member(slot) && (rebuilds || refits)) {
      boxes[item] = proxies[slot].bounds;
      continue;
    }
    if (item != no_index) {
      if (!rebuilds) bvh.remove(item);
      remove_item(slot);
    }
    if (is_member(slot)) {
      add_item(slot, proxies[slot].bounds);
      if (!rebuilds) bvh.insert(items_by_slot_[slot], proxies[slot].bounds);
    }
  }
  if (rebuilds) {
    rebuild(group_ == ProxyGroup::fixed ? DynamicBvh::Builder::surface_area : DynamicBvh::Builder::linear);
  } else if (refits) {
    refit(scheduler);
  }
}

void BroadPhaseLayer::add_item(std::uint32_t slot, const Box& box) {
  if (holes_.empty()) {
    holes_.push_back(static_cast<std::uint32_t>(slots.size()));
    slots.emplace_back();
    boxes.emplace_back();
  }
  const std::uint32_t item = items_by_slot_[slot] = holes_.back();
  holes_.pop_back();
  slots[item] = slot;
  boxes[item] = box;
}

void BroadPhaseLayer::remove_item(std::uint32_t slot) {
  const std::uint32_t item = std::exchange(items_by_slot_[slot], no_index);
  slots[item] = no_index;
  boxes[item] = {};
  holes_.push_back(item);
}

void BroadPhaseLayer::rebuild(DynamicBvh::Builder builder) {
  if (!holes_.empty()) {
    std::erase(slots, no_index);
    std::erase_if(boxes, [](const Box& box) { return box.empty(); });
    holes_.clear();
  }
  THRONG_ASSERT(slots.size() == boxes.size());
  for (std::uint32_t item = 0; item < slots.size(); ++item) items_by_slot_[slots[item]] = item;
  bvh.build(boxes, builder);
}

void BroadPhaseLayer::validate(std::span<const Proxy> proxies) const {
  bvh.validate(boxes);
  THRONG_VERIFY(std::cmp_equal(size(), std::ranges::count(proxies, group_, &Proxy::group)));
  THRONG_VERIFY(size() != 0 || slots.empty());
  for (std::uint32_t item = 0; item < slots.size(); ++item) {
    if (slots[item] == no_index) continue;
    const Proxy& proxy = proxies[slots[item]];
    THRONG_VERIFY(proxy.group == group_ && proxy.bounds == boxes[item] && item_of(slots[item]) == item);
    THRONG_VERIFY(group_ != ProxyGroup::awake || item == 0 ||
                  proxies[slots[item - 1]].entity.index() < proxy.entity.index());
  }
}

}  // namespace throng::detail::physics
