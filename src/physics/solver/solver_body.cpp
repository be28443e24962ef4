// Loads solver bodies from their components, and integrates their poses at the end of a step.
#include "physics/solver/solver_body.hpp"

#include "core/internal/assert.hpp"

namespace throng::detail::physics {
namespace {

float clamp_or(float value, float fallback, float low, float high) {
  return std::isnan(value) ? fallback : std::clamp(value, low, high);
}

bool is_bounded_load(const RigidBody::Push& load) {
  return is_bounded(load.through_centre) && is_bounded(load.through_origin) && is_bounded(load.turning);
}

/// Returns the inverse of the transpose of a lower triangular matrix.
Matrix3 inverse_transpose(const Matrix3& lower) {
  const Vec3 scale = 1.0F / Vec3(lower.x.x, lower.y.y, lower.z.z);
  const Vec3 x(scale.x, 0, 0);
  const Vec3 y = (Vec3(0, 1, 0) - x * lower.x.y) * scale.y;
  return {x, y, (Vec3(0, 0, 1) - x * lower.x.z - y * lower.y.z) * scale.z};
}

/// Applies the gyroscopic torque: returns the local-space angular velocity after `duration` seconds of free rotation.
/// It integrates Euler's equations by the implicit midpoint rule, which conserves both the energy and the magnitude of
/// the angular momentum.
Vec3 integrate_gyroscopic(const Matrix3& sqrt_inertia, Vec3 scaled_velocity, float duration) {
  constexpr float max_angle = 0.4F;
  const Matrix3 sqrt_inverse = inverse_transpose(sqrt_inertia);
  const float angle = length(sqrt_inverse * scaled_velocity) * duration;
  const int substeps = 1 + static_cast<int>(std::min(angle / max_angle, 15.0F));
  const float half_substep = std::min(duration / static_cast<float>(substeps), duration * max_angle / angle) / 2;
  const float max_length = length(scaled_velocity);
  for (int substep = 0; substep < substeps; ++substep) {
    Vec3 midpoint = scaled_velocity;
    for (int iteration = 0; iteration < (angle > 0.02F ? 4 : 2); ++iteration)
      midpoint = scaled_velocity +
                 sqrt_inverse.transposed_times(cross(sqrt_inertia * midpoint, sqrt_inverse * midpoint)) * half_substep;
    scaled_velocity = clamp_length(2.0F * midpoint - scaled_velocity, max_length);
  }
  return sqrt_inverse * scaled_velocity;
}

/// Does what `clamp_length` does, for a vector whose squared length may overflow.
Vec3 clamp_speed(Vec3 v, float max_speed) { return clamp_length(glm::clamp(v, -huge, huge), max_speed); }

}  // namespace

StepParameters StepParameters::of(const PhysicsSettings& settings, float duration) {
  const PhysicsSettings defaults;
  StepParameters parameters{settings, clamp_or(duration, 0, 0, 1)};
  for (int axis = 0; axis < 3; ++axis)
    parameters.gravity[axis] = clamp_or(settings.gravity[axis], defaults.gravity[axis], -1e5F, 1e5F);
  parameters.substeps = std::clamp(settings.substeps, 1U, max_substeps);
  parameters.max_push_speed = clamp_or(settings.max_push_speed, defaults.max_push_speed, 0, max_body_speed);
  parameters.min_bounce_speed = clamp_or(settings.min_bounce_speed, defaults.min_bounce_speed, 0, huge);
  parameters.sleep_speed = clamp_or(settings.sleep_speed, defaults.sleep_speed, 0, huge);
  parameters.sleep_time = clamp_or(settings.sleep_time, defaults.sleep_time, 0, huge);
  if (parameters.duration < 1e-6F) parameters.duration = 0;
  return parameters;
}

SolverBody SolverBody::of(std::uint32_t slot, const Proxy& proxy, const RigidBody* body,
                          const StepParameters& parameters) {
  THRONG_ASSERT(proxy.group == ProxyGroup::awake && (body == nullptr) == (proxy.motion_type == MotionType::character));
  THRONG_ASSERT(parameters.duration > 0);
  const Matrix3 axes = Matrix3::of(proxy.shape.pose.rotation);
  const Vec3 to_centre = axes * proxy.local_centre_of_mass;
  SolverBody solver_body{.entity = proxy.entity,
                         .centre = proxy.shape.pose.position + to_centre,
                         .radius = proxy.max_extent + length(proxy.local_centre_of_mass),
                         .slot = slot,
                         .is_trigger = proxy.is_trigger,
                         .rotation = proxy.shape.pose.rotation};
  if (body == nullptr) return solver_body;

  const RigidBody stopped;
  solver_body.was_stopped = !is_bounded(body->velocity) || !is_bounded(body->angular_velocity) ||
                            !is_bounded_load(body->force) || !is_bounded_load(body->impulse);
  const RigidBody& source = solver_body.was_stopped ? stopped : *body;
  solver_body.velocity = source.velocity;
  solver_body.angular_velocity = body->can_turn ? source.angular_velocity : Vec3(0);
  if (proxy.motion_type == MotionType::dynamic) {
    THRONG_ASSERT(proxy.mass > 0);
    solver_body.inverse_mass = 1 / proxy.mass;
    solver_body.angular_weight = 1;
    solver_body.sqrt_inverse_inertia =
        body->can_turn ? axes * inverse_transpose(proxy.sqrt_inertia) : Matrix3::diagonal(Vec3(0));
    solver_body.linear_damping = body->linear_damping;
    solver_body.angular_damping = body->angular_damping;

    const auto linear = [&](const RigidBody::Push& load) {
      return (load.through_centre + load.through_origin) * solver_body.inverse_mass;
    };
    const auto angular = [&](const RigidBody::Push& load) {
      return solver_body.sqrt_inverse_inertia *
             solver_body.sqrt_inverse_inertia.transposed_times(load.turning - cross(to_centre, load.through_origin));
    };
    solver_body.velocity += linear(source.impulse);
    solver_body.angular_velocity += angular(source.impulse);
    solver_body.acceleration = clamp_speed(linear(source.force) + parameters.gravity * body->gravity_scale,
                                           max_body_speed / parameters.duration);
    const Vec3 angular_acceleration = clamp_speed(angular(source.force), max_body_spin / parameters.duration);
    solver_body.scaled_angular_acceleration =
        proxy.sqrt_inertia.transposed_times(axes.transposed_times(angular_acceleration));
  }
  solver_body.velocity = clamp_speed(solver_body.velocity, max_body_speed);
  solver_body.angular_velocity = clamp_speed(solver_body.angular_velocity, max_body_spin);
  solver_body.scaled_angular_velocity =
      proxy.motion_type == MotionType::dynamic
          ? proxy.sqrt_inertia.transposed_times(axes.transposed_times(solver_body.angular_velocity))
          : solver_body.angular_velocity;
  const bool has_no_angular_travel = proxy.shape.kind == ShapeKind::sphere || proxy.shape.is_surface();
  solver_body.angular_travel =
      has_no_angular_travel
          ? 0
          : std::min(length(solver_body.angular_velocity) * parameters.duration, 1.0F) * proxy.max_extent;
  return solver_body;
}

BodyState BodyState::of(const SolverBody& solver_body, const Proxy& proxy, const Motion& motion,
                        const Motion& displacement, float duration) {
  const RigidTransform& before = proxy.shape.pose;
  const Vec3 angles = solver_body.sqrt_inverse_inertia * displacement.angular;
  BodyState end_state{before, motion.linear, solver_body.sqrt_inverse_inertia * motion.angular};
  if (!is_bounded(displacement.linear) || !is_bounded(angles) || !is_bounded(end_state.velocity) ||
      !is_bounded(end_state.angular_velocity))
    return {before, Vec3(0), Vec3(0)};

  end_state.pose.position += displacement.linear;
  if (angles != Vec3(0)) {
    const Quat rotation = normalized(from_rotation_vector(clamp_length(angles, 1e3F)) * before.rotation);
    end_state.pose = {end_state.pose.position + (rotate(before.rotation, proxy.local_centre_of_mass) -
                                                 rotate(rotation, proxy.local_centre_of_mass)),
                      rotation};
  }
  const Matrix3& root = proxy.sqrt_inertia;
  const bool is_isotropic =
      root.x.x == root.y.y && root.y.y == root.z.z && Vec3(root.x.y, root.x.z, root.y.z) == Vec3(0);
  if (angles != Vec3(0) && !is_isotropic)
    end_state.angular_velocity = rotate(end_state.pose.rotation, integrate_gyroscopic(root, motion.angular, duration));
  const float angular_travel = length(angles) * proxy.max_extent;
  return {end_state.pose, clamp_speed(end_state.velocity, max_body_speed),
          clamp_speed(end_state.angular_velocity, max_body_spin), length(displacement.linear) + angular_travel,
          angular_travel};
}

}  // namespace throng::detail::physics
