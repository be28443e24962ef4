#include "physics/mover.hpp"

namespace throng::detail::physics {
namespace {

float limited(float value, float fallback, float least, float most) {
  return std::isnan(value) ? fallback : std::clamp(value, least, most);
}

bool is_tame_push(const RigidBody::Push& push) {
  return is_tame(push.through_centre) && is_tame(push.through_origin) && is_tame(push.turning);
}

/// The inverse of the transpose of a lower triangular matrix.
Matrix basis_of(const Matrix& lower) {
  const Vec3 scale = 1.0F / Vec3(lower.x.x, lower.y.y, lower.z.z);
  const Vec3 x(scale.x, 0, 0);
  const Vec3 y = (Vec3(0, 1, 0) - x * lower.x.y) * scale.y;
  return {x, y, (Vec3(0, 0, 1) - x * lower.x.z - y * lower.y.z) * scale.z};
}

/// The angular velocity, in its own space, of a body that has turned freely for a while. These are Euler's equations by
/// the implicit midpoint rule, which keeps both the energy and the size of the angular momentum.
Vec3 tumbled(const Matrix& inertia_root, Vec3 spin, float duration) {
  constexpr float most_angle = 0.4F;
  const Matrix basis = basis_of(inertia_root);
  const float angle = length(basis * spin) * duration;
  const int parts = 1 + static_cast<int>(std::min(angle / most_angle, 15.0F));
  const float half_part = std::min(duration / static_cast<float>(parts), duration * most_angle / angle) / 2;
  const float energy_root = length(spin);
  for (int part = 0; part < parts; ++part) {
    Vec3 middle = spin;
    for (int round = 0; round < (angle > 0.02F ? 4 : 2); ++round)
      middle = spin + basis.transposed_times(cross(inertia_root * middle, basis * middle)) * half_part;
    spin = at_most(2.0F * middle - spin, energy_root);
  }
  return basis * spin;
}

/// As `at_most`, for a vector whose square may overflow.
Vec3 slowed(Vec3 v, float most) { return at_most(glm::clamp(v, -huge, huge), most); }

}  // namespace

StepRules StepRules::of(const PhysicsSettings& settings, float duration) {
  const PhysicsSettings usual;
  StepRules rules{settings, limited(duration, 0, 0, 1)};
  for (int axis = 0; axis < 3; ++axis)
    rules.gravity[axis] = limited(settings.gravity[axis], usual.gravity[axis], -1e5F, 1e5F);
  rules.substeps = std::clamp(settings.substeps, 1U, max_substeps);
  rules.max_push_speed = limited(settings.max_push_speed, usual.max_push_speed, 0, max_body_speed);
  rules.min_bounce_speed = limited(settings.min_bounce_speed, usual.min_bounce_speed, 0, huge);
  rules.sleep_speed = limited(settings.sleep_speed, usual.sleep_speed, 0, huge);
  rules.sleep_time = limited(settings.sleep_time, usual.sleep_time, 0, huge);
  if (rules.duration < 1e-6F) rules.duration = 0;
  return rules;
}

Mover Mover::of(std::uint32_t slot, const Proxy& proxy, const RigidBody* body, const StepRules& rules) {
  const Matrix axes = Matrix::of(proxy.form.pose.rotation);
  const Vec3 to_centre = axes * proxy.centre;
  Mover mover{.entity = proxy.entity,
              .centre = proxy.form.pose.position + to_centre,
              .radius = proxy.reach + length(proxy.centre),
              .slot = slot};
  if (body == nullptr) return mover;

  const RigidBody stopped;
  mover.was_stopped = !is_tame(body->velocity) || !is_tame(body->angular_velocity) || !is_tame_push(body->force) ||
                      !is_tame_push(body->impulse);
  const RigidBody& moving = mover.was_stopped ? stopped : *body;
  mover.velocity = moving.velocity;
  mover.angular_velocity = body->can_turn ? moving.angular_velocity : Vec3(0);
  if (proxy.role == Role::dynamic) {
    mover.inverse_mass = 1 / proxy.mass;
    mover.spin_weight = 1;
    mover.basis = body->can_turn ? axes * basis_of(proxy.inertia_root) : Matrix::diagonal(Vec3(0));
    mover.linear_damping = body->linear_damping;
    mover.angular_damping = body->angular_damping;

    const auto linear = [&](const RigidBody::Push& push) {
      return (push.through_centre + push.through_origin) * mover.inverse_mass;
    };
    const auto angular = [&](const RigidBody::Push& push) {
      return mover.basis * mover.basis.transposed_times(push.turning - cross(to_centre, push.through_origin));
    };
    mover.velocity += linear(moving.impulse);
    mover.angular_velocity += angular(moving.impulse);
    mover.acceleration =
        slowed(linear(moving.force) + rules.gravity * body->gravity_scale, max_body_speed / rules.duration);
    const Vec3 angular_acceleration = slowed(angular(moving.force), max_body_spin / rules.duration);
    mover.spin_acceleration = proxy.inertia_root.transposed_times(axes.transposed_times(angular_acceleration));
  }
  mover.velocity = slowed(mover.velocity, max_body_speed);
  mover.angular_velocity = slowed(mover.angular_velocity, max_body_spin);
  mover.spin = proxy.role == Role::dynamic
                   ? proxy.inertia_root.transposed_times(axes.transposed_times(mover.angular_velocity))
                   : mover.angular_velocity;
  const bool only_rolls = proxy.form.kind == ShapeKind::sphere || proxy.form.is_surface();
  mover.swing = only_rolls ? 0 : std::min(length(mover.angular_velocity) * rules.duration, 1.0F) * proxy.reach;
  return mover;
}

Arrival Arrival::of(const Mover& mover, const Proxy& proxy, const Motion& motion, const Motion& travel,
                    float duration) {
  const RigidTransform& before = proxy.form.pose;
  const Vec3 angles = mover.basis * travel.angular;
  Arrival arrival{before, motion.linear, mover.basis * motion.angular};
  if (!is_tame(travel.linear) || !is_tame(angles) || !is_tame(arrival.velocity) || !is_tame(arrival.angular_velocity))
    return {before, Vec3(0), Vec3(0)};

  arrival.pose.position += travel.linear;
  if (angles != Vec3(0)) {
    const Quat rotation = unit(rotation_by(at_most(angles, 1e3F)) * before.rotation);
    arrival.pose = {arrival.pose.position + (turned(before.rotation, proxy.centre) - turned(rotation, proxy.centre)),
                    rotation};
  }
  const Matrix& root = proxy.inertia_root;
  const bool is_even = root.x.x == root.y.y && root.y.y == root.z.z && Vec3(root.x.y, root.x.z, root.y.z) == Vec3(0);
  if (angles != Vec3(0) && !is_even)
    arrival.angular_velocity = turned(arrival.pose.rotation, tumbled(root, motion.angular, duration));
  return {arrival.pose, slowed(arrival.velocity, max_body_speed), slowed(arrival.angular_velocity, max_body_spin)};
}

}  // namespace throng::detail::physics
