// The SIMD joint solver: block sequential impulses with soft constraints and warm starting. Highway compiles this file
// once for each SIMD target.
#include "physics/joints/joint_constraints.hpp"

#include "core/internal/assert.hpp"
#include "core/internal/highway.hpp"
#include "physics/joints/joint_features.hpp"
#include "physics/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/joints/joint_constraints.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "physics/joints/block_prefetcher-inl.hpp"
#include "physics/joints/joint_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

using physics::block_lanes;
using physics::Intent;
using physics::JointBlock;
using physics::JointEnd;
using physics::JointLayout;
using physics::JointLink;
using physics::JointSolverContext;
using physics::Motion;
using physics::Pass;

/// The link and the component of each lane of a slice.
class JointSources {
 public:
  HWY_INLINE JointSources(const JointSolverContext& context, const JointBlock& block, Slice at) {
    for (std::size_t lane = 0; lane < lanes; ++lane) links_[lane] = &physics::link_of(context, block, at.first + lane);
  }

  [[nodiscard]] HWY_INLINE Quads of_links(std::size_t offset) const {
    return gather([&](std::size_t lane) { return floats_in(*links_[lane], offset); });
  }
  [[nodiscard]] HWY_INLINE Quads of_joints(std::size_t offset) const {
    return gather([&](std::size_t lane) { return floats_in(*links_[lane]->joint, offset); });
  }

  /// Returns a force or a torque of the last step, or 0 if it is not bounded. A file may hold any values there.
  [[nodiscard]] HWY_INLINE Vectors reaction(std::size_t offset) const {
    const Vectors load = of_joints(offset).xyz;
    return select(length_squared(load) <= splat(physics::huge * physics::huge), load, splat(Vec3(0)));
  }

 private:
  std::array<const JointLink*, lanes> links_;
};

/// Fills in one end. `anchor` is in world space, relative to the body's position.
HWY_INLINE void load_end(JointEnd& end, Slice at, const Inertias& inertias, const Vectors& position,
                         const Vectors& anchor) {
  at.set(end.inverse_mass, inertias.centre_and_inverse_mass.w);
  at.set(end.angular_weight, inertias.x_and_angular_weight.w);
  at.set(end.columns[0], inertias.x_and_angular_weight.xyz);
  at.set(end.columns[1], inertias.y);
  at.set(end.columns[2], inertias.z);
  at.set(end.arm, (position - inertias.centre_and_inverse_mass.xyz) + anchor);
}

/// Fills in the two ends, and the joint's anchors and axes at the start of the step.
HWY_NOINLINE void load_poses(const JointSolverContext& context, JointBlock& block, Slice at,
                             const JointSources& sources) {
  constexpr std::size_t rotation = offsetof(RigidTransform, rotation);
  const Vectors position_a = sources.of_links(offsetof(JointLink, other_pose)).xyz;
  const Vectors position_b = sources.of_links(offsetof(JointLink, body_pose)).xyz;
  const Quads rotation_a = sources.of_links(offsetof(JointLink, other_pose) + rotation);
  const Quads rotation_b = sources.of_links(offsetof(JointLink, body_pose) + rotation);
  const Vectors anchor_a = rotated(rotation_a, sources.of_joints(offsetof(Joint, other_anchor)).xyz);
  const Vectors anchor_b = rotated(rotation_b, sources.of_joints(offsetof(Joint, anchor)).xyz);
  load_end(block.a, at, Inertias(context.inertias, &block.read_a[at.first]), position_a, anchor_a);
  load_end(block.b, at, Inertias(context.inertias, &block.read_b[at.first]), position_b, anchor_b);
  at.set(block.initial_separation, (position_b - position_a) + (anchor_b - anchor_a));
  if (block.layout == JointLayout::point || block.layout == JointLayout::distance) return;

  const Quads rest = rotation_a * normalized(sources.of_joints(offsetof(Joint, rest_rotation)));
  const Quads from_rest = rotation_b * conjugate(rest);
  at.set(block.initial_rotation.xyz, from_rest.xyz);
  at.set(block.initial_rotation.w, from_rest.w);
  at.set(block.initial_axis, rotated(rest, unit_or_zero(sources.of_joints(offsetof(Joint, axis)).xyz)));
  at.set(block.initial_tangent, tangent_of(at(block.initial_axis)));
}

HWY_INLINE Quads rotation_of(const JointEnd& end, Slice at, const Vectors& scaled_angles) {
  return from_rotation_vector(at(end.columns[0]) * scaled_angles.x + at(end.columns[1]) * scaled_angles.y +
                              at(end.columns[2]) * scaled_angles.z);
}

HWY_NOINLINE JointMovement read_movement(const JointSolverContext& context, const JointBlock& block, Slice at) {
  const Motions a = read_motions(context.displacements, &block.read_a[at.first]);
  const Motions b = read_motions(context.displacements, &block.read_b[at.first]);
  return {rotation_of(block.a, at, a.angular), rotation_of(block.b, at, b.angular), b.linear - a.linear};
}

/// Marks the joints that these impulses break, and returns the factor that cuts the impulses down to what they can
/// bear. A joint yields like that for the rest of the step, so whatever breaks it keeps most of its momentum.
HWY_NOINLINE Floats yield_to_overload(physics::JointBreakLanes& breaking, Slice at, const Vectors& linear,
                                      const Vectors& angular, float substep) {
  const Vectors force = linear * splat(1 / substep);
  const Vectors torque = angular * splat(1 / substep);
  const Floats max_force = at(breaking.max_force);
  const Floats max_torque = at(breaking.max_torque);
  const Flags is_overloaded =
      hn::Or(length_squared(force) > max_force * max_force, length_squared(torque) > max_torque * max_torque);
  const Flags breaks_now = hn::And(is_overloaded, at(breaking.is_broken) == hn::Zero(floats));
  at.set(breaking.force, select(breaks_now, force, at(breaking.force)));
  at.set(breaking.torque, select(breaks_now, torque, at(breaking.torque)));
  at.set(breaking.is_broken, hn::IfThenElse(breaks_now, splat(1.0F), at(breaking.is_broken)));
  return lane_min(scale_to_fit(force, max_force), scale_to_fit(torque, max_torque));
}

HWY_NOINLINE void store_results(const JointSolverContext& context, const JointBlock& block, Slice at,
                                const Vectors& linear, const Vectors& angular) {
  const float inverse_substep = 1 / context.substep;
  Vectors force = linear * splat(inverse_substep);
  Vectors torque = angular * splat(inverse_substep);
  if (block.has(physics::joint_feature::breaking)) {
    const Flags is_broken = at(block.breaking.is_broken) > hn::Zero(floats);
    force = select(is_broken, at(block.breaking.force), force);
    torque = select(is_broken, at(block.breaking.torque), torque);
  }
  std::array<Vec4, lanes> forces;
  std::array<Vec4, lanes> torques;
  scatter({force, hn::Zero(floats)}, [&](std::size_t lane) { return floats_in(forces[lane], 0); });
  scatter({torque, hn::Zero(floats)}, [&](std::size_t lane) { return floats_in(torques[lane], 0); });
  for (std::size_t lane = 0; lane < lanes && block.joints[at.first + lane] != physics::no_index; ++lane) {
    Joint& joint = *context.links[block.joints[at.first + lane]].joint;
    joint.force = Vec3(forces[lane]);
    joint.torque = Vec3(torques[lane]);
    physics::store_joint_features(block, at.first + lane, inverse_substep, joint);
  }
}

/// Solves the joints in one slice of a block.
template <JointLayout Layout>
class JointSolver {
 public:
  HWY_INLINE JointSolver(const JointSolverContext& context, JointBlock& block, Slice at, const JointBlock& next)
      : context_(context), block_(block), at_(at), rows_(block, at), next_(next) {}

  /// The locked rows start from the components of the last step's reaction along them.
  HWY_INLINE void prepare() const {
    const JointSources sources(context_, block_, at_);
    next_.end_a();
    load_poses(context_, block_, at_, sources);
    next_.end_b();
    const Quads identity{splat(Vec3(0)), splat(1.0F)};
    update_rows(block_, at_, {identity, identity, splat(Vec3(0))}, false);
    for (std::size_t third = 0; third < 3; ++third) next_.rows(third);

    const Vectors linear = sources.reaction(offsetof(Joint, force)) * splat(context_.substep);
    const Vectors angular = sources.reaction(offsetof(Joint, torque)) * splat(context_.substep);
    HWY_UNROLL(6)
    for (std::size_t i = 0; i != locked; ++i)
      at_.set(block_.rows[i].impulse, rows_.along(i, layout.is_linear(i) ? linear : angular));
    if constexpr (Layout == JointLayout::ball) sum_ball_impulses();
    if constexpr (count == locked + 1)
      at_.set(block_.rows[locked].impulse, has_free_constraints() ? free_axis_impulse(block_, at_) : hn::Zero(floats));
    apply(read_bodies(), rows_.impulses());
  }

  /// Updates the rows for the bodies' new poses, and the baselines for the new rows.
  HWY_INLINE void follow_bodies() const {
    if (context_.is_last_substep) return move_rows();
    const MotionPair before = rows_.response(rows_.impulses());
    move_rows();
    const MotionPair after = rows_.response(rows_.impulses());
    add_to_baselines(offsetof(Motion, angular), after.a.angular - before.a.angular, before.b.angular - after.b.angular);
    if constexpr (layout.first_linear >= layout.first_in_frame)
      add_to_baselines(offsetof(Motion, linear), after.a.linear - before.a.linear, before.b.linear - after.b.linear);
  }

  /// Runs one iteration. It works on the impulses Lᵀ λ, which do not disturb each other.
  HWY_INLINE void solve(Pass pass) const {
    next_.head();
    const MotionPair bodies = read_bodies();
    next_.rows(0);
    Values speeds = rows_.speeds(bodies);
    next_.rows(1);
    Values changes;
    solve_locked_rows(speeds, changes, pass);
    next_.rows(2);
    if constexpr (count > locked) solve_free_rows(speeds, changes, pass);

    // Back substitution gives the impulses along the rows themselves.
    HWY_UNROLL(6)
    for (std::size_t done = 0; done != locked; ++done) {
      const std::size_t i = locked - 1 - done;
      HWY_UNROLL(6)
      for (std::size_t j = i + 1; j < count; ++j) changes[i] = changes[i] - factor(j, i) * changes[j];
    }
    if (block_.has(physics::joint_feature::breaking)) limit_to_break_loads(changes);
    HWY_UNROLL(6)
    for (std::size_t i = 0; i < count; ++i) at_.set(block_.rows[i].impulse, at_(block_.rows[i].impulse) + changes[i]);
    apply(bodies, changes);
  }

  HWY_INLINE void finish() const {
    for (std::size_t third = 0; third < 3; ++third) next_.rows(third);
    store_results(context_, block_, at_, rows_.linear_part(rows_.impulses()), rows_.angular_part(rows_.impulses()));
  }

 private:
  using Values = typename JointRows<Layout>::Values;
  static constexpr RowLayout layout = JointRows<Layout>::layout;
  static constexpr std::size_t count = layout.count;
  static constexpr std::size_t locked = layout.locked;

  HWY_NOINLINE static void update_rows(JointBlock& block, Slice at, const JointMovement& movement,
                                       bool reports_position) {
    JointRows<Layout>(block, at).update(movement, reports_position);
  }

  HWY_INLINE void move_rows() const {
    next_.end_a();
    const JointMovement movement = read_movement(context_, block_, at_);
    next_.end_b();
    update_rows(block_, at_, movement, context_.is_last_substep);
    if constexpr (Layout == JointLayout::ball) sum_ball_impulses();
  }

  [[nodiscard]] HWY_INLINE Floats factor(std::size_t row, std::size_t column) const {
    return at_(block_.factors[packed(row, column)]);
  }

  [[nodiscard]] HWY_INLINE bool has_free_constraints() const { return block_.has(physics::joint_feature::any_load); }

  [[nodiscard]] HWY_INLINE MotionPair read_bodies() const {
    return {read_motions(context_.motions, &block_.read_a[at_.first]),
            read_motions(context_.motions, &block_.read_b[at_.first])};
  }

  HWY_INLINE void apply(const MotionPair& bodies, const Values& impulses) const {
    const MotionPair change = rows_.response(impulses);
    write_motions({bodies.a.linear - change.a.linear, bodies.a.angular - change.a.angular}, context_.motions,
                  &block_.write_a[at_.first]);
    write_motions({bodies.b.linear + change.b.linear, bodies.b.angular + change.b.angular}, context_.motions,
                  &block_.write_b[at_.first]);
  }

  HWY_INLINE void add_to_baselines(std::size_t offset, const Vectors& to_a, const Vectors& to_b) const {
    const Vectors a = gather_states(context_.baselines, &block_.read_a[at_.first], offset).xyz;
    const Vectors b = gather_states(context_.baselines, &block_.read_b[at_.first], offset).xyz;
    scatter_motions(a + to_a, context_.baselines, &block_.write_a[at_.first], offset);
    scatter_motions(b + to_b, context_.baselines, &block_.write_b[at_.first], offset);
  }

  /// The free rows of a ball joint lie along the world's axes, while its limits turn with the bodies.
  HWY_INLINE void sum_ball_impulses() const {
    const Vectors sum = free_rotation_impulse(block_, at_);
    for (std::size_t axis = 0; axis < 3; ++axis) at_.set(block_.rows[locked + axis].impulse, component(sum, axis));
  }

  /// Solves the locked rows as one soft constraint, by forward substitution.
  HWY_INLINE void solve_locked_rows(const Values& speeds, Values& changes, Pass pass) const {
    constexpr bool can_be_soft = Layout == JointLayout::fixed;
    const Floats bias_rate = can_be_soft ? at_(block_.limits.softness.bias_rate) : splat(context_.softness.bias_rate);
    const Floats mass_scale =
        can_be_soft ? at_(block_.limits.softness.mass_scale) : splat(context_.softness.mass_scale);
    Values residuals;
    HWY_UNROLL(6)
    for (std::size_t i = 0; i != locked; ++i) {
      const physics::JointRow& row = block_.rows[i];
      residuals[i] = pass == Pass::solve ? speeds[i] + bias_rate * at_(row.error) : speeds[i];
      HWY_UNROLL(6)
      for (std::size_t j = 0; j < i; ++j) residuals[i] = residuals[i] - factor(i, j) * residuals[j];
      changes[i] = hn::Neg(at_(row.effective_mass) * residuals[i]);
      if (pass == Pass::solve) {
        Floats accumulated = at_(row.impulse);
        HWY_UNROLL(6)
        for (std::size_t j = i + 1; j < count; ++j)
          accumulated = accumulated + factor(j, i) * at_(block_.rows[j].impulse);
        changes[i] = (accumulated + changes[i]) * mass_scale - accumulated;
      } else if (can_be_soft) {
        changes[i] = hn::IfThenZeroElse(at_(block_.limits.spring_frequency) > hn::Zero(floats), changes[i]);
      }
    }
  }

  /// Solves the limits, the motor and the drive, for the speeds that the locked rows have left along the free rows.
  HWY_INLINE void solve_free_rows(Values& speeds, Values& changes, Pass pass) const {
    if (count == locked + 1 && !has_free_constraints()) {
      changes[locked] = hn::Zero(floats);
      return;
    }
    HWY_UNROLL(6)
    for (std::size_t j = 0; j != locked; ++j) {
      const Floats speed_change = factor(j, j) * changes[j];
      HWY_UNROLL(3)
      for (std::size_t i = locked; i < count; ++i) speeds[i] = speeds[i] + factor(i, j) * speed_change;
    }
    if constexpr (Layout == JointLayout::ball) {
      const Symmetric3 inverse_inertia{
          {factor(3, 3), factor(4, 3), factor(4, 4), factor(5, 3), factor(5, 4), factor(5, 5)}};
      const Vectors impulse =
          FreeRotation(block_, at_, {speeds[3], speeds[4], speeds[5]}, inverse_inertia).solve(context_.substep, pass);
      for (std::size_t axis = 0; axis < 3; ++axis) changes[locked + axis] = component(impulse, axis);
    } else {
      changes[locked] = solve_free_axis(block_, at_, speeds[locked], factor(locked, locked), context_.substep, pass);
    }
  }

  HWY_INLINE void limit_to_break_loads(Values& changes) const {
    Values totals = rows_.impulses();
    HWY_UNROLL(6)
    for (std::size_t i = 0; i < count; ++i) totals[i] = totals[i] + changes[i];
    const Floats scale = yield_to_overload(block_.breaking, at_, rows_.linear_part(totals), rows_.angular_part(totals),
                                           context_.substep);
    HWY_UNROLL(6)
    for (std::size_t i = 0; i < count; ++i) changes[i] = changes[i] - totals[i] * (splat(1.0F) - scale);
    if (!has_free_constraints()) return;
    for (physics::Lanes<float>& load : block_.loads) at_.set(load, at_(load) * scale);
  }

  const JointSolverContext& context_;
  JointBlock& block_;
  Slice at_;
  JointRows<Layout> rows_;
  BlockPrefetcher<Layout> next_;
};

/// The kernels of one layout. Each handles a whole block.
template <JointLayout Layout>
struct Kernels {
  static void prepare(const JointSolverContext& context, JointBlock& block, const JointBlock& next) {
    for (Slice at{0}; at.first < block_lanes; at.first += lanes)
      JointSolver<Layout>(context, block, at, next).prepare();
  }

  static void solve(const JointSolverContext& context, JointBlock& block, const JointBlock& next, Pass pass) {
    for (Slice at{0}; at.first < block_lanes; at.first += lanes) {
      const JointSolver<Layout> solver(context, block, at, next);
      if (pass == Pass::relax) solver.follow_bodies();
      solver.solve(pass);
    }
  }

  static void finish(const JointSolverContext& context, JointBlock& block, const JointBlock& next) {
    for (Slice at{0}; at.first < block_lanes; at.first += lanes) JointSolver<Layout>(context, block, at, next).finish();
  }
};

/// Calls `visit(kernels, block, next)` for each block, with the `Kernels` of its layout. The last is its own `next`.
template <class Visit>
HWY_INLINE void for_each_block(std::span<JointBlock> blocks, const Visit& visit) {
  for (JointBlock& block : blocks) {
    const JointBlock& next = &block != &blocks.back() ? *(&block + 1) : block;
    using enum JointLayout;
    switch (block.layout) {
      case point: visit(Kernels<point>(), block, next); break;
      case ball: visit(Kernels<ball>(), block, next); break;
      case axle: visit(Kernels<axle>(), block, next); break;
      case hinge: visit(Kernels<hinge>(), block, next); break;
      case slider: visit(Kernels<slider>(), block, next); break;
      case fixed: visit(Kernels<fixed>(), block, next); break;
      case distance: visit(Kernels<distance>(), block, next); break;
      case none: THRONG_ASSERT(block.layout != none);
    }
  }
}

/// Calls `visit(joint)` with the component of each joint in a block.
template <class Visit>
HWY_INLINE void for_each_joint(const JointSolverContext& context, const JointBlock& block, const Visit& visit) {
  for (const std::uint32_t link : block.joints) {
    if (link != physics::no_index) visit(*context.links[link].joint);
  }
}

void prepare_joint_blocks(const JointSolverContext& context, std::span<JointBlock> blocks) {
  for_each_block(blocks, [&](auto kernels, JointBlock& block, const JointBlock& next) {
    for_each_joint(context, next, [](const Joint& joint) { physics::prefetch<Intent::read>(joint); });
    physics::load_joint_features(context, block);
    kernels.prepare(context, block, next);
  });
}

void solve_joint_blocks(const JointSolverContext& context, std::span<JointBlock> blocks, Pass pass) {
  for_each_block(blocks, [&](auto kernels, JointBlock& block, const JointBlock& next) {
    kernels.solve(context, block, next, pass);
  });
}

void finish_joint_blocks(const JointSolverContext& context, std::span<JointBlock> blocks) {
  for_each_block(blocks, [&](auto kernels, JointBlock& block, const JointBlock& next) {
    for_each_joint(context, next, [](const Joint& joint) {
      physics::prefetch<Intent::write>(joint.position);
      physics::prefetch<Intent::write>(joint.attached);
    });
    kernels.finish(context, block, next);
  });
}

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(prepare_joint_blocks);
HWY_EXPORT(solve_joint_blocks);
HWY_EXPORT(finish_joint_blocks);

void physics::prepare_joints(const JointSolverContext& context, std::span<JointBlock> blocks) {
  HWY_DYNAMIC_DISPATCH(prepare_joint_blocks)(context, blocks);
}

void physics::solve_joints(const JointSolverContext& context, std::span<JointBlock> blocks, Pass pass) {
  HWY_DYNAMIC_DISPATCH(solve_joint_blocks)(context, blocks, pass);
}

void physics::finish_joints(const JointSolverContext& context, std::span<JointBlock> blocks) {
  HWY_DYNAMIC_DISPATCH(finish_joint_blocks)(context, blocks);
}

}  // namespace throng::detail
#endif
