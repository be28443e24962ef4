// Finishes the contacts' step: rolling resistance, storing the impulses in the contact cache, and restitution. Highway
// compiles this file once for each SIMD target.
#include "core/internal/assert.hpp"
#include "core/internal/highway.hpp"
#include "physics/solver/contact_constraints.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/finish_contacts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "physics/solver/contact_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

/// A point bounces with the closest one of its manifold if it is at most this much further apart, in metres. Otherwise
/// a box that lands almost flat at the very end of a step would bounce on one corner.
constexpr float simultaneous_separation = 0.005F;

constexpr Lanes<std::uint32_t> lane_bits{1, 2, 4, 8, 16, 32, 64, 128};

/// The contact of each lane of a slice. An unused lane has `dummy`.
struct LaneContacts {
  std::array<Contact*, lanes> contacts;

  HWY_INLINE LaneContacts(const ContactSolverContext& context, const std::uint32_t* indices, Contact& dummy) {
    for (std::size_t lane = 0; lane < lanes; ++lane)
      contacts[lane] = indices[lane] != no_index ? &context.contacts[indices[lane]] : &dummy;
  }

  [[nodiscard]] HWY_INLINE Quads get(std::size_t offset) const {
    return gather([&](std::size_t lane) { return floats_in(*contacts[lane], offset); });
  }
  HWY_INLINE void set(std::size_t offset, const Quads& values) const {
    scatter(values, [&](std::size_t lane) { return floats_in(*contacts[lane], offset); });
  }
};

/// Solves rolling resistance: an angular impulse against the relative rotation, which the normal impulse limits.
///
/// It is so weak a constraint that one iteration in each step is enough. The warm start has applied the last step's
/// torque throughout this one, and this corrects the total.
HWY_INLINE void solve_rolling(const ContactSolverContext& context, const ContactBlock& block, Slice at,
                              const LaneContacts& contacts) {
  const Inertias a(context.inertias, &block.read_a[at.first]);
  const Inertias b(context.inertias, &block.read_b[at.first]);
  BodyPair bodies(context.motions, block, at);
  const Vectors spin = world_angular_velocity(b, bodies.b().angular) - world_angular_velocity(a, bodies.a().angular);
  const Floats duration = splat(context.duration);
  const Floats torque_for_spin = inverse_or_zero((greatest_inverse_moment(a) + greatest_inverse_moment(b)) * duration);

  const Quads cached = contacts.get(offsetof(Contact, rolling_torque));
  const Floats limit = cached.w * normal_impulse_of(block, at) * splat(1 / context.substep);
  const Vectors unclamped = cached.xyz - spin * torque_for_spin;
  const Floats size = hn::Sqrt(length_squared(unclamped));
  const Vectors torque = unclamped * hn::IfThenElse(size > limit, limit / size, splat(1.0F));
  contacts.set(offsetof(Contact, rolling_torque), {torque, cached.w});

  const Vectors change = (torque - cached.xyz) * duration;
  bodies.apply_angular_impulse(a.scaled_by_inertia(change), b.scaled_by_inertia(change));
  bodies.write(context.motions);
}

HWY_INLINE Floats total_impulse_of(const PointRow& row, Slice at) { return at(row.earlier_impulse) + at(row.impulse); }

/// Returns the lowest speed at which a point that does not bounce may part, which is not above 0. It may close its
/// separation. If it began the step by parting, it may also reverse, since holding it would add energy to the bounce.
HWY_INLINE Floats lowest_speed(const ContactSolverContext& context, Floats separation, Floats initial_speed,
                               Floats restitution) {
  return hn::Neg(
      lane_max(lane_max(separation * splat(1 / context.substep), restitution * initial_speed), hn::Zero(floats)));
}

/// Sets `parting_speeds`, and returns whether any point of each lane bounces.
///
/// The impact happens at some time within the step, and the bodies then wait for its end. So the speed of the impact
/// comes from the conservation of energy between the separation at the start and 0, and the parting speed likewise for
/// the separation at the end. Semi-implicit Euler conserves the energy of the velocity half a substep later.
HWY_INLINE Flags find_parting_speeds(const ContactSolverContext& context, ContactBlock& block, Slice at) {
  const Floats zero = hn::Zero(floats);
  const std::span<const PointRow> points = std::span(block.points).first(block.point_count);
  Floats closest = splat(physics::huge);
  for (const PointRow& row : points)
    closest = hn::IfThenElse(total_impulse_of(row, at) > zero, lane_min(closest, at(row.separation)), closest);
  const Flags is_impact =
      hn::RebindMask(floats, hn::TestBit(splat(block.impact_lanes >> at.first), load(lane_bits.data())));
  const Flags was_hit = hn::And(is_impact, closest < splat(physics::huge));

  const BodyPair before(context.initial_motions, block, at);
  const Floats linear_speed = before.linear_speed(at(block.normal));
  const Floats twice_acceleration = at(block.normal_acceleration) * splat(2.0F);
  const Floats half_substep_gain = at(block.normal_acceleration) * splat(context.substep / 2);
  const Floats restitution = at(block.restitution);
  Flags any_bounces = zero < zero;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const PointRow& row = points[i];
    const Floats initial = linear_speed + before.angular_speed(row);
    const Floats approach = initial + half_substep_gain;
    const Floats impact_squared = lane_max(approach * approach - twice_acceleration * at(row.base_separation), zero);
    const Floats parting_squared = restitution * restitution * impact_squared + twice_acceleration * at(row.separation);

    const Flags is_fast =
        lane_max(initial * initial, impact_squared) > splat(physics::square(context.min_bounce_speed));
    const Flags is_close =
        hn::And(at(row.effective_mass) > zero, at(row.separation) < closest + splat(simultaneous_separation));
    const Flags has_touched = hn::And(was_hit, hn::Or(total_impulse_of(row, at) > zero, is_close));
    const Flags bounces = hn::And(has_touched, hn::And(initial < zero, is_fast));
    at.set(block.parting_speeds[i],
           hn::IfThenElse(bounces, lane_max(hn::Sqrt(lane_max(parting_squared, zero)) - half_substep_gain, zero),
                          lowest_speed(context, at(row.separation), initial, restitution)));
    any_bounces = hn::Or(any_bounces, bounces);
  }
  return any_bounces;
}

/// Runs one iteration that makes point i part at `parting_speed(i)` or more, in the lanes that are active. It may take
/// back any impulse of this step.
template <class Speed>
HWY_INLINE void bounce_points(ContactBlock& block, Slice at, Flags is_active, const Speed& parting_speed,
                              BodyPair& bodies) {
  const Vectors normal = at(block.normal);
  for (std::size_t i = 0; i < block.point_count; ++i) {
    PointRow& row = block.points[i];
    const Floats shortfall = parting_speed(i) - (bodies.linear_speed(normal) + bodies.angular_speed(row));
    const Floats change =
        hn::IfThenElseZero(is_active, lane_max(at(row.effective_mass) * shortfall, hn::Neg(total_impulse_of(row, at))));
    at.set(row.impulse, at(row.impulse) + change);
    bodies.apply_angular_impulse(row, change);
    bodies.apply_linear_impulse(normal * change);
  }
}

/// Applies restitution, and returns the lanes that bounced as bits of the block.
HWY_INLINE std::uint32_t apply_restitution(const ContactSolverContext& context, ContactBlock& block, Slice at,
                                           const LaneContacts& contacts) {
  const Flags bounces = find_parting_speeds(context, block, at);

  // The force of an impact must not warm-start a point that is already leaving.
  const Quads cached = contacts.get(offsetof(Contact, forces));
  std::array forces{cached.xyz.x, cached.xyz.y, cached.xyz.z, cached.w};
  for (std::size_t i = 0; i < block.point_count; ++i)
    forces[i] = hn::IfThenZeroElse(at(block.parting_speeds[i]) > hn::Zero(floats), forces[i]);
  contacts.set(offsetof(Contact, forces), {{forces[0], forces[1], forces[2]}, forces[3]});

  // The points of a manifold disturb each other, so it takes several iterations for a flat bounce to leave without
  // spin.
  BodyPair bodies(context.motions, block, at);
  for (int round = 0; round < (block.point_count > 1 ? 8 : 1); ++round)
    bounce_points(block, at, bounces, [&](std::size_t i) { return at(block.parting_speeds[i]); }, bodies);
  bodies.write(context.motions);
  return block_bits_of(bounces, at);
}

/// Stores the impulses as forces, so that they warm-start the next step correctly even if its substeps differ in
/// length.
HWY_INLINE void store_forces(const ContactSolverContext& context, const ContactBlock& block, Slice at,
                             const LaneContacts& contacts) {
  const Floats zero = hn::Zero(floats);
  const Floats inverse_substep = splat(1 / context.substep);
  std::array forces{zero, zero, zero, zero};
  for (std::size_t i = 0; i < block.point_count; ++i) forces[i] = at(block.points[i].impulse) * inverse_substep;
  const Vectors friction_impulse = at(block.tangents[0]) * at(block.friction_rows[0].impulse) +
                                   at(block.tangents[1]) * at(block.friction_rows[1].impulse);
  contacts.set(offsetof(Contact, forces), {{forces[0], forces[1], forces[2]}, forces[3]});
  contacts.set(
      offsetof(Contact, friction_force),
      {friction_impulse * inverse_substep, block.point_count > 1 ? at(block.twist.impulse) * inverse_substep : zero});

  if (!block.has_reported) return;
  Floats greatest = zero;
  for (std::size_t i = 0; i < block.point_count; ++i)
    greatest = lane_max(greatest, total_impulse_of(block.points[i], at));
  const std::uint32_t* indices = &block.contacts[at.first];
  const std::uint64_t pushed = bits_of(hn::RebindMask(ints, greatest > zero));
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    if (indices[lane] != no_index && context.links[indices[lane]].is_reported)
      context.links[indices[lane]].had_impulse = (pushed >> lane & 1U) != 0;
  }
}

/// Starts to fetch what `store_forces` and `solve_rolling` read of any block.
HWY_INLINE void prefetch_results(const ContactBlock& block) {
  prefetch_bytes<Intent::read, physics::block_header_size>(&block);
  prefetch_bytes<Intent::read, sizeof(block.tangents)>(&block.tangents);
  physics::prefetch<Intent::read>(block.points[0].impulse);
  for (const ContactRow& row : block.friction_rows) physics::prefetch<Intent::read>(row.impulse);
}

HWY_INLINE void prefetch_for_rolling(const ContactSolverContext& context, const ContactBlock& block) {
  prefetch_contacts<Intent::write>(context, block, offsetof(Contact, rolling_limit));
  for (std::size_t lane = 0; lane < block_lanes; ++lane) {
    physics::prefetch<Intent::read>(context.inertias[block.read_a[lane]]);
    physics::prefetch<Intent::read>(context.inertias[block.read_b[lane]]);
  }
}

void finish_blocks(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  Contact dummy;
  for (ContactBlock& block : blocks) {
    // The prefetches are spread out, since the CPU drops those of a long burst.
    const ContactBlock& next = following(block, blocks, 1);
    prefetch_contacts<Intent::write>(context, next, offsetof(Contact, forces));
    prefetch_contacts<Intent::write>(context, next, offsetof(Contact, twist));
    std::uint32_t bounced_lanes = 0;
    for (Slice at{0}; at.first < block_lanes; at.first += lanes) {
      const LaneContacts contacts(context, &block.contacts[at.first], dummy);
      store_forces(context, block, at, contacts);
      if (at.first == 0 && next.has_rolling) prefetch_for_rolling(context, next);
      if (block.has_rolling) solve_rolling(context, block, at, contacts);
      if (block.impact_lanes != 0) bounced_lanes |= apply_restitution(context, block, at, contacts);
    }
    prefetch_results(following(block, blocks, 3));
    block.impact_lanes = bounced_lanes;
  }
}

#if HWY_TARGET == HWY_SCALAR
void bounce_lane(const ContactSolverContext& context, ContactBlock& block, Slice at) {
  const bool has_bounced = (block.impact_lanes >> at.first & 1U) != 0;
  const Floats restitution = splat(context.links[block.contacts[at.first]].restitution);
  const BodyPair before(context.initial_motions, block, at);
  const auto parting_speed = [&](std::size_t i) {
    if (has_bounced) return at(block.parting_speeds[i]);
    const Floats initial = before.linear_speed(at(block.normal)) + before.angular_speed(block.points[i]);
    return lowest_speed(context, at(block.points[i].separation), initial, restitution);
  };
  BodyPair bodies(context.motions, block, at);
  bounce_points(block, at, hn::FirstN(floats, 1), parting_speed, bodies);
  bodies.write_dynamic_bodies(context.motions);
}
#endif

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(finish_blocks);

void physics::finish_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  HWY_DYNAMIC_DISPATCH(finish_blocks)(context, blocks);
}

void physics::bounce_contact(const ContactSolverContext& context, ContactBlock& block, std::size_t lane) {
  N_SCALAR::bounce_lane(context, block, {lane});
}

}  // namespace throng::detail
#endif
