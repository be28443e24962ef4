// Each function moves the capsule, and keeps it a skin width from every obstacle.
#include "physics/character/character_mover.hpp"

#include <throng/core/trig.hpp>

#include "physics/checksum.hpp"
#include "physics/narrow_phase/collide_shapes.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace throng::detail::physics {
namespace {

/// An obstacle crushes the capsule if that cannot get closer than this to being clear of it, in metres.
constexpr float min_crush_depth = 2 * skin_width;

/// Removes the part of `v` that goes into a plane. If the result goes into the last plane, it follows their crease
/// instead.
Vec3 clip_to_planes(Vec3 v, Vec3 normal, Vec3 last_normal) {
  const Vec3 along = v - normal * std::min(dot(v, normal), 0.0F);
  if (dot(along, last_normal) >= -1e-4F * length(along)) return along;
  const Vec3 crease = normalize_or(cross(normal, last_normal), Vec3(0));
  return crease * dot(v, crease);
}

/// Returns a velocity from which two moving planes both seem to stand still. If they are almost parallel, it is that
/// of the first.
Vec3 velocity_of_crease(Vec3 normal, Vec3 velocity, Vec3 last_normal, Vec3 last_velocity) {
  const Vec3 across = last_normal - normal * dot(normal, last_normal);
  const float squared = length_squared(across);
  return squared > 0.05F ? velocity + across * (dot(last_velocity - velocity, last_normal) / squared) : velocity;
}

/// Whether a collider moves a character out of its way, and never the reverse.
bool is_unyielding(const Proxy& proxy) {
  return proxy.motion_type == MotionType::fixed || proxy.motion_type == MotionType::kinematic;
}

}  // namespace

CharacterMover::CharacterMover(const Character& character, Obstacles& obstacles, Storage& storage)
    : obstacles_(obstacles),
      storage_(storage),
      footing_(character, obstacles),
      capsule_(obstacles.character().shape.piece(0)),
      centre_height_(capsule_.pose.position.y - obstacles.character().bounds.min.y + skin_width),
      step_height_(character.step_height) {
  storage.walls.clear();
}

Vec3 CharacterMover::velocity_of(const Proxy& other) const {
  if (time_left_ == 0) return Vec3(0);
  return is_unyielding(other) && other.entity != ground_ ? obstacles_.motion_of(other, position()).velocity
                                                         : ground_velocity_;
}

std::optional<CharacterMover::MovingHit> CharacterMover::first_hit(Vec3 move, Entity ignored) const {
  // A cast goes on a little past its end, to find what would be within the skin there.
  constexpr float overshoot = 3 * skin_width;
  const Box bounds = capsule_.bounds().expanded(overshoot);
  std::optional<MovingHit> first;
  for (const Proxy* other : obstacles_.near(swept(bounds, move))) {
    if (other->entity == ignored) continue;

    // The obstacle is at its final pose, so the capsule is moved ahead by as much as the obstacle still has to go.
    const Vec3 velocity = velocity_of(*other);
    const Vec3 lead = velocity * time_left_;
    ShapeCast cast{capsule_, move - lead, true};
    cast.piece.pose.position += lead;
    const float distance = length(cast.direction);
    if (distance < 1e-6F ||
        !obstacles_.may_overlap(*other, swept({bounds.min + lead, bounds.max + lead}, cast.direction)))
      continue;
    const float limit = std::min(1 + overshoot / distance, first ? first->time : infinity);
    const std::optional<CastHit> hit = cast_shape(obstacles_.shape_of(*other), cast, limit, obstacles_.scratch());
    if (!hit || (first && hit->time >= first->time)) continue;

    // The far side of a pusher would pull the capsule along as it withdraws.
    const CrushPlane* crush = find_crush(*other);
    if (crush == nullptr || dot(hit->normal, crush->normal) > -0.5F) first = {{*hit, other}, velocity};
  }
  return first;
}

std::optional<CharacterMover::MovingHit> CharacterMover::move_until_hit(Vec3& move, Entity ignored) {
  const std::optional<MovingHit> hit = first_hit(move, ignored);
  float fraction = 1;
  if (hit) {
    const float approach = std::max(dot(hit->velocity * time_left_ - move, hit->normal), 1e-9F);
    fraction = std::clamp(hit->time - skin_width / approach, 0.0F, 1.0F);
  }
  capsule_.pose.position += move * fraction;
  move *= 1 - fraction;
  time_left_ *= 1 - fraction;
  return fraction < 1 ? hit : std::nullopt;
}

CharacterMover::Slide CharacterMover::collide_and_slide(Vec3 move, Vec3 velocity, Entity ignored) {
  Slide slide{velocity, std::nullopt};
  Vec3 last_normal(0);
  Vec3 frame(0);
  std::array<CrushPlane, 4> pushers{};
  for (CrushPlane& pusher : pushers) {
    const std::optional<MovingHit> hit = move_until_hit(move, ignored);
    if (!hit) return slide;
    if (hit->velocity != Vec3(0)) pusher = {hit->proxy, hit->normal, position() + hit->velocity * time_left_};
    frame = velocity_of_crease(hit->normal, hit->velocity, last_normal, frame);
    if (move.y < hit->velocity.y * time_left_ && footing_.ground_normal_at(*hit)) {
      move = frame * time_left_;
      slide = {frame + horizontal(slide.velocity - frame), hit->point};
    } else {
      move = frame * time_left_ + clip_to_planes(move - frame * time_left_, hit->normal, last_normal);
      slide.velocity = frame + clip_to_planes(slide.velocity - frame, hit->normal, last_normal);
    }
    last_normal = hit->normal;
  }

  // It is wedged in, so it goes where the obstacles go. Any that it cannot keep ahead of may end up far inside it.
  move = frame * time_left_;
  move_until_hit(move, ignored);
  for (const CrushPlane& plane : pushers) {
    if (plane.pusher != nullptr && is_unyielding(*plane.pusher) && find_crush(*plane.pusher) == nullptr &&
        plane.depth_of(position()) > min_crush_depth)
      storage_.crushes.push_back(plane);
  }
  return slide;
}

CharacterMover::Slide CharacterMover::advance(Vec3 move, Vec3 velocity, Vec3 ground_velocity, Entity ground) {
  // A parent has already carried it through the step.
  time_left_ = obstacles_.character().has_parent ? 0 : obstacles_.duration();
  ground_ = ground;
  ground_velocity_ = ground_velocity;
  const Slide slide = collide_and_slide(move, velocity);
  time_left_ = 0;
  return slide;
}

void CharacterMover::find_overlaps() {
  const TransformedShape& shape = obstacles_.character().shape;
  const Box bounds = capsule_.bounds().expanded(skin_width);
  storage_.overlaps.clear();
  for (const Proxy* other : obstacles_.near(bounds)) {
    if (!obstacles_.may_overlap(*other, bounds)) continue;
    const TransformedShape obstacle = obstacles_.shape_of(*other);
    storage_.manifolds.clear();

    // A tenth of the skin is slack, so that what the casts have stopped at is left alone.
    collide_shapes(obstacle, shape, to_local(obstacle.pose, capsule_.pose), 0.9F * skin_width, obstacles_.scratch(),
                   storage_.manifolds);
    if (storage_.manifolds.empty()) continue;
    if (const CrushPlane* crush = find_crush(*other)) {
      const float depth = crush->depth_of(position());
      if (depth > min_crush_depth) {
        storage_.overlaps.push_back({other, crush->normal, skin_width - depth});
        continue;
      }
    }
    const ReducedManifold& deepest = *std::ranges::min_element(
        storage_.manifolds, {}, [](const ReducedManifold& each) { return each.points[0].gap; });
    storage_.overlaps.push_back({other, obstacle.pose.transform_direction(deepest.normal), deepest.points[0].gap});
  }
  std::ranges::sort(storage_.overlaps, {},
                    [](const Overlap& each) { return std::pair(each.separation, each.proxy->entity); });
}

void CharacterMover::resolve_penetration(Vec3 walk, Entity ground) {
  Vec3 start(0);
  for (int iteration = 0; iteration < 4; ++iteration) {
    start = position();
    find_overlaps();
    for (Overlap overlap : storage_.overlaps) {
      overlap.separation += dot(position() - start, overlap.normal);

      // The solver pushes dynamic bodies out of the character. Such a body moves the character only if it is the
      // ground, or if the character would otherwise pass through it.
      const bool is_in_the_way =
          overlap.separation < 0.2F * skin_width && dot(horizontal(walk) - world_up, overlap.normal) < -0.05F;
      if (overlap.proxy->motion_type != MotionType::dynamic || overlap.proxy->entity == ground || is_in_the_way)
        push_out_of(overlap);
    }
    if (position() == start) break;
  }
  update_crushes(start);
}

const CharacterMover::CrushPlane* CharacterMover::find_crush(const Proxy& pusher) const {
  const auto found = std::ranges::find(storage_.crushes, &pusher, &CrushPlane::pusher);
  return found != storage_.crushes.end() ? &*found : nullptr;
}

bool CharacterMover::has_passed_through(const CrushPlane& crush) const {
  // A lift that has gone on through the ceiling has dropped the capsule.
  const float depth = crush.depth_of(position());
  return crush.normal.y < 0.5F && depth > min_crush_depth &&
         std::ranges::find(storage_.overlaps, crush.pusher, &Overlap::proxy) == storage_.overlaps.end() &&
         cast_shape(crush.pusher->shape, {capsule_, crush.normal, true}, depth, obstacles_.scratch());
}

void CharacterMover::update_crushes(Vec3 found_at) {
  std::erase_if(storage_.crushes, [&](const CrushPlane& crush) { return !has_passed_through(crush); });
  for (CrushPlane& crush : storage_.crushes) crush.overlaps = false;
  for (const Overlap& overlap : storage_.overlaps) {
    const float depth = skin_width - overlap.separation - dot(position() - found_at, overlap.normal);
    if (depth > min_crush_depth && is_unyielding(*overlap.proxy))
      storage_.crushes.push_back({overlap.proxy, overlap.normal, position() + overlap.normal * depth});
  }
}

void CharacterMover::push_out_of(const Overlap& overlap) {
  const Proxy& other = *overlap.proxy;
  const bool is_character = other.motion_type == MotionType::character;

  // Two characters each move by half of the overlap. On the very same spot, they take opposite directions from a hash.
  Vec3 normal = overlap.normal;
  const Vec3 apart = position() - obstacles_.shape_of(other).pose.position;
  if (is_character && overlap.separation < 0 && length(horizontal(apart)) < 1e-5F &&
      std::abs(apart.y) < centre_height_) {
    const auto [lower, higher] = std::minmax(obstacles_.character().entity, other.entity);
    const auto angle = static_cast<float>(Checksum::of(lower, higher) % 1024);
    normal = Vec3(trig::cos(angle), 0, trig::sin(angle)) * (lower == other.entity ? 1.0F : -1.0F);
  }
  const float depth = (skin_width - overlap.separation) * (is_character ? 0.5F : 1);
  if (depth <= 0.1F * skin_width) return;

  // A cast ignores what it overlaps from the start, so that would not keep a pusher from driving the capsule through.
  Vec3 move = normal * depth;
  if (other.motion_type == MotionType::kinematic || find_crush(other) != nullptr) {
    Vec3 last_normal(0);
    for (const Overlap& each : storage_.overlaps) {
      if (each.proxy != &other && is_unyielding(*each.proxy) && dot(move, each.normal) < 0)
        move = clip_to_planes(move, each.normal, std::exchange(last_normal, each.normal));
    }
  }
  collide_and_slide(move, Vec3(0), other.entity);
}

void CharacterMover::walk_along_ground(Vec3 move) {
  Vec3 last_wall(0);
  for (int iteration = 0; iteration < 5 && move != Vec3(0); ++iteration) {
    const std::optional<MovingHit> hit = move_until_hit(move);
    if (!hit) break;
    if (footing_.is_walkable(hit->normal) && footing_.ground_normal_at(*hit)) {
      move.y = -dot(horizontal(move), hit->normal) / hit->normal.y;
      continue;
    }
    storage_.walls.push_back(static_cast<const ProxyHit&>(*hit));
    const Vec3 wall = normalize_or(horizontal(hit->normal), normalize_or(-horizontal(move), world_up));
    move = clip_to_planes(horizontal(move), wall, last_wall);
    last_wall = wall;
  }
}

std::optional<GroundHit> CharacterMover::walk_on_ground(Vec3 move, float foothold_height) {
  walk_or_step_up(move, std::clamp(foothold_height, feet(), feet() + skin_width + capsule_.radius));
  return snap_to_ground(step_height_ + 2 * skin_width + footing_.fall_over(length(move)));
}

void CharacterMover::walk_or_step_up(Vec3 move, float height) {
  std::vector<ProxyHit>& walls = storage_.walls;
  const Vec3 start = position();
  walk_along_ground(move);
  if (walls.empty() || step_height_ == 0) return;
  Vec3 best = position();
  storage_.best_walls = walls;
  const ProxyHit wall = walls[0];

  // However slowly it walks, it must advance by more than its skin width to come down on the ledge.
  const Vec3 inward = normalize_or(-horizontal(wall.normal), Vec3(0));
  const float nudge = wall.point.y > height + skin_width ? std::max(3 * skin_width - dot(move, inward), 0.0F) : 0;

  // Under a low ceiling the full step height does not fit, so also try rising just as far as the ledge needs.
  const float needed = wall.point.y - feet() + skin_width;
  for (const float rise : {step_height_, needed}) {
    capsule_.pose.position = start;
    walls.clear();
    if (step_up(rise, move + inward * nudge, height, wall) &&
        dot(position() - best, move) > 1e-3F * length_squared(move)) {
      best = position();
      storage_.best_walls = walls;
    }
    if (walls.empty() || needed >= step_height_) break;
  }
  capsule_.pose.position = best;
  walls = storage_.best_walls;
}

bool CharacterMover::step_up(float rise, Vec3 move, float height, const ProxyHit& wall) {
  const float start = position().y;
  Vec3 lift = world_up * rise;
  move_until_hit(lift);
  walk_along_ground(move);
  const std::optional<GroundHit> ground = snap_to_ground(position().y - start + skin_width);
  if (!ground) return false;
  const float step = ground->point.y - height;
  return step <= skin_width || (step <= step_height_ + 1e-3F && footing_.allows_step(*ground, wall));
}

std::optional<GroundHit> CharacterMover::snap_to_ground(float depth) {
  const Vec3 start = position();
  Vec3 drop = -world_up * depth;
  if (const std::optional<MovingHit> hit = move_until_hit(drop)) {
    std::optional<Vec3> normal = footing_.ground_normal_at(*hit);
    if (!normal) normal = ground_normal_in_crease(*hit);
    if (normal) return GroundHit{*hit, *normal};
  }
  capsule_.pose.position = start;
  return std::nullopt;
}

std::optional<Vec3> CharacterMover::ground_normal_in_crease(const ProxyHit& hit) {
  const Vec3 start = position();
  Vec3 probe = normalize_or(clip_to_planes(-world_up, hit.normal, Vec3(0)), Vec3(0)) * skin_width;
  const std::optional<MovingHit> opposite = move_until_hit(probe);
  capsule_.pose.position = start;
  if (!opposite || dot(horizontal(hit.normal), horizontal(opposite->normal)) >= 0) return std::nullopt;
  const Vec3 crease = normalize_or(cross(hit.normal, opposite->normal), world_up);
  const Vec3 normal = normalize_or(world_up - crease * crease.y, Vec3(0));
  return footing_.is_walkable(normal) ? std::optional(normal) : std::nullopt;
}

}  // namespace throng::detail::physics
