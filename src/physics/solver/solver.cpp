// The substep loop, and the integration of velocities and positions.
#include "physics/solver/solver.hpp"

#include "core/internal/assert.hpp"
#include "physics/prefetch.hpp"

#include <algorithm>
#include <utility>

namespace throng::detail::physics {
namespace {

/// Contacts are heavily overdamped, so that resolving a penetration does not make a body bounce.
constexpr float contact_damping_ratio = 10;

/// Joints are critically damped. With more damping they close a gap more slowly, and a fast chain opens wider.
constexpr float joint_damping_ratio = 1;

/// Contact springs run at an eighth of the substep rate, and a quarter against static bodies. Stiffer ones would be too
/// fast for the substeps to follow.
float contact_hertz(float substep) { return 0.125F / substep; }

/// Returns the states of a region's bodies as floats, with their padding, so that loops over them are vectorised.
std::span<float> floats_of(std::vector<Motion>& states, const Region& region) {
  return {reinterpret_cast<float*>(&states[region.first_state]),
          region.bodies.size() * (sizeof(Motion) / sizeof(float))};
}

}  // namespace

float contact_push_rate(float substep) {
  return Softness::of(contact_hertz(substep), contact_damping_ratio, substep).bias_rate;
}

void Solver::solve(Scheduler& scheduler, const StepParameters& parameters, const Constraints& constraints) {
  THRONG_ASSERT(parameters.substeps >= 1 && parameters.duration > 0);
  THRONG_ASSERT(constraints.contacts.size() == constraints.links.size());
  graph_.build(scheduler, constraints);
  resize_arrays();
  contact_groups_.reset(graph_.region_count());
  rider_contacts_.reset();

  const float substep = parameters.substep();
  const float hertz = contact_hertz(substep);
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
                                     Softness::of(2 * hertz, contact_damping_ratio, substep),
                                     parameters.duration,
                                     length(parameters.gravity)};
  JointSolverContext joint_context{constraints.joints.data(),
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
    prepare_contacts(context, region.blocks());
    contact_groups_.find_seeds(index, region.blocks());
  });
  if constexpr (assertions_are_on) graph_.validate(constraints);
  contact_groups_.prepare(scheduler, context, graph_, constraints);

  for (std::uint32_t done = 0; done < parameters.substeps; ++done) {
    joint_context.is_last_substep = done + 1 == parameters.substeps;
    if (done != 0) integrate_velocities(graph_.region(0));
    for (const CarrierLink& link : constraints.carried)
      motions_[graph_.state_of(link.body)] = carried_motion(constraints, link, done != 0 ? substep : 0);
    in_each_region("push", [&](Region& region) {
      if (done != 0) integrate_velocities(region);
      solve_joints(joint_context, region.joint_blocks(), Pass::solve);
      solve_contacts(context, region.blocks(), Pass::solve);
    });
    contact_groups_.solve(scheduler, context, Pass::solve);
    follow_carriers(context, constraints, Pass::solve);
    integrate_positions(graph_.region(0), substep);
    in_each_region("relax", [&](Region& region) {
      integrate_positions(region, substep);
      solve_joints(joint_context, region.joint_blocks(), Pass::relax);
      solve_contacts(context, region.blocks(), Pass::relax);
    });
    contact_groups_.solve(scheduler, context, Pass::relax);
    follow_carriers(context, constraints, Pass::relax);
  }
  in_each_region("finish constraints", [&](Region& region) {
    finish_joints(joint_context, region.joint_blocks());
    finish_contacts(context, region.blocks());
  });
  contact_groups_.bounce(scheduler, context);

  // Everything static shares state 0, so nothing may have written it.
  THRONG_ASSERT(motions_[0].linear == Vec3(0) && motions_[0].angular == Vec3(0));
}

void Solver::resize_arrays() {
  inertias_.resize(graph_.state_count());
  for (std::vector<Motion>* motions :
       {&motions_, &initial_motions_, &displacements_, &baselines_, &velocity_gains_, &damping_factors_})
    motions->resize(graph_.state_count());
}

/// Fills in the states of a region's bodies, and integrates their velocities for the first substep.
void Solver::load_bodies(const Region& region, std::span<const SolverBody> bodies, float substep) {
  for (std::size_t i = 0; i < region.bodies.size(); ++i) {
    prefetch<Intent::read>(bodies[ahead_of(i, region.bodies)]);
    const SolverBody& body = bodies[region.bodies[i]];
    const std::size_t state = region.first_state + i;
    const Matrix3& columns = body.sqrt_inverse_inertia;
    inertias_[state] = {body.centre, body.inverse_mass, columns.x, body.angular_weight, {columns.y, 0}, {columns.z, 0}};
    velocity_gains_[state] = {.linear = body.acceleration * substep,
                              .angular = body.scaled_angular_acceleration * substep};
    damping_factors_[state] = {.linear = Vec3(1 / (1 + substep * body.linear_damping)),
                               .angular = Vec3(1 / (1 + substep * body.angular_damping))};
    motions_[state] = {.linear = body.velocity, .angular = body.scaled_angular_velocity};
    displacements_[state] = {};
  }
  std::ranges::copy(floats_of(motions_, region), floats_of(initial_motions_, region).begin());
  std::ranges::copy(floats_of(motions_, region), floats_of(baselines_, region).begin());
  integrate_velocities(region);
}

/// Applies gravity, forces and damping, and also warm-starts the constraints. What their impulses would add to a body
/// is `motion - baseline`, so they need no pass of their own. A body thereby gets the impulses of all its constraints,
/// whatever regions they are in, before any of them is solved.
void Solver::integrate_velocities(const Region& region) {
  const std::span<const float> gains = floats_of(velocity_gains_, region);
  const std::span<const float> factors = floats_of(damping_factors_, region);
  const std::span<float> motions = floats_of(motions_, region);
  const std::span<float> baselines = floats_of(baselines_, region);
  for (std::size_t i = 0; i < motions.size(); ++i) {
    const float unconstrained = (motions[i] + gains[i]) * factors[i];
    motions[i] = unconstrained + (motions[i] - baselines[i]);
    baselines[i] = unconstrained;
  }
}

/// Returns a carried body's first velocities, plus what its carrier has gained since. If `look_ahead` is the substep,
/// that includes what `integrate_velocities` is about to add, so that riders keep up with an acceleration.
Motion Solver::carried_motion(const Constraints& constraints, const CarrierLink& link, float look_ahead) const {
  // Any more than this, in m/s², is the warm start of an impact, which the solver will take back.
  constexpr float max_steady_acceleration = 30;
  const std::uint32_t from = graph_.state_of(link.carrier);
  const auto coming_change = [&](Vec3 Motion::* part) {
    return (motions_[from].*part + velocity_gains_[from].*part) * damping_factors_[from].*part - baselines_[from].*part;
  };
  const bool looks_ahead = length(coming_change(&Motion::linear)) < max_steady_acceleration * look_ahead;
  const auto gain_in = [&](Vec3 Motion::* part) {
    return motions_[from].*part - initial_motions_[from].*part + (looks_ahead ? coming_change(part) : Vec3(0));
  };
  const SolverBody& body = constraints.bodies[link.body];
  const SolverBody& carrier = constraints.bodies[link.carrier];
  const Vec3 spin = carrier.sqrt_inverse_inertia * gain_in(&Motion::angular);
  return {.linear = body.velocity + gain_in(&Motion::linear) + cross(spin, body.centre - carrier.centre),
          .angular = body.angular_velocity + spin};
}

/// Ends a pass: gives each carried body what its carrier has gained in it, and passes any jolt on to the riders.
void Solver::follow_carriers(const ContactSolverContext& context, const Constraints& constraints, Pass pass) {
  // A change of speed above this, in m/s, is a jolt.
  constexpr float max_gentle_change = 0.02F;

  // This stands in for the radius of a surface, in metres, which is unbounded.
  constexpr float max_radius = 10;
  for (const CarrierLink& link : constraints.carried) {
    const std::uint32_t state = graph_.state_of(link.body);
    const Motion now = carried_motion(constraints, link, 0);
    const Motion before = std::exchange(motions_[state], now);
    const float radius = std::min(constraints.bodies[link.body].radius, max_radius);
    if (length(now.linear - before.linear) + length(now.angular - before.angular) * radius > max_gentle_change)
      rider_contacts_.add_jolt(state);
  }
  rider_contacts_.solve(context, graph_, pass);
}

void Solver::integrate_positions(const Region& region, float substep) {
  const std::span<const float> motions = floats_of(motions_, region);
  const std::span<float> displacements = floats_of(displacements_, region);
  for (std::size_t i = 0; i < motions.size(); ++i) displacements[i] += motions[i] * substep;
}

}  // namespace throng::detail::physics
