// Finds the contacts of each batch of bodies, revises the suspect ones, and joins the results.
#include "physics/narrow_phase/narrow_phase.hpp"

#include "core/internal/assert.hpp"
#include "physics/excess_capacity.hpp"
#include "physics/float4.hpp"
#include "physics/narrow_phase/contact_pair.hpp"
#include "physics/narrow_phase/near_miss.hpp"
#include "physics/prefetch.hpp"
#include "physics/shapes/voxel_shape.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace throng::detail::physics {
namespace {

constexpr std::size_t bodies_per_batch = 32;

Float4 magnitudes_of(Vec3 v, float w) { return abs4(Float4{v.x, v.y, v.z, w}); }

/// Whether a cached contact is fit to be reused or to warm-start another. One from a loaded file may hold anything.
bool is_intact(const Contact& contact) {
  Float4 lengths = abs4(std::bit_cast<Float4>(contact.first_gaps)) + magnitudes_of(contact.first_position, 0);
  for (const ContactPoint& point : contact.points) lengths += abs4(std::bit_cast<Float4>(point));
  const Float4 units = magnitudes_of(contact.normal, 0) + abs4(std::bit_cast<Float4>(contact.first_rotation));
  const Float4 forces = abs4(std::bit_cast<Float4>(contact.forces)) +
                        magnitudes_of(contact.friction_force, contact.twist) + magnitudes_of(contact.rolling_torque, 0);
  const Int4 is_in_range = (lengths < 10 * max_position) & (units < 3) & (forces < huge);
  return contact.count >= 1 && contact.count <= max_manifold_points && lane_bits(is_in_range) == 0xF;
}

/// Starts to fetch the memory that an element will be appended in, a few elements from now.
[[gnu::always_inline]] inline void prefetch_spare_capacity(const std::vector<Contact>& contacts) {
  const std::size_t ahead = contacts.size() + prefetch_distance / 2;
  if (ahead < contacts.capacity()) prefetch<Intent::write>(*(contacts.data() + ahead));
}

/// Removes the batch's last suspects, which are a range of them, if revising them has changed nothing.
void forget_if_unchanged(IndexRange suspects, NarrowPhase::Batch& batch) {
  using Bits = std::array<std::uint64_t, sizeof(Contact) / sizeof(std::uint64_t)>;
  for (std::size_t i = suspects.begin; i < suspects.end; ++i) {
    if (std::bit_cast<Bits>(batch.revised[i]) != std::bit_cast<Bits>(batch.contacts[batch.suspects[i].contact])) return;
  }
  batch.suspects.resize(suspects.begin);
  batch.revised.resize(suspects.begin);
}

/// Whether b is a body on a surface with no other collider near. A surface removes its own internal edges, so there is
/// then no seam.
bool is_alone_on_surface(const CollisionContext& context, const ContactPair& pair, const PairFinder& pairs) {
  if (!pair.a().proxy.shape.is_surface() || pair.b().body == nullptr) return false;
  const Box& reach = context.table.layer(ProxyGroup::awake).boxes[pair.b().body_index];
  return std::ranges::all_of(pairs.candidates_of(pair.b().body_index), [&](const PairCandidate& candidate) {
    if (candidate.entity_index == pair.a().proxy.entity.index()) return true;
    const TransformedShape& other = context.table[candidate.slot].shape;
    return other.kind == ShapeKind::voxels && !has_blocks_near(other, reach);
  });
}

/// Finds the cached contacts of pairs in one forward scan. The pairs must be asked for in the order of their keys. A
/// pair that has a damaged contact has none.
class CachedContactCursor {
 public:
  CachedContactCursor(std::span<const Contact> all, Entity first_owner)
      : rest_(std::ranges::lower_bound(all, Contact::key_of(first_owner, {}), {}, &Contact::key), all.end()) {}

  std::span<const Contact> find(Entity owner, Entity other) {
    while (!rest_.empty() && rest_.front().key() < Contact::key_of(owner, other)) rest_ = rest_.subspan(1);
    if (rest_.size() > prefetch_distance) prefetch<Intent::read>(rest_[prefetch_distance]);
    std::size_t count = 0;
    while (count < rest_.size() && rest_[count].owner == owner && rest_[count].other == other) ++count;
    return rest_.first(std::ranges::all_of(rest_.first(count), is_intact) ? count : 0);
  }

 private:
  std::span<const Contact> rest_;
};

}  // namespace

template <class Work>
void NarrowPhase::for_each_batch(Scheduler& scheduler, std::string_view name, std::size_t body_count,
                                 const Work& work) {
  batches_.resize((body_count + bodies_per_batch - 1) / bodies_per_batch);
  scheduler.run_parallel({.name = name, .count = body_count, .batch = bodies_per_batch}, [&](IndexRange range) {
    THRONG_ASSERT(range.begin % bodies_per_batch == 0 && range.size() <= bodies_per_batch);
    Batch& batch = batches_[range.begin / bodies_per_batch];
    batch.contacts.clear();
    batch.links.clear();
    batch.sleepers.clear();
    batch.suspects.clear();
    batch.revised.clear();
    batch.postponed.clear();
    batch.dropped = 0;
    work(batch, range);
  });
}

std::vector<std::uint32_t> NarrowPhase::find_touched_sleepers(Scheduler& scheduler, const CollisionContext& context) {
  std::vector<std::uint32_t> slots;
  if (context.table.layer(ProxyGroup::asleep).slots.empty()) return slots;
  pairs_.find_sleepers(scheduler, context);
  for_each_batch(scheduler, "find sleepers", context.bodies.size(), [&](Batch& batch, IndexRange bodies) {
    for (auto body = static_cast<std::uint32_t>(bodies.begin); body < bodies.end; ++body) {
      for (const PairCandidate& candidate : pairs_.candidates_of(body)) {
        const Proxy& owner = context.table[context.bodies[body].slot];
        if (owner.motion_type == MotionType::character ||
            !should_collide(context, owner, context.table[candidate.slot]))
          continue;
        batch.contacts.clear();
        batch.links.clear();
        ContactPair(context, body, candidate).add_contacts({}, batch);
        if (!batch.contacts.empty()) batch.sleepers.push_back(candidate.slot);
      }
    }
  });
  for (const Batch& batch : batches_) slots.insert(slots.end(), batch.sleepers.begin(), batch.sleepers.end());
  return slots;
}

void NarrowPhase::update(Scheduler& scheduler, const CollisionContext& context, std::vector<Contact>& contacts) {
  pairs_.find_all(scheduler, context);
  for_each_batch(scheduler, "find contacts", context.bodies.size(),
                 [&](Batch& batch, IndexRange bodies) { collide(context, contacts, bodies, batch); });
  if (std::ranges::any_of(batches_, [](const Batch& batch) { return !batch.postponed.empty(); })) {
    scheduler.run_parallel({.name = "revise contacts", .count = batches_.size(), .batch = 2}, [&](IndexRange range) {
      for (std::size_t i = range.begin; i < range.end; ++i) revise_postponed(context, batches_[i]);
    });
  }
  gather(scheduler, context, contacts);
  limit_deep_contacts(context);
  THRONG_ASSERT(std::ranges::is_sorted(contacts, {}, &Contact::key));
}

/// Lists the pairs that a range of bodies own, in the order of their keys.
std::span<const NarrowPhase::OwnedPair> NarrowPhase::list_owned_pairs(IndexRange bodies, Batch& batch) const {
  std::size_t room = 0;
  for (auto body = static_cast<std::uint32_t>(bodies.begin); body < bodies.end; ++body) {
    const std::span<const PairCandidate> candidates = pairs_.candidates_of(body);
    room += candidates.size();
    __builtin_prefetch(candidates.data());
    __builtin_prefetch(candidates.data() + candidates.size() / 2);
    __builtin_prefetch(candidates.data() + candidates.size());
  }
  batch.owned.resize(room);
  release_excess_capacity(batch.owned);
  std::size_t count = 0;
  for (auto body = static_cast<std::uint32_t>(bodies.begin); body < bodies.end; ++body) {
    for (const PairCandidate& candidate : pairs_.candidates_of(body)) {
      batch.owned[count] = {body, candidate};
      count += candidate.body > body ? 1 : 0;
    }
  }
  return std::span(batch.owned).first(count);
}

/// Finds the contacts that a range of bodies own, and lists the suspects among them.
void NarrowPhase::collide(const CollisionContext& context, std::span<const Contact> cached, IndexRange bodies,
                          Batch& batch) const {
  CachedContactCursor cursor(cached, context.bodies[bodies.begin].entity);
  for_each_contact_pair(context, list_owned_pairs(bodies, batch), [&](const OwnedPair& owned, const ContactPair& pair) {
    const bool is_overcrowded =
        pairs_.is_overcrowded(owned.owner) && owned.other.body != no_index && pairs_.is_overcrowded(owned.other.body);
    if (!is_overcrowded && pair.is_plainly_apart()) return;
    const Proxy& owner = context.table[context.bodies[owned.owner].slot];
    const Proxy& other = context.table[owned.other.slot];
    if (!should_collide(context, owner, other)) return;
    if (is_overcrowded) return pair.add_repulsion(batch);
    const std::span<const Contact> previous = cursor.find(owner.entity, other.entity);
    const auto first = static_cast<std::uint32_t>(batch.contacts.size());
    prefetch_spare_capacity(batch.contacts);
    if (pair.add_contacts(previous, batch) == ContactPair::Source::reused) return;

    const bool is_alone = is_alone_on_surface(context, pair, pairs_);
    const std::size_t first_suspect = batch.suspects.size();
    bool may_have_seam = false;
    for (std::uint32_t i = first; i < batch.contacts.size(); ++i) {
      const Contact& contact = batch.contacts[i];
      const Suspect suspect{i, owned, !is_alone && may_be_on_seam(pair, contact, true),
                            may_be_on_seam(pair, contact, false), may_miss(context, pair, contact, previous)};
      const bool is_seam_suspect = suspect.may_be_on_seam_of_a || suspect.may_be_on_seam_of_b;
      if (is_seam_suspect || suspect.may_miss) batch.suspects.push_back(suspect);
      may_have_seam = may_have_seam || is_seam_suspect;
    }
    const IndexRange suspects{first_suspect, batch.suspects.size()};
    if (suspects.size() == 0) return;
    batch.revised.resize(suspects.end, batch.blank);

    // Only a seam needs the contacts of other pairs. Anything else is revised while its colliders are in the CPU's
    // cache.
    if (may_have_seam) return batch.postponed.push_back(suspects);
    revise_pair(context, pair, suspects, batch);
    forget_if_unchanged(suspects, batch);
  });
}

void NarrowPhase::revise_postponed(const CollisionContext& context, Batch& batch) const {
  for (const IndexRange suspects : batch.postponed) {
    const OwnedPair& owned = batch.suspects[suspects.begin].pair;
    revise_pair(context, ContactPair(context, owned.owner, owned.other), suspects, batch);
  }
}

/// Sets what is to replace a range of the batch's suspects, which are those of one pair.
void NarrowPhase::revise_pair(const CollisionContext& context, const ContactPair& pair, IndexRange suspects,
                              Batch& batch) const {
  batch.speculative.clear();
  for (std::size_t i = suspects.begin; i < suspects.end; ++i) {
    const Suspect& suspect = batch.suspects[i];
    batch.revised[i] = batch.contacts[suspect.contact];
    const std::optional<SeamRevision> revision = find_seam(context, pair, suspect, batch);
    if (revision) revision->apply_to(batch.revised[i]);
    if (suspect.may_miss && (!revision || revision->is_landing)) batch.speculative.push_back(&batch.revised[i]);
  }
  revise_near_misses(context, pairs_, pair, batch.speculative, batch.scratch, batch.manifolds);
  for (std::size_t i = suspects.begin; i < suspects.end; ++i) batch.dropped += batch.revised[i].count == 0 ? 1U : 0U;
}

/// Returns the revision of a suspect that lies at an internal edge. The geometry decides where it can.
std::optional<SeamRevision> NarrowPhase::find_seam(const CollisionContext& context, const ContactPair& pair,
                                                   const Suspect& suspect, Batch& batch) const {
  const Contact& contact = batch.contacts[suspect.contact];
  const auto is_suspect = [&](bool of_a) { return of_a ? suspect.may_be_on_seam_of_a : suspect.may_be_on_seam_of_b; };
  std::optional<SeamRevision> revision;
  for (const bool obstacle_is_a : {true, false}) {
    if (!is_suspect(obstacle_is_a)) continue;
    revision = find_flush_face(context, pairs_, pair, pair.relative(), contact, obstacle_is_a, batch.scratch);
    if (revision) return revision;
  }
  float rank = infinity;
  for (const bool obstacle_is_a : {true, false}) {
    if (!is_suspect(obstacle_is_a)) continue;
    const SeamContact seam(pair, contact, obstacle_is_a);
    find_supports(context, seam, batch);
    if (const auto better = seam.find_revision(batch.supports, batch.scratch, rank)) revision = better;
  }
  return revision;
}

/// Replaces `batch.supports` with the planes of the sliding body's contacts near a seam, whichever body owns them.
void NarrowPhase::find_supports(const CollisionContext& context, const SeamContact& seam, Batch& batch) const {
  batch.supports.clear();
  const PairSide& slider = seam.slider();
  for (const PairCandidate& candidate : pairs_.candidates_of(slider.body_index)) {
    const Proxy& other = context.table[candidate.slot];
    if (!seam.may_be_supported_by(context, candidate)) continue;
    const bool slider_owns = slider.body_index < candidate.body;
    const Batch& owners = batches_[std::min(slider.body_index, candidate.body) / bodies_per_batch];
    const std::uint64_t key = slider_owns ? Contact::key_of(slider.proxy.entity, other.entity)
                                          : Contact::key_of(other.entity, slider.proxy.entity);
    for (auto contact = std::ranges::lower_bound(owners.contacts, key, {}, &Contact::key);
         contact != owners.contacts.end() && contact->key() == key; ++contact)
      seam.add_support(*contact, other, batch.supports);
  }
}

/// Joins the contacts and the links of the batches, with the suspects revised, and lists the deep contacts.
void NarrowPhase::gather(Scheduler& scheduler, const CollisionContext& context, std::vector<Contact>& contacts) {
  std::size_t count = 0;
  for (Batch& batch : batches_) {
    THRONG_ASSERT(batch.contacts.size() == batch.links.size() && batch.suspects.size() == batch.revised.size());
    batch.first_contact = std::exchange(count, count + batch.contacts.size() - batch.dropped);
  }
  contacts.resize(count);
  links_.resize(count);
  release_excess_capacity(contacts);
  release_excess_capacity(links_);
  scheduler.run_parallel({.name = "gather contacts", .count = batches_.size(), .batch = 4}, [&](IndexRange range) {
    for (Batch& batch : std::span(batches_).subspan(range.begin, range.size())) {
      std::size_t from = 0;
      std::size_t to = batch.first_contact;
      const std::size_t batch_end = to + batch.contacts.size() - batch.dropped;
      const auto copy_until = [&](std::size_t end) {
        for (std::size_t i = 0; i < end - from; ++i) {
          prefetch<Intent::read>(ahead_of(from + i, batch.contacts));
          prefetch<Intent::write>(ahead_of(to + i, std::span(contacts).first(batch_end)));
          contacts[to + i] = batch.contacts[from + i];
        }
        std::copy_n(batch.links.data() + from, end - from, links_.data() + to);
        to += end - from;
      };
      for (std::size_t i = 0; i < batch.suspects.size(); ++i) {
        const std::size_t index = batch.suspects[i].contact;
        batch.contacts[index] = batch.revised[i];
        batch.links[index].count = static_cast<std::uint8_t>(batch.revised[i].count);
        if (batch.revised[i].count != 0) continue;
        copy_until(index);
        from = index + 1;
      }
      copy_until(batch.contacts.size());
      const std::size_t size = to - batch.first_contact;
      find_deep_contacts(context, std::span(contacts).subspan(batch.first_contact, size),
                         std::span(links_).subspan(batch.first_contact, size), batch.deep);
      release_excess_capacity(batch.deep);
      release_excess_capacity(batch.contacts);
      release_excess_capacity(batch.links);
      release_excess_capacity(batch.suspects);
      release_excess_capacity(batch.revised);
      release_excess_capacity(batch.postponed);
    }
  });
}

void NarrowPhase::limit_deep_contacts(const CollisionContext& context) {
  deep_.clear();
  for (const Batch& batch : batches_) deep_.insert(deep_.end(), batch.deep.begin(), batch.deep.end());
  limiter_.limit(context, deep_);
  release_excess_capacity(deep_);
}

}  // namespace throng::detail::physics
