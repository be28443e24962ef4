// The narrow phase turns the broad phase's pairs into contacts. From the top down:
//
// - contact_pair.hpp reuses a pair's cached manifolds (contact_cache.hpp), or asks for new ones.
// - collide_shapes.hpp and surface_manifolds.hpp break compounds, meshes and voxels into convex pieces and facets.
// - contact_manifold.hpp collides two convex shapes, with GJK (gjk.hpp), SAT (sat.hpp) and clipping.
//
// Contacts are speculative: they include points that are still apart, but may touch within the step.
#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/narrow_phase/contact_cache.hpp"
#include "physics/narrow_phase/scratch.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace throng::detail::physics {

/// The part of a contact that is valid for one step only, and so is not in the contact cache.
struct ContactLink {
  // The body indices of the two colliders, or `no_index` for a static or sleeping one.
  std::uint32_t a;
  std::uint32_t b;

  /// The pose of a, which lies in its proxy.
  const RigidTransform* pose;
  float restitution;

  /// The number of manifold points.
  std::uint8_t count;

  /// Whether either collider has `reports_contacts`.
  bool is_reported;

  /// Whether the contact applied an impulse in this step. The solver sets it, for reported contacts only.
  bool had_impulse;
};

/// Finds the contacts of the awake bodies, in parallel batches. The batches are joined in
/// order, so the result does not depend on the number of threads.
class NarrowPhase {
 public:
  /// Returns the slots of the sleeping bodies that an awake body has a contact with. A slot may appear several times.
  [[nodiscard]] std::vector<std::uint32_t> find_touched_sleepers(Scheduler& scheduler, const CollisionContext& context);

  /// Replaces the last step's contacts with this step's, which are warm-started from them and sorted by their keys.
  void update(Scheduler& scheduler, const CollisionContext& context, std::vector<Contact>& contacts);

  /// The link of each contact, as of the last `update`.
  [[nodiscard]] std::span<ContactLink> links() { return links_; }

  /// The output and the scratch memory for a range of consecutive bodies.
  struct alignas(64) Batch {
    std::vector<Contact> contacts;
    std::vector<ContactLink> links;
    std::vector<std::uint32_t> sleepers;

    /// The position of this batch's contacts in the joined list.
    std::size_t first_contact = 0;

    std::vector<PairCandidate> candidates;
    std::vector<ReducedManifold> manifolds;
    Scratch scratch;
  };

 private:
  /// Calls `work(batch, begin, end)` in parallel for ranges of body indices, and returns the batches that were used.
  template <class Work>
  std::span<Batch> for_each_batch(Scheduler& scheduler, std::string_view name, std::size_t body_count,
                                  const Work& work);

  std::vector<Batch> batches_;
  std::vector<ContactLink> links_;
};

}  // namespace throng::detail::physics
