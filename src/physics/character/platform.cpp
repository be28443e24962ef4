// A platform's movement is measured from its poses, so that it also counts if a system wrote its transform.
#include "physics/character/platform.hpp"

#include "physics/character/ground_load.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Ground that strays from its velocity at more than this speed, in m/s, has been teleported.
constexpr float max_stray_speed = 100;

/// Returns how far a point would have moved, if the character's ground was this collider and the point was fixed to it.
Vec3 displacement_with(const RigidTransform& pose, const Character& character, Vec3 point) {
  // Saves of release 1.0 have no pose.
  if (!solver_state_of(character).has_footing) {
    const Vec3 local = solver_state_of(character).foothold_in_ground;
    return to_local(pose, character.foothold) == local ? Vec3(0) : pose.transform_point(local) - character.foothold;
  }
  const RigidTransform& last = solver_state_of(character).ground_pose;
  if (pose.rotation == last.rotation) return pose.position - last.position;
  const Vec3 arm = point - last.position;
  return pose.position - last.position + (rotate(pose.rotation, inverse_rotate(last.rotation, arm)) - arm);
}

}  // namespace

const Proxy* find_ground_by_pose(const Character& character, const Obstacles& obstacles) {
  constexpr float max_error = 0.25F;
  const float duration = obstacles.duration();
  const Vec3 foothold = character.foothold;
  if (!is_bounded(foothold)) return nullptr;
  const Vec3 usual_move = obstacles.character().ground_velocity * duration;

  const Proxy* best = nullptr;
  float best_score = infinity;
  obstacles.for_each_in(Box::around(foothold, Vec3(max_error + max_stray_speed * duration)), [&](const Proxy& other) {
    // A body is still where it was. A static collider may have moved on, as it did before or as its parent does.
    const Vec3 move = displacement_with(other.shape.pose, character, foothold);
    float error = length(move);
    if (other.motion_type == MotionType::fixed || other.has_parent) {
      const Vec3 own_move = obstacles.motion_of(other, foothold).velocity * duration;
      error = std::min({error, length(move - usual_move), length(move - own_move)});
    }
    if (!(error <= max_error)) return;
    const auto surface = closest_point_of(other.shape, foothold + move, max_error, obstacles.scratch());

    // The bounds of voxels depend on past edits, so they alone must not make a candidate.
    if (!surface && other.shape.kind == ShapeKind::voxels) return;
    const float score = error + (surface ? surface->time : max_error);
    if (score >= best_score) return;
    best = &other;
    best_score = score;
  });
  return best;
}

std::optional<Platform> find_platform(const Character& character, const Obstacles& obstacles) {
  const Proxy& self = obstacles.character();
  const Vec3 position = self.shape.pose.position;
  if (!character.ground || !self.is_at(character.foothold)) return std::nullopt;
  const Proxy* ground = obstacles.find(character.ground);
  if (ground == nullptr) return std::nullopt;

  // The centre of the lower sphere keeps its distance from the ground, however that tilts or turns. But a small
  // body that rolls would swing that point around like the end of a lever.
  const bool may_roll =
      is_light_for(*ground, character) || (ground->motion_type == MotionType::dynamic && ground->has_round_piece);
  const Vec3 anchor = may_roll && !self.has_parent ? character.foothold
                                                   : Vec3(position.x, self.bounds.min.y + self.min_extent, position.z);
  const Vec3 displacement = displacement_with(obstacles.shape_of(*ground).pose, character, anchor);
  const Vec3 velocity = obstacles.motion_of(*ground, anchor).velocity;
  const float stray = length(displacement - velocity * obstacles.duration());
  if (!(stray <= max_stray_speed * obstacles.duration())) return std::nullopt;

  // Far from the origin, a difference of positions is a poor measure of a velocity.
  const bool is_rounding = stray <= 4e-7F * length(position);
  return Platform{ground, displacement, is_rounding ? velocity : displacement / obstacles.duration()};
}

void follow_ground_below(Character& character, const Obstacles& obstacles) {
  constexpr float max_height = 10;
  const Proxy& self = obstacles.character();
  const float duration = obstacles.duration();
  const Vec3 position = self.shape.pose.position;
  const Vec3 move = self.has_parent ? Vec3(0) : clamp_length(character.velocity, max_body_speed) * duration;
  const Vec3 last_velocity = character.ground_velocity;
  const Proxy* below = obstacles.find_below(position + move, self.max_extent + max_height);
  if (below == nullptr || is_light_for(*below, character)) return;
  const PointMotion motion = obstacles.motion_of(*below, position);
  character.ground_velocity = motion.velocity;

  // Steady rotation changes the velocity of the ground under it by the centripetal and the Coriolis acceleration.
  const float max_change = 2 * std::abs(motion.yaw_rate) * duration * (motion.orbital_speed + length(character.walk));
  const auto is_near_last = [&](Vec3 velocity) { return length(horizontal(velocity - last_velocity)) < max_change; };
  if (!self.has_parent && is_near_last(motion.velocity) && is_near_last(character.velocity))
    character.velocity += horizontal(motion.velocity - last_velocity);
}

}  // namespace throng::detail::physics
