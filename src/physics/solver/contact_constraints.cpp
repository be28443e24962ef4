// The SIMD contact solver: sequential impulses with soft constraints, speculative contacts, warm starting, Coulomb
// friction and restitution. The method is the "soft step" of Erin Catto, "Solver2D" (2024), and the wide form follows
// his "SIMD Matters" (2024). Highway compiles this file once for each SIMD target.
#include "physics/solver/contact_constraints.hpp"

#include "core/internal/assert.hpp"
#include "core/internal/highway.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/contact_constraints.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "physics/solver/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

using physics::block_lanes;
using physics::Contact;
using physics::ContactBlock;
using physics::ContactRow;
using physics::ContactSolverContext;
using physics::Inertia;
using physics::Lanes;
using physics::Motion;
using physics::no_index;
using physics::Pass;
using physics::PointRow;

struct Motions {
  Vectors linear;
  Vectors angular;
};

HWY_INLINE Motions read_motions(const Motion* all, const std::uint32_t* state_indices) {
  return {gather([&](std::size_t lane) { return floats_in(all[state_indices[lane]], offsetof(Motion, linear)); }).xyz,
          gather([&](std::size_t lane) { return floats_in(all[state_indices[lane]], offsetof(Motion, angular)); }).xyz};
}

HWY_INLINE void write_motions(const Motions& motions, Motion* all, const std::uint32_t* state_indices) {
  scatter({motions.linear, hn::Zero(floats)},
          [&](std::size_t lane) { return floats_in(all[state_indices[lane]], offsetof(Motion, linear)); });
  scatter({motions.angular, hn::Zero(floats)},
          [&](std::size_t lane) { return floats_in(all[state_indices[lane]], offsetof(Motion, angular)); });
}

/// The velocities of the two bodies of each contact in a slice, held in registers while impulses are applied.
class BodyPair {
 public:
  HWY_INLINE BodyPair(const Motion* all, const ContactBlock& block, Slice at)
      : block_(block),
        at_(at),
        a_(read_motions(all, &block.read_a[at.first])),
        b_(read_motions(all, &block.read_b[at.first])) {}

  [[nodiscard]] HWY_INLINE Floats linear_speed(const Vectors& direction) const {
    return dot(b_.linear - a_.linear, direction);
  }
  [[nodiscard]] HWY_INLINE Floats angular_speed(const ContactRow& row) const {
    return dot(b_.angular, at_(row.angular_b)) - dot(a_.angular, at_(row.angular_a));
  }

  HWY_INLINE void apply_linear_impulse(const Vectors& impulse) {
    a_.linear = a_.linear - impulse * at_(block_.inverse_mass_a);
    b_.linear = b_.linear + impulse * at_(block_.inverse_mass_b);
  }
  HWY_INLINE void apply_angular_impulse(const ContactRow& row, Floats impulse) {
    a_.angular = a_.angular - at_(row.angular_a) * (impulse * at_(block_.angular_weight_a));
    b_.angular = b_.angular + at_(row.angular_b) * (impulse * at_(block_.angular_weight_b));
  }

  HWY_INLINE void write(Motion* all) const {
    write_motions(a_, all, &block_.write_a[at_.first]);
    write_motions(b_, all, &block_.write_b[at_.first]);
  }

 private:
  const ContactBlock& block_;
  Slice at_;
  Motions a_;
  Motions b_;
};

// Preparing the constraints: Jacobian rows, effective masses and warm starting.

/// The mass properties of one body in each lane.
struct Inertias {
  Quads centre_and_inverse_mass;
  Quads x_and_angular_weight;
  Vectors y;
  Vectors z;

  HWY_INLINE Inertias(const Inertia* all, const std::uint32_t* state_indices)
      : centre_and_inverse_mass(
            gather([&](std::size_t lane) { return floats_in(all[state_indices[lane]], offsetof(Inertia, centre)); })),
        x_and_angular_weight(
            gather([&](std::size_t lane) { return floats_in(all[state_indices[lane]], offsetof(Inertia, column_x)); })),
        y(gather([&](std::size_t lane) {
            return floats_in(all[state_indices[lane]], offsetof(Inertia, column_y));
          }).xyz),
        z(gather([&](std::size_t lane) {
            return floats_in(all[state_indices[lane]], offsetof(Inertia, column_z));
          }).xyz) {}

  [[nodiscard]] HWY_INLINE Vectors scaled_by_inertia(const Vectors& torque) const {
    return {dot(x_and_angular_weight.xyz, torque), dot(y, torque), dot(z, torque)};
  }
};

HWY_INLINE Vectors rotated(const Quads& rotation, const Vectors& v) {
  const Vectors twice = cross(rotation.xyz, v) * splat(2.0F);
  return v + twice * rotation.w + cross(rotation.xyz, twice);
}

/// The SIMD form of `perpendicular`. It returns 0 for the zero normal of an unused lane.
HWY_INLINE Vectors tangent_of(const Vectors& v) {
  const Flags is_along_x = hn::Abs(v.x) > splat(0.5F);
  const Floats zero = hn::Zero(floats);
  const Vectors across{hn::IfThenElseZero(is_along_x, v.y), hn::IfThenElse(is_along_x, zero - v.x, v.z),
                       hn::IfThenZeroElse(is_along_x, zero - v.y)};
  return across * inverse_or_zero(hn::Sqrt(length_squared(across)));
}

/// The contact and the pose of a for each lane of a slice. An unused lane reads a contact without points.
struct LaneSources {
  std::array<const Contact*, lanes> contacts;
  std::array<const RigidTransform*, lanes> poses;
  std::array<float, lanes> counts;

  HWY_INLINE LaneSources(const ContactSolverContext& context, const std::uint32_t* indices) {
    static constexpr Contact no_contact{};
    static constexpr RigidTransform no_pose{};
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const bool is_used = indices[lane] != no_index;
      contacts[lane] = is_used ? &context.contacts[indices[lane]] : &no_contact;
      poses[lane] = is_used ? context.links[indices[lane]].pose : &no_pose;
      counts[lane] = is_used ? context.links[indices[lane]].count : 0;
    }
  }

  [[nodiscard]] HWY_INLINE Quads of_contacts(std::size_t offset) const {
    return gather([&](std::size_t lane) { return floats_in(*contacts[lane], offset); });
  }
  [[nodiscard]] HWY_INLINE Quads of_poses(std::size_t offset) const {
    return gather([&](std::size_t lane) { return floats_in(*poses[lane], offset); });
  }
};

/// Computes the Jacobian rows of a slice.
class RowBuilder {
 public:
  HWY_INLINE RowBuilder(const ContactSolverContext& context, ContactBlock& block, Slice at, const Vectors& origin)
      : at_(at),
        a_(context.inertias, &block.read_a[at.first]),
        b_(context.inertias, &block.read_b[at.first]),
        from_a_(origin - a_.centre_and_inverse_mass.xyz),
        from_b_(origin - b_.centre_and_inverse_mass.xyz) {
    at.set(block.inverse_mass_a, a_.centre_and_inverse_mass.w);
    at.set(block.inverse_mass_b, b_.centre_and_inverse_mass.w);
    at.set(block.angular_weight_a, a_.x_and_angular_weight.w);
    at.set(block.angular_weight_b, b_.x_and_angular_weight.w);
  }

  /// Returns the angular part of J₁ M⁻¹ J₂ᵀ: the velocity along one row that a unit impulse in the other causes.
  [[nodiscard]] HWY_INLINE Floats coupling(const ContactRow& one, const ContactRow& other) const {
    return dot(at_(one.angular_a), at_(other.angular_a)) * a_.x_and_angular_weight.w +
           dot(at_(one.angular_b), at_(other.angular_b)) * b_.x_and_angular_weight.w;
  }

  /// This and the next return the inverse of the row's effective mass. `point` is relative to the position of a.
  HWY_INLINE Floats build_linear_row(ContactRow& row, const Vectors& point, const Vectors& direction) const {
    at_.set(row.angular_a, a_.scaled_by_inertia(cross(from_a_ + point, direction)));
    at_.set(row.angular_b, b_.scaled_by_inertia(cross(from_b_ + point, direction)));
    return coupling(row, row) + (a_.centre_and_inverse_mass.w + b_.centre_and_inverse_mass.w);
  }
  HWY_INLINE Floats build_angular_row(ContactRow& row, const Vectors& axis) const {
    at_.set(row.angular_a, a_.scaled_by_inertia(axis));
    at_.set(row.angular_b, b_.scaled_by_inertia(axis));
    return coupling(row, row);
  }

 private:
  Slice at_;
  Inertias a_;
  Inertias b_;
  Vectors from_a_;
  Vectors from_b_;
};

HWY_INLINE void prepare_friction(ContactBlock& block, Slice at, const RowBuilder& builder, const Vectors& centre,
                                 const Quads& cached) {
  const Vectors normal = at(block.normal);
  const Vectors tangent = tangent_of(normal);
  at.set(block.tangents[0], tangent);
  at.set(block.tangents[1], cross(normal, tangent));
  const Floats first = builder.build_linear_row(block.friction_rows[0], centre, tangent);
  const Floats second = builder.build_linear_row(block.friction_rows[1], centre, at(block.tangents[1]));

  // Invert the 2 x 2 mass matrix. It is scaled first, so that its determinant stays within the range of floats.
  const Floats scale = inverse_or_zero(first + second);
  const Floats coupling = builder.coupling(block.friction_rows[0], block.friction_rows[1]) * scale;
  const Floats factor = scale * inverse_or_zero((first * scale) * (second * scale) - coupling * coupling);
  at.set(block.friction_rows[0].effective_mass, second * scale * factor);
  at.set(block.friction_rows[1].effective_mass, first * scale * factor);
  at.set(block.friction_coupling, coupling * factor);
  for (std::size_t i = 0; i < 2; ++i) at.set(block.friction_rows[i].impulse, dot(cached.xyz, at(block.tangents[i])));
  if (block.point_count == 1) return;
  at.set(block.twist.effective_mass, inverse_or_zero(builder.build_angular_row(block.twist, normal)));
  at.set(block.twist.impulse, cached.w);
}

HWY_INLINE void prepare_slice(const ContactSolverContext& context, ContactBlock& block, Slice at) {
  const LaneSources sources(context, &block.contacts[at.first]);
  const Quads rotation = sources.of_poses(offsetof(RigidTransform, rotation));
  const RowBuilder builder(context, block, at, sources.of_poses(offsetof(RigidTransform, position)).xyz);
  const Quads normal_and_friction = sources.of_contacts(offsetof(Contact, normal));
  const Vectors normal = rotated(rotation, normal_and_friction.xyz);
  at.set(block.normal, normal);
  at.set(block.friction, normal_and_friction.w);

  const Floats substep = splat(context.substep);
  const Quads cached = sources.of_contacts(offsetof(Contact, forces));
  const std::array forces{cached.xyz.x, cached.xyz.y, cached.xyz.z, cached.w};
  std::array<Vectors, physics::max_manifold_points> positions;
  Vectors weighted = splat(Vec3(0));
  Floats weights = hn::Zero(floats);
  for (std::size_t i = 0; i < block.point_count; ++i) {
    PointRow& row = block.points[i];
    const Flags is_used = splat(static_cast<float>(i)) < load(sources.counts.data());
    const Quads point = sources.of_contacts(offsetof(Contact, points) + i * sizeof(physics::ContactPoint));
    positions[i] = rotated(rotation, point.xyz);
    at.set(row.effective_mass,
           hn::IfThenElseZero(is_used, inverse_or_zero(builder.build_linear_row(row, positions[i], normal))));
    at.set(row.impulse, hn::IfThenElseZero(is_used, forces[i] * substep));
    at.set(row.base_separation, point.w);
    at.set(row.separation, point.w);
    at.set(row.max_impulse, hn::Zero(floats));

    // The friction centre is the mean of the points, in which those that are 1 cm or more apart count for almost
    // nothing.
    const Floats nearness = lane_max(splat(1.0F) - lane_max(point.w, hn::Zero(floats)) * splat(100.0F), splat(1e-3F));
    const Floats weight = hn::IfThenElseZero(is_used, nearness);
    weighted = weighted + (positions[i] - positions[0]) * weight;
    weights = weights + weight;
  }
  const Vectors centre = positions[0] + weighted * inverse_or_zero(weights);
  for (std::size_t i = 0; i < block.point_count; ++i)
    at.set(block.points[i].lever_arm, hn::Sqrt(length_squared(positions[i] - centre)));
  const Quads friction = sources.of_contacts(offsetof(Contact, friction_force));
  prepare_friction(block, at, builder, centre, {friction.xyz * substep, friction.w * substep});
}

/// Applies the impulses that the contacts ended the last step with.
HWY_INLINE void warm_start(const ContactSolverContext& context, const ContactBlock& block, Slice at) {
  BodyPair bodies(context.motions, block, at);
  Floats total = hn::Zero(floats);
  for (const PointRow& row : std::span(block.points).first(block.point_count)) {
    bodies.apply_angular_impulse(row, at(row.impulse));
    total = total + at(row.impulse);
  }
  for (const ContactRow& row : block.friction_rows) bodies.apply_angular_impulse(row, at(row.impulse));
  if (block.point_count > 1) bodies.apply_angular_impulse(block.twist, at(block.twist.impulse));
  bodies.apply_linear_impulse(at(block.normal) * total + at(block.tangents[0]) * at(block.friction_rows[0].impulse) +
                              at(block.tangents[1]) * at(block.friction_rows[1].impulse));
  bodies.write(context.motions);
}

void prepare_blocks(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  for (ContactBlock& block : blocks) {
    THRONG_ASSERT(block.point_count >= 1 && block.point_count <= physics::max_manifold_points);
    for (Slice at{0}; at.first < block_lanes; at.first += lanes) prepare_slice(context, block, at);
  }
}

void warm_start_blocks(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  for (const ContactBlock& block : blocks) {
    for (Slice at{0}; at.first < block_lanes; at.first += lanes) warm_start(context, block, at);
  }
}

// Solving the constraints: one iteration of normal and friction impulses.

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
  const Floats mass_scale = hn::IfThenElse(has_static_body, splat(context.static_softness.mass_scale),
                                           splat(context.dynamic_softness.mass_scale));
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
    at.set(row.max_impulse, lane_max(at(row.max_impulse), impulse));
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
  const Floats one_speed = bodies.linear_speed(at(block.tangents[0])) + bodies.angular_speed(one);
  const Floats other_speed = bodies.linear_speed(at(block.tangents[1])) + bodies.angular_speed(other);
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

template <Pass Which>
HWY_INLINE void solve_all(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  for (ContactBlock& block : blocks) {
    for (Slice at{0}; at.first < block_lanes; at.first += lanes) {
      if constexpr (Which == Pass::relax) update_separations(context, block, at);
      BodyPair bodies(context.motions, block, at);
      solve_friction(block, at, solve_points<Which>(context, block, at, bodies), bodies);
      bodies.write(context.motions);
    }
  }
}

void solve_blocks(const ContactSolverContext& context, std::span<ContactBlock> blocks, Pass pass) {
  pass == Pass::solve ? solve_all<Pass::solve>(context, blocks) : solve_all<Pass::relax>(context, blocks);
}

// Finishing the step: storing the impulses, and restitution.

/// Stores the impulses as forces, so that they warm-start the next step correctly even if its substeps differ in
/// length.
HWY_INLINE void store_forces(const ContactSolverContext& context, const ContactBlock& block, Slice at, Contact& dummy) {
  const Floats zero = hn::Zero(floats);
  const Floats inverse_substep = splat(1 / context.substep);
  std::array forces{zero, zero, zero, zero};
  Floats greatest = zero;
  for (std::size_t i = 0; i < block.point_count; ++i) {
    forces[i] = at(block.points[i].impulse) * inverse_substep;
    greatest = lane_max(greatest, at(block.points[i].max_impulse));
  }
  const Vectors friction_impulse = at(block.tangents[0]) * at(block.friction_rows[0].impulse) +
                                   at(block.tangents[1]) * at(block.friction_rows[1].impulse);
  const std::uint32_t* indices = &block.contacts[at.first];
  const auto contact = [&](std::size_t lane) -> Contact& {
    return indices[lane] != no_index ? context.contacts[indices[lane]] : dummy;
  };
  scatter({{forces[0], forces[1], forces[2]}, forces[3]},
          [&](std::size_t lane) { return floats_in(contact(lane), offsetof(Contact, forces)); });
  scatter(
      {friction_impulse * inverse_substep, block.point_count > 1 ? at(block.twist.impulse) * inverse_substep : zero},
      [&](std::size_t lane) { return floats_in(contact(lane), offsetof(Contact, friction_force)); });

  const std::uint64_t pushed = bits_of(hn::RebindMask(ints, greatest > zero));
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    if (indices[lane] != no_index && context.links[indices[lane]].is_reported)
      context.links[indices[lane]].had_impulse = (pushed >> lane & 1U) != 0;
  }
}

/// Makes each point that approached faster than `min_bounce_speed` leave at its approach speed times the restitution.
HWY_INLINE void apply_restitution(const ContactSolverContext& context, ContactBlock& block, Slice at) {
  std::array<float, lanes> restitutions;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const std::uint32_t index = block.contacts[at.first + lane];
    restitutions[lane] = index != no_index ? context.links[index].restitution : 0;
  }
  const Floats zero = hn::Zero(floats);
  const Floats restitution = load(restitutions.data());
  const Vectors normal = at(block.normal);
  const BodyPair before(context.initial_motions, block, at);
  BodyPair bodies(context.motions, block, at);

  // The points of a manifold disturb each other, so it takes several iterations for a flat bounce to leave without
  // spin.
  const int rounds = block.point_count > 1 ? 8 : 1;
  for (int round = 0; round < rounds; ++round) {
    for (PointRow& row : std::span(block.points).first(block.point_count)) {
      const Floats approach_speed = before.linear_speed(normal) + before.angular_speed(row);
      const Flags is_fast_enough = approach_speed < splat(-context.min_bounce_speed);
      const Flags was_hit = hn::And(hn::And(is_fast_enough, at(row.max_impulse) > zero), restitution > zero);
      const Floats speed = bodies.linear_speed(normal) + bodies.angular_speed(row);
      const Floats change = hn::IfThenElseZero(
          was_hit,
          lane_max(hn::Neg(at(row.effective_mass)) * (speed + restitution * approach_speed), hn::Neg(at(row.impulse))));
      at.set(row.impulse, at(row.impulse) + change);
      bodies.apply_angular_impulse(row, change);
      bodies.apply_linear_impulse(normal * change);
    }
  }
  bodies.write(context.motions);
}

void finish_blocks(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  Contact dummy;
  for (ContactBlock& block : blocks) {
    for (Slice at{0}; at.first < block_lanes; at.first += lanes) {
      store_forces(context, block, at, dummy);
      if (block.has_restitution) apply_restitution(context, block, at);
    }
  }
}

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(prepare_blocks);
HWY_EXPORT(warm_start_blocks);
HWY_EXPORT(solve_blocks);
HWY_EXPORT(finish_blocks);

void physics::prepare_contact_rows(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  HWY_DYNAMIC_DISPATCH(prepare_blocks)(context, blocks);
}

void physics::warm_start_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  HWY_DYNAMIC_DISPATCH(warm_start_blocks)(context, blocks);
}

void physics::solve_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks, Pass pass) {
  HWY_DYNAMIC_DISPATCH(solve_blocks)(context, blocks, pass);
}

void physics::finish_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  HWY_DYNAMIC_DISPATCH(finish_blocks)(context, blocks);
}

}  // namespace throng::detail
#endif
