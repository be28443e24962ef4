// The constraint solver: sequential impulses with substeps and soft constraints, which is the "soft step" of Erin
// Catto, "Solver2D" (2024). Each substep does the following.
//
// 1. It integrates the velocities, and warm-starts the constraints.
// 2. It solves each joint and contact once, with a bias that corrects position errors.
// 3. It integrates the positions.
// 4. It relaxes: it solves each again without the bias, which removes the velocity that the correction added.
//
// Restitution follows the last substep. The constraint graph (constraint_graph.hpp) decides what runs in parallel.
#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/joints/joint_constraints.hpp"
#include "physics/solver/constraint_graph.hpp"
#include "physics/solver/contact_constraints.hpp"
#include "physics/solver/contact_groups.hpp"
#include "physics/solver/rider_contacts.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// Computes how the awake bodies move in one step. It keeps only its memory from one step to the next.
class Solver {
 public:
  /// Solves a whole step, and stores the warm-start state in the contacts and the joints. It does not move the bodies.
  void solve(Scheduler& scheduler, const StepParameters& parameters, const Constraints& constraints);

  // The final velocities of a body, and its displacement over the step, as of the last `solve`.
  [[nodiscard]] const Motion& motion_of(std::size_t body) const {
    return motions_[graph_.state_of(static_cast<std::uint32_t>(body))];
  }
  [[nodiscard]] const Motion& displacement_of(std::size_t body) const {
    return displacements_[graph_.state_of(static_cast<std::uint32_t>(body))];
  }

 private:
  void resize_arrays();
  void load_bodies(const Region& region, std::span<const SolverBody> bodies, float substep);
  void integrate_velocities(const Region& region);
  [[nodiscard]] Motion carried_motion(const Constraints& constraints, const CarrierLink& link, float look_ahead) const;
  void follow_carriers(const ContactSolverContext& context, const Constraints& constraints, Pass pass);
  void integrate_positions(const Region& region, float substep);

  ConstraintGraph graph_;
  ContactGroups contact_groups_;
  RiderContacts rider_contacts_;

  // These are all indexed by state index.
  std::vector<Inertia> inertias_;
  std::vector<Motion> motions_;
  std::vector<Motion> initial_motions_;
  std::vector<Motion> displacements_;

  /// The velocities that gravity and forces add in one substep, and the factors by which damping then scales the sum.
  std::vector<Motion> velocity_gains_;
  std::vector<Motion> damping_factors_;

  /// The velocities that each body would have without this substep's constraint impulses.
  std::vector<Motion> baselines_;
};

/// Returns the speed at which a contact pushes two dynamic bodies apart, in m/s for each metre of depth.
[[nodiscard]] float contact_push_rate(float substep);

}  // namespace throng::detail::physics
