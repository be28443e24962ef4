// The contacts of each dynamic body, for walking the constraint graph from body to body.
#pragma once

#include "physics/solver/constraint_graph.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

/// One contact constraint, as a lane of a block.
struct ContactLane {
  ContactBlock* block;
  std::uint32_t lane;

  // The state indices of the two bodies.
  [[nodiscard]] std::uint32_t a() const { return block->read_a[lane]; }
  [[nodiscard]] std::uint32_t b() const { return block->read_b[lane]; }
  [[nodiscard]] std::uint32_t other_than(std::uint32_t state) const { return a() == state ? b() : a(); }

  /// Returns the normal that points away from the body with this state index.
  [[nodiscard]] Vec3 normal_from(std::uint32_t state) const {
    return a() == state ? block->normal[lane] : -block->normal[lane];
  }

  [[nodiscard]] bool is_impact() const { return (block->impact_lanes >> lane & 1U) != 0; }
  [[nodiscard]] bool has_high_mass_ratio() const { return (block->high_mass_ratio_lanes >> lane & 1U) != 0; }
};

/// Adjacency lists over the blocks of a constraint graph. It numbers the contacts in the order in which they are
/// solved.
class ContactAdjacency {
 public:
  void build(ConstraintGraph& graph) {
    contacts_.clear();
    next_ends_.clear();
    first_ends_.assign(graph.state_count(), no_index);
    for (std::size_t region = 1; region < graph.region_count(); ++region) {
      for (ContactBlock& block : graph.region(region).blocks()) {
        for (std::uint32_t lane = 0; lane < block_lanes; ++lane) {
          if (block.contacts[lane] == no_index) continue;
          contacts_.push_back({&block, lane});
          add_end(block.write_a[lane]);
          add_end(block.write_b[lane]);
        }
      }
    }
  }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(contacts_.size()); }
  [[nodiscard]] const ContactLane& operator[](std::uint32_t contact) const { return contacts_[contact]; }

  /// Calls `visit(contact)` with the number of each contact of a body. A body that is not dynamic has none.
  template <class Visit>
  void for_contacts_of(std::uint32_t state, const Visit& visit) const {
    for (std::uint32_t end = first_ends_[state]; end != no_index; end = next_ends_[end]) visit(end / 2);
  }

 private:
  void add_end(std::uint32_t state) {
    next_ends_.push_back(std::exchange(first_ends_[state], static_cast<std::uint32_t>(next_ends_.size())));
  }

  std::vector<ContactLane> contacts_;

  // A linked list for each state. Contact c has the ends 2c and 2c + 1.
  std::vector<std::uint32_t> first_ends_;
  std::vector<std::uint32_t> next_ends_;
};

}  // namespace throng::detail::physics
