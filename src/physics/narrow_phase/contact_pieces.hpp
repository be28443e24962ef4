// Finds the pieces of two compounds that a contact is between, which the contact does not record.
#pragma once

#include "physics/narrow_phase/contact_pair.hpp"

#include <optional>

namespace throng::detail::physics {

/// A piece of each collider of a pair, in the local space of a. The first is unused if a is a surface.
struct ContactPieces {
  ConvexShape a;
  ConvexShape b;
};

/// Returns the pieces of a new contact, or none if no piece lies at it. `pose_of_b` is the pose in the local space of a
/// at which the contact was found.
[[nodiscard]] std::optional<ContactPieces> find_contact_pieces(const ContactPair& pair, const RigidTransform& pose_of_b,
                                                               const Contact& contact, Scratch& scratch);

}  // namespace throng::detail::physics
