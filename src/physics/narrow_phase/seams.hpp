// Removes ghost collisions at the seams between flush pieces, such as the tiles of a floor or the parts of a compound.
//
// A body that slides over tiles is sunk into them a little, so it meets the side of the next one. That edge is
// *internal* if it does not rise above the plane of another of the body's contacts, its *support*. A contact at an
// internal edge takes the support's normal instead. A body that is about to land has a speculative contact for a
// support. The two pieces may belong to any colliders. Edges within one mesh, height field or voxel world are left to
// surface_manifolds.hpp.
#pragma once

#include "physics/broad_phase/proxy.hpp"
#include "physics/narrow_phase/contact_cache.hpp"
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

  /// Whether it covers only the edges of faces that are parallel to it.
  bool needs_parallel_face;

  /// The separation in metres, if the body is only about to land on it.
  std::optional<float> landing_gap;

  [[nodiscard]] float height_of(Vec3 position) const { return dot(normal, position - point); }
};

/// The plane that a contact at an internal edge is to take.
struct SeamRevision {
  Plane plane;
  bool obstacle_is_a;

  /// No separation shrinks below this, in metres. It is infinite on a level, so that a piece which the slider has not
  /// reached does not carry it or rub on it.
  float min_gap;

  /// Whether the slider is only about to land on the plane, and so may yet miss it.
  bool is_landing;

  /// From the slider's point of contact to the one that it has with the new normal. It is 0 unless the slider is
  /// curved.
  Vec3 roll;

  /// Of several revisions of one contact, the one for which this is lowest is right.
  float rank;

  void apply_to(Contact& contact) const;
};

/// Whether one side of a pair could be one of several flush pieces. A body that rolls or tumbles could not.
[[nodiscard]] bool can_be_flush(const ContactPair& pair, const PairSide& side);

/// A cheap test, which is true for every contact that `SeamContact::find_revision` should see with these roles.
[[nodiscard]] bool may_be_on_seam(const ContactPair& pair, const Contact& contact, bool obstacle_is_a);

/// A contact between a *slider*, which is an awake dynamic body, and an *obstacle* whose edge it may have caught on.
/// All geometry is in the local space of the pair's a.
class SeamContact {
 public:
  SeamContact(const ContactPair& pair, const Contact& contact, bool obstacle_is_a);

  [[nodiscard]] const PairSide& slider() const;

  /// Whether the slider's contacts with a collider are worth passing to `add_support`.
  [[nodiscard]] bool may_be_supported_by(const Proxy& other) const;

  /// Appends the plane of a contact between the slider and `other`, if it may cover the obstacle's edge.
  void add_support(const Contact& contact, const Proxy& other, std::vector<SupportPlane>& supports) const;

  /// Replaces `best` with a better revision, if one of `supports` makes the edge internal.
  void find_revision(std::span<const SupportPlane> supports, Scratch& scratch, std::optional<SeamRevision>& best) const;

 private:
  [[nodiscard]] const PairSide& obstacle() const;
  [[nodiscard]] std::span<const Vec3> on_obstacle() const { return {on_obstacle_.data(), contact_.count}; }
  [[nodiscard]] float obstruction_of(const Contact& contact, Vec3 normal) const;
  [[nodiscard]] std::optional<Plane> find_flush_face(const SupportPlane& support, Scratch& scratch) const;
  [[nodiscard]] std::optional<Plane> find_top_face(const SupportPlane& support, Vec3 point, Scratch& scratch) const;
  [[nodiscard]] std::optional<Plane> find_top_facet(const SupportPlane& support, Vec3 point, Scratch& scratch) const;
  [[nodiscard]] std::optional<Vec3> find_roll(const SupportPlane& support, Vec3 new_normal, Scratch& scratch) const;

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
