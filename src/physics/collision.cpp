#include "physics/collision.hpp"

#include "physics/pair_contacts.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

constexpr std::size_t movers_per_batch = 32;

using Candidate = Collision::Batch::Candidate;

/// A batch's search for the partners of its movers.
class Pairing {
 public:
  Pairing(const Surroundings& world, Collision::Batch& batch) : world_(world), batch_(batch) {}

  /// Of two awake ones, only the earlier finds the other. They come by the index of their entities.
  std::span<const Candidate> candidates(std::uint32_t mover, std::initializer_list<Group> groups) {
    const Box& box = world_.table.layer(Group::awake).boxes[mover];
    batch_.candidates.clear();
    for (const Group group : groups) {
      const Layer& layer = world_.table.layer(group);
      std::vector<std::uint32_t>& found = batch_.spare.indices;
      layer.tree.overlapping(box, found, group == Group::awake ? mover + 1 : 0);
      for (const std::uint32_t item : found) {
        if (group != Group::awake) {
          batch_.candidates.push_back({world_.table[layer.slots[item]].entity.index(), layer.slots[item], no_index});
        } else if (are_near(world_.movers[mover], world_.movers[item])) {
          batch_.candidates.push_back({world_.movers[item].entity.index(), layer.slots[item], item});
        }
      }
      found.clear();
    }
    std::ranges::sort(batch_.candidates, {}, &Candidate::entity_index);
    return batch_.candidates;
  }

  [[nodiscard]] bool are_solid(const Proxy& one, const Proxy& other) const {
    if (one.is_trigger || other.is_trigger || !one.meets(other)) return false;
    if (one.role != Role::dynamic && other.role != Role::dynamic) return false;

    // A character would hold its ground down like a wall. It adds its weight instead.
    if (one.ground == other.entity || other.ground == one.entity) return false;
    if (one.is_part_of(other, world_.lookups) || other.is_part_of(one, world_.lookups)) return false;
    return !std::ranges::binary_search(world_.jointed, EntityPair::ordered(one.entity, other.entity));
  }

  /// A quick test by the spheres around the two, which passes over most pairs that only their boxes bring together.
  [[nodiscard]] bool are_near(const Mover& one, const Mover& other) const {
    const float travel = length(one.velocity - other.velocity) * world_.duration;
    return distance_squared(one.centre, other.centre) <= square(one.radius + other.radius + contact_margin + travel);
  }

  [[nodiscard]] Pair pair_of(std::uint32_t mover, const Candidate& candidate) const {
    const auto party = [&](std::uint32_t slot, std::uint32_t index) {
      return Party{world_.table[slot], index != no_index ? &world_.movers[index] : nullptr, index};
    };
    return {party(world_.movers[mover].slot, mover), party(candidate.slot, candidate.mover), world_.duration};
  }

  void add_overlap(const Proxy& one, const Proxy& other) {
    if (one.is_trigger == other.is_trigger || !one.meets(other) || !overlap(one.form, other.form, batch_.spare)) return;
    batch_.overlaps.push_back(one.is_trigger ? EntityPair{one.entity, other.entity}
                                             : EntityPair{other.entity, one.entity});
  }

 private:
  const Surroundings& world_;
  Collision::Batch& batch_;
};

/// Hands out the old contacts of pairs that come in the order of their keys.
class OldContacts {
 public:
  OldContacts(std::span<const Contact> all, Entity first_owner)
      : rest_(std::ranges::lower_bound(all, Contact::key_of(first_owner, {}), {}, &Contact::key), all.end()) {}

  std::span<const Contact> of(Entity owner, Entity other) {
    while (!rest_.empty() && rest_.front().key() < Contact::key_of(owner, other)) rest_ = rest_.subspan(1);
    std::size_t count = 0;
    while (count < rest_.size() && rest_[count].owner == owner && rest_[count].other == other) ++count;
    return rest_.first(count);
  }

 private:
  std::span<const Contact> rest_;
};

}  // namespace

Box reach_of(const Mover& mover, const Proxy& proxy, float duration) {
  const float spin = proxy.form.is_surface() ? 0 : std::min(mover.swing, proxy.thickness);
  return swept(proxy.bounds, at_most(mover.velocity * duration, proxy.thickness)).expanded(contact_margin + spin);
}

template <class Work>
std::span<Collision::Batch> Collision::for_each_batch(Scheduler& scheduler, std::string_view name, std::size_t movers,
                                                      const Work& work) {
  const std::size_t count = (movers + movers_per_batch - 1) / movers_per_batch;
  if (batches_.size() < count) batches_.resize(count);
  scheduler.run_parallel({.name = name, .count = movers, .batch = movers_per_batch}, [&](IndexRange range) {
    Batch& batch = batches_[range.begin / movers_per_batch];
    batch.contacts.clear();
    batch.links.clear();
    batch.overlaps.clear();
    batch.sleepers.clear();
    work(batch, static_cast<std::uint32_t>(range.begin), static_cast<std::uint32_t>(range.end));
  });
  return std::span(batches_).first(count);
}

std::vector<std::uint32_t> Collision::touched_sleepers(Scheduler& scheduler, const Surroundings& world) {
  const auto search = [&](Batch& batch, std::uint32_t begin, std::uint32_t end) {
    Pairing pairing(world, batch);
    for (std::uint32_t mover = begin; mover < end; ++mover) {
      for (const Candidate& candidate : pairing.candidates(mover, {Group::asleep})) {
        if (!pairing.are_solid(world.table[world.movers[mover].slot], world.table[candidate.slot])) continue;
        batch.contacts.clear();
        pairing.pair_of(mover, candidate).add_contacts({}, batch);
        if (!batch.contacts.empty()) batch.sleepers.push_back(candidate.slot);
      }
    }
  };
  std::vector<std::uint32_t> slots;
  if (world.table.layer(Group::asleep).slots.empty()) return slots;
  for (const Batch& batch : for_each_batch(scheduler, "find sleepers", world.movers.size(), search))
    slots.insert(slots.end(), batch.sleepers.begin(), batch.sleepers.end());
  return slots;
}

void Collision::update(Scheduler& scheduler, const Surroundings& world, std::vector<Contact>& contacts) {
  const auto collide = [&](Batch& batch, std::uint32_t begin, std::uint32_t end) {
    Pairing pairing(world, batch);
    OldContacts old(contacts, world.table[world.movers[begin].slot].entity);
    for (std::uint32_t mover = begin; mover < end; ++mover) {
      const Proxy& owner = world.table[world.movers[mover].slot];
      for (const Candidate& candidate : pairing.candidates(mover, {Group::fixed, Group::asleep, Group::awake})) {
        const Proxy& other = world.table[candidate.slot];
        if (pairing.are_solid(owner, other)) {
          pairing.pair_of(mover, candidate).add_contacts(old.of(owner.entity, other.entity), batch);
        } else {
          pairing.add_overlap(owner, other);
        }
      }
    }
  };
  const std::span<Batch> batches = for_each_batch(scheduler, "find contacts", world.movers.size(), collide);

  std::size_t count = 0;
  overlaps_.clear();
  for (Batch& batch : batches) {
    batch.first_contact = std::exchange(count, count + batch.contacts.size());
    overlaps_.insert(overlaps_.end(), batch.overlaps.begin(), batch.overlaps.end());
  }
  contacts.resize(count);
  links_.resize(count);
  scheduler.run_parallel({.name = "gather contacts", .count = batches.size(), .batch = 4}, [&](IndexRange range) {
    for (const Batch& batch : batches.subspan(range.begin, range.size())) {
      std::ranges::copy(batch.contacts, contacts.data() + batch.first_contact);
      std::ranges::copy(batch.links, links_.data() + batch.first_contact);
    }
  });
}

}  // namespace throng::detail::physics
