// Moves a character's capsule by shape casts: collide and slide, slopes, steps and ground snapping.
#pragma once

#include <throng/physics/character.hpp>

#include "physics/character/footing.hpp"
#include "physics/character/obstacles.hpp"
#include "physics/narrow_phase/contact_manifold.hpp"

#include <optional>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// A hit on walkable ground. At the edge of a ledge, `ground_normal` is that of its top, and not that of the contact.
struct GroundHit : ProxyHit {
  Vec3 ground_normal;
};

/// A character's capsule during one step.
///
/// Its first move is `advance`, which takes the whole step, and is cast against each obstacle by their relative motion.
/// All later moves take no time, and so are among obstacles that stand still at their final poses. That is why a
/// character behaves the same on a platform, however fast, as on still ground.
class CharacterMover {
 public:
  /// The deepest contact with one obstacle. The normal points out of that.
  struct Overlap {
    const Proxy* proxy;
    Vec3 normal;
    float separation;
  };

  /// The side of an obstacle that crushes the capsule (crush.hpp), as a plane through a position at which the capsule
  /// would be clear. For as long as the two overlap, it takes the place of their contact.
  struct CrushPlane {
    const Proxy* pusher;
    Vec3 normal;
    Vec3 clear_position;
    bool overlaps = true;

    [[nodiscard]] float depth_of(Vec3 position) const { return dot(clear_position - position, normal); }
  };

  /// Lists that one thread reuses from character to character.
  struct Storage {
    /// The caller fills this in from the last step, and `resolve_penetration` replaces it.
    std::vector<CrushPlane> crushes;

    std::vector<ProxyHit> walls;
    std::vector<ProxyHit> best_walls;
    std::vector<Overlap> overlaps;
    std::vector<ReducedManifold> manifolds;
  };

  CharacterMover(const Character& character, Obstacles& obstacles, Storage& storage);

  [[nodiscard]] Vec3 position() const { return capsule_.pose.position; }

  /// The hits on surfaces that were too steep to walk on.
  [[nodiscard]] std::span<const ProxyHit> walls() const { return storage_.walls; }

  /// What is left of a velocity after sliding, and the point at which the capsule landed, if it did.
  struct Slide {
    Vec3 velocity;
    std::optional<Vec3> landing;
  };

  /// Moves through the step, and slides along whatever it hits or is hit by. `ground` moves at `ground_velocity`.
  /// Dynamic bodies and characters must not push it, so they count as moving with the ground too.
  Slide advance(Vec3 move, Vec3 velocity, Vec3 ground_velocity, Entity ground = {});

  /// Moves among obstacles that stand still, and slides along whatever it hits.
  void slide(Vec3 move) { collide_and_slide(move, Vec3(0)); }

  /// Moves without regard to any obstacle.
  void shift(Vec3 move) { capsule_.pose.position += move; }

  /// Moves out of every collider that is closer than the skin width. Those that it cannot leave crush it.
  void resolve_penetration(Vec3 walk, Entity ground);

  /// The obstacles that crush it, as of `resolve_penetration`.
  [[nodiscard]] std::span<const CrushPlane> crushes() const { return storage_.crushes; }

  /// Moves at its full horizontal speed up walkable slopes, and treats steeper ones as vertical walls.
  void walk_along_ground(Vec3 move);

  /// Walks from a foothold at the given height, up and down steps, and returns the ground that it ends on.
  std::optional<GroundHit> walk_on_ground(Vec3 move, float foothold_height);

  /// Moves down onto walkable ground within `depth` metres, and returns that hit. If there is
  /// none, it stays where it is.
  std::optional<GroundHit> snap_to_ground(float depth);

 private:
  /// A hit, and the obstacle's velocity there. That is 0 once the step's time has passed.
  struct MovingHit : ProxyHit {
    Vec3 velocity;
  };

  /// Returns the height of the level ground that the capsule would be standing on.
  [[nodiscard]] float feet() const { return position().y - centre_height_; }

  [[nodiscard]] Vec3 velocity_of(const Proxy& other) const;
  [[nodiscard]] std::optional<MovingHit> first_hit(Vec3 move, Entity ignored) const;

  /// Moves by `move`, or until it is a skin width from a hit, which it returns. The rest of the motion is left in
  /// `move`.
  std::optional<MovingHit> move_until_hit(Vec3& move, Entity ignored = {});

  Slide collide_and_slide(Vec3 move, Vec3 velocity, Entity ignored = {});

  /// Lists the obstacles that are within the skin, deepest first. So beside a seam, a face is resolved before the edge
  /// of its neighbour, which would push the capsule sideways.
  void find_overlaps();
  void push_out_of(const Overlap& overlap);
  [[nodiscard]] const CrushPlane* find_crush(const Proxy& pusher) const;

  /// Whether a pusher has gone right through the capsule, and would pass back through it if it withdrew.
  [[nodiscard]] bool has_passed_through(const CrushPlane& crush) const;

  /// Replaces the crushes with the overlaps that are still deep, which were found with the capsule at `found_at`. It
  /// keeps those that have passed through.
  void update_crushes(Vec3 found_at);

  /// Walks, and if a wall is in the way, also tries to step over it. It keeps whichever gets further. `height` is that
  /// of the ground that it stands on.
  void walk_or_step_up(Vec3 move, float height);

  /// Moves up by `rise`, forward by `move` and down again. Returns whether it may step to where it came down.
  bool step_up(float rise, Vec3 move, float height, const ProxyHit& wall);

  /// Two steep slopes that face each other can hold a character. Returns the normal of their crease, if that is
  /// walkable.
  [[nodiscard]] std::optional<Vec3> ground_normal_in_crease(const ProxyHit& hit);

  Obstacles& obstacles_;
  Storage& storage_;
  Footing footing_;
  ConvexShape capsule_;
  float centre_height_;
  float step_height_;

  /// The part of the step that the obstacles still have to move through, in seconds. It is 0 except in `advance`.
  float time_left_ = 0;
  Entity ground_ = {};
  Vec3 ground_velocity_{0};
};

}  // namespace throng::detail::physics
