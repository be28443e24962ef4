// The substep loop, and the integration of velocities and positions.
#include "physics/solver/solver.hpp"

#include "core/internal/assert.hpp"

#include <array>
#include <bit>

namespace throng::detail::physics {
namespace {

/// Contacts are heavily overdamped, so that resolving a penetration does not make a body bounce.
constexpr float contact_damping_ratio = 10;
constexpr float joint_damping_ratio = 2;

/// A `Motion` with its padding. Loops over these floats are vectorised, and arithmetic on its two `Vec3`s is not.
using MotionFloats = std::array<float, sizeof(Motion) / sizeof(float)>;

MotionFloats floats_of(const Motion& motion) { return std::bit_cast<MotionFloats>(motion); }

}  // namespace

void Solver::solve(Scheduler& scheduler, const StepParameters& parameters, const Constraints& constraints) {
  THRONG_ASSERT(parameters.substeps >= 1 && parameters.duration > 0);
  THRONG_ASSERT(constraints.contacts.size() == constraints.links.size());
  graph_.build(scheduler, constraints);
  resize_arrays();

  // Contact springs run at an eighth of the substep rate, and a quarter against static bodies. Stiffer ones would be
  // too fast for the substeps to follow.
  const float substep = parameters.substep();
  const float hertz = 0.125F / substep;
  const ContactSolverContext context{constraints.contacts.data(),
                                     constraints.links.data(),
                                     inertias_.data(),
                                     motions_.data(),
                                     displacements_.data(),
                                     initial_motions_.data(),
                                     substep,
                                     parameters.max_push_speed,
                                     parameters.min_bounce_speed,
                                     Softness::of(hertz, contact_damping_ratio, substep),
                                     Softness::of(2 * hertz, contact_damping_ratio, substep)};
  const JointSolverContext joint_context{constraints.joints.data(),
                                         inertias_.data(),
                                         motions_.data(),
                                         displacements_.data(),
                                         baselines_.data(),
                                         substep,
                                         Softness::of(2 * hertz, joint_damping_ratio, substep)};
  const auto in_each_region = [&](std::string_view name, const auto& work) {
    graph_.for_each_region(scheduler, name, [&](std::uint32_t index) { work(graph_.region(index)); });
  };

  load_bodies(graph_.region(0), constraints.bodies, substep);
  graph_.for_each_region(scheduler, "prepare constraints", [&](std::uint32_t index) {
    graph_.fill_region(index, constraints);
    Region& region = graph_.region(index);
    load_bodies(region, constraints.bodies, substep);
    prepare_joints(joint_context, region.joint_blocks());
    prepare_contact_rows(context, region.blocks());
    warm_start_contacts(context, region.blocks());
  });
  if constexpr (assertions_are_on) graph_.validate(constraints);

  for (std::uint32_t done = 0; done < parameters.substeps; ++done) {
    in_each_region("push", [&](Region& region) {
      if (done != 0) integrate_velocities(region);
      solve_joints(joint_context, region.joint_blocks(), Pass::solve);
      solve_contacts(context, region.blocks(), Pass::solve);
    });
    integrate_positions(graph_.region(0), substep);
    in_each_region("relax", [&](Region& region) {
      integrate_positions(region, substep);
      solve_joints(joint_context, region.joint_blocks(), Pass::relax);
      solve_contacts(context, region.blocks(), Pass::relax);
    });
  }
  in_each_region("finish constraints", [&](Region& region) {
    finish_joints(joint_context, region.joint_blocks());
    finish_contacts(context, region.blocks());
  });

  // Everything static shares state 0, so nothing may have written it.
  THRONG_ASSERT(motions_[0].linear == Vec3(0) && motions_[0].angular == Vec3(0));
}

void Solver::resize_arrays() {
  inertias_.resize(graph_.state_count());
  integrations_.resize(graph_.state_count());
  for (std::vector<Motion>* motions : {&motions_, &initial_motions_, &displacements_, &baselines_})
    motions->resize(graph_.state_count());
}

/// Fills in the states of a region's bodies, and integrates their velocities for the first substep.
void Solver::load_bodies(const Region& region, std::span<const SolverBody> bodies, float substep) {
  for (std::uint32_t state = region.first_state; const std::uint32_t index : region.bodies) {
    const SolverBody& body = bodies[index];
    const Matrix3& columns = body.sqrt_inverse_inertia;
    inertias_[state] = {body.centre, body.inverse_mass, columns.x, body.angular_weight, {columns.y, 0}, {columns.z, 0}};
    integrations_[state] = {
        {.linear = body.acceleration * substep, .angular = body.scaled_angular_acceleration * substep},
        {.linear = Vec3(1 / (1 + substep * body.linear_damping)),
         .angular = Vec3(1 / (1 + substep * body.angular_damping))}};
    motions_[state] = baselines_[state] =
        initial_motions_[state] = {.linear = body.velocity, .angular = body.scaled_angular_velocity};
    displacements_[state++] = {};
  }
  integrate_velocities(region);
}

/// Applies gravity, forces and damping, and also warm-starts the constraints. What their impulses would add to a body
/// is `motion - baseline`, so they need no pass of their own. A body thereby gets the impulses of all its constraints,
/// whatever regions they are in, before any of them is solved.
void Solver::integrate_velocities(const Region& region) {
  for (std::size_t state = region.first_state; state < region.dummy_state; ++state) {
    const MotionFloats added = floats_of(integrations_[state].added);
    const MotionFloats factor = floats_of(integrations_[state].factor);
    MotionFloats motion = floats_of(motions_[state]);
    MotionFloats baseline = floats_of(baselines_[state]);
    for (std::size_t i = 0; i < motion.size(); ++i) {
      const float warm_start = motion[i] - baseline[i];
      baseline[i] = (motion[i] + added[i]) * factor[i];
      motion[i] = baseline[i] + warm_start;
    }
    motions_[state] = std::bit_cast<Motion>(motion);
    baselines_[state] = std::bit_cast<Motion>(baseline);
  }
}

void Solver::integrate_positions(const Region& region, float substep) {
  for (std::size_t state = region.first_state; state < region.dummy_state; ++state) {
    const MotionFloats motion = floats_of(motions_[state]);
    MotionFloats displacement = floats_of(displacements_[state]);
    for (std::size_t i = 0; i < motion.size(); ++i) displacement[i] += motion[i] * substep;
    displacements_[state] = std::bit_cast<Motion>(displacement);
  }
}

}  // namespace throng::detail::physics
