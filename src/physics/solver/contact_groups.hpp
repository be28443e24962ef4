// Further iterations for the few contacts for which one in each pass is not enough. There are three kinds:
//
// - The contacts of a light body that is squeezed between a heavy one and a support. Each iteration passes only the
//   light body's share of the momentum on, so the heavy one would sink in and squeeze it out.
// - The contacts of a small stack that is hit hard and face to face. The error of one iteration makes the bodies hop
// and spin,
//   whatever their masses, and that topples small ones.
// - The contacts of a bounce. Any error there becomes spin or lost height, which adds up from bounce to bounce.
//
// Such contacts form *groups* that share no dynamic body. After each pass, every group is iterated until it converges.
#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/solver/contact_adjacency.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// Finds and solves the groups of one step. It keeps only its memory from one step to the next.
class ContactGroups {
 public:
  /// Forgets the last step's groups.
  void reset(std::size_t region_count);

  /// Lists the contacts of a region from which groups are searched. Call it for every region but region 0, once its
  /// rows are prepared. Different regions may be listed in parallel.
  void find_seeds(std::uint32_t region, std::span<const ContactBlock> blocks);

  /// Finds the groups, stiffens the contacts that carry a heavy body or a bounce, and sets the `normal_acceleration` of
  /// impacts.
  void prepare(Scheduler& scheduler, const ContactSolverContext& context, ConstraintGraph& graph,
               const Constraints& constraints);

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

    /// Whether a search from a flat impact has come here.
    bool is_in_stack = false;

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

  /// The warm-start state with which a contact began the step.
  struct WarmStart {
    std::array<float, max_manifold_points> forces;
    Vec3 friction_force;
    float twist;
  };

  /// The seeds of a region, as positions among the lanes of its blocks.
  struct alignas(64) Seeds {
    std::vector<std::uint32_t> lanes;
  };

  class Builder;

  /// Whether any member may bounce, or after `finish_contacts`, whether any did.
  [[nodiscard]] bool has_impact(IndexRange members) const;
  void finish_bounce(const ContactSolverContext& context, const Group& group);

  template <class Iterate>
  void converge(const Group& group, float tolerance, const Iterate& iterate);

  std::vector<Seeds> seeds_;
  ContactAdjacency contacts_;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> queue_;
  std::vector<Member> members_;
  std::vector<Unknown> unknowns_;

  /// One for each member. It is set only in groups with an impact.
  std::vector<WarmStart> warm_starts_;
  std::vector<Group> groups_;
};

}  // namespace throng::detail::physics
