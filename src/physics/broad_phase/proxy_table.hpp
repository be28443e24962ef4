// The proxies of all colliders, and the broad phase's three BVHs over them. The table is a cache of the world, which is
// updated through the ECS's change detection.
#pragma once

#include <throng/ecs/query.hpp>
#include <throng/jobs/scheduler.hpp>

#include "core/internal/assert.hpp"
#include "physics/broad_phase/dynamic_bvh.hpp"
#include "physics/broad_phase/proxy.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

inline constexpr std::uint32_t no_index = 0xFFFF'FFFF;

/// The queries through which a refresh finds the colliders that may have changed.
struct ColliderSources {
  AnyQuery all;
  Query<Changed<Collider>> collider_changed;
  Query<With<Collider>, Changed<LocalTransform>> local_moved;
  Query<With<Collider>, Changed<WorldTransform>, Without<RigidBody, Character>> world_moved;
  Query<With<Collider>, Changed<RigidBody>> body_changed;
  Query<With<Collider>, Changed<Character>> character_changed;
  Query<With<Collider>, Changed<Voxels>> voxels_changed;

  /// A body with a parent moves when the parent does, which change detection cannot see. These are read every time.
  Query<With<Collider, RigidBody, Parent>> child_bodies;
  ColliderLookups lookups;
};

/// The proxies of one group, sorted by entity index. Item i of the BVH is `slots[i]`, and has the bounds `boxes[i]`.
struct BroadPhaseLayer {
  std::vector<std::uint32_t> slots;
  std::vector<Box> boxes;
  DynamicBvh bvh;
};

/// Holds a proxy for each collider, in a *slot* that it keeps for as long as the collider exists.
///
/// Slots and the shapes of the BVHs depend on the table's history, which a restore discards. So no result may depend on
/// them: whatever has an order is sorted by entity index.
class ProxyTable {
 public:
  /// Reads the colliders that may have changed since the last call. The first call reads them all.
  void refresh(Scheduler& scheduler, const ColliderSources& sources);

  /// Reads the colliders in these slots again. Call `update_layers` afterwards.
  void reread(Scheduler& scheduler, std::span<const std::uint32_t> slots, const ColliderLookups& lookups);

  /// Updates the layers after `reread`, or after awake proxies were moved in place and `mark_awake_moved` was called.
  void update_layers();
  void mark_awake_moved() { stale_[index_of(ProxyGroup::awake)].boxes = true; }

  [[nodiscard]] bool was_refreshed() const { return was_refreshed_; }

  /// Returns the slot of an entity's proxy, or `no_index` if it has none.
  [[nodiscard]] std::uint32_t slot_of(Entity entity) const {
    const std::uint32_t slot = entity.index() < slots_by_index_.size() ? slots_by_index_[entity.index()] : no_index;
    return slot != no_index && proxies_[slot].entity == entity ? slot : no_index;
  }

  /// Returns an entity's proxy, or null if it has none or is excluded.
  [[nodiscard]] const Proxy* find(Entity entity) const {
    const std::uint32_t slot = slot_of(entity);
    return slot != no_index && proxies_[slot].group != ProxyGroup::excluded ? &proxies_[slot] : nullptr;
  }

  [[nodiscard]] std::size_t slot_count() const { return proxies_.size(); }
  [[nodiscard]] const Proxy& operator[](std::uint32_t slot) const {
    THRONG_ASSERT(slot < proxies_.size());
    return proxies_[slot];
  }
  [[nodiscard]] Proxy& operator[](std::uint32_t slot) {
    THRONG_ASSERT(slot < proxies_.size());
    return proxies_[slot];
  }

  [[nodiscard]] const BroadPhaseLayer& layer(ProxyGroup group) const { return layers_[index_of(group)]; }
  [[nodiscard]] BroadPhaseLayer& layer(ProxyGroup group) { return layers_[index_of(group)]; }
  [[nodiscard]] std::span<const BroadPhaseLayer> layers() const { return layers_; }

  /// The number of proxies that are triggers.
  [[nodiscard]] std::size_t trigger_count() const { return trigger_count_; }

  /// The faults of all proxies, sorted by entity.
  [[nodiscard]] std::span<const PhysicsFault> faults() const { return faults_; }

  /// A counter that grows whenever a sleeping body is added, removed or changed, or a static collider changes near one.
  [[nodiscard]] std::uint64_t sleepers_version() const { return sleepers_version_; }

  /// The cached checksum of the static colliders around a sleeping body. The table clears it whenever they may have
  /// changed.
  [[nodiscard]] std::optional<std::uint64_t>& neighbourhood(std::uint32_t slot) { return neighbourhoods_[slot]; }

 private:
  /// Which parts of a layer are out of date. New members need a rebuild of its BVH, and new boxes only a refit.
  struct Staleness {
    bool members = false;
    bool boxes = false;
  };

  /// What a proxy was before `reread` replaced it.
  struct PreviousState {
    ProxyGroup group;
    Box bounds;
    bool differs;
    bool faults_differ;
    bool was_trigger;

    /// The old voxels if their blocks were edited, and otherwise null.
    std::unique_ptr<const Voxels> voxels;
  };

  static std::size_t index_of(ProxyGroup group) { return static_cast<std::size_t>(group); }

  void mark_dirty(Entity entity);
  void remove(std::uint32_t slot);
  void mark_stale(ProxyGroup group, Staleness caused);
  void apply_change(std::uint32_t slot, const PreviousState& previous);
  void rebuild_slot_list(ProxyGroup group);
  void invalidate_neighbourhoods();

  std::vector<Proxy> proxies_;

  /// A compact copy of each proxy's group, which is quicker to scan.
  std::vector<ProxyGroup> groups_;
  std::vector<std::uint32_t> slots_by_index_;
  std::vector<std::uint32_t> free_slots_;

  std::array<BroadPhaseLayer, 3> layers_;
  std::array<Staleness, 4> stale_;
  std::uint64_t sleepers_version_ = 1;
  std::vector<std::optional<std::uint64_t>> neighbourhoods_;

  /// The places where static colliders have changed since the last `update_layers`.
  std::vector<Box> changed_static_bounds_;
  std::vector<PhysicsFault> faults_;
  std::size_t trigger_count_ = 0;
  bool faults_are_stale_ = false;
  bool was_refreshed_ = false;

  std::vector<std::uint32_t> dirty_slots_;
  std::vector<std::uint8_t> is_dirty_;
  std::vector<PreviousState> previous_;
  std::vector<std::uint64_t> keys_;
};

}  // namespace throng::detail::physics
