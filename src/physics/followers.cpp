// Walks down the hierarchy from each awake body, and composes the motions on the way.
#include "physics/followers.hpp"

#include <throng/core/trig.hpp>

#include "core/internal/assert.hpp"
#include "physics/character/character_controller.hpp"
#include "physics/solver_state.hpp"
#include "physics/step.hpp"

#include <algorithm>
#include <mutex>

namespace throng::detail::physics {
namespace {

/// A static collider is a follower only while a dynamic body is within twice its own travel and this margin, in metres.
/// One that comes from further away meets it as if it stood still, for one step.
constexpr float following_margin = 0.5F;

/// A follower's velocity changes evenly through the step, up to this rate in m/s². If it jumped at the start of each,
/// friction would take a while to catch up, and riders would creep. A harder change is a jolt, which must not
/// overshoot.
constexpr float max_gentle_acceleration = 15;

/// A character that is turned faster than this, in radians a second, snaps round, and its static descendants sweep
/// nothing aside.
constexpr float max_character_spin = 20;

Vec3 centre_of_mass_of(const Proxy& proxy) { return proxy.shape.pose.transform_point(proxy.local_centre_of_mass); }

/// The logarithmic map: returns the axis of the shortest form of a rotation, times its angle in radians.
Vec3 rotation_vector_of(const Quat& rotation) {
  const Vec3 axis = vector_part(rotation) * (rotation.w < 0 ? -1.0F : 1.0F);
  return normalize_or(axis, Vec3(0)) * (2 * trig::atan2(length(axis), std::abs(rotation.w)));
}

/// A rotation about a pivot and then a translation, in world space. Unlike a `RigidTransform`, it gives small
/// displacements accurately far from the origin.
struct RigidMotion {
  Vec3 pivot{0};
  Vec3 translation{0};
  Quat rotation{1, Vec3(0)};

  [[nodiscard]] static RigidMotion of(Vec3 pivot, Vec3 velocity, Vec3 angular_velocity, float duration) {
    return {pivot, velocity * duration, from_rotation_vector(angular_velocity * duration)};
  }
  [[nodiscard]] static RigidMotion of(const SolverBody& body, float duration) {
    return of(body.centre, body.velocity, body.angular_velocity, duration);
  }

  [[nodiscard]] bool is_identity() const { return translation == Vec3(0) && vector_part(rotation) == Vec3(0); }

  [[nodiscard]] Vec3 displacement_of(Vec3 point) const {
    const Vec3 arm = point - pivot;
    return translation + (rotate(rotation, arm) - arm);
  }

  [[nodiscard]] RigidTransform applied_to(const RigidTransform& pose) const {
    return {pose.position + displacement_of(pose.position), rotation * pose.rotation};
  }

  /// Returns the motion that is `first`, and then this one.
  [[nodiscard]] RigidMotion after(const RigidMotion& first) const {
    return {first.pivot, first.translation + displacement_of(first.pivot + first.translation),
            rotation * first.rotation};
  }

  /// Returns a bound on how far it moves any point of a box.
  [[nodiscard]] float travel_of(const Box& box) const {
    return length(displacement_of(box.centre())) + length(vector_part(rotation)) * length(box.size());
  }
};

/// How an entity and its descendants move in this step.
struct SubtreeMotion {
  // The motions from where the transforms put them now to their poses at the start of the last step, and at the start
  // and the end of this one. The transform of an animated body is ahead of the step, and that of any other is behind
  // it.
  RigidMotion to_last_start = {};
  RigidMotion to_start = {};
  RigidMotion to_end = {};

  std::uint32_t dynamic_slot = no_index;
  Entity character = {};
  bool is_driven = false;

  /// Whether an animated body among their ancestors is teleported.
  bool is_teleported = false;

  [[nodiscard]] bool moves() const { return is_driven || dynamic_slot != no_index; }
};

/// Returns the motion that takes an animated body back to its last pose. There is none if it has no last pose, or if
/// it would pass the speed limits.
std::optional<RigidMotion> motion_to_last_pose(const Proxy& proxy, const RigidBody& body, float duration) {
  const RigidTransform& now = proxy.shape.pose;
  RigidTransform last = solver_state_of(body).last_pose;
  if (!is_rotation(last.rotation)) return std::nullopt;
  last.rotation = normalized(last.rotation);
  RigidMotion motion{centre_of_mass_of(proxy)};
  motion.translation = last.transform_point(proxy.local_centre_of_mass) - motion.pivot;
  if (last.rotation != now.rotation) motion.rotation = last.rotation * conjugate(now.rotation);
  if (!in_range(length(motion.translation), 0, max_body_speed * duration) ||
      !in_range(length(rotation_vector_of(motion.rotation)), 0, max_body_spin * duration))
    return std::nullopt;
  return motion;
}

/// Returns the rotation that takes a character back to how the last step left it.
Quat turn_to_last_rotation(const Proxy& character, std::span<const CharacterRotation> rotations, float duration) {
  const Quat none{1, Vec3(0)};
  const Quat& now = character.shape.pose.rotation;
  const auto last = std::ranges::lower_bound(rotations, character.entity, {}, &CharacterRotation::character);
  if (last == rotations.end() || last->character != character.entity || last->rotation == now ||
      !is_rotation(last->rotation))
    return none;
  const Quat turn = normalized(last->rotation) * conjugate(now);
  return length(rotation_vector_of(turn)) <= max_character_spin * duration ? turn : none;
}

/// Finds the followers in whole subtrees. Each thread needs one of its own.
class FollowerSearch {
 public:
  explicit FollowerSearch(const StepContext& step)
      : step_(step), table_(step.workspace.table), lookups_(step.colliders.lookups) {}

  [[nodiscard]] std::span<const Follower> found() const { return found_; }
  [[nodiscard]] std::span<const Entity> characters() const { return characters_; }

  /// Searches an awake body or a character and its descendants, unless the search from one of its ancestors does.
  void search_from(const Proxy& body) {
    if (body.motion_type == MotionType::dynamic ? !may_have_followers(body) : is_reached_from_above(body)) return;
    for (visit(body.entity, &body, {}); !pending_.empty();) {
      const auto [parent, motion] = pending_.back();
      pending_.pop_back();
      for (const Entity child : lookups_.children.get(parent).entities) {
        const Proxy* proxy = table_.find(child);
        if ((proxy == nullptr || follows_its_parent(*proxy)) && lookups_.parent_of(child) == parent)
          visit(child, proxy, motion);
      }
    }
  }

 private:
  static bool follows_its_parent(const Proxy& proxy) { return proxy.motion_type != MotionType::dynamic; }

  /// A quick test, which spares the many bodies whose children are only drawn.
  [[nodiscard]] bool may_have_followers(const Proxy& body) const {
    return std::ranges::any_of(lookups_.children.get(body.entity).entities, [&](Entity child) {
      return table_.find(child) != nullptr || lookups_.children.has(child);
    });
  }

  /// Whether any descendant is a body or a solid collider. This spares most characters the prediction of their move.
  [[nodiscard]] bool has_collider_below(Entity entity) {
    if (!lookups_.children.has(entity)) return false;
    for (unvisited_.assign(1, entity); !unvisited_.empty();) {
      const Entity parent = unvisited_.back();
      unvisited_.pop_back();
      for (const Entity child : lookups_.children.get(parent).entities) {
        const Proxy* proxy = table_.find(child);
        if (proxy != nullptr && (!proxy->is_trigger || proxy->motion_type != MotionType::fixed)) return true;
        if (lookups_.children.has(child) && lookups_.parent_of(child) == parent) unvisited_.push_back(child);
      }
    }
    return false;
  }

  [[nodiscard]] bool is_reached_from_above(const Proxy& body) const {
    for (Entity ancestor = lookups_.parent_of(body.entity); ancestor; ancestor = lookups_.parent_of(ancestor)) {
      const Proxy* proxy = table_.find(ancestor);
      if (proxy == nullptr) continue;
      if (proxy->group == ProxyGroup::awake) return true;
      if (!follows_its_parent(*proxy)) return false;
    }
    return false;
  }

  /// `proxy` is null if the entity has none.
  void visit(Entity entity, const Proxy* proxy, const SubtreeMotion& parent) {
    if (proxy != nullptr && proxy->motion_type == MotionType::character) {
      if (!has_collider_below(entity)) return;
      characters_.push_back(entity);
      pending_.emplace_back(entity, with_motion_of_character(*proxy, parent));
      return;
    }
    const bool is_awake = proxy != nullptr && proxy->group == ProxyGroup::awake;
    const SubtreeMotion motion = is_awake ? with_motion_of(*proxy, parent) : parent;
    if (lookups_.children.has(entity)) pending_.emplace_back(entity, motion);
    if (proxy == nullptr || !(parent.moves() || (is_awake && proxy->is_animated))) return;
    if (proxy->motion_type == MotionType::fixed && !needs_solver_body(*proxy, motion)) return;
    found_.push_back(follower_of(*proxy, motion, parent.moves()));
  }

  /// The centre takes the chord of its arc, and not the tangent, so that riders do not spiral outward.
  [[nodiscard]] Follower follower_of(const Proxy& proxy, const SubtreeMotion& motion, bool is_carried) const {
    const float duration = step_.parameters.duration;
    const Vec3 centre = centre_of_mass_of(proxy);
    const Vec3 start = motion.to_start.displacement_of(centre);
    const Vec3 velocity = (motion.to_end.displacement_of(centre) - start) / duration;
    const Vec3 last_velocity = (start - motion.to_last_start.displacement_of(centre)) / duration;
    const Vec3 acceleration = (velocity - last_velocity) / duration;
    const bool is_gentle =
        motion.dynamic_slot == no_index && !motion.character && length(acceleration) <= max_gentle_acceleration;
    return {
        .slot = table_.slot_of(proxy.entity),
        .start = motion.to_start.applied_to(proxy.shape.pose),
        .velocity = velocity,
        .angular_velocity = rotation_vector_of(motion.to_end.rotation * conjugate(motion.to_start.rotation)) / duration,
        .acceleration = is_gentle ? acceleration : Vec3(0),
        .dynamic_slot = motion.dynamic_slot,
        .character = motion.character,
        .is_carried = is_carried,
        .is_driven = motion.is_driven};
  }

  /// Adds the motion of an awake body to that of its parent.
  [[nodiscard]] SubtreeMotion with_motion_of(const Proxy& proxy, SubtreeMotion motion) const {
    const RigidBody& body = lookups_.bodies.get(proxy.entity);
    const float duration = step_.parameters.duration;
    if (proxy.is_animated) {
      const std::optional<RigidMotion> back = motion_to_last_pose(proxy, body, duration);
      motion.is_teleported = motion.is_teleported || !back;
      if (motion.is_teleported) return motion;
      motion.to_start = motion.to_last_start = *back;
      if (is_bounded(body.velocity) && is_bounded(body.angular_velocity))
        motion.to_last_start =
            RigidMotion::of(back->pivot + back->translation, body.velocity, body.angular_velocity, -duration)
                .after(*back);
      motion.is_driven = motion.is_driven || !back->is_identity();
      return motion;
    }
    const std::uint32_t slot = table_.slot_of(proxy.entity);
    const SolverBody loaded = SolverBody::of(slot, proxy, &body, step_.parameters);
    const RigidMotion own = RigidMotion::of(loaded, duration);
    if (proxy.motion_type == MotionType::dynamic) return {.to_end = own, .dynamic_slot = slot};
    motion.to_last_start = motion.to_last_start.after(RigidMotion::of(loaded, -duration));
    motion.to_end = motion.to_end.after(own);
    motion.is_driven = motion.is_driven || !own.is_identity();
    return motion;
  }

  /// Adds the motion of a character to that of its parent: the turn that the game has given it, and the coming move.
  [[nodiscard]] SubtreeMotion with_motion_of_character(const Proxy& proxy, SubtreeMotion motion) {
    const float duration = step_.parameters.duration;
    const Vec3 position = proxy.shape.pose.position;
    const Quat turn = turn_to_last_rotation(proxy, step_.cache.character_rotations, duration);
    if (!motion.is_teleported) motion.to_start = {position, motion.to_start.displacement_of(position), turn};

    const FastObstacles none;
    Obstacles obstacles(table_, lookups_, none, proxy, duration, scratch_.queries, scratch_.obstacles);
    const Vec3 move =
        predict_move(obstacles, step_.parameters.gravity, lookups_.characters.get(proxy.entity), scratch_.mover);
    motion.to_end = RigidMotion{position, move}.after(motion.to_end);
    motion.character = proxy.entity;
    motion.is_driven = motion.is_driven || move != Vec3(0) || !motion.to_start.is_identity();
    return motion;
  }

  [[nodiscard]] bool has_joint(const Proxy& proxy) const {
    bool is_found = false;
    step_.workspace.joint_edges.for_each_active(proxy.entity, [&](const JointEdge& /*edge*/) { is_found = true; });
    return is_found;
  }

  /// Whether a static collider may touch a dynamic body, or pass a character by. Characters need only its end pose
  /// otherwise.
  [[nodiscard]] bool needs_solver_body(const Proxy& proxy, const SubtreeMotion& motion) {
    if (proxy.is_trigger) return false;

    // The bounds of voxels depend on past edits, so they must not decide.
    if (proxy.shape.kind == ShapeKind::voxels || has_joint(proxy)) return true;
    const float travel = motion.to_start.travel_of(proxy.bounds) + motion.to_end.travel_of(proxy.bounds);
    const Box reach = proxy.bounds.expanded(2 * travel + following_margin);
    return std::ranges::any_of(std::array{ProxyGroup::awake, ProxyGroup::asleep}, [&](ProxyGroup group) {
      const BroadPhaseLayer& layer = table_.layer(group);
      items_.clear();
      layer.bvh.query_box(reach, items_);
      return std::ranges::any_of(items_, [&](std::uint32_t item) {
        const Proxy& other = table_[layer.slots[item]];
        const bool is_affected = other.motion_type == MotionType::dynamic ||
                                 (other.motion_type == MotionType::character && travel > fast_obstacle_travel);
        return is_affected && other.bounds.overlaps(reach) && other.layers_match(proxy) &&
               !proxy.is_attached_to(other, lookups_);
      });
    });
  }

  const StepContext& step_;
  const ProxyTable& table_;
  const ColliderLookups& lookups_;
  std::vector<Follower> found_;
  std::vector<Entity> characters_;

  /// The entities whose children have yet to be visited.
  std::vector<std::pair<Entity, SubtreeMotion>> pending_;
  std::vector<std::uint32_t> items_;
  std::vector<Entity> unvisited_;
  CharacterScratch scratch_;
};

/// Calls `visit(follower, proxy, body_index)` in parallel.
template <class Visit>
void for_each_follower(const StepContext& step, std::string_view name, std::span<const Follower> followers,
                       const Visit& visit) {
  if (followers.empty()) return;
  ProxyTable& table = step.workspace.table;
  step.scheduler.run_parallel({.name = name, .count = followers.size(), .batch = 128}, [&](IndexRange range) {
    for (const Follower& follower : followers.subspan(range.begin, range.size()))
      visit(follower, table[follower.slot], table.layer(ProxyGroup::awake).item_of(follower.slot));
  });
}

}  // namespace

std::vector<std::uint32_t> Followers::find(const StepContext& step) {
  ProxyTable& table = step.workspace.table;
  if (table.carrier_slots().size() == carrier_count_) return {};
  if (!followers_.empty()) {
    // A carrier has woken since the last search, which starts again from the proxies as they were before it.
    for (const Follower& follower : followers_) table.mark_written(follower.slot);
    table.reread(step.scheduler, step.colliders.lookups);
    followers_.clear();
  }

  const std::span<const std::uint32_t> carriers = table.carrier_slots();
  carrier_count_ = carriers.size();
  characters_.clear();
  std::mutex mutex;
  step.scheduler.run_parallel(
      {.name = "find followers", .count = carriers.size(), .batch = 128}, [&](IndexRange range) {
        FollowerSearch search(step);
        for (const std::uint32_t slot : carriers.subspan(range.begin, range.size())) search.search_from(table[slot]);
        const std::scoped_lock lock(mutex);
        followers_.insert(followers_.end(), search.found().begin(), search.found().end());
        characters_.insert(characters_.end(), search.characters().begin(), search.characters().end());
      });

  std::vector<std::uint32_t> sleepers;
  bool has_static = false;
  for (const Follower& follower : followers_) {
    if (table[follower.slot].group == ProxyGroup::asleep) sleepers.push_back(follower.slot);
    if (table[follower.slot].group != ProxyGroup::fixed) continue;
    table.mark_carried(follower.slot);
    has_static = true;
  }
  if (has_static) table.reread(step.scheduler, step.colliders.lookups);
  return sleepers;
}

void Followers::load(const StepContext& step) {
  Workspace& workspace = step.workspace;
  BroadPhaseLayer& awake = workspace.table.layer(ProxyGroup::awake);
  for_each_follower(
      step, "load followers", followers_, [&](const Follower& follower, Proxy& proxy, std::uint32_t index) {
        THRONG_ASSERT(proxy.motion_type == MotionType::kinematic && index != no_index);
        if (follower.is_driven) proxy.move_to(follower.start);
        if (follower.character) proxy.ground = workspace.table.find(follower.character)->ground;
        const RigidBody motion{
            .kind = BodyKind::kinematic, .velocity = follower.velocity, .angular_velocity = follower.angular_velocity};
        SolverBody& body = workspace.bodies[index];
        const bool was_stopped = !proxy.is_carried && !proxy.is_animated && body.was_stopped;
        body = SolverBody::of(follower.slot, proxy, &motion, step.parameters);
        body.was_stopped = was_stopped;

        // Each substep adds the acceleration before it moves the body.
        body.acceleration = follower.acceleration;
        body.velocity -= follower.acceleration * ((step.parameters.duration + step.parameters.substep()) / 2);
        awake.boxes[index] = speculative_bounds(body, proxy, step.parameters.duration);
      });
  links_.clear();
  for (const Follower& follower : followers_) {
    if (follower.dynamic_slot != no_index)
      links_.push_back({awake.item_of(follower.slot), awake.item_of(follower.dynamic_slot)});
  }
}

void Followers::write_animated_velocities(const StepContext& step) const {
  const auto write = [&](const Follower& follower, const Proxy& proxy, std::uint32_t /*index*/) {
    if (!proxy.is_animated) return;
    RigidBody& body = step.bodies.get(proxy.entity);
    body.velocity = follower.velocity;
    body.angular_velocity = follower.angular_velocity;
  };
  for_each_follower(step, "write animated velocities", followers_, write);
}

void Followers::correct_end_states(const StepContext& step) const {
  const auto correct = [&](const Follower& follower, const Proxy& proxy, std::uint32_t index) {
    BodyState& end_state = step.workspace.end_states[index];
    if (follower.dynamic_slot == no_index) end_state.velocity = follower.velocity;
    if (proxy.is_carried || proxy.is_animated) return;
    const SolverBody own = SolverBody::of(follower.slot, proxy, &step.bodies.get(proxy.entity), step.parameters);
    const LocalTransform placement = step.colliders.lookups.world_placement(proxy.entity);
    const RigidTransform now{placement.position, normalized(placement.rotation)};
    const RigidMotion motion = RigidMotion::of(now.transform_point(proxy.local_centre_of_mass), own.velocity,
                                               own.angular_velocity, step.parameters.duration);
    end_state = {motion.applied_to(now), own.velocity, own.angular_velocity, motion.travel_of(proxy.bounds)};
  };
  for_each_follower(step, "correct followers", followers_, correct);
}

void Followers::set_activities(const StepContext& step) const {
  std::vector<Activity>& activities = step.workspace.activities;
  const BroadPhaseLayer& awake = step.workspace.table.layer(ProxyGroup::awake);
  for (const Follower& follower : followers_) {
    if (!follower.is_carried) continue;
    const Proxy& proxy = step.workspace.table[follower.slot];
    const bool stays_awake = follower.is_driven || !(proxy.is_carried || step.bodies.get(proxy.entity).can_sleep);
    activities[awake.item_of(follower.slot)] =
        stays_awake ? Activity::moving : activities[awake.item_of(follower.dynamic_slot)];
    if (!proxy.is_carried) solver_state_of(step.bodies.get(proxy.entity)).rest_time = 0;
  }
}

void Followers::finish(const StepContext& step, RestingIslands& resting) {
  ProxyTable& table = step.workspace.table;
  for (const Follower& follower : followers_) {
    const Proxy& proxy = table[follower.slot];
    table.mark_written(follower.slot);
    if (proxy.is_animated && follower.is_carried) record_last_pose(step, proxy.entity);
    if (proxy.is_animated && follower.character) animated_on_characters_.push_back(proxy.entity);
  }
  if (!links_.empty()) {
    RestingIslands bodies;
    for (std::size_t i = 0; i < resting.slots.size(); ++i) {
      if (table[resting.slots[i]].is_carried) continue;
      bodies.slots.push_back(resting.slots[i]);
      bodies.islands.push_back(resting.islands[i]);
    }
    resting = std::move(bodies);
  }
  followers_.clear();
  carrier_count_ = 0;
}

void Followers::finish_characters(const StepContext& step) {
  for (const Entity entity : animated_on_characters_) record_last_pose(step, entity);
  std::ranges::sort(characters_);
  step.cache.character_rotations.clear();
  for (const Entity character : characters_) {
    // A character that its parent has carried out of the world has lost its proxy.
    if (const Proxy* proxy = step.workspace.table.find(character))
      step.cache.character_rotations.push_back({character, proxy->shape.pose.rotation});
  }
  animated_on_characters_.clear();
  characters_.clear();
}

void record_last_pose(const StepContext& step, Entity entity) {
  const LocalTransform placement = step.colliders.lookups.world_placement(entity);
  solver_state_of(step.bodies.get(entity)).last_pose = {placement.position, placement.rotation};
}

}  // namespace throng::detail::physics
