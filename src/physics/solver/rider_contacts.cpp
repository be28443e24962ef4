// Picks the contacts of jolted bodies out of the blocks, and solves them one at a time.
#include "physics/solver/rider_contacts.hpp"

#include <algorithm>

namespace throng::detail::physics {

void RiderContacts::solve(const ContactSolverContext& context, ConstraintGraph& graph, Pass pass) {
  constexpr int iterations = 4;
  if (jolted_.empty()) return;
  if (!is_listed_) list_contacts(graph);
  std::ranges::sort(jolted_);
  pending_.clear();
  for (const Entry& entry : entries_) {
    if (std::ranges::binary_search(jolted_, entry.state)) pending_.push_back(entry.contact);
  }
  jolted_.clear();
  for (int iteration = 0; iteration < iterations; ++iteration) {
    for (const ContactLane& contact : pending_) solve_contact(context, *contact.block, contact.lane, pass);
  }
}

void RiderContacts::list_contacts(ConstraintGraph& graph) {
  const std::uint32_t end_of_kinematic_states = graph.region(0).dummy_state;
  entries_.clear();
  for (std::size_t region = graph.region_count() - 1; region > 0; --region) {
    for (ContactBlock& block : graph.region(region).blocks()) {
      for (std::uint32_t lane = 0; lane < block_lanes; ++lane) {
        const std::uint32_t state = std::min(block.read_a[lane], block.read_b[lane]);
        if (state != 0 && state < end_of_kinematic_states) entries_.push_back({{&block, lane}, state});
      }
    }
  }
  is_listed_ = true;
}

}  // namespace throng::detail::physics
