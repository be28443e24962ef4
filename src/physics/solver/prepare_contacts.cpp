// Prepares the contact constraints: their Jacobian rows and effective masses, and the impulses to warm-start them with.
// Highway compiles this file once for each SIMD target.
#include "core/internal/assert.hpp"
#include "core/internal/highway.hpp"
#include "physics/solver/contact_constraints.hpp"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/prepare_contacts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "physics/solver/contact_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

/// Bodies that meet more slowly than this, in m/s, need no further iterations for it.
constexpr float min_impact_speed = 0.5F;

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

  /// `point` is relative to the position of a.
  HWY_INLINE void build_linear_row(ContactRow& row, const Vectors& point, const Vectors& direction) const {
    at_.set(row.angular_a, a_.scaled_by_inertia(cross(from_a_ + point, direction)));
    at_.set(row.angular_b, b_.scaled_by_inertia(cross(from_b_ + point, direction)));
  }

  /// Returns the inverse of the row's effective mass.
  HWY_INLINE Floats build_angular_row(ContactRow& row, const Vectors& axis) const {
    at_.set(row.angular_a, a_.scaled_by_inertia(axis));
    at_.set(row.angular_b, b_.scaled_by_inertia(axis));
    return coupling(row, row);
  }

  /// Returns the whole of J₁ M⁻¹ J₂ᵀ for two linear rows with the same direction.
  [[nodiscard]] HWY_INLINE Floats linear_coupling(const ContactRow& one, const ContactRow& other) const {
    return coupling(one, other) + (a_.centre_and_inverse_mass.w + b_.centre_and_inverse_mass.w);
  }

  /// Returns the inverse of the least radius of gyration of either body. It is 0 if neither can turn.
  [[nodiscard]] HWY_INLINE Floats inverse_radius_of_gyration() const {
    return hn::Sqrt(lane_max(greatest_inverse_moment(a_) * inverse_or_zero(a_.centre_and_inverse_mass.w),
                             greatest_inverse_moment(b_) * inverse_or_zero(b_.centre_and_inverse_mass.w)));
  }

  HWY_INLINE void apply_angular_impulse(const Vectors& impulse, BodyPair& bodies) const {
    bodies.apply_angular_impulse(a_.scaled_by_inertia(impulse), b_.scaled_by_inertia(impulse));
  }

  [[nodiscard]] HWY_INLINE const Inertias& a() const { return a_; }
  [[nodiscard]] HWY_INLINE const Inertias& b() const { return b_; }

 private:
  Slice at_;
  Inertias a_;
  Inertias b_;
  Vectors from_a_;
  Vectors from_b_;
};

/// Each loop is short, so that the CPU can overlap the points.
HWY_INLINE void prepare_point_rows(ContactBlock& block, Slice at, const RowBuilder& builder,
                                   const std::array<Vectors, physics::max_manifold_points>& positions,
                                   const Vectors& centre, Floats counts) {
  const std::span<PointRow> rows = std::span(block.points).first(block.point_count);
  for (std::size_t i = 0; i < rows.size(); ++i) builder.build_linear_row(rows[i], positions[i], at(block.normal));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Floats mass = inverse_or_zero(builder.linear_coupling(rows[i], rows[i]));
    at.set(rows[i].effective_mass, hn::IfThenElseZero(splat(static_cast<float>(i)) < counts, mass));
    at.set(rows[i].lever_arm, hn::Sqrt(length_squared(positions[i] - centre)));
    for (std::size_t earlier = 0; earlier < i; ++earlier)
      at.set(block.point_couplings[physics::coupling_index(earlier, i)],
             builder.linear_coupling(rows[earlier], rows[i]));
  }
}

HWY_INLINE void prepare_friction(ContactBlock& block, Slice at, const RowBuilder& builder, const Vectors& centre,
                                 const Quads& cached) {
  const Vectors normal = at(block.normal);
  const Vectors tangent = tangent_of(normal);
  at.set(block.tangents[0], tangent);
  at.set(block.tangents[1], cross(normal, tangent));
  for (std::size_t i = 0; i < 2; ++i) builder.build_linear_row(block.friction_rows[i], centre, at(block.tangents[i]));
  const Floats first = builder.linear_coupling(block.friction_rows[0], block.friction_rows[0]);
  const Floats second = builder.linear_coupling(block.friction_rows[1], block.friction_rows[1]);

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

/// Returns the speed at which the fastest point of each lane approaches at the start of the step, or 0 if none does.
HWY_INLINE Floats approach_speed(const ContactSolverContext& context, const ContactBlock& block, Slice at) {
  const Floats zero = hn::Zero(floats);
  const BodyPair before(context.initial_motions, block, at);
  const Floats linear_speed = before.linear_speed(at(block.normal));
  Floats lowest = zero;
  for (const PointRow& row : std::span(block.points).first(block.point_count))
    lowest =
        lane_min(lowest, hn::IfThenElseZero(at(row.effective_mass) > zero, linear_speed + before.angular_speed(row)));
  return hn::Neg(lowest);
}

/// Returns the lanes whose bodies meet face to face: three points or more are about equally far apart.
HWY_INLINE Flags are_face_to_face(const ContactBlock& block, Slice at) {
  constexpr float max_slope = 0.05F;
  const Floats zero = hn::Zero(floats);
  Floats count = zero;
  for (const PointRow& row : std::span(block.points).first(block.point_count)) {
    const Floats rise = hn::Abs(at(row.base_separation) - at(block.points[0].base_separation));
    const Flags is_level = hn::And(at(row.effective_mass) > zero, rise < at(row.lever_arm) * splat(2 * max_slope));
    count = count + hn::IfThenElseZero(is_level, splat(1.0F));
  }
  return count >= splat(3.0F);
}

/// Sets the softness, and finds the lanes with a high mass ratio. An impact counts for as long as its impulse remains
/// in the warm start.
HWY_INLINE void compare_masses(const ContactSolverContext& context, ContactBlock& block, Slice at) {
  const Floats lighter = lane_max(at(block.inverse_mass_a), at(block.inverse_mass_b));
  const Floats heavier = lane_min(at(block.inverse_mass_a), at(block.inverse_mass_b));
  const Flags are_both_dynamic = heavier > hn::Zero(floats);
  at.set(block.mass_scale, hn::IfThenElse(are_both_dynamic, splat(context.dynamic_softness.mass_scale),
                                          splat(context.static_softness.mass_scale)));
  const Flags are_unequal = hn::And(are_both_dynamic, lighter >= heavier * splat(physics::max_impact_mass_ratio));
  if (hn::AllFalse(floats, are_unequal)) return;
  const Flags is_impact =
      lane_max(approach_speed(context, block, at), normal_impulse_of(block, at) * heavier) > splat(min_impact_speed);
  const Flags is_too_heavy = lighter > heavier * splat(physics::max_resting_mass_ratio);
  block.high_mass_ratio_lanes |= block_bits_of(hn::And(are_unequal, hn::Or(is_impact, is_too_heavy)), at);
}

/// Finds the lanes in which two dynamic bodies hit face to face, and hard for their size. The error of an iteration is
/// a share of the speed, so the height of the hop that it causes grows with the speed's square.
HWY_INLINE void find_flat_impacts(const ContactSolverContext& context, ContactBlock& block, Slice at,
                                  const RowBuilder& builder) {
  // The squared speed over the radius of gyration, in m/s², at which hops shift a stack by about a tenth of its width.
  constexpr float min_hardness = 80;
  const Floats heavier = lane_min(at(block.inverse_mass_a), at(block.inverse_mass_b));
  const Floats parting = BodyPair(context.initial_motions, block, at).linear_speed(at(block.normal));
  const Floats speed = normal_impulse_of(block, at) * heavier - parting;
  const Flags is_impact = hn::And(heavier > hn::Zero(floats), speed > splat(min_impact_speed));
  if (hn::AllFalse(floats, is_impact)) return;
  const Flags is_hard = hn::And(is_impact, speed * speed * builder.inverse_radius_of_gyration() > splat(min_hardness));
  block.flat_impact_lanes |= block_bits_of(hn::And(is_hard, are_face_to_face(block, at)), at);
}

/// Finds the lanes with restitution in which some point may reach `min_bounce_speed` within this step.
HWY_INLINE void find_impacts(const ContactSolverContext& context, ContactBlock& block, Slice at) {
  for (std::size_t lane = at.first; lane < at.first + lanes; ++lane)
    block.restitution[lane] = block.contacts[lane] != no_index ? context.links[block.contacts[lane]].restitution : 0;
  const float slowest = std::max(context.min_bounce_speed - context.gravity * context.duration, 0.0F);
  const Flags is_fast = approach_speed(context, block, at) > splat(slowest);
  block.impact_lanes |= block_bits_of(hn::And(is_fast, at(block.restitution) > hn::Zero(floats)), at);
  at.set(block.normal_acceleration, hn::Zero(floats));
}

/// Returns the inverse of the greatest moment of inertia about the three axes of the inertia-scaled space. It is 0 for
/// a body that is static or cannot turn.
HWY_INLINE Floats least_inverse_moment(const Inertias& body) {
  return lane_min(lane_min(length_squared(body.x_and_angular_weight.xyz), length_squared(body.y)),
                  length_squared(body.z));
}

/// Returns the lanes in which a body carries the other round even if that does not turn with it: it can turn, and it is
/// kinematic, or the other is far easier to turn or cannot turn at all.
HWY_INLINE Flags dominates_turning(const Inertias& body, const Inertias& rider) {
  constexpr float min_inertia_ratio = 4;
  const Floats zero = hn::Zero(floats);
  const Floats own = least_inverse_moment(body);
  const Floats riders = least_inverse_moment(rider);
  const Flags dominates = hn::Or(own * body.x_and_angular_weight.w * splat(min_inertia_ratio) < riders, riders == zero);
  return hn::And(hn::And(own > zero, rider.x_and_angular_weight.w > zero), dominates);
}

/// Gives the friction rows the centripetal acceleration of a body that rides a turning platform. The rows are fixed for
/// the step, so without it the rider would move along the tangent of its circle, and spiral outward. If both bodies
/// have the same spin, it does not matter which is the platform.
HWY_INLINE void add_platform_acceleration(const ContactSolverContext& context, ContactBlock& block, Slice at,
                                          const Inertias& a, const Inertias& b) {
  // A rider's velocity differs from that of the platform at its centre by less than this share of their turning.
  constexpr float max_slip = 0.1F;

  // Below this acceleration, in m/s², a rider drifts by about a millimetre in a minute.
  constexpr float min_acceleration = 2e-3F;

  const BodyPair before(context.initial_motions, block, at);
  const Vectors spin_of_a = world_angular_velocity(a, before.a().angular);
  const Vectors spin_of_b = world_angular_velocity(b, before.b().angular);
  const Flags have_same_spin =
      length_squared(spin_of_b - spin_of_a) < length_squared(spin_of_a) * splat(physics::square(max_slip));
  const Flags is_a_platform = dominates_turning(a, b);
  const Flags has_platform = hn::Or(hn::Or(is_a_platform, dominates_turning(b, a)), have_same_spin);
  if (hn::AllFalse(floats, has_platform)) return;
  const Vectors spin = select(is_a_platform, spin_of_a, spin_of_b);

  // The velocity and the acceleration of b relative to a, if the two turn as one body.
  const Vectors velocity = cross(spin, b.centre_and_inverse_mass.xyz - a.centre_and_inverse_mass.xyz);
  const Vectors acceleration = cross(spin, velocity);
  const Vectors slip = before.b().linear - before.a().linear - velocity;
  const Flags turn_as_one = hn::And(length_squared(slip) < length_squared(velocity) * splat(physics::square(max_slip)),
                                    length_squared(acceleration) > splat(physics::square(min_acceleration)));
  const Flags is_riding = hn::And(has_platform, turn_as_one);
  if (hn::AllFalse(floats, is_riding)) return;

  if (!std::exchange(block.has_turning_platform, true)) block.friction_biases = block.friction_bias_steps = {};
  for (std::size_t i = 0; i < 2; ++i) {
    const Floats step = dot(acceleration, at(block.tangents[i])) * splat(-context.substep);
    at.set(block.friction_bias_steps[i], hn::IfThenElseZero(is_riding, step));
    at.set(block.friction_biases[i], hn::IfThenElseZero(is_riding, step * splat(-0.5F)));
  }
}

/// Applies the impulses that the contacts ended the last step with.
HWY_INLINE void warm_start(const ContactBlock& block, Slice at, BodyPair& bodies) {
  Floats total = hn::Zero(floats);
  for (const PointRow& row : std::span(block.points).first(block.point_count)) {
    bodies.apply_angular_impulse(row, at(row.impulse));
    total = total + at(row.impulse);
  }
  for (const ContactRow& row : block.friction_rows) bodies.apply_angular_impulse(row, at(row.impulse));
  if (block.point_count > 1) bodies.apply_angular_impulse(block.twist, at(block.twist.impulse));
  bodies.apply_linear_impulse(at(block.normal) * total + at(block.tangents[0]) * at(block.friction_rows[0].impulse) +
                              at(block.tangents[1]) * at(block.friction_rows[1].impulse));
}

HWY_INLINE void prefetch_poses(const ContactSolverContext& context, const ContactBlock& block) {
  for (const std::uint32_t index : block.contacts) {
    const RigidTransform* pose = context.links[index != no_index ? index : block.contacts[0]].pose;
    physics::prefetch<Intent::read>(pose->position);
    physics::prefetch<Intent::read>(pose->rotation.w);
  }
}

/// What the next block needs is fetched a little at a time, since the CPU drops the prefetches of a long burst.
HWY_INLINE void prepare_slice(const ContactSolverContext& context, ContactBlock& block, Slice at,
                              const ContactBlock& next) {
  const bool prefetches = at.first == 0;
  if (prefetches) prefetch_contacts<Intent::read>(context, next, offsetof(Contact, normal));
  if (prefetches) prefetch_contacts<Intent::read>(context, next, offsetof(Contact, rolling_limit));
  const LaneSources sources(context, &block.contacts[at.first]);
  const Quads rotation = sources.of_poses(offsetof(RigidTransform, rotation));
  const RowBuilder builder(context, block, at, sources.of_poses(offsetof(RigidTransform, position)).xyz);
  const Quads normal_and_friction = sources.of_contacts(offsetof(Contact, normal));
  const Vectors normal = rotated(rotation, normal_and_friction.xyz);
  at.set(block.normal, normal);
  at.set(block.friction, normal_and_friction.w);
  if (prefetches) prefetch_contacts<Intent::read>(context, next, offsetof(Contact, normal) + cache_line);
  if (prefetches) prefetch_contacts<Intent::read>(context, next, offsetof(Contact, normal) + 2 * cache_line);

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
    at.set(row.impulse, hn::IfThenElseZero(is_used, forces[i] * substep));
    at.set(row.base_separation, point.w);
    at.set(row.separation, point.w);

    // Each substep begins by adding the impulse of the one before, which for the first belongs to the last step.
    at.set(row.earlier_impulse, hn::Neg(at(row.impulse)));

    // The friction centre is the mean of the points, in which those that are 1 cm or more apart count for almost
    // nothing.
    const Floats nearness = lane_max(splat(1.0F) - lane_max(point.w, hn::Zero(floats)) * splat(100.0F), splat(1e-3F));
    const Floats weight = hn::IfThenElseZero(is_used, nearness);
    weighted = weighted + (positions[i] - positions[0]) * weight;
    weights = weights + weight;
  }
  const Vectors centre = positions[0] + weighted * inverse_or_zero(weights);
  if (prefetches) prefetch_poses(context, next);
  prepare_point_rows(block, at, builder, positions, centre, load(sources.counts.data()));
  if (prefetches) prefetch_head(next);
  if (prefetches && next.point_count > 1) prefetch_further_points<physics::max_manifold_points>(next);
  const Quads friction = sources.of_contacts(offsetof(Contact, friction_force));
  prepare_friction(block, at, builder, centre, {friction.xyz * substep, friction.w * substep});
  if (prefetches) prefetch_friction(next);
  compare_masses(context, block, at);
  if (block.point_count >= 3) find_flat_impacts(context, block, at, builder);
  if (block.has_restitution) find_impacts(context, block, at);
  add_platform_acceleration(context, block, at, builder.a(), builder.b());

  BodyPair bodies(context.motions, block, at);
  warm_start(block, at, bodies);
  if (block.has_rolling)
    builder.apply_angular_impulse(sources.of_contacts(offsetof(Contact, rolling_torque)).xyz * substep, bodies);
  bodies.write(context.motions);
}

HWY_INLINE void find_optional_work(const ContactSolverContext& context, ContactBlock& block) {
  float rolling_limit = 0;
  bool has_reported = false;
  for (const std::uint32_t index : block.contacts) {
    if (index == no_index) continue;
    rolling_limit += context.contacts[index].rolling_limit;
    has_reported |= context.links[index].is_reported;
  }
  block.has_rolling = rolling_limit > 0;
  block.has_reported = has_reported;
}

void prepare_blocks(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  for (ContactBlock& block : blocks) {
    THRONG_ASSERT(reinterpret_cast<char*>(&block.points) ==
                  reinterpret_cast<char*>(&block) + physics::block_header_size);
    THRONG_ASSERT(block.point_count >= 1 && block.point_count <= physics::max_manifold_points);
    find_optional_work(context, block);
    block.has_turning_platform = false;
    block.impact_lanes = block.high_mass_ratio_lanes = block.flat_impact_lanes = 0;
    for (Slice at{0}; at.first < block_lanes; at.first += lanes)
      prepare_slice(context, block, at, following(block, blocks, 1));
  }
}

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(prepare_blocks);

void physics::prepare_contacts(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  HWY_DYNAMIC_DISPATCH(prepare_blocks)(context, blocks);
}

}  // namespace throng::detail
#endif
