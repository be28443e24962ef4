// The colliders around one character, as they are at the end of a step, and how they have moved during it.
#pragma once

#include "physics/broad_phase/proxy_table.hpp"
#include "physics/query/world_queries.hpp"

#include <optional>
#include <span>
#include <vector>

namespace throng::detail::physics {

inline constexpr Vec3 world_up(0, 1, 0);

inline Vec3 horizontal(Vec3 v) { return {v.x, 0, v.z}; }

/// How a point that is fixed to a collider has moved in this step.
struct PointMotion {
  /// Its displacement over the duration of the step, in m/s.
  Vec3 velocity{0};

  /// The part of that speed which is from rotation, and the rate of rotation about the vertical in radians a second.
  float orbital_speed = 0;
  float yaw_rate = 0;
};

/// A collider that has moved further than this in a step, in metres, may have passed a character and left it behind.
inline constexpr float fast_obstacle_travel = 0.25F;

/// Those colliders, and a BVH over the bounds of their whole paths.
struct FastObstacles {
  std::vector<const Proxy*> proxies;
  DynamicBvh bvh;
};

/// Gathers the colliders near a character from the broad phase, so that its many short casts need not search again.
class Obstacles {
 public:
  /// `storage` is memory to reuse.
  Obstacles(const ProxyTable& table, const ColliderLookups& lookups, const FastObstacles& fast, const Proxy& character,
            float duration, Scratch& scratch, std::vector<const Proxy*>& storage);

  [[nodiscard]] const Proxy& character() const { return character_; }
  [[nodiscard]] float duration() const { return duration_; }
  [[nodiscard]] Scratch& scratch() const { return scratch_; }

  /// Returns an entity's proxy if the character collides with it, and otherwise null.
  [[nodiscard]] const Proxy* find(Entity entity) const;

  /// Calls `visit(proxy)`, in entity order, for the obstacles whose proxies overlap `box`. It searches the broad phase.
  template <class Visit>
  void for_each_in(const Box& box, const Visit& visit) const {
    for_proxies_in(table_, box, scratch_, [&](const Proxy& other) {
      if (other.bounds.overlaps(box) && collides_with(other)) visit(other);
    });
  }

  /// Returns at least the obstacles that overlap `box`, in entity order. The next call invalidates the list.
  [[nodiscard]] std::span<const Proxy* const> near(const Box& box);

  /// Gathers the obstacles around `box`, and keeps those that it has.
  void gather(const Box& box);

  /// Returns how far an obstacle is from where its proxy says. Characters move in parallel, so the proxy of another one
  /// is still where it began the step. It is taken to have moved with its ground.
  [[nodiscard]] Vec3 offset_of(const Proxy& other) const {
    const bool lags = other.motion_type == MotionType::character && !other.has_parent;
    return lags ? other.ground_velocity * duration_ : Vec3(0);
  }

  [[nodiscard]] bool may_overlap(const Proxy& other, const Box& box) const {
    return other.bounds.overlaps({box.min - offset_of(other), box.max - offset_of(other)});
  }

  [[nodiscard]] TransformedShape shape_of(const Proxy& other) const {
    TransformedShape shape = other.shape;
    shape.pose.position += offset_of(other);
    return shape;
  }

  /// Returns how an obstacle has moved the point that was at `start`, by its own velocities and those of its ancestors.
  [[nodiscard]] PointMotion motion_of(const Proxy& other, Vec3 start) const;

  /// Returns the first obstacle within `depth` metres below a point, apart from characters, or null.
  [[nodiscard]] const Proxy* find_below(Vec3 point, float depth) const;

 private:
  [[nodiscard]] bool collides_with(const Proxy& other) const {
    return &other != &character_ && !other.is_trigger && character_.layers_match(other) &&
           !other.is_attached_to(character_, lookups_);
  }

  const ProxyTable& table_;
  const ColliderLookups& lookups_;
  const FastObstacles& fast_;
  const Proxy& character_;
  float duration_;
  Scratch& scratch_;

  /// The obstacles whose proxies overlap `covered_`, and the fast ones whose paths do.
  std::vector<const Proxy*>& gathered_;
  Box covered_;
};

}  // namespace throng::detail::physics
