// Keeps the proxies and the broad-phase layers in step with the world.
#include "physics/broad_phase/proxy_table.hpp"

#include "core/internal/assert.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

std::span<const TypeInfo* const> types_of_colliders(const Archetype& archetype) {
  const auto& types =
      watched_types<Collider, LocalTransform, RigidBody, Character, Voxels, HeightField, Parent, WorldTransform>();

  // The `WorldTransform`, which is last, is read only where the `LocalTransform` does not give the pose.
  const auto has = [&](const TypeInfo& type) { return archetype.find(type) != nullptr; };
  const bool is_placed_locally = has(type_of<LocalTransform>()) &&
                                 (!has(type_of<Parent>()) || has(type_of<RigidBody>()) || has(type_of<Character>()));
  return std::span(types).first(types.size() - (is_placed_locally ? 1 : 0));
}

/// Whether sleeping bodies rest against such a collider, and so must wake when it changes.
bool supports_sleepers(ProxyGroup group, MotionType motion_type) {
  return group == ProxyGroup::fixed || motion_type == MotionType::character;
}

bool differ_apart_from_cells(const Proxy& one, const Proxy& other) {
  return one.group != other.group || one.motion_type != other.motion_type || one.is_trigger != other.is_trigger ||
         one.is_carrier != other.is_carrier || one.fault != other.fault || one.checksum != other.checksum ||
         one.sleep_key != other.sleep_key || one.lacks_sleep_flag != other.lacks_sleep_flag ||
         (one.bounds != other.bounds && (one.group == ProxyGroup::awake || one.cells == nullptr));
}

}  // namespace

ProxyTable::ProxyTable()
    : layers_{BroadPhaseLayer(ProxyGroup::fixed), BroadPhaseLayer(ProxyGroup::asleep),
              BroadPhaseLayer(ProxyGroup::awake)},
      tracker_(types_of_colliders) {}

ProxyTable::PreviousState ProxyTable::PreviousState::of(const Proxy& proxy, bool differs) {
  return {proxy.group, proxy.motion_type, proxy.fault.has_value(), differs, proxy.bounds, nullptr};
}

void ProxyTable::refresh(Scheduler& scheduler, const ColliderSources& sources) {
  const ChangeTracker::Changes& changes = tracker_.look(sources.all);
  for (const Entity entity : changes.displaced) {
    if (slot_of(entity) != no_index && !sources.all.contains(entity)) remove(slot_of(entity));
  }
  for (const Entity entity : changes.changed) mark_written(find_or_add_slot(entity));
  mark_descendants(sources, false);
  for (const Entity entity : changes.changed) ancestors_.watch_ancestors_of(entity, sources.lookups);
  reread(scheduler, sources.lookups);
  was_refreshed_ = true;
}

void ProxyTable::finish_step(Scheduler& scheduler, const ColliderSources& sources) {
  mark_descendants(sources, false);
  reread(scheduler, sources.lookups);
  tracker_.skip_changes(sources.all);
}

void ProxyTable::mark_carried(std::uint32_t slot) {
  Proxy& proxy = proxies_[slot];
  THRONG_ASSERT(proxy.group == ProxyGroup::fixed);
  const PreviousState previous = PreviousState::of(proxy, true);
  proxy.group = ProxyGroup::awake;
  proxy.motion_type = MotionType::kinematic;
  proxy.is_carried = true;
  apply_change(slot, previous);
}

void ProxyTable::mark_descendants(const ColliderSources& sources, bool will_write) {
  descendants_.clear();
  ancestors_.find_moved_descendants(sources.parents, sources.lookups, will_write, descendants_);
  for (const Entity entity : descendants_) {
    if (slot_of(entity) != no_index) mark_written(slot_of(entity));
  }
}

std::uint32_t ProxyTable::find_or_add_slot(Entity entity) {
  if (entity.index() >= entries_by_index_.size()) {
    entries_by_index_.resize(std::size_t{entity.index()} + 1);
    sleeper_bits_.resize(entity.index() / 64 + 1);
  }
  IndexEntry& entry = entries_by_index_[entity.index()];
  THRONG_ASSERT(entry.slot == no_index || entry.generation == entity.generation());
  if (entry.slot != no_index) return entry.slot;
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<std::uint32_t>(proxies_.size()));
    proxies_.emplace_back();
  }
  const std::uint32_t slot = free_slots_.back();
  entry = {entity.generation(), slot};
  THRONG_ASSERT(!proxies_[slot].entity);
  free_slots_.pop_back();
  proxies_[slot].entity = entity;
  return slot;
}

void ProxyTable::remove(std::uint32_t slot) {
  Proxy& proxy = proxies_[slot];
  const Entity entity = proxy.entity;
  THRONG_ASSERT(entity && slot_of(entity) == slot);
  const PreviousState previous = PreviousState::of(proxy, true);
  proxy = {.entity = entity};
  apply_change(slot, previous);
  proxy.entity = {};
  entries_by_index_[entity.index()] = {};
  free_slots_.push_back(slot);
}

void ProxyTable::reread(Scheduler& scheduler, const ColliderLookups& lookups) {
  const std::span<const std::uint32_t> slots = written_.members();
  previous_.resize(slots.size());
  scheduler.run_parallel({.name = "read colliders", .count = slots.size(), .batch = 128}, [&](IndexRange range) {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      Proxy& proxy = proxies_[slots[i]];
      Proxy current = Proxy::of(proxy.entity, lookups);
      previous_[i] = PreviousState::of(proxy, differ_apart_from_cells(current, proxy));
      if (!previous_[i].differs && current.cells != nullptr &&
          (current.bounds != proxy.bounds ||
           (current.group == ProxyGroup::fixed && !current.shape.has_same_cells(proxy.shape))))
        previous_[i].before_edit = std::make_unique<Proxy>(std::exchange(proxy, {}));
      proxy = std::move(current);
    }
  });
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (previous_[i].differs || previous_[i].before_edit != nullptr) apply_change(slots[i], previous_[i]);
  }
  previous_.clear();
  written_.clear();
  for (BroadPhaseLayer& each : layers_) each.update(scheduler, proxies_);
  disturb_sleepers_near_changes();
}

void ProxyTable::apply_change(std::uint32_t slot, const PreviousState& previous) {
  const Proxy& proxy = proxies_[slot];
  entries_by_index_[proxy.entity.index()].group = proxy.group;
  carriers_.set(slot, proxy.group == ProxyGroup::awake && proxy.is_carrier);
  triggers_.set(slot, proxy.is_trigger);
  characters_.set(slot, proxy.motion_type == MotionType::character);
  sleeping_surfaces_.set(slot, proxy.group == ProxyGroup::asleep && proxy.shape.is_surface());
  if (previous.had_fault) faults_.erase(proxy.entity);
  if (proxy.fault) faults_.emplace(proxy.entity, *proxy.fault);

  const bool is_regrouped = proxy.group != previous.group;
  for (const ProxyGroup group : {previous.group, proxy.group}) {
    if (group != ProxyGroup::excluded && (is_regrouped || proxy.bounds != previous.bounds))
      layer(group).mark_changed(slot);
    if (group != ProxyGroup::asleep) continue;
    disturbed_sleepers_.add(slot);
    if (is_regrouped) sleeper_bits_[proxy.entity.index() / 64] ^= std::uint64_t{1} << proxy.entity.index() % 64;
  }
  if (is_regrouped || proxy.motion_type != previous.motion_type ||
      (previous.differs && proxy.group == ProxyGroup::fixed))
    regrouped_entities_.add(proxy.entity.index());

  // A sleeping body's key covers the cells in its bounds along the surface's own axes. If those are not the world's, it
  // may depend on a cell that lies well outside its bounds in the broad phase.
  if (previous.differs || vector_part(proxy.shape.pose.rotation) != Vec3(0)) {
    if (supports_sleepers(previous.group, previous.motion_type)) changed_bounds_.push_back(previous.bounds);
    if (supports_sleepers(proxy.group, proxy.motion_type)) changed_bounds_.push_back(proxy.bounds);
  } else if (proxy.group == ProxyGroup::fixed) {
    proxy.shape.add_edited_boxes(previous.before_edit->shape, changed_bounds_);
  }
}

void ProxyTable::disturb_sleepers_near_changes() {
  const BroadPhaseLayer& asleep = layer(ProxyGroup::asleep);
  for (const Box& box : changed_bounds_) {
    // Once most sleepers are disturbed anyway, finding the rest one box at a time could take quadratic time.
    if (items_.size() > asleep.size()) break;
    asleep.bvh.query_box(box.expanded(2 * contact_margin), items_);
  }
  if (items_.size() > asleep.size()) {
    items_.clear();
    asleep.bvh.query_box({Vec3(-huge), Vec3(huge)}, items_);
  }
  for (const std::uint32_t item : items_) disturbed_sleepers_.add(asleep.slots[item]);
  items_.clear();
  changed_bounds_.clear();
}

void ProxyTable::validate(const ColliderSources& sources) const {
  THRONG_VERIFY(proxies_.size() - free_slots_.size() == sources.all.count());
  std::size_t triggers = 0;
  for (const Entity entity : sources.all.entities()) {
    THRONG_VERIFY(slot_of(entity) != no_index);
    const Proxy& proxy = proxies_[slot_of(entity)];
    const Proxy expected = Proxy::of(entity, sources.lookups);
    THRONG_VERIFY(!differ_apart_from_cells(proxy, expected) && proxy.bounds == expected.bounds);
    THRONG_VERIFY(proxy.shape.pose.position == expected.shape.pose.position &&
                  proxy.shape.pose.rotation == expected.shape.pose.rotation);
    THRONG_VERIFY(group_of(entity) == proxy.group && proxy.mass == expected.mass && proxy.ground == expected.ground);
    THRONG_VERIFY(faults_.contains(entity) == proxy.fault.has_value());
    THRONG_VERIFY((sleeper_bits_[entity.index() / 64] >> entity.index() % 64 & 1U) ==
                  (proxy.group == ProxyGroup::asleep ? 1 : 0));
    triggers += proxy.is_trigger ? 1 : 0;
  }
  THRONG_VERIFY(triggers == trigger_slots().size());
  for (const BroadPhaseLayer& each : layers_) each.validate(proxies_);
}

}  // namespace throng::detail::physics
