// One step of a character: it walks on its platform or flies, and then records what it stands on and pushes.
#include "physics/character/character_controller.hpp"

#include "core/internal/assert.hpp"
#include "physics/character/character_mover.hpp"
#include "physics/character/platform.hpp"
#include "physics/solver_state.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Pushes the dynamic bodies that the character walked into up to its own speed, as far as its strength allows.
void push_bodies(std::span<const ProxyHit> walls, const Character& character, const Lookup<const RigidBody>& bodies,
                 float duration, std::vector<CharacterPush>& pushes) {
  for (auto wall = walls.begin(); wall != walls.end(); ++wall) {
    const Proxy& body = *wall->proxy;
    if (body.motion_type != MotionType::dynamic || body.entity == character.ground ||
        std::ranges::find(walls.begin(), wall, &body, &ProxyHit::proxy) != wall)
      continue;
    const Vec3 direction = normalize_or(-horizontal(wall->normal), Vec3(0));
    const float speed_deficit =
        dot(character.walk + character.ground_velocity - bodies.get(body.entity).velocity, direction);
    if (speed_deficit > 0)
      pushes.push_back({body.entity, direction * std::min(speed_deficit * body.mass, character.strength * duration)});
  }
}

/// Records the character's ground.
void stand_on(const GroundHit& ground, Character& character, const Obstacles& obstacles) {
  const Proxy& proxy = *ground.proxy;
  character.velocity = Vec3(0);
  character.ground = proxy.entity;
  character.ground_normal = ground.ground_normal;
  character.foothold = ground.point;
  solver_state_of(character).ground_pose = obstacles.shape_of(proxy).pose;
  solver_state_of(character).has_footing = true;
}

/// Puts the load of a character that moves at `velocity` on its dynamic ground.
void load_ground(const Proxy& ground, Character& character, Vec3 velocity, const GroundLoads& loads,
                 std::vector<CharacterPush>& pushes) {
  const GroundLoad load = loads.load_on(ground, character.foothold, character, velocity);
  character.ground_velocity = load.velocity.value_or(character.ground_velocity);
  pushes.push_back({ground.entity, load.impulse, load.force, character.foothold - ground.shape.pose.position});
}

/// Limits how a light dynamic platform carries a character that began the step at `velocity`. It has to get the
/// character up to speed, and slips from under it if it gets too far ahead.
void limit_carry(Platform& platform, const Character& character, Vec3 velocity, const GroundLoads& loads,
                 float duration) {
  if (platform.proxy->motion_type != MotionType::dynamic) return;
  const Vec3 foothold = character.foothold + platform.displacement;
  const std::optional<Vec3> carried = loads.load_on(*platform.proxy, foothold, character, velocity).velocity;
  if (!carried) return;
  const Vec3 lead = horizontal(platform.displacement - *carried * duration);
  platform.displacement -= lead - clamp_length(lead, max_slip_speed * duration);
  platform.velocity = *carried;
}

/// Returns the upward speed that walking uphill gives the character, which a jump adds to.
float climb_speed(const Character& character) {
  const Vec3 normal = character.ground_normal;
  return is_bounded(normal) ? std::max(-dot(horizontal(character.walk), normal), 0.0F) / std::max(normal.y, 0.25F) : 0;
}

/// Returns the velocity at which a character starts a step on the ground, relative to that ground.
Vec3 takeoff_velocity(const Character& character) {
  if (character.jump <= 0) return character.velocity;
  return character.velocity + world_up * std::min(character.jump + climb_speed(character), max_body_speed);
}

/// Whether a character that starts a step on the ground at this velocity stays there.
bool keeps_to_ground(const Character& character, Vec3 velocity, Vec3 gravity) {
  return velocity.y <= 0 && gravity.y * character.gravity_scale <= 0;
}

Vec3 walk_move_of(const Character& character, float duration) {
  return clamp_length(horizontal(character.walk), max_body_speed) * duration;
}

/// Whether the difference between two positions may be due to the tolerance of the casts alone.
bool is_within_tolerance(Vec3 start, Vec3 end) {
  return length(end - start) < 0.1F * skin_width + 4e-7F * length(start);
}

/// The two ways to spend a step. Each returns the ground that the character ends on.
struct Locomotion {
  Character& character;
  CharacterMover& mover;
  Vec3 walk_move;
  float duration;

  /// The velocity at which the character keeps up with the ground. With a parent to carry it, that is 0.
  Vec3 frame;

  [[nodiscard]] std::optional<GroundHit> walk(const Platform& platform, Vec3 carry) const {
    mover.advance(carry, Vec3(0), frame, platform.proxy->entity);
    mover.resolve_penetration(character.walk, platform.proxy->entity);
    const Vec3 move = walk_move + horizontal(character.velocity - frame) * duration;
    return mover.walk_on_ground(move, character.foothold.y + platform.displacement.y);
  }

  [[nodiscard]] std::optional<GroundHit> fly(Vec3 gravity) const {
    const Vec3 gravity_change = gravity * (character.gravity_scale * duration);
    const Vec3 velocity = frame + clamp_length(character.velocity - frame, max_body_speed);
    const CharacterMover::Slide slide =
        mover.advance((velocity + gravity_change / 2.0F) * duration, velocity + gravity_change, frame);
    character.velocity = slide.velocity;
    mover.resolve_penetration(character.walk, {});
    for (const CharacterMover::CrushPlane& crush : mover.crushes()) {
      if (crush.overlaps)
        character.velocity -= crush.normal * std::min(dot(character.velocity - frame, crush.normal), 0.0F);
    }
    if (slide.landing) return mover.walk_on_ground(walk_move, slide.landing->y);
    mover.walk_along_ground(walk_move);
    return character.velocity.y <= frame.y ? mover.snap_to_ground(2 * skin_width) : std::nullopt;
  }
};

}  // namespace

Vec3 move_character(Obstacles& obstacles, const Lookup<const RigidBody>& bodies, const GroundLoads& loads, Vec3 gravity,
                    Character& character, CharacterMover::Storage& storage, std::vector<CharacterPush>& pushes) {
  const Proxy& proxy = obstacles.character();
  THRONG_ASSERT(proxy.motion_type == MotionType::character && proxy.shape.piece_count() == 1);
  THRONG_ASSERT(is_bounded(character.walk) && is_bounded(character.velocity));
  const float duration = obstacles.duration();
  const Vec3 start = proxy.shape.pose.position;
  const Vec3 walk_move = walk_move_of(character, duration);
  obstacles.gather(proxy.bounds.expanded(length(walk_move)));

  std::optional<Platform> platform = find_platform(character, obstacles);
  if (platform) {
    limit_carry(*platform, character, proxy.ground_velocity, loads, duration);
    character.ground_velocity = platform->velocity;
  } else {
    // A character that has just lost its ground, as by a teleport, leaves that ground's motion behind.
    character.ground_velocity = character.is_grounded() ? Vec3(0) : proxy.ground_velocity;
    follow_ground_below(character, obstacles);
  }
  const Vec3 frame = proxy.has_parent ? Vec3(0) : character.ground_velocity;
  const Vec3 carry = platform && !proxy.has_parent ? platform->displacement : Vec3(0);

  if (platform) character.velocity = takeoff_velocity(character);
  const bool walks = platform && keeps_to_ground(character, character.velocity, gravity);
  if (platform) character.velocity += frame;
  CharacterMover mover(character, obstacles, storage);
  const Locomotion locomotion{character, mover, walk_move, duration, frame};
  const std::optional<GroundHit> ground = walks ? locomotion.walk(*platform, carry) : locomotion.fly(gravity);

  character.jump = 0;
  character.ground = {};
  solver_state_of(character).foothold_in_ground = Vec3(0);
  solver_state_of(character).has_footing = false;
  if (ground) {
    const Vec3 flight = horizontal(character.velocity);
    stand_on(*ground, character, obstacles);
    const bool is_new_ground = !platform || platform->proxy != ground->proxy;
    if (is_new_ground) character.ground_velocity = obstacles.motion_of(*ground->proxy, mover.position()).velocity;

    // A landing ends its fall, and so does not strike the ground.
    const float rise = is_new_ground ? character.ground_velocity.y : proxy.ground_velocity.y;
    const Vec3 velocity = walks || proxy.has_parent ? proxy.ground_velocity : flight + world_up * rise;
    if (ground->proxy->motion_type == MotionType::dynamic)
      load_ground(*ground->proxy, character, velocity, loads, pushes);
  }
  push_bodies(mover.walls(), character, bodies, duration, pushes);

  // The casts' tolerance must not move a character that stands still, or nothing could sleep against it.
  const bool stands_still =
      walks && ground && walk_move == Vec3(0) && carry == Vec3(0) && is_within_tolerance(start, mover.position());
  return stands_still ? start : mover.position();
}

// It works in the frame of the ground, in which it takes every obstacle to stand still.
Vec3 predict_move(Obstacles& obstacles, Vec3 gravity, const Character& character, CharacterMover::Storage& storage) {
  if (!is_bounded(character.walk) || !is_bounded(character.velocity) || std::isnan(character.jump)) return Vec3(0);
  const Proxy& proxy = obstacles.character();
  const float duration = obstacles.duration();
  const Vec3 frame = proxy.has_parent ? Vec3(0) : proxy.ground_velocity;
  const std::optional<Platform> platform = find_platform(character, obstacles);

  // Ground that a system moves is at its final pose already.
  const Vec3 lead = platform && !proxy.has_parent ? platform->displacement : Vec3(0);
  storage.crushes.clear();
  CharacterMover mover(character, obstacles, storage);
  mover.shift(lead);
  const Vec3 start = mover.position();
  const Vec3 walk_move = walk_move_of(character, duration);

  // On a client, a character can stand on ground that the server could not name.
  const bool stands = platform || (!character.ground && character.is_grounded());
  const Vec3 velocity = clamp_length(stands ? takeoff_velocity(character) : character.velocity - frame, max_body_speed);
  if (stands && keeps_to_ground(character, velocity, gravity)) {
    const Vec3 move = walk_move + horizontal(velocity) * duration;
    if (move != Vec3(0)) mover.walk_on_ground(move, character.foothold.y + lead.y);
  } else {
    mover.slide((velocity + gravity * (character.gravity_scale * duration / 2)) * duration);
    mover.walk_along_ground(walk_move);
  }
  const Vec3 carry = lead != Vec3(0) ? lead : frame * duration;
  return is_within_tolerance(start, mover.position()) ? carry : carry + (mover.position() - start);
}

}  // namespace throng::detail::physics
