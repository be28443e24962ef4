// A broad-phase layer: the bounds of one group of proxies, and the BVH over them.
#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/broad_phase/dynamic_bvh.hpp"
#include "physics/broad_phase/proxy.hpp"
#include "physics/dirty_set.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

inline constexpr std::uint32_t no_index = 0xFFFF'FFFF;

/// Item i of the BVH is the proxy in `slots[i]`, and has the bounds `boxes[i]`.
///
/// The awake layer is sorted by entity index, and its items are the step's body indices. The other two are in no order,
/// and have holes, whose slot is `no_index` and whose box is empty. A layer with no proxy has no holes either.
class BroadPhaseLayer {
 public:
  std::vector<std::uint32_t> slots;
  std::vector<Box> boxes;
  DynamicBvh bvh;

  explicit BroadPhaseLayer(ProxyGroup group) : group_(group) {}

  /// Notes that the proxy in a slot may have joined the layer, left it or moved.
  void mark_changed(std::uint32_t slot) { changed_.add(slot); }

  /// Notes that `boxes` were set to the proxies' bounds.
  void mark_boxes_written() { is_refit_due_ = true; }

  /// Applies the noted changes.
  void update(Scheduler& scheduler, std::span<const Proxy> proxies);

  /// Updates the BVH after `boxes` were written.
  void refit(Scheduler& scheduler);

  /// The number of proxies, and the item of a slot or `no_index`, as of the last `update`.
  [[nodiscard]] std::size_t size() const { return slots.size() - holes_.size(); }
  [[nodiscard]] std::uint32_t item_of(std::uint32_t slot) const {
    return slot < items_by_slot_.size() ? items_by_slot_[slot] : no_index;
  }

  /// Verifies that the layer has exactly the proxies of its group, with their bounds.
  void validate(std::span<const Proxy> proxies) const;

 private:
  void update_sorted(Scheduler& scheduler, std::span<const Proxy> proxies);
  void change_members(std::span<const std::uint32_t> leaving, std::span<std::uint64_t> joining,
                      std::span<const Proxy> proxies);
  void update_unsorted(Scheduler& scheduler, std::span<const Proxy> proxies);
  void add_item(std::uint32_t slot, const Box& box);
  void remove_item(std::uint32_t slot);

  /// Closes the holes, and builds the BVH from scratch.
  void rebuild(DynamicBvh::Builder builder);
  void index_items();

  ProxyGroup group_;
  DirtySet changed_;
  bool is_refit_due_ = false;
  std::vector<std::uint32_t> items_by_slot_;
  std::vector<std::uint32_t> holes_;

  /// In the awake layer, the sort key of each item: its entity index in the high 32 bits, and its slot in the low 32.
  std::vector<std::uint64_t> keys_;
};

}  // namespace throng::detail::physics
