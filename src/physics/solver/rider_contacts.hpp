// Further iterations for the contacts of a carried body (carrier_link.hpp) whose carrier has been jolted.
//
// A carried body learns its new velocity only after a pass, so that pass has solved its contacts against the old one.
// Without these iterations, a crate would sink into the deck of a cart that lands, and then be thrown off it.
#pragma once

#include "physics/solver/contact_adjacency.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

/// Finds and solves those contacts in one step. It keeps only its memory from one step to the next.
class RiderContacts {
 public:
  /// Forgets the last step's contacts.
  void reset() { is_listed_ = false; }

  /// Notes that the velocity of the carried body with this state index has just jumped.
  void add_jolt(std::uint32_t state) { jolted_.push_back(state); }

  /// Continues a pass for the contacts of the bodies that were jolted since the last call.
  void solve(const ContactSolverContext& context, ConstraintGraph& graph, Pass pass);

 private:
  /// A contact, and the state index of its body that is awake but not dynamic.
  struct Entry {
    ContactLane contact;
    std::uint32_t state;
  };

  void list_contacts(ConstraintGraph& graph);

  std::vector<std::uint32_t> jolted_;

  /// They are listed at the first jolt of a step.
  std::vector<Entry> entries_;
  bool is_listed_ = false;

  /// Scratch memory: the contacts that are being solved.
  std::vector<ContactLane> pending_;
};

}  // namespace throng::detail::physics
