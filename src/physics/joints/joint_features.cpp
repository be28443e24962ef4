// Loads and stores the limits, motors, drives and break loads of a block, one lane at a time.
#include "physics/joints/joint_features.hpp"

#include "physics/solver_state.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

void set_lane(VectorLanes& values, std::size_t lane, Vec3 value) {
  values.x[lane] = value.x;
  values.y[lane] = value.y;
  values.z[lane] = value.z;
}

void set_lane(SoftnessLanes& values, std::size_t lane, const Softness& value) {
  values.bias_rate[lane] = value.bias_rate;
  values.mass_scale[lane] = value.mass_scale;
}

bool has_angle(JointLayout layout) { return layout == JointLayout::ball || layout == JointLayout::hinge; }

/// Returns the angle around which the angle of a hinge or a twist is unwrapped. If the limits span a full turn or more,
/// that is the last angle, so that the joint counts its turns.
float reference_angle(const Joint& joint) {
  if (!has_position_limit(joint)) return joint.drive.frequency > 0 ? joint.drive.target : 0;
  if (joint.upper - joint.lower < 2 * pi) return (joint.lower + joint.upper) / 2;
  return in_range(joint.position, -1e6F, 1e6F) ? joint.position : 0;
}

/// Fills in one lane of a block.
class FeatureLoader {
 public:
  FeatureLoader(const JointSolverContext& context, JointBlock& block, std::size_t lane)
      : context_(context), block_(block), lane_(lane), link_(link_of(context, block, lane)), joint_(*link_.joint) {}

  void load_limits() const {
    JointLimitLanes& limits = block_.limits;
    limits.lower[lane_] = std::max(joint_.lower, -huge);
    limits.upper[lane_] = std::min(joint_.upper, huge);
    limits.swing[lane_] = has_swing_limit(joint_) ? joint_.swing_limit : huge;
    limits.spring_frequency[lane_] = joint_.spring_frequency;
    set_lane(limits.softness, lane_,
             joint_.spring_frequency > 0
                 ? Softness::of(joint_.spring_frequency, joint_.spring_damping, context_.substep)
                 : context_.softness);
    if (block_.layout == JointLayout::fixed) return;
    if (has_position_limit(joint_)) warm_start(joint_load::lower_limit, 2);
    if (has_swing_limit(joint_)) warm_start(joint_load::swing_limit, 1);
  }

  void load_motor() const {
    block_.motor.max_impulse[lane_] = joint_.motor_strength * context_.substep;
    block_.motor.speed[lane_] = joint_.motor_speed;
    if (is_ball()) set_lane(block_.motor.velocity, lane_, rotate(rest_rotation(), joint_.motor_velocity));
    if (joint_.motor_strength > 0)
      warm_start(is_ball() ? joint_load::ball_motor : joint_load::motor, is_ball() ? 3 : 1);
  }

  void load_drive() const {
    const JointDrive& drive = joint_.drive;
    const bool is_on = drive.frequency > 0;
    block_.drive.max_impulse[lane_] = is_on ? drive.strength * context_.substep : 0;
    set_lane(block_.drive.softness, lane_,
             is_on ? Softness::of(drive.frequency, drive.damping, context_.substep) : Softness{});
    block_.drive.target[lane_] = drive.target;
    if (is_on) warm_start(joint_load::drive, is_ball() ? 3 : 1);
    if (!is_ball()) return;
    const Quat error = link_.body_pose.rotation * conjugate(rest_rotation() * normalized(drive.target_rotation));
    set_lane(block_.drive.initial_error.xyz, lane_, vector_part(error));
    block_.drive.initial_error.w[lane_] = error.w;
  }

  void load_breaking() const {
    block_.breaking.max_force[lane_] = joint_.break_force;
    block_.breaking.max_torque[lane_] = joint_.break_torque;
    block_.breaking.is_broken[lane_] = 0;
    set_lane(block_.breaking.force, lane_, Vec3(0));
    set_lane(block_.breaking.torque, lane_, Vec3(0));
  }

 private:
  [[nodiscard]] bool is_ball() const { return block_.layout == JointLayout::ball; }
  [[nodiscard]] Quat rest_rotation() const { return link_.other_pose.rotation * normalized(joint_.rest_rotation); }

  /// Turns some of the joint's loads into impulses. A file may hold any values there.
  void warm_start(std::size_t first, std::size_t count) const {
    for (std::size_t i = first; i < first + count; ++i) {
      const float load = solver_state_of(joint_).loads[i];
      block_.loads[i][lane_] = in_range(load, -huge, huge) ? load * context_.substep : 0;
    }
  }

  const JointSolverContext& context_;
  JointBlock& block_;
  std::size_t lane_;
  const JointLink& link_;
  const Joint& joint_;
};

}  // namespace

void load_joint_features(const JointSolverContext& context, JointBlock& block) {
  if (block.layout == JointLayout::axle) block.reference_angle = {};
  if (block.features == 0) return;
  block.loads = {};
  for (std::size_t lane = 0; lane < block_lanes; ++lane) {
    if (has_angle(block.layout)) block.reference_angle[lane] = reference_angle(*link_of(context, block, lane).joint);
    const FeatureLoader loader(context, block, lane);
    if (block.has(joint_feature::limits)) loader.load_limits();
    if (block.has(joint_feature::motor)) loader.load_motor();
    if (block.has(joint_feature::drive)) loader.load_drive();
    if (block.has(joint_feature::breaking)) loader.load_breaking();
  }
}

void store_joint_features(const JointBlock& block, std::size_t lane, float inverse_substep, Joint& joint) {
  const bool has_position = block.layout != JointLayout::point && block.layout != JointLayout::fixed;
  joint.position = has_position ? block.position[lane] : 0;
  if (block.has(joint_feature::drive) && has_angle(block.layout) && !has_position_limit(joint))
    joint.position = unwrapped_angle(joint.position, 0);

  solver_state_of(joint).loads = {};
  if (!block.has(joint_feature::any_load)) return;
  for (std::size_t i = 0; i < joint_load::count; ++i)
    solver_state_of(joint).loads[i] = block.loads[i][lane] * inverse_substep;
}

}  // namespace throng::detail::physics
