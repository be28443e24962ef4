// Puts islands to sleep, and wakes those whose keys no longer match.
#include "physics/islands/sleep.hpp"

#include "core/internal/assert.hpp"
#include "physics/checksum.hpp"
#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/shapes/voxel_shape.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>
#include <unordered_set>

namespace throng::detail::physics {
namespace {

/// Turns the sum of an island's terms into its key, which is never 0. The settings that affect sleep are mixed in.
std::uint64_t island_key(std::uint64_t sum, const StepParameters& parameters) {
  return Checksum::of(sum, parameters.gravity, parameters.can_sleep) | 1U;
}

/// Computes what sleeping bodies add to the sums of their islands. Each thread needs one of its own.
class TermCalculator {
 public:
  explicit TermCalculator(const SleepContext& context) : context_(context), table_(context.table) {}

  std::uint64_t term_of(const Proxy& sleeper) {
    // A surface can only be kinematic, so nothing supports it. The loose bounds of voxels must not affect a result.
    const std::uint64_t around =
        sleeper.shape.is_surface() ? 0 : static_colliders_near(sleeper) + characters_touching(sleeper);
    return Checksum::of(sleeper.checksum, around) + joints_of(sleeper);
  }

 private:
  template <class Visit>
  void for_each_in(ProxyGroup group, const Box& box, const Visit& visit) {
    const BroadPhaseLayer& layer = table_.layer(group);
    items_.clear();
    layer.bvh.query_box(box, items_);
    for (const std::uint32_t item : items_) visit(table_[layer.slots[item]]);
  }

  std::uint64_t static_colliders_near(const Proxy& sleeper) {
    const Box box = sleeper.bounds.expanded(contact_margin);
    std::uint64_t sum = 0;
    for_each_in(ProxyGroup::fixed, box, [&](const Proxy& other) {
      const std::uint64_t cells =
          other.shape.has_cells() ? other.shape.checksum_of_cells(transformed_bounds(box, other.shape.pose.inverse()))
                                  : 1;
      if (cells != 0 && !is_only_near_loose_bounds(other.shape, box)) sum += Checksum::of(other.checksum, cells);
    });
    return sum;
  }

  std::uint64_t characters_touching(const Proxy& sleeper) {
    if (table_.character_slots().empty() || sleeper.motion_type != MotionType::dynamic || sleeper.is_trigger) return 0;
    constexpr float margin = contact_margin + skin_width;
    const Box box = sleeper.bounds.expanded(margin);
    std::uint64_t sum = 0;
    for_each_in(ProxyGroup::awake, box, [&](const Proxy& other) {
      if (other.motion_type != MotionType::character || other.is_trigger || !other.layers_match(sleeper)) return;
      manifolds_.clear();
      collide_shapes(sleeper.shape, other.shape, to_local(sleeper.shape.pose, other.shape.pose), margin, scratch_,
                     manifolds_);
      if (!manifolds_.empty()) sum += other.checksum;
    });
    return sum;
  }

  [[nodiscard]] std::uint64_t joints_of(const Proxy& sleeper) const {
    const auto checksum_if_static = [&](Entity end) {
      const Proxy* proxy = table_.find(end);
      return proxy != nullptr && proxy->group == ProxyGroup::fixed ? proxy->checksum : 0;
    };
    std::uint64_t sum = 0;
    context_.joint_edges.for_each_active(sleeper.entity, [&](const JointEdge& edge) {
      const auto [body, other] = edge.ends;
      sum +=
          checksum_of(context_.joints.get(edge.entity),
                      Checksum::begin(edge.entity, body, other, checksum_if_static(body), checksum_if_static(other)));
    });
    return sum;
  }

  const SleepContext& context_;
  const ProxyTable& table_;
  std::vector<std::uint32_t> items_;
  std::vector<ReducedManifold> manifolds_;
  Scratch scratch_;
};

/// Returns the term of the body in each slot, or 0 where there is no sleeping body.
std::vector<std::uint64_t> terms_of(const SleepContext& context, std::span<const std::uint32_t> slots) {
  std::vector<std::uint64_t> terms(slots.size());
  context.scheduler.run_parallel(
      {.name = "check sleepers", .count = slots.size(), .batch = 256}, [&](IndexRange range) {
        TermCalculator calculator(context);
        for (std::size_t i = range.begin; i < range.end; ++i) {
          if (const Proxy& proxy = context.table[slots[i]]; proxy.group == ProxyGroup::asleep)
            terms[i] = calculator.term_of(proxy);
        }
      });
  return terms;
}

void reread_bodies(const SleepContext& context, std::span<const std::uint32_t> slots) {
  for (const std::uint32_t slot : slots) context.table.mark_written(slot);
  context.table.reread(context.scheduler, context.lookups);
  context.joint_edges.follow_colliders(context.table);
}

/// Calls `visit(slot)` for each collider that a joint connects to this one.
template <class Visit>
void for_each_jointed(const SleepContext& context, const Proxy& proxy, const Visit& visit) {
  context.joint_edges.for_each_active(proxy.entity, [&](const JointEdge& edge) {
    if (const Entity other = edge.ends[1 - edge.side_of(proxy.entity)]) visit(context.table.slot_of(other));
  });
}

bool is_still(const RigidBody& body) {
  const auto is_zero = [](const RigidBody::Push& load) {
    return load.through_centre == Vec3(0) && load.through_origin == Vec3(0) && load.turning == Vec3(0);
  };
  return body.velocity == Vec3(0) && body.angular_velocity == Vec3(0) && is_zero(body.force) && is_zero(body.impulse);
}

/// Groups the bodies that sleep without a key. They have no contacts to go by, so those whose bounds touch or that a
/// joint connects share an island. One that is jointed to an awake body, was pushed or may not sleep goes to `restless`
/// instead.
RestingIslands group_unkeyed(const SleepContext& context, std::span<const std::uint32_t> unkeyed,
                             std::vector<std::uint32_t>& restless) {
  const ProxyTable& table = context.table;
  const BroadPhaseLayer& asleep = table.layer(ProxyGroup::asleep);
  std::unordered_set<std::uint32_t> ungrouped(unkeyed.begin(), unkeyed.end());
  std::vector<std::uint32_t> island;
  std::vector<std::uint32_t> items;
  RestingIslands resting;
  for (const std::uint32_t seed : unkeyed) {
    bool can_sleep = context.parameters.can_sleep;
    const auto add = [&](std::uint32_t slot) {
      if (ungrouped.erase(slot) != 0) island.push_back(slot);
    };
    island.clear();
    add(seed);
    for (std::size_t next = 0; next < island.size();) {
      const Proxy& proxy = table[island[next++]];
      const RigidBody& body = context.lookups.bodies.get(proxy.entity);
      can_sleep = can_sleep && body.can_sleep && is_still(body);
      for_each_jointed(context, proxy, [&](std::uint32_t slot) {
        can_sleep = can_sleep && table[slot].group != ProxyGroup::awake;
        add(slot);
      });
      if (proxy.shape.is_surface()) continue;
      items.clear();
      asleep.bvh.query_box(proxy.bounds.expanded(contact_margin), items);
      for (const std::uint32_t item : items) {
        // Rounding can make the test one-sided, and then the groups would depend on the order of the seeds.
        const Proxy& other = table[asleep.slots[item]];
        if (!other.shape.is_surface() && other.bounds.expanded(contact_margin).overlaps(proxy.bounds))
          add(asleep.slots[item]);
      }
    }
    std::vector<std::uint32_t>& slots = can_sleep ? resting.slots : restless;
    slots.insert(slots.end(), island.begin(), island.end());
    resting.islands.resize(resting.slots.size(), seed);
  }
  return resting;
}

/// Gives sleeping bodies the keys of their islands.
void assign_keys(const SleepContext& context, const RestingIslands& resting) {
  THRONG_ASSERT(resting.slots.size() == resting.islands.size());
  const std::vector<std::uint64_t> terms = terms_of(context, resting.slots);
  std::unordered_map<std::uint32_t, std::uint64_t> sums;
  for (std::size_t i = 0; i < terms.size(); ++i) sums[resting.islands[i]] += terms[i];
  for (std::size_t i = 0; i < terms.size(); ++i) {
    Proxy& proxy = context.table[resting.slots[i]];
    proxy.sleep_key = solver_state_of(context.bodies.get(proxy.entity)).sleep_key =
        island_key(sums[resting.islands[i]], context.parameters);
    context.table.disturbed_sleepers().add(resting.slots[i]);
  }
}

}  // namespace

void Sleep::wake_disturbed(const SleepContext& context) {
  std::vector<std::uint64_t> keys;
  std::vector<std::uint32_t> unkeyed;
  update_islands(context, keys, unkeyed);
  std::vector<std::uint32_t> restless;
  new_sleepers_.clear();
  if (!unkeyed.empty()) {
    for (const std::uint32_t slot : unkeyed) new_sleepers_.push_back(context.table[slot].entity);
    std::ranges::sort(new_sleepers_);
    assign_keys(context, group_unkeyed(context, unkeyed, restless));
    update_islands(context, keys, unkeyed);
  }
  if (const std::uint64_t settings = island_key(0, context.parameters);
      std::exchange(settings_, settings) != settings) {
    for (const auto& [key, island] : islands_) keys.push_back(key);
  }
  std::erase_if(keys, [&](std::uint64_t key) {
    const auto found = islands_.find(key);
    return found == islands_.end() || island_key(found->second.sum, context.parameters) == key;
  });
  wake(context, std::move(keys), std::move(restless));
}

void Sleep::update_islands(const SleepContext& context, std::vector<std::uint64_t>& keys,
                           std::vector<std::uint32_t>& unkeyed) {
  const std::span<const std::uint32_t> slots = context.table.disturbed_sleepers().members();
  const std::vector<std::uint64_t> terms = terms_of(context, slots);
  members_.resize(context.table.slot_count());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    Proxy& proxy = context.table[slots[i]];
    Member& member = members_[slots[i]];
    if (member.key != 0) {
      keys.push_back(member.key);
      leave_island(slots[i]);
    }
    if (proxy.group != ProxyGroup::asleep) continue;
    if (proxy.sleep_key == 0) {
      unkeyed.push_back(slots[i]);
      continue;
    }

    // A file of release 1.0 has the key, but not the flag.
    if (std::exchange(proxy.lacks_sleep_flag, false)) solver_state_of(context.bodies.get(proxy.entity)).asleep = true;
    Island& island = islands_[proxy.sleep_key];
    member = {proxy.sleep_key, terms[i], island.slots.size()};
    island.sum += member.term;
    island.slots.push_back(slots[i]);
    keys.push_back(member.key);
  }
  context.table.disturbed_sleepers().clear();
}

void Sleep::leave_island(std::uint32_t slot) {
  const Member member = std::exchange(members_[slot], {});
  Island& island = islands_.at(member.key);
  THRONG_ASSERT(island.slots[member.position] == slot);
  island.sum -= member.term;
  if (const std::uint32_t last = island.slots.back(); last != slot) {
    island.slots[member.position] = last;
    members_[last].position = member.position;
  }
  island.slots.pop_back();
  if (island.slots.empty()) islands_.erase(member.key);
}

void Sleep::wake_islands_of(const SleepContext& context, std::span<const std::uint32_t> slots) {
  std::vector<std::uint64_t> keys(slots.size());
  std::ranges::transform(slots, keys.begin(), [&](std::uint32_t slot) { return members_[slot].key; });
  wake(context, std::move(keys), {});
}

/// Wakes the islands with these keys, and the bodies in `woken`, which are in no island. A joint can connect two
/// islands if they were put to sleep from outside at different times, and then they wake together.
void Sleep::wake(const SleepContext& context, std::vector<std::uint64_t> keys, std::vector<std::uint32_t> woken) {
  for (std::size_t next = 0; next < woken.size() || !keys.empty();) {
    if (next < woken.size()) {
      const Proxy& proxy = context.table[woken[next++]];
      context.bodies.get(proxy.entity).wake();
      for_each_jointed(context, proxy, [&](std::uint32_t slot) { keys.push_back(members_[slot].key); });
      continue;
    }
    if (const auto island = islands_.extract(keys.back())) {
      for (const std::uint32_t slot : island.mapped().slots) members_[slot] = {};
      woken.insert(woken.end(), island.mapped().slots.begin(), island.mapped().slots.end());
    }
    keys.pop_back();
  }
  if (!woken.empty()) reread_bodies(context, woken);
}

void Sleep::put_to_sleep(const SleepContext& context, const RestingIslands& resting) {
  for (const std::uint32_t slot : resting.slots) context.bodies.get(context.table[slot].entity).sleep();
  reread_bodies(context, resting.slots);
  assign_keys(context, resting);
}

void Sleep::validate(const SleepContext& context) const {
  std::vector<std::uint32_t> slots = context.table.layer(ProxyGroup::asleep).slots;
  std::erase(slots, no_index);
  const std::vector<std::uint64_t> terms = terms_of(context, slots);
  std::unordered_map<std::uint64_t, std::uint64_t> sums;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const Member& member = members_[slots[i]];
    THRONG_VERIFY(member.key == context.table[slots[i]].sleep_key && member.term == terms[i]);
    THRONG_VERIFY(islands_.at(member.key).slots[member.position] == slots[i]);
    sums[member.key] += terms[i];
  }
  THRONG_VERIFY(sums.size() == islands_.size());
  for (const auto& [key, sum] : sums) THRONG_VERIFY(key == island_key(sum, context.parameters));
}

}  // namespace throng::detail::physics
