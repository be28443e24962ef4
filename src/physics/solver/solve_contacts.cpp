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

/// Each point of a manifold disturbs the others, and what one sweep over them leaves makes a body spin and slide. So a
/// manifold gets further sweeps while its impulses change the speed by more than this, in m/s.
constexpr float min_speed_for_sweeps = 0.25F;
constexpr int further_sweeps = 2;

/// A manifold has settled if its impulses change the speed by less than this, in m/s. Its friction is not relaxed.
constexpr float max_settled_speed = 1e-3F;

/// One iteration over a slice of a block with `Count` points. The steps are to be called in the order of declaration.
template <std::size_t Count, Pass Which>
class SliceSolver {
 public:
  HWY_INLINE SliceSolver(const ContactSolverContext& context, ContactBlock& block, Slice at)
      : context_(context), block_(block), at_(at), bodies_(context.motions, block, at) {}

  /// Solves the points one after the other. Their couplings stand in for the bodies, so no point has to wait until the
  /// impulse of the one before is applied.
  HWY_INLINE void solve_points() {
    const Floats linear_speed = bodies_.linear_speed(at_(block_.normal));
    const Floats inverse_substep = splat(1 / context_.substep);
    const Flags has_static_body = at_(block_.angular_weight_a) * at_(block_.angular_weight_b) == hn::Zero(floats);
    const Floats bias_rate = hn::IfThenElse(has_static_body, splat(context_.static_softness.bias_rate),
                                            splat(context_.dynamic_softness.bias_rate));
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < Count; ++i) {
      const PointRow& row = block_.points[i];
      Point& point = points_[i];
      point.before = at_(row.impulse);
      const Floats speed = (linear_speed + bias_of(row, inverse_substep, bias_rate)) + bodies_.angular_speed(row);
      point.alone = point.before - at_(row.effective_mass) * speed;
    }
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < Count; ++i) set_impulse(i, impulse_after(i, i));
    if constexpr (Count >= 3) sweep_again();
  }

  HWY_INLINE void apply_points() {
    Floats total = points_[0].change;
    Vectors on_a = at_(block_.points[0].angular_a) * total;
    Vectors on_b = at_(block_.points[0].angular_b) * total;
    for (std::size_t i = 1; i < Count; ++i) {
      total = total + points_[i].change;
      on_a = on_a + at_(block_.points[i].angular_a) * points_[i].change;
      on_b = on_b + at_(block_.points[i].angular_b) * points_[i].change;
    }
    bodies_.apply_angular_impulse(on_a, on_b);
    bodies_.apply_linear_impulse(at_(block_.normal) * total);
  }

  /// Returns the lanes in which the points just now, or the friction in the last pass, changed the speed noticeably.
  [[nodiscard]] HWY_INLINE Flags unsettled_lanes() const {
    return (size_of_changes() + at_(block_.friction_change)) * inverse_mass() > splat(max_settled_speed);
  }

  /// Solves twist friction, and then the two sliding rows as a block that is clamped to the friction cone. A row's
  /// impulse becomes `choose(solved, before)`.
  template <class Choose>
  HWY_INLINE void solve_friction(const Choose& choose) {
    if constexpr (Count > 1) solve_twist(choose);
    auto& [one, other] = block_.friction_rows;
    Floats one_speed = bodies_.linear_speed(at_(block_.tangents[0])) + bodies_.angular_speed(one);
    Floats other_speed = bodies_.linear_speed(at_(block_.tangents[1])) + bodies_.angular_speed(other);
    if (block_.has_turning_platform) {
      one_speed = one_speed + at_(block_.friction_biases[0]);
      other_speed = other_speed + at_(block_.friction_biases[1]);
    }
    const Floats one_unclamped =
        at_(one.impulse) - (at_(one.effective_mass) * one_speed - at_(block_.friction_coupling) * other_speed);
    const Floats other_unclamped =
        at_(other.impulse) - (at_(other.effective_mass) * other_speed - at_(block_.friction_coupling) * one_speed);

    Floats normal_impulse = at_(block_.points[0].impulse);
    for (std::size_t i = 1; i < Count; ++i) normal_impulse = normal_impulse + at_(block_.points[i].impulse);
    const Floats limit = at_(block_.friction) * normal_impulse;
    const Floats unclamped = hn::Sqrt(one_unclamped * one_unclamped + other_unclamped * other_unclamped);
    const Floats cone_scale = hn::IfThenElse(unclamped > limit, limit / unclamped, splat(1.0F));
    const Floats one_change = replace_impulse(one, choose(one_unclamped * cone_scale, at_(one.impulse)));
    const Floats other_change = replace_impulse(other, choose(other_unclamped * cone_scale, at_(other.impulse)));
    if constexpr (Count > 1 && Which == Pass::solve)
      at_.set(block_.friction_change, hn::Abs(one_change) + hn::Abs(other_change));
    bodies_.apply_angular_impulse(at_(one.angular_a) * one_change + at_(other.angular_a) * other_change,
                                  at_(one.angular_b) * one_change + at_(other.angular_b) * other_change);
    bodies_.apply_linear_impulse(at_(block_.tangents[0]) * one_change + at_(block_.tangents[1]) * other_change);
  }

  [[nodiscard]] HWY_INLINE const BodyPair& bodies() const { return bodies_; }

 private:
  /// A point's impulse before this iteration, what it would be if no other point changed, and its change so far.
  struct Point {
    Floats before;
    Floats alone;
    Floats change;
  };

  [[nodiscard]] HWY_INLINE Floats inverse_mass() const {
    return at_(block_.inverse_mass_a) + at_(block_.inverse_mass_b);
  }

  [[nodiscard]] HWY_INLINE Flags is_speculative(const PointRow& row) const {
    return at_(row.separation) > hn::Zero(floats);
  }

  /// A speculative point, which is still apart, may close its separation in this substep but no more.
  [[nodiscard]] HWY_INLINE Floats bias_of(const PointRow& row, Floats inverse_substep, Floats bias_rate) const {
    const Floats closing = at_(row.separation) * inverse_substep;
    if constexpr (Which == Pass::relax) return lane_max(closing, hn::Zero(floats));
    return hn::IfThenElse(is_speculative(row), closing,
                          lane_max(at_(row.separation) * bias_rate, splat(-context_.max_push_speed)));
  }

  /// Returns the impulse that point i needs after the changes of the first `count` points.
  [[nodiscard]] HWY_INLINE Floats impulse_after(std::size_t i, std::size_t count) const {
    const PointRow& row = block_.points[i];
    Floats impulse = points_[i].alone;
    for (std::size_t other = 0; other < count; ++other) {
      if (other == i) continue;
      const Floats coupling = at_(block_.point_couplings[physics::coupling_index(other, i)]);
      impulse = impulse - at_(row.effective_mass) * coupling * points_[other].change;
    }
    if constexpr (Which == Pass::solve)
      impulse = impulse * hn::IfThenElse(is_speculative(row), splat(1.0F), at_(block_.mass_scale));
    return lane_max(impulse, hn::Zero(floats));
  }

  HWY_INLINE void set_impulse(std::size_t i, Floats impulse) {
    points_[i].change = impulse - points_[i].before;
    at_.set(block_.points[i].impulse, impulse);
  }

  [[nodiscard]] HWY_INLINE Floats size_of_changes() const {
    Floats size = hn::Abs(points_[0].change);
    for (std::size_t i = 1; i < Count; ++i) size = size + hn::Abs(points_[i].change);
    return size;
  }

  HWY_INLINE void sweep_again() {
    const Flags is_needed = size_of_changes() * inverse_mass() > splat(min_speed_for_sweeps);
    if (HWY_LIKELY(hn::AllFalse(floats, is_needed))) return;
    for (int sweep = 0; sweep < further_sweeps; ++sweep) {
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < Count; ++i)
        set_impulse(i, hn::IfThenElse(is_needed, impulse_after(i, Count), at_(block_.points[i].impulse)));
    }
  }

  /// Returns the change.
  HWY_INLINE Floats replace_impulse(ContactRow& row, Floats impulse) const {
    const Floats change = impulse - at_(row.impulse);
    at_.set(row.impulse, impulse);
    return change;
  }

  template <class Choose>
  HWY_INLINE void solve_twist(const Choose& choose) {
    Floats leverage = at_(block_.points[0].impulse) * at_(block_.points[0].lever_arm);
    for (std::size_t i = 1; i < Count; ++i)
      leverage = leverage + at_(block_.points[i].impulse) * at_(block_.points[i].lever_arm);
    const Floats limit = at_(block_.friction) * leverage;
    const Floats before = at_(block_.twist.impulse);
    const Floats unclamped = before - at_(block_.twist.effective_mass) * bodies_.angular_speed(block_.twist);
    const Floats impulse = choose(lane_min(lane_max(unclamped, hn::Neg(limit)), limit), before);
    bodies_.apply_angular_impulse(block_.twist, replace_impulse(block_.twist, impulse));
  }

  const ContactSolverContext& context_;
  ContactBlock& block_;
  Slice at_;
  BodyPair bodies_;
  std::array<Point, Count> points_;
};

// The two choices for `solve_friction`.
struct InAllLanes {
  HWY_INLINE Floats operator()(Floats solved, Floats /*before*/) const { return solved; }
};
struct InSomeLanes {
  Flags is_active;

  HWY_INLINE Floats operator()(Floats solved, Floats before) const { return hn::IfThenElse(is_active, solved, before); }
};

/// Updates each separation from the bodies' displacements along its fixed Jacobian row. Following the material points
/// instead would make a rolling ball seem to lift off.
template <std::size_t Count>
HWY_INLINE void update_separations(const ContactSolverContext& context, ContactBlock& block, Slice at) {
  const BodyPair displacements(context.displacements, block, at);
  const Floats linear_change = displacements.linear_speed(at(block.normal));
  for (PointRow& row : std::span(block.points).first(Count))
    at.set(row.separation, at(row.base_separation) + (linear_change + displacements.angular_speed(row)));
}

template <std::size_t Count>
HWY_INLINE void begin_substep(ContactBlock& block, Slice at) {
  for (PointRow& row : std::span(block.points).first(Count))
    at.set(row.earlier_impulse, at(row.earlier_impulse) + at(row.impulse));
  if (!block.has_turning_platform) return;
  for (std::size_t i = 0; i < 2; ++i)
    at.set(block.friction_biases[i], at(block.friction_biases[i]) + at(block.friction_bias_steps[i]));
}

/// `next` is a block that follows soon. It is fetched in parts between the steps, since the CPU can wait for only so
/// many cache lines at once.
template <std::size_t Count, Pass Which>
HWY_INLINE void solve_block(const ContactSolverContext& context, ContactBlock& block, const ContactBlock& next) {
  for (Slice at{0}; at.first < block_lanes; at.first += lanes) {
    const bool prefetches = at.first == 0;
    if constexpr (Which == Pass::solve) begin_substep<Count>(block, at);
    if constexpr (Which == Pass::relax) update_separations<Count>(context, block, at);
    SliceSolver<Count, Which> solver(context, block, at);
    if (prefetches) prefetch_head(next);
    solver.solve_points();
    if (prefetches) prefetch_further_points<Count>(next);
    solver.apply_points();
    if (prefetches) prefetch_friction(next);
    if constexpr (Count > 1 && Which == Pass::relax) {
      const Flags is_unsettled = solver.unsettled_lanes();
      if (!hn::AllFalse(floats, is_unsettled)) solver.solve_friction(InSomeLanes{is_unsettled});
    } else {
      solver.solve_friction(InAllLanes{});
    }
    solver.bodies().write(context.motions);
  }
}

template <Pass Which>
void solve_all(const ContactSolverContext& context, std::span<ContactBlock> blocks) {
  static_assert(physics::max_manifold_points == 4);
  for (ContactBlock& block : blocks) {
    const ContactBlock& next = following(block, blocks, 2);
    switch (block.point_count) {
      case 1: solve_block<1, Which>(context, block, next); break;
      case 2: solve_block<2, Which>(context, block, next); break;
      case 3: solve_block<3, Which>(context, block, next); break;
      default: solve_block<4, Which>(context, block, next);
    }
  }
}

void solve_blocks(const ContactSolverContext& context, std::span<ContactBlock> blocks, Pass pass) {
  pass == Pass::solve ? solve_all<Pass::solve>(context, blocks) : solve_all<Pass::relax>(context, blocks);
}

#if HWY_TARGET == HWY_SCALAR
template <std::size_t Count, Pass Which>
void solve_lane_of(const ContactSolverContext& context, ContactBlock& block, Slice at) {
  SliceSolver<Count, Which> solver(context, block, at);
  solver.solve_points();
  solver.apply_points();
  solver.solve_friction(InAllLanes{});
  solver.bodies().write_dynamic_bodies(context.motions);
}

/// A lane needs only its own points, which may be fewer than the block's.
template <Pass Which>
void solve_lane(const ContactSolverContext& context, ContactBlock& block, Slice at) {
  static constexpr std::array by_count{solve_lane_of<1, Which>, solve_lane_of<2, Which>, solve_lane_of<3, Which>,
                                       solve_lane_of<4, Which>};
  by_count[context.links[block.contacts[at.first]].count - 1U](context, block, at);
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
  pass == Pass::solve ? N_SCALAR::solve_lane<Pass::solve>(context, block, {lane})
                      : N_SCALAR::solve_lane<Pass::relax>(context, block, {lane});
}

}  // namespace throng::detail
#endif
