#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/form_tests.hpp"
#include "physics/memory.hpp"
#include "physics/mover.hpp"
#include "physics/proxy_table.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// What a step knows of a contact besides what it keeps.
struct ContactLink {
  // Movers, or `no_index` for what stands still.
  std::uint32_t a;
  std::uint32_t b;

  /// That of a.
  const RigidTransform* pose;
  float restitution;
  std::uint8_t count;
  bool is_reported;

  /// The solver sets this.
  bool was_pushed;
};

/// What finding contacts reads.
struct Surroundings {
  const ProxyTable& table;
  const ColliderLookups& lookups;
  std::span<const Mover> movers;

  /// In order.
  std::span<const EntityPair> jointed;
  float duration;
};

/// The box that holds all that a mover can have a contact with.
[[nodiscard]] Box reach_of(const Mover& mover, const Proxy& proxy, float duration);

/// Finds the contacts and trigger overlaps of the movers. The boxes of the awake layer must be their `reach_of`.
class Collision {
 public:
  /// The slots of sleepers that a mover is about to touch.
  [[nodiscard]] std::vector<std::uint32_t> touched_sleepers(Scheduler& scheduler, const Surroundings& world);

  /// Replaces the contacts, and hands the forces of the old ones on to the new.
  void update(Scheduler& scheduler, const Surroundings& world, std::vector<Contact>& contacts);

  /// One for each contact.
  [[nodiscard]] std::span<ContactLink> links() { return links_; }

  /// In no order.
  [[nodiscard]] std::vector<EntityPair>& overlaps() { return overlaps_; }

  /// The findings for a run of movers.
  struct alignas(64) Batch {
    std::vector<Contact> contacts;
    std::vector<ContactLink> links;
    std::vector<EntityPair> overlaps;
    std::vector<std::uint32_t> sleepers;
    std::size_t first_contact = 0;

    struct Candidate {
      std::uint32_t entity_index;
      std::uint32_t slot;
      std::uint32_t mover;
    };
    std::vector<Candidate> candidates;
    std::vector<Patch> patches;
    Spare spare;
  };

 private:
  template <class Work>
  std::span<Batch> for_each_batch(Scheduler& scheduler, std::string_view name, std::size_t movers, const Work& work);

  std::vector<Batch> batches_;
  std::vector<ContactLink> links_;
  std::vector<EntityPair> overlaps_;
};

}  // namespace throng::detail::physics
