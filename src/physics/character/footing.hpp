// Decides what a character can stand on and step up to.
//
// A slope is judged by its normal, and the edge of a ledge by the normal of its top. That alone would make any flight
// of small steps walkable, so an edge is also judged by the ground before and after it: a flight is *too steep* where
// it rises by more than the step height at more than the maximum slope.
#pragma once

#include <throng/core/trig.hpp>
#include <throng/physics/character.hpp>

#include "physics/character/obstacles.hpp"

#include <optional>

namespace throng::detail::physics {

class Footing {
 public:
  Footing(const Character& character, Obstacles& obstacles);

  /// Whether a surface with this unit normal is within the maximum slope.
  [[nodiscard]] bool is_walkable(Vec3 normal) const { return normal.y >= cosine_ - 1e-4F && normal.y > 0; }

  /// Returns the ground's normal at a hit, if the character can stand there. It cannot on a narrow tread of a flight
  /// that is too steep.
  [[nodiscard]] std::optional<Vec3> ground_normal_at(const ProxyHit& hit) const;

  /// Whether it may step up to a hit, over a wall that it had hit. On a flight that is too steep, it may climb only
  /// by its step height, however wide the treads are.
  [[nodiscard]] bool allows_step(const ProxyHit& ground, const ProxyHit& wall) const;

  /// Returns how far walkable ground can fall over a horizontal distance. The slope is capped at 4.
  [[nodiscard]] float fall_over(float distance) const { return distance * sine_ / std::max(cosine_, sine_ / 4); }

 private:
  Footing(trig::SinCos max_slope, float step_height, Obstacles& obstacles);

  /// A point on the edge of a tread, and the horizontal unit direction onto that tread.
  struct Edge {
    const Proxy& proxy;
    Vec3 point;
    Vec3 inward;
  };

  /// Whether anything within `distance` metres beyond the edge rises from it at more than the maximum slope.
  [[nodiscard]] bool has_riser_within(const Edge& edge, float distance) const;

  // Whether the flight rises by more than a step within the run of one, after the edge or before it.
  [[nodiscard]] bool is_steep_after(const Edge& edge) const;
  [[nodiscard]] bool is_steep_before(const Edge& edge) const;

  /// Whether a ball hits the flight within `distance` metres beyond the edge. Its path is relative to the edge, for t
  /// up to 1. Unlike a ray, a ball cannot slip between the planks of open stairs.
  [[nodiscard]] bool ball_hits_flight(const Edge& edge, const Ray& path, float distance) const;

  Obstacles& obstacles_;

  // These are of the maximum slope.
  float sine_;
  float cosine_;

  float ball_radius_;

  /// The narrowest tread that gives a foothold by itself, in metres.
  float min_tread_;

  // The height of the highest step, and the distance in which the maximum slope rises by as much, in metres.
  float step_rise_;
  float step_run_;
};

}  // namespace throng::detail::physics
