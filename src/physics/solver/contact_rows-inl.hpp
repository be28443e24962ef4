// What the contact kernels share: gathering the bodies of a slice, and applying impulses along its rows.
// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_PHYSICS_CONTACT_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_PHYSICS_CONTACT_ROWS_INL
#undef THRONG_PHYSICS_CONTACT_ROWS_INL
#else
#define THRONG_PHYSICS_CONTACT_ROWS_INL
#endif

#include "physics/prefetch.hpp"
#include "physics/solver/body_lanes-inl.hpp"
#include "physics/solver/contact_constraints.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

using physics::block_lanes;
using physics::cache_line;
using physics::Contact;
using physics::ContactBlock;
using physics::ContactRow;
using physics::ContactSolverContext;
using physics::Inertia;
using physics::Intent;
using physics::Lanes;
using physics::Motion;
using physics::no_index;
using physics::Pass;
using physics::PointRow;
using physics::prefetch_bytes;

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

  /// Applies an angular impulse that is given in the inertia-scaled space of each body. That of a acts negated.
  HWY_INLINE void apply_angular_impulse(const Vectors& on_a, const Vectors& on_b) {
    a_.angular = a_.angular - on_a * at_(block_.angular_weight_a);
    b_.angular = b_.angular + on_b * at_(block_.angular_weight_b);
  }

  [[nodiscard]] HWY_INLINE const Motions& a() const { return a_; }
  [[nodiscard]] HWY_INLINE const Motions& b() const { return b_; }

  HWY_INLINE void write(Motion* all) const {
    write_motions(a_, all, &block_.write_a[at_.first]);
    write_motions(b_, all, &block_.write_b[at_.first]);
  }

  /// Writes a slice of one lane without touching its region's dummy state, which other threads may be using.
  HWY_INLINE void write_dynamic_bodies(Motion* all) const {
    if (block_.write_a[at_.first] == block_.read_a[at_.first]) write_motions(a_, all, &block_.write_a[at_.first]);
    if (block_.write_b[at_.first] == block_.read_b[at_.first]) write_motions(b_, all, &block_.write_b[at_.first]);
  }

 private:
  const ContactBlock& block_;
  Slice at_;
  Motions a_;
  Motions b_;
};

/// Returns the block that comes `count` after one of a list, or else the last.
HWY_INLINE const ContactBlock& following(const ContactBlock& block, std::span<const ContactBlock> blocks,
                                         std::ptrdiff_t count) {
  return *(&block + std::min(&blocks.back() - &block, count));
}

// These start to fetch the parts of a block: all up to the end of its first point, its friction rows, and what only a
// block with `Count` points has.
HWY_INLINE void prefetch_head(const ContactBlock& block) {
  prefetch_bytes<Intent::read, physics::block_header_size + sizeof(PointRow)>(&block);
}
HWY_INLINE void prefetch_friction(const ContactBlock& block) {
  prefetch_bytes<Intent::read, sizeof(block.tangents) + sizeof(block.friction_rows) + sizeof(block.friction_coupling)>(
      &block.tangents);
}
template <std::size_t Count>
HWY_INLINE void prefetch_further_points(const ContactBlock& block) {
  if constexpr (Count > 1) {
    prefetch_bytes<Intent::read, (Count - 1) * sizeof(PointRow)>(&block.points[1]);
    prefetch_bytes<Intent::read, sizeof(block.twist) + physics::coupling_index(0, Count) * sizeof(Lanes<float>)>(
        &block.twist);
  }
}

/// Starts to fetch one float of each of a block's contacts, since those lie anywhere in the contact cache.
template <Intent Purpose>
HWY_INLINE void prefetch_contacts(const ContactSolverContext& context, const ContactBlock& block, std::size_t offset) {
  for (const std::uint32_t index : block.contacts)
    physics::prefetch<Purpose>(*floats_in(context.contacts[index != no_index ? index : block.contacts[0]], offset));
}

HWY_INLINE Vectors world_angular_velocity(const Inertias& body, const Vectors& scaled) {
  return body.x_and_angular_weight.xyz * scaled.x + body.y * scaled.y + body.z * scaled.z;
}

/// Returns the greatest inverse moment of inertia about the three axes of the inertia-scaled space.
HWY_INLINE Floats greatest_inverse_moment(const Inertias& body) {
  return lane_max(lane_max(length_squared(body.x_and_angular_weight.xyz), length_squared(body.y)),
                  length_squared(body.z)) *
         body.x_and_angular_weight.w;
}

/// Returns the sum of the accumulated impulses of each lane's points.
HWY_INLINE Floats normal_impulse_of(const ContactBlock& block, Slice at) {
  Floats total = hn::Zero(floats);
  for (const PointRow& row : std::span(block.points).first(block.point_count)) total = total + at(row.impulse);
  return total;
}

/// Returns a bit for each lane in which `flags` is true, at that lane's position in its block.
HWY_INLINE std::uint32_t block_bits_of(Flags flags, Slice at) {
  return static_cast<std::uint32_t>(bits_of(hn::RebindMask(ints, flags)) << at.first);
}

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
