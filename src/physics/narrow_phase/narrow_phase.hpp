// The narrow phase turns the broad phase's pairs into contacts. From the top down:
//
// - pair_geometry.hpp finds how the colliders of many pairs lie and move relative to each other.
// - contact_pair.hpp reuses a pair's cached manifolds (contact_cache.hpp), or asks for new ones.
// - collide_shapes.hpp and surface_manifolds.hpp break compounds, meshes and voxels into convex pieces and facets.
// - contact_manifold.hpp collides two convex shapes, with GJK (gjk.hpp), SAT (sat.hpp) and clipping.
//
// Contacts are speculative: they include points that are still apart, but may touch within the step.
//
// A pair on its own can give a *ghost collision*, a contact that would stop a body whose way is clear. So a second pass
// revises the few new contacts that a cheap test finds suspect: flush_faces.hpp and seams.hpp those at the edge of a
// piece that is flush with its neighbour, and near_miss.hpp those of shapes that will pass each other by. Last,
// deep_contacts.hpp weakens the contacts of bodies that lie deep inside each other.
#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/broad_phase/pair_finder.hpp"
#include "physics/narrow_phase/contact_cache.hpp"
#include "physics/narrow_phase/deep_contacts.hpp"
#include "physics/narrow_phase/scratch.hpp"
#include "physics/narrow_phase/seams.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace throng::detail::physics {

class ContactPair;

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

/// Finds the contacts of the awake bodies, in parallel batches. The batches are joined in order, so the result does not
/// depend on the number of threads.
class NarrowPhase {
 public:
  /// Returns the slots of the sleeping bodies that an awake body has a contact with. A slot may appear several times.
  /// Characters do not count as awake bodies here.
  [[nodiscard]] std::vector<std::uint32_t> find_touched_sleepers(Scheduler& scheduler, const CollisionContext& context);

  /// Replaces the last step's contacts with this step's, which are warm-started from them and sorted by their keys.
  void update(Scheduler& scheduler, const CollisionContext& context, std::vector<Contact>& contacts);

  /// The link of each contact, as of the last `update`.
  [[nodiscard]] std::span<ContactLink> links() { return links_; }

  /// A candidate, and the body that owns their pair.
  struct OwnedPair {
    std::uint32_t owner;
    PairCandidate other;
  };

  /// A new contact that may be a ghost collision.
  struct Suspect {
    /// Its position in its batch, and the pair that it belongs to.
    std::uint32_t contact;
    OwnedPair pair;

    bool may_be_on_seam_of_a;
    bool may_be_on_seam_of_b;
    bool may_miss;
  };

  /// The output and the scratch memory for a range of consecutive bodies.
  struct alignas(64) Batch {
    std::vector<Contact> contacts;
    std::vector<ContactLink> links;
    std::vector<std::uint32_t> sleepers;

    /// The position of this batch's contacts in the joined list.
    std::size_t first_contact = 0;

    /// The suspects, and what is to replace each. A contact without points is to be dropped. The originals stay in
    /// `contacts` until all are revised, because other batches read them.
    std::vector<Suspect> suspects;
    std::vector<Contact> revised;
    std::size_t dropped = 0;

    /// The range of suspects of each pair that has to wait until all batches have their contacts.
    std::vector<IndexRange> postponed;

    std::vector<DeepContact> deep;

    /// New contacts are copied from this, which is several times quicker than the string instruction that would zero
    /// them.
    Contact blank;

    std::vector<OwnedPair> owned;
    std::vector<SupportPlane> supports;
    std::vector<Contact*> speculative;
    std::vector<ReducedManifold> manifolds;
    Scratch scratch;
  };

 private:
  /// Calls `work(batch, bodies)` in parallel, with an empty batch for each range of body indices.
  template <class Work>
  void for_each_batch(Scheduler& scheduler, std::string_view name, std::size_t body_count, const Work& work);

  std::span<const OwnedPair> list_owned_pairs(IndexRange bodies, Batch& batch) const;
  void collide(const CollisionContext& context, std::span<const Contact> cached, IndexRange bodies, Batch& batch) const;
  void revise_postponed(const CollisionContext& context, Batch& batch) const;
  void revise_pair(const CollisionContext& context, const ContactPair& pair, IndexRange suspects, Batch& batch) const;
  void limit_deep_contacts(const CollisionContext& context);
  [[nodiscard]] std::optional<SeamRevision> find_seam(const CollisionContext& context, const ContactPair& pair,
                                                      const Suspect& suspect, Batch& batch) const;
  void find_supports(const CollisionContext& context, const SeamContact& seam, Batch& batch) const;
  void gather(Scheduler& scheduler, const CollisionContext& context, std::vector<Contact>& contacts);

  PairFinder pairs_;
  std::vector<Batch> batches_;
  std::vector<ContactLink> links_;
  std::vector<DeepContact> deep_;
  DeepContactLimiter limiter_;
};

}  // namespace throng::detail::physics
