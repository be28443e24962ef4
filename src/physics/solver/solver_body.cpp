// Loads solver bodies from their components, and integrates their poses at the end of a step.
#include "physics/solver/solver_body.hpp"

#include "core/internal/assert.hpp"

#include <array>
#include <bit>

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

bool is_diagonal(const Matrix3& lower) { return lower.x.y == 0 && lower.x.z == 0 && lower.y.z == 0; }

/// Whether a body has the same inertia about every axis, up to rounding, as a sphere or a cube has. Its inertia-scaled
/// space then has the world's axes, and it has no gyroscopic torque.
bool is_isotropic(const Matrix3& root) {
  return std::abs(root.y.y - root.x.x) + std::abs(root.z.z - root.x.x) + std::abs(root.x.y) + std::abs(root.x.z) +
             std::abs(root.y.z) <=
         1e-6F * root.x.x;
}

/// Integrates Euler's equations over a step in which the body turns by `angle`. The implicit midpoint rule conserves
/// both the energy and the magnitude of the angular momentum. `rate_of(v)` is the derivative of the scaled velocity.
template <class Rate>
Vec3 integrate_euler_equations(Vec3 scaled_velocity, float angle, float duration, const Rate& rate_of) {
  constexpr float max_angle = 0.4F;
  int substeps = 1;
  float half_substep = duration / 2;
  if (angle > max_angle) {
    substeps += static_cast<int>(std::min(angle / max_angle, 15.0F));
    half_substep *= std::min(1 / static_cast<float>(substeps), max_angle / angle);
  }
  const float energy = length_squared(scaled_velocity);
  for (int substep = 0; substep < substeps; ++substep) {
    Vec3 midpoint = scaled_velocity;
    for (int iteration = 0; iteration < (angle > 0.02F ? 4 : 2); ++iteration)
      midpoint = scaled_velocity + rate_of(midpoint) * half_substep;
    scaled_velocity = 2.0F * midpoint - scaled_velocity;

    // This removes any energy that the iteration's error has added, without a square root.
    const float new_energy = std::max(length_squared(scaled_velocity), energy);
    if (energy > 0) scaled_velocity *= 2 * energy / (energy + new_energy);
  }
  return scaled_velocity;
}

/// Applies the gyroscopic torque: returns the local-space angular velocity after `duration` seconds of free rotation.
Vec3 integrate_gyroscopic(const Matrix3& root, Vec3 scaled_velocity, float duration) {
  if (is_diagonal(root)) {
    const Vec3 diagonal(root.x.x, root.y.y, root.z.z);
    const Vec3 inverse = 1.0F / diagonal;
    const Vec3 factors = cross(diagonal, inverse) * inverse;

    // If the body is symmetric about y, as a capsule is, the midpoint rule has a closed form: a rotation about y.
    const float tangent = factors.x * scaled_velocity.y * (duration / 2);
    if (diagonal.x == diagonal.z && std::abs(tangent) < 0.05F) {
      const Vec3 across(scaled_velocity.x, 0, scaled_velocity.z);
      const Vec3 turned(scaled_velocity.z, 0, -scaled_velocity.x);
      return inverse * (scaled_velocity + (turned - across * tangent) * (2 * tangent / (1 + square(tangent))));
    }
    const auto rate_of = [&](Vec3 v) { return factors * Vec3(v.y * v.z, v.z * v.x, v.x * v.y); };
    return inverse *
           integrate_euler_equations(scaled_velocity, length(inverse * scaled_velocity) * duration, duration, rate_of);
  }
  const Matrix3 inverse = inverse_transpose(root);
  const auto rate_of = [&](Vec3 v) { return inverse.transposed_times(cross(root * v, inverse * v)); };
  return inverse *
         integrate_euler_equations(scaled_velocity, length(inverse * scaled_velocity) * duration, duration, rate_of);
}

/// Does what `clamp_length` does, for a vector whose squared length may overflow.
Vec3 clamp_speed(Vec3 v, float max_speed) {
  if (length_squared(v) <= square(max_speed)) [[likely]]
    return v;
  return clamp_length(glm::clamp(v, -huge, huge), max_speed);
}

bool has_loads(const RigidBody& body) {
  using Bits = std::array<std::uint32_t, sizeof(RigidBody::Push) / sizeof(std::uint32_t)>;
  const auto force = std::bit_cast<Bits>(body.force);
  const auto impulse = std::bit_cast<Bits>(body.impulse);
  std::uint32_t any = 0;
  for (std::size_t i = 0; i < force.size(); ++i) any |= force[i] | impulse[i];
  return any != 0;
}

/// The change of a body's world-space velocities by an impulse, or their rate of change under a force.
struct Response {
  Vec3 linear{0};
  Vec3 angular{0};
};

Response response_to(const RigidBody::Push& load, float inverse_mass, const Matrix3& sqrt_inverse_inertia,
                     Vec3 to_centre) {
  const Vec3 torque = load.turning - cross(to_centre, load.through_origin);
  return {(load.through_centre + load.through_origin) * inverse_mass,
          sqrt_inverse_inertia * sqrt_inverse_inertia.transposed_times(torque)};
}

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

// This and the next run for every awake body in every step, so they skip whatever most bodies do not need.
[[gnu::flatten]] SolverBody SolverBody::of(std::uint32_t slot, const Proxy& proxy, const RigidBody* body,
                                           const StepParameters& parameters) {
  THRONG_ASSERT(proxy.group == ProxyGroup::awake && (body == nullptr) == (proxy.motion_type == MotionType::character));
  THRONG_ASSERT(parameters.duration > 0);
  static const RigidBody at_rest{};
  const RigidBody& properties = body != nullptr ? *body : at_rest;
  const Quat& rotation = proxy.shape.pose.rotation;
  const bool is_centred = proxy.local_centre_of_mass == Vec3(0);
  const Vec3 to_centre = is_centred ? Vec3(0) : rotate(rotation, proxy.local_centre_of_mass);

  const bool is_loaded = has_loads(properties);
  const bool was_stopped = !is_bounded(properties.velocity) || !is_bounded(properties.angular_velocity) ||
                           (is_loaded && !(is_bounded_load(properties.force) && is_bounded_load(properties.impulse)));
  Vec3 velocity = was_stopped ? Vec3(0) : properties.velocity;
  Vec3 angular_velocity = was_stopped || !properties.can_turn ? Vec3(0) : properties.angular_velocity;

  // The square root of the world-space inertia is `axes * root`. That of a body that is not dynamic is the identity.
  const bool is_dynamic = proxy.motion_type == MotionType::dynamic;
  THRONG_ASSERT(!is_dynamic || proxy.mass > 0);
  const Matrix3& root = proxy.sqrt_inertia;
  const bool has_world_axes = is_isotropic(root);
  const Matrix3 axes = has_world_axes ? Matrix3::diagonal(Vec3(1)) : Matrix3::of(rotation);
  const auto scaled = [&](Vec3 angular) {
    return has_world_axes ? angular * root.x.x : root.transposed_times(axes.transposed_times(angular));
  };
  Matrix3 sqrt_inverse_inertia =
      has_world_axes ? Matrix3::diagonal(Vec3(1 / root.x.x)) : axes * inverse_transpose(root);
  if (is_dynamic && !properties.can_turn) sqrt_inverse_inertia = Matrix3::diagonal(Vec3(0));
  const float inverse_mass = is_dynamic ? 1 / proxy.mass : 0;

  Vec3 acceleration = is_dynamic ? parameters.gravity * properties.gravity_scale : Vec3(0);
  Vec3 scaled_angular_acceleration(0);
  if (is_loaded && is_dynamic && !was_stopped) {
    const Response impulse = response_to(properties.impulse, inverse_mass, sqrt_inverse_inertia, to_centre);
    const Response force = response_to(properties.force, inverse_mass, sqrt_inverse_inertia, to_centre);
    velocity += impulse.linear;
    angular_velocity += impulse.angular;
    acceleration += force.linear;
    scaled_angular_acceleration = scaled(clamp_speed(force.angular, max_body_spin / parameters.duration));
  }
  angular_velocity = clamp_speed(angular_velocity, max_body_spin);
  const bool has_no_angular_travel = proxy.shape.kind == ShapeKind::sphere || proxy.shape.is_surface();
  return {.entity = proxy.entity,
          .centre = proxy.shape.pose.position + to_centre,
          .radius = is_centred ? proxy.max_extent : proxy.max_extent + length(proxy.local_centre_of_mass),
          .velocity = clamp_speed(velocity, max_body_speed),
          .angular_velocity = angular_velocity,
          .angular_travel = has_no_angular_travel
                                ? 0
                                : std::min(length(angular_velocity) * parameters.duration, 1.0F) * proxy.max_extent,
          .slot = slot,
          .was_stopped = was_stopped,
          .is_trigger = proxy.is_trigger,
          .inverse_mass = inverse_mass,
          .angular_weight = is_dynamic ? 1.0F : 0.0F,
          .sqrt_inverse_inertia = sqrt_inverse_inertia,
          .scaled_angular_velocity = scaled(angular_velocity),
          .acceleration = clamp_speed(acceleration, max_body_speed / parameters.duration),
          .scaled_angular_acceleration = scaled_angular_acceleration,
          .linear_damping = is_dynamic ? properties.linear_damping : 0,
          .angular_damping = is_dynamic ? properties.angular_damping : 0,
          .rotation = rotation};
}

[[gnu::flatten]] BodyState BodyState::of(const SolverBody& solver_body, const Proxy& proxy, const Motion& motion,
                                         const Motion& displacement, float duration) {
  const RigidTransform& before = proxy.shape.pose;
  const Vec3 angles = solver_body.sqrt_inverse_inertia * displacement.angular;
  Vec3 angular_velocity = solver_body.sqrt_inverse_inertia * motion.angular;
  const float distance_squared = length_squared(displacement.linear);
  const float angle_squared = length_squared(angles);
  if (!(distance_squared + angle_squared + length_squared(motion.linear) + length_squared(angular_velocity) <=
        square(huge)))
    return {before, Vec3(0), Vec3(0)};

  RigidTransform pose{before.position + displacement.linear, before.rotation};
  if (angle_squared > 0) {
    // The product has a length of almost 1, so one step of Newton's method normalises it.
    const Quat product = from_rotation_vector(clamp_length(angles, 1e3F)) * before.rotation;
    pose.rotation = product * (1.5F - 0.5F * norm_squared(product));
    if (proxy.local_centre_of_mass != Vec3(0))
      pose.position +=
          rotate(before.rotation, proxy.local_centre_of_mass) - rotate(pose.rotation, proxy.local_centre_of_mass);
    if (!is_isotropic(proxy.sqrt_inertia))
      angular_velocity = rotate(pose.rotation, integrate_gyroscopic(proxy.sqrt_inertia, motion.angular, duration));
  }
  const float angular_travel = std::sqrt(angle_squared) * proxy.max_extent;
  return {pose, clamp_speed(motion.linear, max_body_speed), clamp_speed(angular_velocity, max_body_spin),
          std::sqrt(distance_squared) + angular_travel, angular_travel};
}

}  // namespace throng::detail::physics
