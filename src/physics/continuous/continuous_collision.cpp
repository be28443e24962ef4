// Clamping one pair changes the paths of its bodies, which may then hit something else. So the sweeps run in rounds:
// each finds impacts in parallel and clamps them in the order of their times, and the next sweeps what that changed.
#include "physics/continuous/continuous_collision.hpp"

#include "core/internal/assert.hpp"
#include "physics/broad_phase/packet_query.hpp"

#include <algorithm>
#include <array>
#include <bit>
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

}  // namespace

/// The work of one step.
class ContinuousCollision::Pass {
 public:
  Pass(ContinuousCollision& memory, Scheduler& scheduler, const CollisionContext& context, const Motions& motions)
      : memory_(memory),
        scheduler_(scheduler),
        context_(context),
        motions_(motions),
        end_states_(motions.end_states),
        statuses_(memory.statuses_),
        frame_(typical_translation(context, end_states_)) {}

  void run() {
    for (const CarrierLink& link : motions_.carried) carrier_ends_.push_back(end_states_[link.carrier].pose);
    for (const auto [body, reason] : motions_.pressed_bodies) always_sweep(body, reason);
    find_fast_bodies();
    follow_carriers();
    for (int round = 0; round < max_rounds && !memory_.pending_.empty(); ++round) {
      find_impacts();
      for (const std::uint32_t body : memory_.pending_) statuses_[body].is_pending = false;
      memory_.pending_.clear();
      for (const PairImpact& impact : memory_.impacts_) clamp(impact);
      for_each_pending("sweep clamped bodies", [&](std::uint32_t body, Scratch& scratch) {
        sweep_static(body, scratch);
        store_path(body, path_of(party_of(body)));
      });
      follow_carriers();
    }

    // A kinematic body may still be passing into those that the last round has changed.
    if (memory_.pending_.empty() || !motions_.has_kinematic_body) return;
    find_impacts();
    for (const PairImpact& impact : memory_.impacts_) note_crush(impact);
  }

 private:
  [[nodiscard]] const Proxy& proxy_of(std::uint32_t body) const { return context_.table[context_.bodies[body].slot]; }
  [[nodiscard]] Party party_of(std::uint32_t body) const { return {context_.bodies[body].slot, body}; }
  [[nodiscard]] Path path_of(Party party) const {
    const Proxy& proxy = context_.table[party.slot];
    return party.body != no_index ? Path(proxy, context_.bodies[party.body], end_states_[party.body].pose)
                                  : Path(proxy);
  }

  void store_path(std::uint32_t body, const Path& path) const {
    memory_.paths_[body] = path;
    if (statuses_[body].is_fast) memory_.path_bounds_[body] = path.bounds(frame_);
  }

  template <class Visit>
  void for_each_pending(std::string_view name, const Visit& visit) {
    scheduler_.run_parallel({.name = name, .count = memory_.pending_.size(), .batch = 32}, [&](IndexRange range) {
      Scratch scratch;
      for (std::size_t i = range.begin; i < range.end; ++i) visit(memory_.pending_[i], scratch);
    });
  }

  [[nodiscard]] SweepReason reason_of(std::uint32_t body) const {
    return reasons_.empty() || body == no_index ? SweepReason::fast : reasons_[body];
  }

  void always_sweep(std::uint32_t body, SweepReason reason) {
    reasons_.resize(end_states_.size(), SweepReason::fast);
    reasons_[body] = std::max(reasons_[body], reason);
  }

  void sweep_static(std::uint32_t body, Scratch& scratch) const {
    const Proxy& proxy = proxy_of(body);
    BodyState& end_state = end_states_[body];
    const SweepReason reason = reason_of(body);
    if (proxy.motion_type != MotionType::dynamic ||
        (reason == SweepReason::fast && end_state.travel <= proxy.min_extent / 2))
      return;
    const RigidTransform before = end_state.pose;
    const Vec3 normal = clamp_to_static_colliders(context_, proxy, reason, end_state, scratch);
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

  /// Decides from a body's path whether it is fast and whether it is pending.
  [[gnu::flatten]] void classify(std::uint32_t body, bool has_sleepers) const {
    const Path path = path_of(party_of(body));
    Status& status = statuses_[body];
    status.is_fast = path.excess_travel(frame_) > 0;
    status.is_pending = status.is_fast || (has_sleepers && path.excess_travel() > 0);
    if (status.is_pending) store_path(body, path);
  }

  /// Sweeps every body against the static colliders, and lists those that are to be swept against other bodies.
  void find_fast_bodies() {
    const bool has_sleepers = context_.table.layer(ProxyGroup::asleep).size() != 0;
    const float frame_travel = length(frame_);
    const auto find = [&](IndexRange range) {
      Scratch scratch;
      for (auto body = static_cast<std::uint32_t>(range.begin); body < range.end; ++body) {
        statuses_[body] = {};
        const Proxy& proxy = proxy_of(body);
        if (proxy.is_trigger) continue;
        sweep_static(body, scratch);
        if (!is_plainly_slow(proxy, end_states_[body].travel + frame_travel)) classify(body, has_sleepers);
      }
    };
    scheduler_.run_parallel({.name = "find fast bodies", .count = end_states_.size(), .batch = 128}, find);
    memory_.pending_.clear();
    memory_.fast_bodies_.clear();
    for (std::uint32_t body = 0; body < statuses_.size(); ++body) {
      if (statuses_[body].is_pending) memory_.pending_.push_back(body);
      if (statuses_[body].is_fast) memory_.fast_bodies_.push_back(body);
    }
  }

  /// Moves the end pose of each carried body as that of its carrier has moved since the last call.
  void follow_carriers() {
    for (std::size_t i = 0; i < carrier_ends_.size(); ++i) {
      const auto [body, carrier] = motions_.carried[i];
      const RigidTransform now = end_states_[carrier].pose;
      const RigidTransform before = std::exchange(carrier_ends_[i], now);
      if ((now.position == before.position && now.rotation == before.rotation) || proxy_of(body).is_trigger) continue;
      const RigidTransform end = now * to_local(before, end_states_[body].pose);
      redirect(body, {end.position, normalized(end.rotation)}, Vec3(0));
      store_path(body, path_of(party_of(body)));
    }
  }

  /// Lists the impacts of the pending bodies, in the order of their times.
  void find_impacts() {
    memory_.impacts_.clear();
    if (context_.table.layer(ProxyGroup::asleep).size() != 0)
      for_each_pending("sweep against sleepers",
                       [&](std::uint32_t body, Scratch& scratch) { sweep_sleepers(body, scratch); });

    memory_.fast_boxes_.clear();
    for (const std::uint32_t body : memory_.fast_bodies_) memory_.fast_boxes_.push_back(memory_.path_bounds_[body]);
    memory_.fast_bvh_.build(memory_.fast_boxes_, DynamicBvh::Builder::linear);
    const std::span<const Bvh::Node> nodes = memory_.fast_bvh_.nodes();
    scheduler_.run_parallel({.name = "sweep fast bodies", .count = nodes.size(), .batch = 8}, [&](IndexRange range) {
      Scratch scratch;
      std::vector<PacketHit> hits;
      for (const Bvh::Node& node : nodes.subspan(range.begin, range.size())) sweep_leaves(node, hits, scratch);
    });
    std::ranges::sort(memory_.impacts_, {}, [&](const PairImpact& impact) {
      return std::tuple(impact.time, context_.table[impact.obstacle.slot].entity,
                        context_.table[impact.moving.slot].entity);
    });
  }

  void sweep_sleepers(std::uint32_t body, Scratch& scratch) {
    const BroadPhaseLayer& asleep = context_.table.layer(ProxyGroup::asleep);
    asleep.bvh.query_box(memory_.paths_[body].bounds(), scratch.indices);
    // NOLINTNEXTLINE(modernize-loop-convert): a sweep uses the end of the list, and may reallocate it.
    for (std::size_t i = 0, count = scratch.indices.size(); i < count; ++i) {
      const Party sleeper{asleep.slots[scratch.indices[i]], no_index};
      sweep_pair(body, sleeper, path_of(sleeper), scratch);
    }
    scratch.indices.clear();
  }

  /// Sweeps the pending bodies among the leaves of a node of the fast bodies' BVH against the awake bodies. They are
  /// close together, so they make their queries as one packet.
  void sweep_leaves(const Bvh::Node& node, std::vector<PacketHit>& hits, Scratch& scratch) {
    BodyPacket packet;
    for (std::size_t lane = 0; lane < Bvh::width; ++lane) {
      if (!node.is_leaf(lane)) continue;
      const std::uint32_t item = node.item(lane);
      const std::uint32_t body = memory_.fast_bodies_[item];
      if (statuses_[body].is_pending) packet.add(body, memory_.fast_boxes_[item]);
    }
    if (packet.count == 0) return;
    const auto for_each_body_of = [&](const PacketHit& hit, const auto& visit) {
      for (std::uint32_t rest = hit.lanes; rest != 0; rest &= rest - 1)
        visit(static_cast<std::uint32_t>(packet.bodies[static_cast<std::size_t>(std::countr_zero(rest))]));
    };

    hits.clear();
    query_packet(memory_.fast_bvh_, packet, hits);
    for (const PacketHit& hit : hits) {
      const std::uint32_t other = memory_.fast_bodies_[hit.item];
      for_each_body_of(hit, [&](std::uint32_t body) {
        if (other > body || !statuses_[other].is_pending)
          sweep_pair(body, party_of(other), memory_.paths_[other], scratch);
      });
    }

    // The awake layer has the bounds at the start of the step, which a body that is not fast barely leaves.
    hits.clear();
    packet.expand(max_safe_travel);
    query_packet(context_.table.layer(ProxyGroup::awake).bvh, packet, hits);
    for (const PacketHit& hit : hits) {
      if (statuses_[hit.item].is_fast) continue;
      const Party other = party_of(hit.item);
      const Path other_path = path_of(other);
      for_each_body_of(hit, [&](std::uint32_t body) { sweep_pair(body, other, other_path, scratch); });
    }
  }

  void sweep_pair(std::uint32_t body, Party other, const Path& other_path, Scratch& scratch) {
    const Path& path = memory_.paths_[body];
    const bool needs_sweep =
        may_tunnel(path, other_path) || is_driven_at(party_of(body), other) || is_driven_at(other, party_of(body));
    if (!needs_sweep || !should_collide(context_, path.proxy(), other_path.proxy())) return;
    const bool is_obstacle = is_obstacle_for(path.proxy(), other_path.proxy());
    const std::optional<Impact> impact =
        is_obstacle ? find_impact(path, other_path, true, scratch) : find_impact(other_path, path, true, scratch);
    if (!impact) return;
    const PairImpact found{*impact, is_obstacle ? party_of(body) : other, is_obstacle ? other : party_of(body)};
    if (is_in_crush(found.moving, found.obstacle, found.normal) ||
        is_in_crush(found.obstacle, found.moving, -found.normal))
      return;
    const std::scoped_lock lock(mutex_);
    memory_.impacts_.push_back(found);
  }

  /// Whether a body has been taken along by something that cannot yield, and another collider is kinematic. Their
  /// contact has had no say in that motion.
  [[nodiscard]] bool is_driven_at(Party victim, Party other) const {
    return reason_of(victim.body) >= SweepReason::pushed && statuses_[victim.body].is_redirected &&
           context_.table[other.slot].motion_type == MotionType::kinematic;
  }

  /// Whether a body gives way to the collider that it meets, out of which `normal` points. Between two kinematic jaws,
  /// it stops at the slower.
  [[nodiscard]] bool yields_to(Party party, Party other, Vec3 normal) const {
    return can_yield(party, normal) ||
           (is_driven_at(party, other) && dot(path_of(party).translation() + path_of(other).translation(), normal) < 0);
  }

  /// Whether an impact is part of a crush, in which the contact decides how far the pusher passes into the victim, and
  /// brings that back from the far side. A clamp would undo either. `normal` points out of the pusher. If that is not
  /// convex, a face that points another way may be a different wall of a room.
  [[nodiscard]] bool is_in_crush(Party victim, Party pusher, Vec3 normal) const {
    const std::pair key(context_.table[victim.slot].entity, context_.table[pusher.slot].entity);
    const auto crush = std::ranges::lower_bound(motions_.crushes, key, {}, &Crush::key);
    if (crush == motions_.crushes.end() || crush->key() != key) return false;
    const bool is_convex = context_.table[pusher.slot].shape.piece_count() == 1;
    const float alignment = dot(rotate(path_of(pusher).start_rotation(), crush->normal), normal);
    return reason_of(victim.body) == SweepReason::crushed ? is_convex || alignment > 0.5F
                                                          : is_convex && alignment < -0.5F;
  }

  /// Whether a collider can be pushed in a direction, without going back into what has clamped it before.
  [[nodiscard]] bool can_yield(Party party, Vec3 direction) const {
    return party.body != no_index && context_.table[party.slot].motion_type == MotionType::dynamic &&
           dot(statuses_[party.body].blocking_normal, direction) > -0.5F;
  }

  /// Makes the two colliders of an impact move together from its time on, unless an earlier impact has changed either.
  void clamp(const PairImpact& impact) {
    const auto is_changed = [&](Party party) { return party.body != no_index && statuses_[party.body].is_pending; };
    const bool obstacle_can_yield = yields_to(impact.obstacle, impact.moving, -impact.normal);
    const bool moving_can_yield = yields_to(impact.moving, impact.obstacle, impact.normal);
    if (is_changed(impact.obstacle) || is_changed(impact.moving)) return;
    if (!obstacle_can_yield && !moving_can_yield) return note_crush(impact);

    if (obstacle_can_yield != moving_can_yield)
      always_sweep((obstacle_can_yield ? impact.obstacle : impact.moving).body, SweepReason::pushed);

    const Path obstacle = path_of(impact.obstacle);
    const Path moving = path_of(impact.moving);
    const Vec3 relative = moving.translation() - obstacle.translation();

    // Two dynamic bodies that overlap from the start, and only turn into each other, are left to their contact. A clamp
    // would take back the turn and keep the spin, and so repeat in every step.
    const float safe = std::min(safe_travel(obstacle.proxy()), safe_travel(moving.proxy()));
    if (impact.time == 0 && obstacle_can_yield && moving_can_yield && -dot(relative, impact.normal) < safe / 2) return;

    // The common translation is a blend of the two. If there is a choice it is the shortest, which for the most part
    // only holds the bodies back on their own paths.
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

  void note_crush(const PairImpact& impact) const {
    note_crush(impact.obstacle, impact.moving, impact.normal, impact.time);
    note_crush(impact.moving, impact.obstacle, -impact.normal, impact.time);
  }

  /// Records a crush, if `pusher` is kinematic and `victim` is dynamic. `normal` points out of the pusher at `time`.
  void note_crush(Party pusher, Party victim, Vec3 normal, float time) const {
    const Proxy& one = context_.table[pusher.slot];
    const Proxy& other = context_.table[victim.slot];
    if (one.motion_type != MotionType::kinematic || other.motion_type != MotionType::dynamic) return;
    add_crush(motions_.crushes,
              {other.entity, one.entity, inverse_rotate(path_of(pusher).pose_at(time).rotation, normal)});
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
    if (!statuses_[body].is_pending) memory_.pending_.push_back(body);
    statuses_[body] = {.blocking_normal = normal, .is_fast = true, .is_pending = true, .is_redirected = true};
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
  const Motions& motions_;
  std::span<BodyState> end_states_;
  std::span<Status> statuses_;

  /// Why each body is swept against the static colliders. It is empty if speed is the only reason.
  std::vector<SweepReason> reasons_;

  /// The end pose of the carrier of each link, which its carried body has followed so far.
  std::vector<RigidTransform> carrier_ends_;

  /// The translation of the frame in which bodies count as fast.
  Vec3 frame_;

  /// It guards the list of impacts.
  std::mutex mutex_;
};

void ContinuousCollision::solve(Scheduler& scheduler, const CollisionContext& context, const Motions& motions) {
  const std::span<BodyState> end_states = motions.end_states;
  THRONG_ASSERT(end_states.size() == context.bodies.size());
  character_impacts_.clear();
  statuses_.resize(end_states.size());
  paths_.resize(end_states.size());
  path_bounds_.resize(end_states.size());
  if (!end_states.empty()) Pass(*this, scheduler, context, motions).run();
  for (Crush& crush : motions.crushes) {
    const std::uint32_t slot = context.table.slot_of(crush.victim);
    const std::uint32_t body = context.table.layer(ProxyGroup::awake).item_of(slot);
    crush.victim_position = (body != no_index ? end_states[body].pose : context.table[slot].shape.pose).position;
  }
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
      const Path at_rest(sleeper);
      if (!may_tunnel(path, at_rest) || !should_collide(context, proxy, sleeper) ||
          !(is_obstacle ? find_impact(path, at_rest, true, scratch) : find_impact(at_rest, path, true, scratch)))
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
