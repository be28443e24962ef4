// The collision is that of a ball joint: one impulse, from a 3 by 3 effective mass.
#include "physics/character/ground_load.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// A character counts as at most this many times as heavy as its ground. The solver could not hold up much more.
constexpr float max_mass_ratio = 10;

/// Returns the matrix from an impulse at a point of a body to the change of that point's velocity.
Matrix3 inverse_mass_at(const SolverBody& body, Vec3 point) {
  Matrix3 sum = Matrix3::diagonal(Vec3(body.inverse_mass));
  for (const Vec3 axis : {body.sqrt_inverse_inertia.x, body.sqrt_inverse_inertia.y, body.sqrt_inverse_inertia.z}) {
    const Vec3 swing = cross(axis, point - body.centre);
    sum = sum + Matrix3::outer(swing, swing);
  }
  return sum;
}

}  // namespace

GroundLoads::GroundLoads(const ProxyTable& table, const Lookup<const RigidBody>& bodies,
                         const StepParameters& parameters)
    : table_(table), bodies_(bodies), parameters_(parameters) {
  for (const std::uint32_t slot : table.character_slots()) {
    const Proxy* ground = table.find(table[slot].ground);
    if (ground != nullptr && ground->motion_type == MotionType::dynamic) grounds_.push_back(ground->entity);
  }
  std::ranges::sort(grounds_);
}

GroundLoad GroundLoads::load_on(const Proxy& ground, Vec3 foothold, const Character& character, Vec3 velocity) const {
  const float mass = std::min(character.mass, max_mass_ratio * ground.mass);
  const Vec3 weight = parameters_.gravity * character.gravity_scale * mass;

  // Those who share a body each collide with their share of it, or together they would overshoot.
  const auto riders = std::max(static_cast<float>(std::ranges::equal_range(grounds_, ground.entity).size()), 1.0F);
  const float share = ground.mass / riders;

  // The inertia fades out as the ground gets heavier, so that a vehicle carries its riders without any lag or drag.
  const float inertia = mass - share / 2;
  if (inertia <= 0 || ground.group != ProxyGroup::awake) return {weight};

  const SolverBody body =
      SolverBody::of(table_.slot_of(ground.entity), ground, &bodies_.get(ground.entity), parameters_);
  const Vec3 slip = velocity - body.velocity_at(foothold);
  const Matrix3 response = inverse_mass_at(body, foothold) * ground.mass + Matrix3::diagonal(Vec3(share / inertia));
  const Vec3 impulse = response.inverse() * slip * share;
  if (!is_bounded(impulse)) return {weight};

  // A foothold that spins away under the feet no longer lowers the character, so the weight must not go on driving it.
  const Vec3 force = weight * (square(max_slip_speed) / std::max(length_squared(slip), square(max_slip_speed)));

  // Feet cannot pull, and their grip is limited.
  const Vec3 grip = clamp_length(impulse, length(weight) * parameters_.duration);
  const Vec3 down = normalize_or(weight, Vec3(0));
  const float pull = std::max(-dot(grip + force * parameters_.duration, down), 0.0F);
  return {force, grip + down * pull, velocity - clamp_length(impulse / inertia, length(slip))};
}

}  // namespace throng::detail::physics
