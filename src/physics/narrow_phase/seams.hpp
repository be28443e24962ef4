// Removes the ghost collisions at seams that flush_faces.hpp cannot tell from the geometry: across a wide gap that a
// body bridges, or between curved pieces such as the lengths of a rail.
//
// A body that slides over such pieces is sunk into them a little, so it meets the end of the next one. That edge is
// internal too if it does not rise above the plane of another of the body's contacts, its *support*. The contact then
// takes the support's normal.
#pragma once

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/narrow_phase/contact_cache.hpp"
#include "physics/narrow_phase/flush_faces.hpp"
#include "physics/narrow_phase/scratch.hpp"

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace throng::detail::physics {

class ContactPair;
struct PairSide;

/// The surface under one contact of a sliding body.
struct SupportPlane {
  /// The unit normal, which points toward the body, and a point on the surface.
  Vec3 normal;
  Vec3 point;

  /// How far below the plane the body may reach, in metres, since it is sunk in or tilted.
  float depth;

  /// See `SeamContact::obstruction_of`.
  float obstruction;

  [[nodiscard]] float height_of(Vec3 position) const { return dot(normal, position - point); }
};

/// A cheap test, which is true for every contact that `find_flush_face` and `SeamContact` should see with these roles.
[[nodiscard]] bool may_be_on_seam(const ContactPair& pair, const Contact& contact, bool obstacle_is_a);

/// A contact between a *slider*, which is an awake dynamic body, and an *obstacle* whose edge it may have caught on.
/// All geometry is in the local space of the pair's a.
class SeamContact {
 public:
  SeamContact(const ContactPair& pair, const Contact& contact, bool obstacle_is_a);

  [[nodiscard]] const PairSide& slider() const;

  /// Whether the slider's contacts with a collider are worth passing to `add_support`.
  [[nodiscard]] bool may_be_supported_by(const CollisionContext& context, const PairCandidate& candidate) const;

  /// Appends the plane of a contact between the slider and `other`, if it may cover the obstacle's edge.
  void add_support(const Contact& contact, const Proxy& other, std::vector<SupportPlane>& supports) const;

  /// Returns the best revision, if one of `supports` makes the edge internal and ranks below `best_rank`, which it then
  /// lowers.
  [[nodiscard]] std::optional<SeamRevision> find_revision(std::span<const SupportPlane> supports, Scratch& scratch,
                                                          float& best_rank) const;

 private:
  [[nodiscard]] const PairSide& obstacle() const;
  [[nodiscard]] std::span<const Vec3> on_obstacle() const { return {on_obstacle_.data(), contact_.count}; }
  [[nodiscard]] float obstruction_of(const Contact& contact, Vec3 normal) const;
  [[nodiscard]] std::optional<Plane> find_leading_face(const SupportPlane& support, Scratch& scratch) const;
  [[nodiscard]] std::optional<Plane> find_top_face(const SupportPlane& support, Vec3 point, Scratch& scratch) const;
  [[nodiscard]] std::optional<Plane> find_top_facet(const SupportPlane& support, Vec3 point, Scratch& scratch) const;
  [[nodiscard]] std::optional<ConvexShape> find_supported_piece(const SupportPlane& support, Scratch& scratch) const;

  const ContactPair& pair_;
  const Contact& contact_;
  bool obstacle_is_a_;

  /// The contact's normal, turned toward the slider, and its points on the obstacle.
  Vec3 normal_;
  std::array<Vec3, max_manifold_points> on_obstacle_{};

  /// The direction in which the slider accelerates, or 0.
  Vec3 down_;

  /// An edge that rises further than this above a support, in metres, is a real step.
  float max_rise_;

  /// The world-space box in which supports are looked for.
  Box neighbourhood_;
};

}  // namespace throng::detail::physics
