// Clamping one pair changes the paths of its bodies, which may then hit something else. So the sweeps run in rounds:
// each finds impacts in parallel and clamps them in the order of their times, and the next sweeps what that changed.
#include "physics/continuous/continuous_collision.hpp"

#include "core/internal/assert.hpp"
#include "physics/continuous/static_sweep.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <tuple>

namespace throng::detail::physics {
namespace {

constexpr int max_rounds = 8;

/// Whether a body takes a smaller one along at its own speed, without losing any of the step.
bool carries(const Proxy& larger, const Proxy& smaller) { return larger.mass > 4 * smaller.mass; }

/// A quick test on a rough figure for how far any point of a body moves, which spares most bodies their `Path`.
bool is_plainly_slow(const Proxy& proxy, float travel) { return travel <= 0.5F * safe_travel(proxy); }

/// Returns the translation of the typical body, as the median of a sample. The search for fast bodies works in the
/// frame that moves so, in which bodies that fall or travel together are slow. No result depends on it.
Vec3 typical_translation(const CollisionContext& context, std::span<const BodyState> end_states) {
  std::array<Vec3, 15> sample;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const std::size_t body = i * end_states.size() / sample.size();
    sample[i] = end_states[body].pose.position - context.table[context.bodies[body].slot].shape.pose.position;
  }
  Vec3 median(0);
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::nth_element(sample, sample.begin() + sample.size() / 2, {}, [&](Vec3 each) { return each[axis]; });
    median[axis] = sample[sample.size() / 2][axis];
  }
  return median;
}

/// Takes back the speed that a body gained from gravity and forces on the part of its path that it has lost.
/// Otherwise a bouncing ball would climb a little higher each time.
void restore_energy(const SolverBody& body, Vec3 old_translation, Vec3 shift, float duration, BodyState& end_state) {
  const Vec3 down = normalize_or(body.acceleration, Vec3(0));
  const float gain =
      std::clamp(dot(end_state.velocity - body.velocity, down), 0.0F, length(body.acceleration) * duration);
  const float speed = dot(old_translation, down) / duration + gain / 2;
  const float squared = std::max(square(speed) + 2 * gain / duration * dot(shift, down), 0.0F);
  end_state.velocity += down * std::clamp(std::copysign(std::sqrt(squared), speed) - speed, -gain, 0.0F);
}

std::optional<Impact> find_collision(const CollisionContext& context, const Path& obstacle, const Path& moving,
                                     Scratch& scratch) {
  if (!may_tunnel(obstacle, moving) || !should_collide(context, obstacle.proxy(), moving.proxy())) return std::nullopt;
  return find_impact(obstacle, moving, true, scratch);
}

}  // namespace

/// The work of one step.
class ContinuousCollision::Pass {
 public:
  Pass(ContinuousCollision& memory, Scheduler& scheduler, const CollisionContext& context,
       std::span<BodyState> end_states)
      : memory_(memory),
        scheduler_(scheduler),
        context_(context),
        end_states_(end_states),
        statuses_(memory.statuses_),
        frame_(typical_translation(context, end_states)) {}

  void run() {
    find_fast_bodies();
    for (int round = 0; round < max_rounds && !memory_.pending_.empty(); ++round) {
      find_impacts();
      for (const std::uint32_t body : memory_.pending_) statuses_[body].is_pending = false;
      memory_.pending_.clear();
      for (const PairImpact& impact : memory_.impacts_) clamp(impact);
      for_each_pending("sweep clamped bodies",
                       [&](std::uint32_t body, Scratch& scratch) { sweep_static(body, scratch); });
    }
  }

 private:
  [[nodiscard]] const Proxy& proxy_of(std::uint32_t body) const { return context_.table[context_.bodies[body].slot]; }
  [[nodiscard]] Party party_of(std::uint32_t body) const { return {context_.bodies[body].slot, body}; }
  [[nodiscard]] Path path_of(Party party) const {
    const Proxy& proxy = context_.table[party.slot];
    return party.body != no_index ? Path(proxy, context_.bodies[party.body], end_states_[party.body].pose)
                                  : Path(proxy);
  }

  template <class Visit>
  void for_each_pending(std::string_view name, const Visit& visit) {
    scheduler_.run_parallel({.name = name, .count = memory_.pending_.size(), .batch = 32}, [&](IndexRange range) {
      Scratch scratch;
      for (std::size_t i = range.begin; i < range.end; ++i) visit(memory_.pending_[i], scratch);
    });
  }

  void sweep_static(std::uint32_t body, Scratch& scratch) const {
    const Proxy& proxy = proxy_of(body);
    BodyState& end_state = end_states_[body];
    if (proxy.motion_type != MotionType::dynamic || end_state.travel <= proxy.min_extent / 2) return;
    const RigidTransform before = end_state.pose;
    const Vec3 normal = clamp_to_static_colliders(context_, proxy, end_state, scratch);
    if (normal == Vec3(0)) return;
    statuses_[body].blocking_normal = normal;
    correct_velocity(body, before);
  }

  /// Corrects the velocity of a body whose end pose was changed from `before`.
  void correct_velocity(std::uint32_t body, const RigidTransform& before) const {
    const Vec3 local_centre = proxy_of(body).local_centre_of_mass;
    const Vec3 old_centre = before.transform_point(local_centre);
    restore_energy(context_.bodies[body], old_centre - context_.bodies[body].centre,
                   end_states_[body].pose.transform_point(local_centre) - old_centre, context_.duration,
                   end_states_[body]);
  }

  /// Sweeps every body against the static colliders, and lists those that are to be swept against other bodies.
  void find_fast_bodies() {
    const bool has_sleepers = context_.table.layer(ProxyGroup::asleep).size() != 0;
    const float frame_travel = length(frame_);
    scheduler_.run_parallel({.name = "find fast bodies", .count = end_states_.size(), .batch = 128},
                            [&](IndexRange range) {
                              Scratch scratch;
                              for (auto body = static_cast<std::uint32_t>(range.begin); body < range.end; ++body) {
                                Status& status = statuses_[body] = {};
                                const Proxy& proxy = proxy_of(body);
                                if (proxy.is_trigger) continue;
                                sweep_static(body, scratch);
                                if (is_plainly_slow(proxy, end_states_[body].travel + frame_travel)) continue;
                                const Path path = path_of(party_of(body));
                                status.is_fast = path.excess_travel(frame_) > 0;
                                status.is_pending = status.is_fast || (has_sleepers && path.excess_travel() > 0);
                              }
                            });
    memory_.pending_.clear();
    memory_.fast_bodies_.clear();
    for (std::uint32_t body = 0; body < statuses_.size(); ++body) {
      if (statuses_[body].is_pending) memory_.pending_.push_back(body);
      if (statuses_[body].is_fast) memory_.fast_bodies_.push_back(body);
    }
  }

  /// Lists the impacts of the pending bodies, in the order of their times.
  void find_impacts() {
    memory_.fast_boxes_.resize(memory_.fast_bodies_.size());
    scheduler_.run_parallel({.name = "bound fast bodies", .count = memory_.fast_bodies_.size(), .batch = 256},
                            [&](IndexRange range) {
                              for (std::size_t i = range.begin; i < range.end; ++i)
                                memory_.fast_boxes_[i] = path_of(party_of(memory_.fast_bodies_[i])).bounds(frame_);
                            });
    memory_.fast_bvh_.build(memory_.fast_boxes_, DynamicBvh::Builder::linear);
    memory_.impacts_.clear();
    for_each_pending("sweep fast bodies", [&](std::uint32_t body, Scratch& scratch) { sweep_pairs(body, scratch); });
    std::ranges::sort(memory_.impacts_, {}, [&](const PairImpact& impact) {
      return std::tuple(impact.time, context_.table[impact.obstacle.slot].entity,
                        context_.table[impact.moving.slot].entity);
    });
  }

  /// Sweeps a body against the sleeping bodies, and if it is fast against the awake ones.
  void sweep_pairs(std::uint32_t body, Scratch& scratch) {
    const Path path = path_of(party_of(body));
    const auto for_items_in = [&](const Bvh& bvh, const Box& box, const auto& visit) {
      bvh.query_box(box, scratch.indices);
      for (std::size_t i = 0, count = scratch.indices.size(); i < count; ++i) visit(std::uint32_t{scratch.indices[i]});
      scratch.indices.clear();
    };
    const BroadPhaseLayer& asleep = context_.table.layer(ProxyGroup::asleep);
    if (asleep.size() != 0)
      for_items_in(asleep.bvh, path.bounds(),
                   [&](std::uint32_t item) { sweep_pair(body, path, {asleep.slots[item], no_index}, scratch); });
    if (!statuses_[body].is_fast) return;

    // The awake layer has the bounds at the start of the step, which a body that is not fast barely leaves.
    const Box box = path.bounds(frame_);
    for_items_in(context_.table.layer(ProxyGroup::awake).bvh, box.expanded(max_safe_travel), [&](std::uint32_t other) {
      if (!statuses_[other].is_fast) sweep_pair(body, path, party_of(other), scratch);
    });
    for_items_in(memory_.fast_bvh_, box, [&](std::uint32_t item) {
      const std::uint32_t other = memory_.fast_bodies_[item];
      if (other > body || !statuses_[other].is_pending) sweep_pair(body, path, party_of(other), scratch);
    });
  }

  void sweep_pair(std::uint32_t body, const Path& path, Party other, Scratch& scratch) {
    const Path other_path = path_of(other);
    const bool is_obstacle = is_obstacle_for(path.proxy(), other_path.proxy());
    const std::optional<Impact> impact = is_obstacle ? find_collision(context_, path, other_path, scratch)
                                                     : find_collision(context_, other_path, path, scratch);
    if (!impact) return;
    const std::scoped_lock lock(mutex_);
    memory_.impacts_.push_back({*impact, is_obstacle ? party_of(body) : other, is_obstacle ? other : party_of(body)});
  }

  /// Whether a collider can be pushed in a direction, without going back into what has clamped it before.
  [[nodiscard]] bool can_yield(Party party, Vec3 direction) const {
    return party.body != no_index && context_.table[party.slot].motion_type == MotionType::dynamic &&
           dot(statuses_[party.body].blocking_normal, direction) > -0.5F;
  }

  /// Makes the two colliders of an impact move together from its time on, unless an earlier impact has changed either.
  void clamp(const PairImpact& impact) {
    const auto is_changed = [&](Party party) { return party.body != no_index && statuses_[party.body].is_pending; };
    const bool obstacle_can_yield = can_yield(impact.obstacle, -impact.normal);
    const bool moving_can_yield = can_yield(impact.moving, impact.normal);
    if (is_changed(impact.obstacle) || is_changed(impact.moving) || (!obstacle_can_yield && !moving_can_yield)) return;

    // The common translation is a blend of the two. If there is a choice it is the shortest, which for the most part
    // only holds the bodies back on their own paths.
    const Path obstacle = path_of(impact.obstacle);
    const Path moving = path_of(impact.moving);
    const Vec3 relative = moving.translation() - obstacle.translation();
    float blend = obstacle_can_yield ? 1 : 0;
    if (obstacle_can_yield && moving_can_yield) {
      const float shortest = -dot(obstacle.translation(), relative) / std::max(length_squared(relative), 1e-12F);
      blend = carries(obstacle.proxy(), moving.proxy()) || shortest < 0.1F ? 0 : (shortest > 0.9F ? 1 : shortest);
    }

    const RigidTransform obstacle_pose = obstacle.pose_at(impact.time);
    const RigidTransform moving_pose = moving.pose_at(impact.time);
    if (blend == 0) {
      const RigidTransform end = obstacle.pose_at(1) * to_local(obstacle_pose, moving_pose);
      redirect(impact.moving.body, {end.position, normalized(end.rotation)}, impact.normal);
    } else if (blend == 1) {
      const Vec3 rest = moving.pose_at(1).transform_point(to_local(moving_pose, impact.point)) - impact.point;
      redirect(impact.obstacle.body, {obstacle_pose.position + rest, obstacle_pose.rotation}, -impact.normal);
    } else {
      const Vec3 rest = (obstacle.translation() + relative * blend) * (1 - impact.time);
      redirect(impact.obstacle.body, {obstacle_pose.position + rest, obstacle_pose.rotation}, -impact.normal);
      redirect(impact.moving.body, {moving_pose.position + rest, moving_pose.rotation}, impact.normal);
    }
    if (obstacle.proxy().motion_type == MotionType::character)
      bounce_off_character(impact.moving.body, moving.centre_at(impact.time), impact.obstacle.body, impact.point,
                           impact.normal);
    if (moving.proxy().motion_type == MotionType::character)
      bounce_off_character(impact.obstacle.body, obstacle.centre_at(impact.time), impact.moving.body, impact.point,
                           -impact.normal);
  }

  /// Gives a body a new end pose, and lists it for the next round.
  void redirect(std::uint32_t body, const RigidTransform& pose, Vec3 normal) {
    BodyState& end_state = end_states_[body];
    const RigidTransform before = std::exchange(end_state.pose, pose);
    correct_velocity(body, before);
    const Path path = path_of(party_of(body));
    end_state.angular_travel = path.angle() * path.proxy().max_extent;
    end_state.travel = std::max(end_state.travel, length(path.translation()) + end_state.angular_travel);

    if (!statuses_[body].is_fast) memory_.fast_bodies_.push_back(body);
    statuses_[body] = {.blocking_normal = normal, .is_fast = true, .is_pending = true};
    memory_.pending_.push_back(body);
  }

  /// Applies the impulse of an impact on a character, which does not give way. `centre` is the body's centre of mass at
  /// that time, and `normal` points out of the character.
  void bounce_off_character(std::uint32_t body, Vec3 centre, std::uint32_t character_body, Vec3 point, Vec3 normal) {
    const Proxy& character = proxy_of(character_body);
    const Proxy& proxy = proxy_of(body);
    const SolverBody& solver_body = context_.bodies[body];
    BodyState& end_state = end_states_[body];
    const Vec3 arm = point - centre;
    const float speed =
        dot(end_states_[character_body].velocity - end_state.velocity - cross(end_state.angular_velocity, arm), normal);
    if (speed <= 0) return;
    const Vec3 angular = solver_body.sqrt_inverse_inertia.transposed_times(cross(arm, normal));
    const float impulse = (1 + std::max(proxy.restitution, character.restitution)) * speed /
                          (solver_body.inverse_mass + length_squared(angular));
    end_state.velocity += normal * (impulse * solver_body.inverse_mass);
    end_state.angular_velocity =
        clamp_length(end_state.angular_velocity + solver_body.sqrt_inverse_inertia * angular * impulse, max_body_spin);

    if (!proxy.reports_contacts && !character.reports_contacts) return;
    const EntityPair pair = EntityPair::ordered(character.entity, proxy.entity);
    memory_.character_impacts_.push_back(
        {TouchPhase::began, pair.first, pair.second, point, pair.first == character.entity ? normal : -normal, speed});
  }

  ContinuousCollision& memory_;
  Scheduler& scheduler_;
  const CollisionContext& context_;
  std::span<BodyState> end_states_;
  std::span<Status> statuses_;

  /// The translation of the frame in which bodies count as fast.
  Vec3 frame_;

  /// It guards the list of impacts.
  std::mutex mutex_;
};

void ContinuousCollision::solve(Scheduler& scheduler, const CollisionContext& context,
                                std::span<BodyState> end_states) {
  THRONG_ASSERT(end_states.size() == context.bodies.size());
  character_impacts_.clear();
  statuses_.resize(end_states.size());
  if (!end_states.empty()) Pass(*this, scheduler, context, end_states).run();
}

void find_swept_sleepers(Scheduler& scheduler, const CollisionContext& context, std::vector<std::uint32_t>& slots) {
  const BroadPhaseLayer& asleep = context.table.layer(ProxyGroup::asleep);
  if (asleep.size() == 0) return;
  std::mutex mutex;
  const auto search = [&](const SolverBody& body, Scratch& scratch) {
    const Proxy& proxy = context.table[body.slot];
    const Path path = Path::predicted(proxy, body, context.duration);
    if (path.excess_travel() <= 0) return;
    asleep.bvh.query_box(path.bounds(), scratch.indices);
    for (std::size_t i = 0, count = scratch.indices.size(); i < count; ++i) {
      const std::uint32_t slot = asleep.slots[scratch.indices[i]];
      const Proxy& sleeper = context.table[slot];
      const bool is_obstacle = is_obstacle_for(proxy, sleeper);
      const bool would_carry = proxy.motion_type == MotionType::kinematic || (is_obstacle && carries(proxy, sleeper));
      if (!would_carry || sleeper.motion_type != MotionType::dynamic) continue;
      if (!(is_obstacle ? find_collision(context, path, Path(sleeper), scratch)
                        : find_collision(context, Path(sleeper), path, scratch)))
        continue;
      const std::scoped_lock lock(mutex);
      slots.push_back(slot);
    }
    scratch.indices.clear();
  };
  const std::size_t first = slots.size();
  scheduler.run_parallel(
      {.name = "find swept sleepers", .count = context.bodies.size(), .batch = 256}, [&](IndexRange range) {
        Scratch scratch;
        for (const SolverBody& body : context.bodies.subspan(range.begin, range.size())) {
          const float speed = length(body.velocity) + length(body.angular_velocity) * body.radius;
          if (!body.is_trigger && !is_plainly_slow(context.table[body.slot], speed * context.duration))
            search(body, scratch);
        }
      });
  std::ranges::sort(std::span(slots).subspan(first), {},
                    [&](std::uint32_t slot) { return context.table[slot].entity; });
}

}  // namespace throng::detail::physics
