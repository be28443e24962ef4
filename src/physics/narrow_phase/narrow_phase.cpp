// Runs the broad phase and the narrow phase together for each batch of bodies, and joins the results.
#include "physics/narrow_phase/narrow_phase.hpp"

#include "core/internal/assert.hpp"
#include "physics/narrow_phase/collide_shapes.hpp"
#include "physics/narrow_phase/contact_pair.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

constexpr std::size_t bodies_per_batch = 32;

ContactPair contact_pair_of(const CollisionContext& context, std::uint32_t body, const PairCandidate& candidate) {
  const auto side = [&](std::uint32_t slot, std::uint32_t index) {
    return PairSide{context.table[slot], index != no_index ? &context.bodies[index] : nullptr, index};
  };
  return {side(context.bodies[body].slot, body), side(candidate.slot, candidate.body), context.duration};
}

/// Finds the cached contacts of pairs in one forward scan. The pairs must be asked for in the order of their keys.
class CachedContactCursor {
 public:
  CachedContactCursor(std::span<const Contact> all, Entity first_owner)
      : rest_(std::ranges::lower_bound(all, Contact::key_of(first_owner, {}), {}, &Contact::key), all.end()) {}

  std::span<const Contact> find(Entity owner, Entity other) {
    while (!rest_.empty() && rest_.front().key() < Contact::key_of(owner, other)) rest_ = rest_.subspan(1);
    std::size_t count = 0;
    while (count < rest_.size() && rest_[count].owner == owner && rest_[count].other == other) ++count;
    return rest_.first(count);
  }

 private:
  std::span<const Contact> rest_;
};

}  // namespace

template <class Work>
std::span<NarrowPhase::Batch> NarrowPhase::for_each_batch(Scheduler& scheduler, std::string_view name,
                                                          std::size_t body_count, const Work& work) {
  const std::size_t count = (body_count + bodies_per_batch - 1) / bodies_per_batch;
  if (batches_.size() < count) batches_.resize(count);
  scheduler.run_parallel({.name = name, .count = body_count, .batch = bodies_per_batch}, [&](IndexRange range) {
    THRONG_ASSERT(range.begin % bodies_per_batch == 0 && range.size() <= bodies_per_batch);
    Batch& batch = batches_[range.begin / bodies_per_batch];
    batch.contacts.clear();
    batch.links.clear();
    batch.sleepers.clear();
    work(batch, static_cast<std::uint32_t>(range.begin), static_cast<std::uint32_t>(range.end));
  });
  return std::span(batches_).first(count);
}

std::vector<std::uint32_t> NarrowPhase::find_touched_sleepers(Scheduler& scheduler, const CollisionContext& context) {
  const auto search = [&](Batch& batch, std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t body = begin; body < end; ++body) {
      find_pair_candidates(context, body, {ProxyGroup::asleep}, batch.scratch.indices, batch.candidates);
      for (const PairCandidate& candidate : batch.candidates) {
        if (!should_collide(context, context.table[context.bodies[body].slot], context.table[candidate.slot])) continue;
        batch.contacts.clear();
        batch.links.clear();
        contact_pair_of(context, body, candidate).add_contacts({}, batch);
        if (!batch.contacts.empty()) batch.sleepers.push_back(candidate.slot);
      }
    }
  };
  std::vector<std::uint32_t> slots;
  if (context.table.layer(ProxyGroup::asleep).slots.empty()) return slots;
  for (const Batch& batch : for_each_batch(scheduler, "find sleepers", context.bodies.size(), search))
    slots.insert(slots.end(), batch.sleepers.begin(), batch.sleepers.end());
  return slots;
}

void NarrowPhase::update(Scheduler& scheduler, const CollisionContext& context, std::vector<Contact>& contacts) {
  const auto collide = [&](Batch& batch, std::uint32_t begin, std::uint32_t end) {
    CachedContactCursor cached(contacts, context.table[context.bodies[begin].slot].entity);
    for (std::uint32_t body = begin; body < end; ++body) {
      const Proxy& owner = context.table[context.bodies[body].slot];
      find_pair_candidates(context, body, {ProxyGroup::fixed, ProxyGroup::asleep, ProxyGroup::awake},
                           batch.scratch.indices, batch.candidates);
      for (const PairCandidate& candidate : batch.candidates) {
        const Proxy& other = context.table[candidate.slot];
        if (should_collide(context, owner, other))
          contact_pair_of(context, body, candidate).add_contacts(cached.find(owner.entity, other.entity), batch);
      }
    }
  };
  const std::span<Batch> batches = for_each_batch(scheduler, "find contacts", context.bodies.size(), collide);

  std::size_t count = 0;
  for (Batch& batch : batches) {
    THRONG_ASSERT(batch.contacts.size() == batch.links.size());
    batch.first_contact = std::exchange(count, count + batch.contacts.size());
  }
  contacts.resize(count);
  links_.resize(count);
  scheduler.run_parallel({.name = "gather contacts", .count = batches.size(), .batch = 4}, [&](IndexRange range) {
    for (const Batch& batch : batches.subspan(range.begin, range.size())) {
      std::ranges::copy(batch.contacts, contacts.data() + batch.first_contact);
      std::ranges::copy(batch.links, links_.data() + batch.first_contact);
    }
  });
  THRONG_ASSERT(std::ranges::is_sorted(contacts, {}, &Contact::key));
}

}  // namespace throng::detail::physics
