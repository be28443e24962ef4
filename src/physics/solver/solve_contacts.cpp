// The SIMD contact solver: sequential impulses with soft constraints, speculative contacts, warm starting and Coulomb
// friction. The method is the "soft step" of Erin Catto, "Solver2D" (2024), and the wide form follows his "SIMD
// Matters" (2024). Highway compiles this file once for each SIMD target.
#include "core/internal/assert.hpp"
#include "core/internal/highway.hpp"
#include "physics/solver/contact_constraints.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/solve_contacts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "physics/solver/contact_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

/// The sum of a manifold's normal impulses, and their sum weighted by lever arm. Times the friction coefficient, they
/// limit sliding friction and twist friction.
struct NormalImpulses {
  Floats total;
  Floats twist;
};

/// Updates each separation from the bodies' displacements along its fixed Jacobian row. Following the material points
/// instead would make a rolling ball seem to lift off.
HWY_INLINE void update_separations(const ContactSolverContext& context, ContactBlock& block, Slice at) {
  const BodyPair displacements(context.displacements, block, at);
  const Floats linear_change = displacements.linear_speed(at(block.normal));
  for (PointRow& row : std::span(block.points).first(block.point_count))
    at.set(row.separation, at(row.base_separation) + (linear_change + displacements.angular_speed(row)));
}

template <Pass Which>
HWY_INLINE NormalImpulses solve_points(const ContactSolverContext& context, ContactBlock& block, Slice at,
                                       BodyPair& bodies) {
  const Floats zero = hn::Zero(floats);
  const Flags has_static_body = at(block.angular_weight_a) * at(block.angular_weight_b) == zero;
  const Floats bias_rate = hn::IfThenElse(has_static_body, splat(context.static_softness.bias_rate),
                                          splat(context.dynamic_softness.bias_rate));
  const Floats mass_scale = at(block.mass_scale);
  const Floats inverse_mass = at(block.inverse_mass_a) + at(block.inverse_mass_b);

  // All points share one normal, so the linear part of their impulses is applied once, after the loop.
  Floats linear_speed = bodies.linear_speed(at(block.normal));
  Floats added = zero;
  NormalImpulses normal_impulses{zero, zero};
  for (PointRow& row : std::span(block.points).first(block.point_count)) {
    // A speculative point, which is still apart, may close its separation in this substep but no more.
    const Floats separation = at(row.separation);
    const Flags is_speculative = separation > zero;
    const Floats speculative_bias = separation * splat(1 / context.substep);
    const Floats before = at(row.impulse);
    const Floats speed = linear_speed + bodies.angular_speed(row);
    Floats impulse;
    if constexpr (Which == Pass::solve) {
      const Floats bias = hn::IfThenElse(is_speculative, speculative_bias,
                                         lane_max(separation * bias_rate, splat(-context.max_push_speed)));
      impulse =
          (before - at(row.effective_mass) * (speed + bias)) * hn::IfThenElse(is_speculative, splat(1.0F), mass_scale);
    } else {
      impulse = before - at(row.effective_mass) * (speed + hn::IfThenElseZero(is_speculative, speculative_bias));
    }
    impulse = lane_max(impulse, zero);
    const Floats change = impulse - before;
    bodies.apply_angular_impulse(row, change);
    linear_speed = linear_speed + inverse_mass * change;
    added = added + change;
    at.set(row.impulse, impulse);
    normal_impulses = {normal_impulses.total + impulse, normal_impulses.twist + impulse * at(row.lever_arm)};
  }
  bodies.apply_linear_impulse(at(block.normal) * added);
  return normal_impulses;
}

/// Solves twist friction, and then the two sliding rows as a block that is clamped to the friction cone.
HWY_INLINE void solve_friction(ContactBlock& block, Slice at, const NormalImpulses& normal_impulses, BodyPair& bodies) {
  if (block.point_count > 1) {
    const Floats limit = at(block.friction) * normal_impulses.twist;
    const Floats before = at(block.twist.impulse);
    const Floats unclamped = before - at(block.twist.effective_mass) * bodies.angular_speed(block.twist);
    const Floats impulse = lane_min(lane_max(unclamped, hn::Neg(limit)), limit);
    bodies.apply_angular_impulse(block.twist, impulse - before);
    at.set(block.twist.impulse, impulse);
  }

  auto& [one, other] = block.friction_rows;
  Floats one_speed = bodies.linear_speed(at(block.tangents[0])) + bodies.angular_speed(one);
  Floats other_speed = bodies.linear_speed(at(block.tangents[1])) + bodies.angular_speed(other);
  if (block.has_turning_platform) {
    one_speed = one_speed + at(block.friction_biases[0]);
    other_speed = other_speed + at(block.friction_biases[1]);
  }
  const Floats one_unclamped =
      at(one.impulse) - (at(one.effective_mass) * one_speed - at(block.friction_coupling) * other_speed);
  const Floats other_unclamped =
      at(other.impulse) - (at(other.effective_mass) * other_speed - at(block.friction_coupling) * one_speed);

  const Floats limit = at(block.friction) * normal_impulses.total;
  const Floats unclamped = hn::Sqrt(one_unclamped * one_unclamped + other_unclamped * other_unclamped);
  const Floats cone_scale = hn::IfThenElse(unclamped > limit, limit / unclamped, splat(1.0F));
  const Floats one_change = one_unclamped * cone_scale - at(one.impulse);
  const Floats other_change = other_unclamped * cone_scale - at(other.impulse);
  at.set(one.impulse, one_unclamped * cone_scale);
  at.set(other.impulse, other_unclamped * cone_scale);
  bodies.apply_angular_impulse(one, one_change);
  bodies.apply_angular_impulse(other, other_change);
  bodies.apply_linear_impulse(at(block.tangents[0]) * one_change + at(block.tangents[1]) * other_change);
}

HWY_INLINE void begin_substep(ContactBlock& block, Slice at) {
  for (PointRow& row : std::span(block.points).first(block.point_count))
    at.set(row.earlier_impulse, at(row.earlier_impulse) + at(row.impulse));
  if (!block.has_turning_platform) return;
  for (std::size_t i = 0; i < 2; ++i)
    at.set(block.friction_biases[i], at(block.friction_biases[i]) + at(block.friction_bias_steps[i]));
}

template <Pass Which>
HWY_INLINE void solve_all(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  for (ContactBlock& block : blocks) {
    for (Slice at{0}; at.first < block_lanes; at.first += lanes) {
      if constexpr (Which == Pass::relax) update_separations(context, block, at);
      if constexpr (Which == Pass::solve) begin_substep(block, at);
      BodyPair bodies(context.motions, block, at);
      solve_friction(block, at, solve_points<Which>(context, block, at, bodies), bodies);
      bodies.write(context.motions);
    }
  }
}

void solve_blocks(const ContactSolverContext& context, std::span<ContactBlock> blocks, Pass pass) {
  pass == Pass::solve ? solve_all<Pass::solve>(context, blocks) : solve_all<Pass::relax>(context, blocks);
}

#if HWY_TARGET == HWY_SCALAR
void solve_lane(const ContactSolverContext& context, ContactBlock& block, Slice at, Pass pass) {
  BodyPair bodies(context.motions, block, at);
  const NormalImpulses normal_impulses = pass == Pass::solve ? solve_points<Pass::solve>(context, block, at, bodies)
                                                             : solve_points<Pass::relax>(context, block, at, bodies);
  solve_friction(block, at, normal_impulses, bodies);
  bodies.write_dynamic_bodies(context.motions);
}
#endif

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(solve_blocks);

void physics::solve_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks, Pass pass) {
  HWY_DYNAMIC_DISPATCH(solve_blocks)(context, blocks, pass);
}

void physics::solve_contact(const ContactSolverContext& context, ContactBlock& block, std::size_t lane, Pass pass) {
  N_SCALAR::solve_lane(context, block, {lane}, pass);
}

}  // namespace throng::detail
#endif
