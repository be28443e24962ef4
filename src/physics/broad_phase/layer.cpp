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

std::uint32_t slot_in(std::uint64_t sort_key) { return static_cast<std::uint32_t>(sort_key); }

}  // namespace

void BroadPhaseLayer::update(Scheduler& scheduler, std::span<const Proxy> proxies) {
  if (!is_refit_due_ && changed_.members().empty()) return;
  items_by_slot_.resize(proxies.size(), no_index);
  group_ == ProxyGroup::awake ? update_sorted(scheduler, proxies) : update_unsorted(scheduler, proxies);
  changed_.clear();
}

void BroadPhaseLayer::refit(Scheduler& scheduler) {
  is_refit_due_ = false;
  if (!bvh.refit(scheduler, boxes)) rebuild(DynamicBvh::Builder::linear);
}

void BroadPhaseLayer::update_sorted(Scheduler& scheduler, std::span<const Proxy> proxies) {
  std::vector<std::uint32_t> leaving;
  std::vector<std::uint64_t> joining;
  for (const std::uint32_t slot : changed_.members()) {
    const Proxy& proxy = proxies[slot];
    const std::uint32_t item = items_by_slot_[slot];
    if (item != no_index && proxy.group == group_ && keys_[item] == sort_key_of(proxy, slot)) {
      boxes[item] = proxy.bounds;
      is_refit_due_ = true;
      continue;
    }
    if (item != no_index) leaving.push_back(std::exchange(items_by_slot_[slot], no_index));
    if (proxy.group == group_) joining.push_back(sort_key_of(proxy, slot));
  }
  if (!leaving.empty() || !joining.empty()) change_members(leaving, joining, proxies);
  if (is_refit_due_) refit(scheduler);
}

/// Removes some items, and merges the proxies with some sort keys into the rest.
void BroadPhaseLayer::change_members(std::span<const std::uint32_t> leaving, std::span<std::uint64_t> joining,
                                     std::span<const Proxy> proxies) {
  vqsort(joining);
  const std::vector<std::uint64_t> old_keys = std::exchange(keys_, {});
  const std::vector<Box> old_boxes = std::exchange(boxes, {});
  const std::size_t count = old_keys.size() - leaving.size() + joining.size();
  keys_.reserve(count);
  boxes.reserve(count);
  auto next = joining.begin();
  const auto add_joining_before = [&](std::uint64_t key) {
    for (; next != joining.end() && *next < key; ++next) {
      keys_.push_back(*next);
      boxes.push_back(proxies[slot_in(*next)].bounds);
    }
  };
  std::vector<std::uint32_t> new_items(old_keys.size());
  for (const std::uint32_t item : leaving) new_items[item] = no_index;
  for (std::size_t item = 0; item < old_keys.size(); ++item) {
    if (new_items[item] == no_index) continue;
    add_joining_before(old_keys[item]);
    new_items[item] = static_cast<std::uint32_t>(keys_.size());
    keys_.push_back(old_keys[item]);
    boxes.push_back(old_boxes[item]);
  }
  add_joining_before(~std::uint64_t{0});
  slots.resize(count);
  std::ranges::transform(keys_, slots.begin(), slot_in);

  // An insertion costs about as much as a build does for ten items.
  if (10 * (leaving.size() + joining.size()) > count) return rebuild(DynamicBvh::Builder::linear);
  index_items();
  for (const std::uint32_t item : leaving) bvh.remove(item);
  bvh.renumber(new_items, count);
  for (const std::uint64_t key : joining) bvh.insert(item_of(slot_in(key)), boxes[item_of(slot_in(key))]);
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
  index_items();
  bvh.build(boxes, builder);
  is_refit_due_ = false;
}

void BroadPhaseLayer::index_items() {
  THRONG_ASSERT(slots.size() == boxes.size() && holes_.empty());
  for (std::uint32_t item = 0; item < slots.size(); ++item) items_by_slot_[slots[item]] = item;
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
