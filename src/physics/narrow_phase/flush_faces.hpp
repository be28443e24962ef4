// Removes ghost collisions at the internal edges between pieces that adjoin, from their geometry alone.
//
// A contact whose normal leans away from a face of an *obstacle* lies at an edge of that face. A small ball, the
// *probe*, is set down on the face's plane just beyond that edge. If it meets a surface that leads on from the edge,
// level or rising, then the edge is *internal*, and the contact takes the face's normal. The path of the other body,
// the *slider*, plays no part, so a slide, a landing and a hit on a wall are all treated alike.
//
// The pieces may belong to any colliders. Edges within one mesh, height field or voxel world are left to
// surface_manifolds.hpp, and wide gaps and curved pieces to seams.hpp.
#pragma once

#include "physics/broad_phase/pair_finder.hpp"
#include "physics/narrow_phase/contact_cache.hpp"
#include "physics/narrow_phase/scratch.hpp"

#include <optional>

namespace throng::detail::physics {

class ContactPair;

/// The plane that a contact at an internal edge is to take, in the local space of the pair's a.
struct SeamRevision {
  Plane plane;
  bool obstacle_is_a;

  /// The piece of the slider that touches. If it is curved, the contact's points move with the normal.
  ConvexShape slider;

  /// Whether the obstacle rises ahead of the slider, which will then hit the plane. On a level no separation shrinks,
  /// so that a piece which the slider has not reached does not carry it or rub on it.
  bool is_concave;

  /// Whether the slider is only about to land on the plane, and so may yet miss it.
  bool is_landing;

  void apply_to(Contact& contact) const;
};

/// Returns the revision of a contact, if it lies at an internal edge of the obstacle. One that has the right normal
/// already is confirmed by a revision that changes nothing. The slider is an awake dynamic
/// body. `pose_of_b` is the pose in the local space of a at which the contact was found.
[[nodiscard]] std::optional<SeamRevision> find_flush_face(const CollisionContext& context, const PairFinder& pairs,
                                                          const ContactPair& pair, const RigidTransform& pose_of_b,
                                                          const Contact& contact, bool obstacle_is_a, Scratch& scratch);

}  // namespace throng::detail::physics
