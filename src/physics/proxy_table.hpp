#pragma once

#include <throng/ecs/query.hpp>
#include <throng/jobs/scheduler.hpp>

#include "physics/box_tree.hpp"
#include "physics/proxy.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

inline constexpr std::uint32_t no_index = 0xFFFF'FFFF;

/// What a refresh reads from the world.
struct ColliderSources {
  AnyQuery all;
  Query<Changed<Collider>> reshaped;
  Query<With<Collider>, Changed<LocalTransform>> moved;
  Query<With<Collider>, Changed<WorldTransform>, Without<RigidBody, Character>> placed;
  Query<With<Collider>, Changed<RigidBody>> pushed;
  Query<With<Collider>, Changed<Character>> steered;
  Query<With<Collider>, Changed<Voxels>> edited;

  /// These follow their parents, which no change of their own shows.
  Query<With<Collider, RigidBody, Parent>> carried;
  ColliderLookups lookups;
};

/// The proxies of one group, by the index of their entities, and a tree over them.
struct Layer {
  std::vector<std::uint32_t> slots;
  std::vector<Box> boxes;
  BoxTree tree;
};

/// A proxy for each collider. Slots and the shapes of the trees depend on the table's past, and a restore discards
/// that. So no result may depend on them: whatever has an order goes by the entities' indices.
class ProxyTable {
 public:
  /// Reads the colliders that may have changed, or the first time, all.
  void refresh(Scheduler& scheduler, const ColliderSources& sources);

  /// Reads some again. `update_layers` must follow.
  void reread(Scheduler& scheduler, std::span<const std::uint32_t> slots, const ColliderLookups& lookups);

  /// Brings the lists and trees up to date with `reread`, and with awake proxies that were moved in place.
  void update_layers();
  void note_awake_moved() { stale_[index_of(Group::awake)].boxes = true; }

  [[nodiscard]] bool was_refreshed() const { return was_refreshed_; }

  /// `no_index` if it has none.
  [[nodiscard]] std::uint32_t slot_of(Entity entity) const {
    const std::uint32_t slot = entity.index() < slots_by_index_.size() ? slots_by_index_[entity.index()] : no_index;
    return slot != no_index && proxies_[slot].entity == entity ? slot : no_index;
  }

  /// Null if it has none, or is left out.
  [[nodiscard]] const Proxy* find(Entity entity) const {
    const std::uint32_t slot = slot_of(entity);
    return slot != no_index && proxies_[slot].group != Group::left_out ? &proxies_[slot] : nullptr;
  }

  [[nodiscard]] std::size_t slot_count() const { return proxies_.size(); }
  [[nodiscard]] const Proxy& operator[](std::uint32_t slot) const { return proxies_[slot]; }
  [[nodiscard]] Proxy& operator[](std::uint32_t slot) { return proxies_[slot]; }

  [[nodiscard]] const Layer& layer(Group group) const { return layers_[index_of(group)]; }
  [[nodiscard]] Layer& layer(Group group) { return layers_[index_of(group)]; }
  [[nodiscard]] std::span<const Layer> layers() const { return layers_; }

  /// By their entities.
  [[nodiscard]] std::span<const PhysicsFault> faults() const { return faults_; }

  /// It grows whenever a sleeper comes, goes or changes, or something static does near one.
  [[nodiscard]] std::uint64_t sleepers_version() const { return sleepers_version_; }

  /// A place to keep the stamp of what is static around a sleeper. It is emptied whenever that may have changed.
  [[nodiscard]] std::optional<std::uint64_t>& neighbourhood(std::uint32_t slot) { return neighbourhoods_[slot]; }

 private:
  struct Staleness {
    bool members = false;
    bool boxes = false;
  };

  /// What a proxy was before it was read again.
  struct Before {
    Group group;
    Box bounds;
    bool differs;
    bool faults_differ;

    /// Null unless its blocks were edited.
    std::unique_ptr<const Voxels> voxels;
  };

  static std::size_t index_of(Group group) { return static_cast<std::size_t>(group); }

  void note(Entity entity);
  void drop(std::uint32_t slot);
  void note_change(Group group, Staleness caused);
  void note_difference(std::uint32_t slot, const Before& before);
  void list_members(Group group);
  void forget_disturbed_neighbourhoods();

  std::vector<Proxy> proxies_;

  /// As in the proxies, but quicker to scan.
  std::vector<Group> groups_;
  std::vector<std::uint32_t> slots_by_index_;
  std::vector<std::uint32_t> free_slots_;

  std::array<Layer, 3> layers_;
  std::array<Staleness, 4> stale_;
  std::uint64_t sleepers_version_ = 1;
  std::vector<std::optional<std::uint64_t>> neighbourhoods_;

  /// Where something static has changed.
  std::vector<Box> disturbed_;
  std::vector<PhysicsFault> faults_;
  bool faults_are_stale_ = false;
  bool was_refreshed_ = false;

  std::vector<std::uint32_t> noted_;
  std::vector<std::uint8_t> is_noted_;
  std::vector<Before> before_;
  std::vector<std::uint64_t> keys_;
};

}  // namespace throng::detail::physics
