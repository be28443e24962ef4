// Further iterations for the few contacts for which one in each pass is not enough. There are two kinds:
//
// - The contacts of a light body that is squeezed between a heavy one and a support. Each iteration passes only the
//   light body's share of the momentum on, so the heavy one would sink in and squeeze it out.
// - The contacts of a bounce. Any error there becomes spin or lost height, which adds up from bounce to bounce.
//
// Such contacts form *groups* that share no dynamic body. After each pass, every group is iterated until it converges.
#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/solver/contact_adjacency.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace throng::detail::physics {

/// Finds and solves the groups of one step. It keeps only its memory from one step to the next.
class ContactGroups {
 public:
  /// Finds the groups, stiffens the contacts that carry a heavy body, and sets the `normal_acceleration` of impacts.
  /// Call it once the rows of all regions are prepared.
  void prepare(const ContactSolverContext& context, ConstraintGraph& graph, const Constraints& constraints);

  /// Continues a pass that all regions have run.
  void solve(Scheduler& scheduler, const ContactSolverContext& context, Pass pass);

  /// Continues restitution, after all regions have finished their contacts.
  void bounce(Scheduler& scheduler, const ContactSolverContext& context);

  /// A float that the iterations change: an accumulated impulse, or a component of a velocity.
  struct Unknown {
    float* value;

    /// The inverse effective mass of an impulse's row. It is 0 for a velocity.
    float weight;

    /// The value before the latest iteration, and the search direction.
    float before = 0;
    float direction = 0;
  };

 private:
  /// What the search knows about a state.
  struct Node {
    /// The acceleration that the body would have without contacts. It is taken as 0 for a body with a joint.
    Vec3 acceleration{0};

    /// Whether it is in free flight, once that is known.
    std::optional<bool> is_free = {};

    // Whether a search from an impact has added its contacts, and whether its velocities are among the unknowns.
    bool has_impact = false;
    bool has_unknowns = false;

    /// For a squeezed body, the mass of the heavy one over its own.
    float mass_ratio = 0;

    /// The contact from which the latest search that came here began.
    std::uint32_t seed = no_index;

    /// The parent in the union-find forest of groups, or `no_index` for a root.
    std::uint32_t parent = no_index;
  };

  struct Group {
    /// Its ranges of `members_` and of `unknowns_`.
    IndexRange members;
    IndexRange unknowns;
    float mass_ratio;

    /// Whether it is iterated after each pass, and not only for restitution.
    bool is_in_passes;
  };

  /// A contact in a group, and the state index of the group's root.
  struct Member {
    std::uint32_t root;
    std::uint32_t contact;

    friend auto operator<=>(const Member&, const Member&) = default;
  };

  class Builder;

  template <class Iterate>
  void converge(const Group& group, float tolerance, const Iterate& iterate);

  ContactAdjacency contacts_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> queue_;
  std::vector<Member> members_;
  std::vector<Unknown> unknowns_;
  std::vector<Group> groups_;
};

}  // namespace throng::detail::physics
