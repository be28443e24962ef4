// Keeps the proxies and the broad-phase layers in step with the world.
#include "physics/broad_phase/proxy_table.hpp"

#include "core/internal/assert.hpp"
#include "jobs/internal/vqsort.hpp"
#include "physics/shapes/voxel_shape.hpp"

#include <algorithm>

namespace throng::detail::physics {

void ProxyTable::refresh(Scheduler& scheduler, const ColliderSources& sources) {
  const auto mark_all_dirty = [&](const auto&... queries) {
    (queries.each([&](Entity entity) { mark_dirty(entity); }), ...);
  };
  if (was_refreshed_) {
    mark_all_dirty(sources.collider_changed, sources.local_moved, sources.world_moved, sources.body_changed,
                   sources.character_changed, sources.voxels_changed, sources.child_bodies);
  } else {
    for (const Entity entity : sources.all.entities()) mark_dirty(entity);
  }
  was_refreshed_ = true;

  // Every new collider now has a proxy, so any surplus of proxies belongs to colliders that are gone.
  for (std::uint32_t slot = 0, count = static_cast<std::uint32_t>(sources.all.count());
       proxies_.size() - free_slots_.size() > count; ++slot) {
    THRONG_ASSERT(slot < proxies_.size());
    if (proxies_[slot].entity && !sources.all.contains(proxies_[slot].entity)) remove(slot);
  }
  reread(scheduler, dirty_slots_, sources.lookups);
  for (const std::uint32_t slot : dirty_slots_) is_dirty_[slot] = 0;
  dirty_slots_.clear();
  update_layers();
}

void ProxyTable::mark_dirty(Entity entity) {
  if (entity.index() >= slots_by_index_.size()) slots_by_index_.resize(std::size_t{entity.index()} + 1, no_index);
  std::uint32_t& slot = slots_by_index_[entity.index()];
  if (slot != no_index && proxies_[slot].entity != entity) remove(slot);
  if (slot == no_index) {
    if (free_slots_.empty()) {
      free_slots_.push_back(static_cast<std::uint32_t>(proxies_.size()));
      proxies_.emplace_back();
      groups_.push_back(ProxyGroup::excluded);
      is_dirty_.push_back(0);
      neighbourhoods_.emplace_back();
    }
    slot = free_slots_.back();
    THRONG_ASSERT(!proxies_[slot].entity);
    free_slots_.pop_back();
    proxies_[slot].entity = entity;
  }
  if (std::exchange(is_dirty_[slot], 1) == 0) dirty_slots_.push_back(slot);
}

void ProxyTable::remove(std::uint32_t slot) {
  Proxy& proxy = proxies_[slot];
  THRONG_ASSERT(proxy.entity && slots_by_index_[proxy.entity.index()] == slot);
  mark_stale(proxy.group, {true, true});
  if (proxy.group == ProxyGroup::fixed) changed_static_bounds_.push_back(proxy.bounds);
  faults_are_stale_ = faults_are_stale_ || proxy.fault;
  slots_by_index_[proxy.entity.index()] = no_index;
  trigger_count_ -= proxy.is_trigger ? 1 : 0;
  proxy = {};
  groups_[slot] = ProxyGroup::excluded;
  free_slots_.push_back(slot);
}

void ProxyTable::reread(Scheduler& scheduler, std::span<const std::uint32_t> slots, const ColliderLookups& lookups) {
  previous_.resize(slots.size());
  scheduler.run_parallel({.name = "read colliders", .count = slots.size(), .batch = 128}, [&](IndexRange range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      Proxy& proxy = proxies_[slots[i]];
      Proxy current = Proxy::of(proxy.entity, lookups);
      const bool blocks_differ = current.voxels != nullptr && proxy.voxels != nullptr &&
                                 (current.bounds != proxy.bounds || current.voxels->world != proxy.voxels->world);
      const bool differs = current.group == ProxyGroup::awake || current.group != proxy.group ||
                           current.checksum != proxy.checksum || current.sleep_key != proxy.sleep_key;
      previous_[i] = {proxy.group,      proxy.bounds,
                      differs,          current.fault != proxy.fault,
                      proxy.is_trigger, blocks_differ ? std::move(proxy.voxels) : nullptr};
      proxy = std::move(current);
      groups_[slots[i]] = proxy.group;
    }
  });
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (previous_[i].differs || previous_[i].voxels != nullptr) apply_change(slots[i], previous_[i]);
    faults_are_stale_ = faults_are_stale_ || previous_[i].faults_differ;
    trigger_count_ += std::size_t{proxies_[slots[i]].is_trigger} - std::size_t{previous_[i].was_trigger};
    previous_[i].voxels = nullptr;
  }
}

void ProxyTable::apply_change(std::uint32_t slot, const PreviousState& previous) {
  const ProxyGroup group = groups_[slot];
  const bool regrouped = group != previous.group;
  THRONG_ASSERT(previous.differs || previous.voxels != nullptr);
  if (group == ProxyGroup::awake && !regrouped) return mark_awake_moved();

  const Proxy& proxy = proxies_[slot];
  if (regrouped) mark_stale(previous.group, {true, true});
  mark_stale(group, {regrouped, regrouped || proxy.bounds != previous.bounds});
  neighbourhoods_[slot].reset();
  if (previous.differs && previous.group == ProxyGroup::fixed) changed_static_bounds_.push_back(previous.bounds);
  if (previous.differs && group == ProxyGroup::fixed) changed_static_bounds_.push_back(proxy.bounds);
  if (!previous.differs && group == ProxyGroup::fixed)
    add_edited_boxes(proxy.shape, previous.voxels->world, changed_static_bounds_);
}

void ProxyTable::mark_stale(ProxyGroup group, Staleness caused) {
  Staleness& stale = stale_[index_of(group)];
  stale = {stale.members || caused.members, stale.boxes || caused.boxes};
  if (group == ProxyGroup::asleep) ++sleepers_version_;
}

void ProxyTable::invalidate_neighbourhoods() {
  const BroadPhaseLayer& asleep = layer(ProxyGroup::asleep);
  const auto invalidate = [&](std::uint32_t slot) {
    neighbourhoods_[slot].reset();
    ++sleepers_version_;
  };
  if (changed_static_bounds_.size() > asleep.slots.size()) {
    std::ranges::for_each(asleep.slots, invalidate);
  } else {
    std::vector<std::uint32_t> near;
    for (const Box& box : changed_static_bounds_) {
      asleep.bvh.query_box(box.expanded(2 * contact_margin), near);
      for (const std::uint32_t item : near) invalidate(asleep.slots[item]);
      near.clear();
    }
  }
  changed_static_bounds_.clear();
}

void ProxyTable::rebuild_slot_list(ProxyGroup group) {
  keys_.clear();
  for (std::uint32_t slot = 0; slot < groups_.size(); ++slot) {
    if (groups_[slot] == group) keys_.push_back(std::uint64_t{proxies_[slot].entity.index()} << 32U | slot);
  }
  if (!std::ranges::is_sorted(keys_)) vqsort(std::span(keys_));
  layer(group).slots.assign(keys_.begin(), keys_.end());
}

void ProxyTable::update_layers() {
  for (const ProxyGroup group : {ProxyGroup::fixed, ProxyGroup::asleep, ProxyGroup::awake}) {
    const Staleness stale = std::exchange(stale_[index_of(group)], {});
    if (!stale.boxes) continue;
    if (stale.members) rebuild_slot_list(group);
    BroadPhaseLayer& members = layer(group);
    THRONG_ASSERT(
        std::ranges::all_of(members.slots, [&](std::uint32_t slot) { return proxies_[slot].group == group; }));
    members.boxes.resize(members.slots.size());
    std::ranges::transform(members.slots, members.boxes.begin(),
                           [&](std::uint32_t slot) { return proxies_[slot].bounds; });
    stale.members ? members.bvh.build(members.boxes) : members.bvh.refit(members.boxes);
  }
  invalidate_neighbourhoods();
  if (!std::exchange(faults_are_stale_, false)) return;
  faults_.clear();
  for (const Proxy& proxy : proxies_) {
    if (proxy.fault) faults_.push_back({proxy.entity, *proxy.fault});
  }
  std::ranges::sort(faults_, {}, &PhysicsFault::entity);
}

}  // namespace throng::detail::physics
