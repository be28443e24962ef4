// Removes the speculative contacts of shapes that will pass each other by.
//
// To the solver a contact is an infinite plane. That is right for a floor, but it would stop a body that crosses the
// plane beside an edge. So where the predicted motion crosses the plane, the shapes follow that motion by conservative
// advancement, and the contact stays only if they really meet.
#pragma once

#include "physics/narrow_phase/contact_pair.hpp"

#include <span>
#include <vector>

namespace throng::detail::physics {

/// A cheap test, which is true for every new contact that `revise_near_misses` should see. `previous` holds the pair's
/// contacts of the last step.
[[nodiscard]] bool may_miss(const CollisionContext& context, const ContactPair& pair, const Contact& contact,
                            std::span<const Contact> previous);

/// Clears the points of each of a pair's contacts whose shapes miss. Where they hit at another angle than the contact
/// has, and only one of them can move, it takes the manifold at the time of impact. `contacts` is reordered, and
/// `manifolds` is scratch memory.
void revise_near_misses(const CollisionContext& context, const PairFinder& pairs, const ContactPair& pair,
                        std::span<Contact*> contacts, Scratch& scratch, std::vector<ReducedManifold>& manifolds);

}  // namespace throng::detail::physics
