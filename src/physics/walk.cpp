#include "physics/walk.hpp"

#include <throng/core/trig.hpp>

#include "physics/search.hpp"
#include "physics/stamp.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

constexpr Vec3 up(0, 1, 0);

Vec3 level(Vec3 v) { return {v.x, 0, v.z}; }

/// A capsule that moves by sweeps.
class Walker {
 public:
  Walker(const ProxyTable& table, const ColliderLookups& lookups, const Proxy& proxy, const Character& character,
         Spare& spare)
      : position(proxy.form.pose.position),
        table_(table),
        lookups_(lookups),
        proxy_(proxy),
        spare_(spare),
        least_rise_(trig::cos(character.max_slope) - 1e-4F),
        step_height_(character.step_height) {}

  Vec3 position;

  /// The steep things that it has walked into.
  std::vector<ProxyStrike> walls;

  /// The height of level ground that it would stand on.
  [[nodiscard]] float feet() const { return position.y - (proxy_.form.pose.position.y - proxy_.bounds.min.y) - skin; }

  /// Moves out of whatever has come too near. `pace` is where it wants to go.
  void make_room(Vec3 pace) {
    std::vector<Patch> patches;
    for (int round = 0; round < 4; ++round) {
      const Vec3 before = position;
      for_proxies_in(table_, form().bounds().expanded(skin), spare_, [&](const Proxy& other) {
        if (!is_solid(other)) return;
        patches.clear();
        add_patches(other.form, form(), into(other.form.pose, form().pose), skin, spare_, patches);
        if (patches.empty()) return;
        const Patch deepest = std::ranges::min(patches, {}, [](const Patch& patch) { return patch.points[0].gap; });
        give_way(other, other.form.pose.transform_direction(deepest.normal), deepest.points[0].gap, pace);
      });
      if (position == before) return;
    }
  }

  /// Moves until it strikes something.
  std::optional<ProxyStrike> advance(Vec3& move, Entity ignored = {}) {
    const float distance = length(move);
    if (distance < 1e-6F) return std::nullopt;
    FirstStrike first(1 + 3 * skin / distance);
    sweep_through(
        table_, table_.layers(), {form().piece(0), move, true},
        [&](const Proxy& other) { return is_solid(other) && other.entity != ignored; }, spare_, first);
    const std::optional<ProxyStrike>& strike = first.result();
    const float share =
        strike ? std::clamp(strike->time - skin / std::max(-dot(move, strike->normal), 1e-9F), 0.0F, 1.0F) : 1;
    position += move * share;
    move *= 1 - share;
    return share < 1 ? strike : std::nullopt;
  }

  /// Moves, and slides along what it strikes. Returns `velocity` without the parts that those stop.
  Vec3 slide(Vec3 move, Vec3 velocity, Entity ignored = {}) {
    Vec3 last_normal(0);
    for (int round = 0; round < 4; ++round) {
      const std::optional<ProxyStrike> strike = advance(move, ignored);
      if (!strike) break;
      if (move.y < 0 && footing_of(*strike)) return level(velocity);
      move = deflected(move, strike->normal, last_normal);
      velocity = deflected(velocity, strike->normal, last_normal);
      last_normal = strike->normal;
    }
    return velocity;
  }

  /// Keeps its pace up the slopes that it can stand on, and takes steeper ones for upright walls.
  void stride(Vec3 move) {
    Vec3 last_wall(0);
    for (int round = 0; round < 5; ++round) {
      const std::optional<ProxyStrike> strike = advance(move);
      if (!strike) break;
      if (strike->normal.y >= least_rise_ && strike->normal.y > 0) {
        move.y = -dot(level(move), strike->normal) / strike->normal.y;
        continue;
      }
      walls.push_back(*strike);
      const Vec3 wall = unit_or(level(strike->normal), unit_or(-level(move), up));
      move = deflected(level(move), wall, last_wall);
      last_wall = wall;
    }
  }

  /// As `stride`, but where a wall stops it, it tries going up, ahead and down. It stands at `height`.
  void stride_or_step(Vec3 move, float height) {
    const Vec3 start = position;
    stride(move);
    if (walls.empty() || step_height_ == 0) return;
    Vec3 best = position;
    std::vector<ProxyStrike> best_walls = walls;
    const ProxyStrike wall = walls[0];

    // However slowly it walks, it must get past its skin to come down on the ledge.
    const Vec3 inward = unit_or(-level(wall.normal), Vec3(0));
    const float nudge = wall.point.y > height + skin ? std::max(3 * skin - dot(move, inward), 0.0F) : 0;

    // Under a low lintel, it must rise no more than the ledge needs.
    const float needed = wall.point.y - feet() + skin;
    for (const float rise : {step_height_, needed}) {
      position = start;
      walls.clear();
      if (step_up(rise, move + inward * nudge, height + step_height_) &&
          dot(position - best, move) > 1e-3F * length_squared(move)) {
        best = position;
        best_walls = walls;
      }
      if (walls.empty() || needed >= step_height_) break;
    }
    position = best;
    walls = best_walls;
  }

  /// Comes down on ground within a depth, or else stays. The normal is that of the ground.
  std::optional<ProxyStrike> land(float depth) {
    const Vec3 start = position;
    Vec3 drop = -up * depth;
    std::optional<ProxyStrike> ground = advance(drop);
    std::optional<Vec3> normal = ground ? footing_of(*ground) : std::nullopt;
    if (ground && !normal) normal = footing_in_trough(*ground);
    if (!normal) {
      position = start;
      return std::nullopt;
    }
    ground->normal = *normal;
    return ground;
  }

 private:
  [[nodiscard]] Form form() const {
    Form moved = proxy_.form;
    moved.pose.position = position;
    return moved;
  }

  [[nodiscard]] bool is_solid(const Proxy& other) const {
    return &other != &proxy_ && !other.is_trigger && proxy_.meets(other) && !other.is_part_of(proxy_, lookups_);
  }

  void give_way(const Proxy& other, Vec3 normal, float gap, Vec3 pace) {
    // The solver moves a dynamic body out. Only what it stands on, or would go right through, moves the character.
    const bool is_in_the_way = gap < 0.2F * skin && dot(pace - up, normal) < -0.05F;
    if (other.role == Role::dynamic && other.entity != proxy_.ground && !is_in_the_way) return;

    // Two characters each give way by half. On the same spot, they must not choose the same way.
    if (other.role == Role::character && gap < 0 && length(level(position - other.form.pose.position)) < 1e-5F) {
      const auto [lower, higher] = std::minmax(proxy_.entity, other.entity);
      const auto angle = static_cast<float>(Stamp::of(lower, higher) % 1024);
      normal = Vec3(trig::cos(angle), 0, trig::sin(angle)) * (lower == other.entity ? 1.0F : -1.0F);
    }
    const float depth = (skin - gap) * (other.role == Role::character ? 0.5F : 1);
    if (depth > 0.1F * skin) slide(normal * depth, Vec3(0), other.entity);
  }

  /// Tries going up by `rise`, ahead and down again, to ground that is no higher than `highest`.
  bool step_up(float rise, Vec3 move, float highest) {
    const float start = position.y;
    Vec3 lift = up * rise;
    advance(lift);
    stride(move);
    const std::optional<ProxyStrike> ground = land(position.y - start + skin);
    return ground && ground->point.y <= highest + 1e-3F;
  }

  /// The normal of a trough between what it has come down on and another slope, if it could stand on that.
  std::optional<Vec3> footing_in_trough(const ProxyStrike& strike) {
    const Vec3 start = position;
    Vec3 slip = unit_or(deflected(-up, strike.normal, Vec3(0)), Vec3(0)) * skin;
    const std::optional<ProxyStrike> facing = advance(slip);
    position = start;
    if (!facing || dot(level(strike.normal), level(facing->normal)) >= 0) return std::nullopt;
    const Vec3 crease = unit_or(cross(strike.normal, facing->normal), up);
    const Vec3 normal = unit_or(up - crease * crease.y, Vec3(0));
    return normal.y >= least_rise_ ? std::optional(normal) : std::nullopt;
  }

  /// Along a plane, or along its crease with the last one.
  static Vec3 deflected(Vec3 v, Vec3 normal, Vec3 last_normal) {
    const Vec3 along = v - normal * std::min(dot(v, normal), 0.0F);
    if (dot(along, last_normal) >= -1e-4F * length(along)) return along;
    const Vec3 crease = unit_or(cross(normal, last_normal), Vec3(0));
    return crease * dot(v, crease);
  }

  /// The normal of the ground, if it can stand there. On a ledge's rim, that is the normal of the top.
  [[nodiscard]] std::optional<Vec3> footing_of(const ProxyStrike& strike) const {
    if (strike.normal.y <= 0.05F) return std::nullopt;
    if (strike.normal.y >= least_rise_) return strike.normal;
    const Vec3 above = strike.point - glm::normalize(level(strike.normal)) * skin + up * (3 * skin);
    const std::optional<Strike> top = ray_at(strike.proxy->form, {above, -up}, 6 * skin);
    return top && !top->is_inside && top->normal.y >= least_rise_ ? std::optional(top->normal) : std::nullopt;
  }

  const ProxyTable& table_;
  const ColliderLookups& lookups_;
  const Proxy& proxy_;
  Spare& spare_;

  /// The least y of a normal that it can stand on.
  float least_rise_;
  float step_height_;
};

/// Brings the bodies that it walks into up to its pace, as far as its strength goes.
void add_shoves(std::span<const ProxyStrike> walls, const Character& character, const Lookup<const RigidBody>& bodies,
                float duration, std::vector<Shove>& shoves) {
  for (auto wall = walls.begin(); wall != walls.end(); ++wall) {
    const Proxy& body = *wall->proxy;
    if (body.role != Role::dynamic || body.entity == character.ground ||
        std::ranges::find(walls.begin(), wall, &body, &ProxyStrike::proxy) != wall)
      continue;
    const Vec3 direction = unit_or(-level(wall->normal), Vec3(0));
    const float lag = dot(character.walk - bodies.get(body.entity).velocity, direction);
    if (lag > 0)
      shoves.push_back(
          {body.entity, direction * std::min(lag * body.mass, character.strength * duration), Vec3(0), Vec3(0)});
  }
}

void stand_on(const ProxyStrike& ground, Character& character, const StepRules& rules, std::vector<Shove>& shoves) {
  const Proxy& proxy = *ground.proxy;
  character.velocity = Vec3(0);
  character.ground = proxy.entity;
  character.ground_normal = ground.normal;
  character.foothold = ground.point;
  character.foothold_in_ground = into(proxy.form.pose, ground.point);
  if (proxy.role != Role::dynamic) return;

  // Far more than a body's own weight would squeeze it out from under.
  const Vec3 weight = rules.gravity * character.gravity_scale * std::min(character.mass, 10 * proxy.mass);
  shoves.push_back({proxy.entity, Vec3(0), weight, ground.point - proxy.form.pose.position});
}

/// The rate at which its walk takes it uphill.
float climb_of(const Character& character) {
  const Vec3 normal = character.ground_normal;
  return is_tame(normal) ? std::max(-dot(level(character.walk), normal), 0.0F) / std::max(normal.y, 0.25F) : 0;
}

/// How far the ground has carried its foothold since the last step. None if the ground is gone, or if either has leapt
/// away.
std::optional<Vec3> carried_by_ground(const ProxyTable& table, const Proxy& proxy, const Character& character,
                                      float duration) {
  constexpr float fastest_ground = 100;
  const Proxy* ground = table.find(character.ground);
  if (ground == nullptr || length(character.foothold - proxy.form.pose.position) > proxy.reach + 10 * skin)
    return std::nullopt;
  if (into(ground->form.pose, character.foothold) == character.foothold_in_ground) return Vec3(0);
  const Vec3 move = ground->form.pose.transform_point(character.foothold_in_ground) - character.foothold;
  return length(move) <= fastest_ground * duration ? std::optional(move) : std::nullopt;
}

}  // namespace

Vec3 walk(const ProxyTable& table, const ColliderLookups& lookups, const StepRules& rules, const Proxy& proxy,
          Character& character, Spare& spare, std::vector<Shove>& shoves) {
  const float duration = rules.duration;
  Walker walker(table, lookups, proxy, character, spare);
  const std::optional<Vec3> carried = carried_by_ground(table, proxy, character, duration);
  if (carried) walker.slide(*carried, Vec3(0), character.ground);
  walker.make_room(level(character.walk));

  if (carried && character.jump > 0)
    character.velocity.y += std::min(character.jump + climb_of(character), max_body_speed);
  character.jump = 0;
  character.ground = {};
  const Vec3 stride = at_most(level(character.walk), max_body_speed) * duration;
  std::optional<ProxyStrike> ground;
  if (carried && character.velocity.y <= 0) {
    const float feet = walker.feet();
    const Vec3 move = stride + level(character.velocity) * duration;
    walker.stride_or_step(move, std::clamp(character.foothold.y + carried->y, feet, feet + skin + proxy.thickness));
    ground = walker.land(character.step_height + 2 * skin +
                         length(move) * std::min(trig::tan(character.max_slope - 1e-3F), 4.0F));
    character.velocity += *carried / duration;
  } else {
    if (carried) character.velocity += *carried / duration;
    const Vec3 gain = rules.gravity * (character.gravity_scale * duration);
    const Vec3 velocity = at_most(character.velocity, max_body_speed);
    walker.stride(stride);
    character.velocity = walker.slide((velocity + gain / 2.0F) * duration, velocity + gain);
    if (character.velocity.y <= 0) ground = walker.land(2 * skin);
  }
  if (ground) stand_on(*ground, character, rules, shoves);
  add_shoves(walker.walls, character, lookups.bodies, duration, shoves);
  return walker.position;
}

}  // namespace throng::detail::physics
