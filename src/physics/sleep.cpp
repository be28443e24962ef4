#include "physics/sleep.hpp"

#include "physics/stamp.hpp"
#include "physics/voxel_surface.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <unordered_map>

namespace throng::detail::physics {
namespace {

/// Makes a sum of stamps a key, which is never 0.
std::uint64_t key_of(std::uint64_t sum, const StepRules& rules) {
  return Stamp::of(sum, rules.gravity, rules.can_sleep) | 1U;
}

std::uint64_t stamp_of_neighbourhood(const ProxyTable& table, const Proxy& sleeper, std::vector<std::uint32_t>& found) {
  const Layer& fixed = table.layer(Group::fixed);
  // The loose bounds of voxels must not decide anything, and a surface can only be held up by nothing.
  if (sleeper.form.is_surface()) return 0;
  const Box box = sleeper.bounds.expanded(contact_margin);
  found.clear();
  fixed.tree.overlapping(box, found);
  std::uint64_t sum = 0;
  for (const std::uint32_t item : found) {
    const Proxy& other = table[fixed.slots[item]];
    const std::uint64_t blocks = other.voxels ? stamp_of_blocks(other.form, placed(box, other.form.pose.inverse())) : 1;
    if (blocks != 0) sum += Stamp::of(other.stamp, blocks);
  }
  return sum;
}

template <class IsWoken>
void wake_those(const Dormitory& world, const IsWoken& is_woken) {
  std::vector<std::uint32_t> woken;
  std::ranges::copy_if(world.table.layer(Group::asleep).slots, std::back_inserter(woken),
                       [&](std::uint32_t slot) { return is_woken(world.table[slot].sleep_key); });
  for (const std::uint32_t slot : woken) world.bodies.get(world.table[slot].entity).wake();
  world.table.reread(world.scheduler, woken, world.lookups);
  world.table.update_layers();
}

/// Moves the contacts that `belongs` picks from one sorted list to another.
template <class Belongs>
void move_contacts(std::vector<Contact>& from, std::vector<Contact>& to, const Belongs& belongs) {
  std::vector<Contact> moved;
  std::ranges::copy_if(from, std::back_inserter(moved), belongs);
  std::erase_if(from, belongs);

  // A merge from the back, which leaves alone all that comes before the first newcomer.
  std::size_t old = to.size();
  to.resize(old + moved.size());
  for (std::size_t left = moved.size(); left > 0;) {
    Contact& last = to[old + left - 1];
    last = old > 0 && to[old - 1].key() > moved[left - 1].key() ? to[--old] : moved[--left];
  }
}

}  // namespace

void Sleep::work_out_shares(const Dormitory& world, std::span<const std::uint32_t> slots) {
  ProxyTable& table = world.table;
  shares_.resize(table.slot_count());
  world.scheduler.run_parallel({.name = "check sleepers", .count = slots.size(), .batch = 256}, [&](IndexRange range) {
    std::vector<std::uint32_t> found;
    for (const std::uint32_t slot : slots.subspan(range.begin, range.size())) {
      const Proxy& sleeper = table[slot];
      std::optional<std::uint64_t>& around = table.neighbourhood(slot);
      if (!around) around = stamp_of_neighbourhood(table, sleeper, found);
      shares_[slot] = Stamp::of(sleeper.stamp, *around);
    }
  });
  for (const Tie& tie : world.ties.all) {
    shares_[tie.body] += tie.stamp;
    if (tie.other != no_index) shares_[tie.other] += tie.stamp;
  }
}

void Sleep::wake_disturbed(const Dormitory& world) {
  const std::span<const std::uint32_t> sleepers = world.table.layer(Group::asleep).slots;
  std::uint64_t inputs = Stamp::of(world.table.sleepers_version(), key_of(0, world.rules));
  for (const Tie& tie : world.ties.all) inputs += tie.stamp;
  if (std::exchange(checked_, inputs) == inputs || sleepers.empty()) return;

  work_out_shares(world, sleepers);
  std::unordered_map<std::uint64_t, std::uint64_t> sums;
  for (const std::uint32_t slot : sleepers) sums[world.table[slot].sleep_key] += shares_[slot];
  std::erase_if(sums, [&](const auto& island) { return island.first == key_of(island.second, world.rules); });
  if (!sums.empty()) wake_those(world, [&](std::uint64_t key) { return sums.contains(key); });
}

void Sleep::wake_islands_of(const Dormitory& world, std::span<const std::uint32_t> slots) {
  std::vector<std::uint64_t> keys(slots.size());
  std::ranges::transform(slots, keys.begin(), [&](std::uint32_t slot) { return world.table[slot].sleep_key; });
  std::ranges::sort(keys);
  wake_those(world, [&](std::uint64_t key) { return std::ranges::binary_search(keys, key); });
}

Sleep::Tired Sleep::find_tired(const Constraints& constraints, std::span<const std::uint8_t> is_tired) {
  Tired tired;
  if (std::ranges::find(is_tired, 1) == is_tired.end()) return tired;

  // A forest of the islands. One more root stands for all that stay awake.
  const auto restless = static_cast<std::uint32_t>(is_tired.size());
  parents_.resize(restless + 1, 0);
  for (std::uint32_t mover = 0; mover <= restless; ++mover)
    parents_[mover] = mover < restless && is_tired[mover] != 0 ? mover : restless;
  const auto root_of = [&](std::uint32_t mover) {
    while (parents_[mover] != mover) mover = parents_[mover] = parents_[parents_[mover]];
    return mover;
  };
  const auto join = [&](std::uint32_t one, std::uint32_t other) {
    if (one == no_index || other == no_index) return;
    const auto [lower, higher] = std::minmax({root_of(one), root_of(other)});
    parents_[lower] = higher;
  };
  for (const ContactLink& link : constraints.links) join(link.a, link.b);
  for (const JointLink& link : constraints.joints) join(link.body, link.other);

  for (std::uint32_t mover = 0; mover < restless; ++mover) {
    if (root_of(mover) == restless) continue;
    tired.slots.push_back(constraints.movers[mover].slot);
    tired.islands.push_back(root_of(mover));
  }
  return tired;
}

void Sleep::put_to_sleep(const Dormitory& world, const Tired& tired) {
  // The stamps that go into a key are those that the bodies will have asleep.
  for (const std::uint32_t slot : tired.slots) {
    RigidBody& body = world.bodies.get(world.table[slot].entity);
    body.velocity = body.angular_velocity = Vec3(0);
    body.sleep_key = 1;
  }
  world.table.reread(world.scheduler, tired.slots, world.lookups);
  work_out_shares(world, tired.slots);

  std::unordered_map<std::uint32_t, std::uint64_t> sums;
  for (std::size_t i = 0; i < tired.slots.size(); ++i) sums[tired.islands[i]] += shares_[tired.slots[i]];
  for (std::size_t i = 0; i < tired.slots.size(); ++i) {
    Proxy& proxy = world.table[tired.slots[i]];
    proxy.sleep_key = world.bodies.get(proxy.entity).sleep_key = key_of(sums[tired.islands[i]], world.rules);
  }
}

void sift_contacts(const ProxyTable& table, Memory& memory) {
  const std::size_t sleepers = table.layer(Group::asleep).slots.size();
  if (std::exchange(memory.sleepers, sleepers) == sleepers) return;
  const auto is_asleep = [&](const Contact& contact) {
    const Proxy* owner = table.find(contact.owner);
    return owner != nullptr && owner->group == Group::asleep;
  };
  move_contacts(memory.sleeping_contacts, memory.contacts, [&](const Contact& contact) { return !is_asleep(contact); });
  move_contacts(memory.contacts, memory.sleeping_contacts, is_asleep);
}

}  // namespace throng::detail::physics
