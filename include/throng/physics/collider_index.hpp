// Scene queries against the colliders: ray casts, shape casts (sweeps), overlap tests and closest points.
#pragma once

#include <throng/core/geometry.hpp>
#include <throng/core/strided_span.hpp>
#include <throng/ecs/describe.hpp>
#include <throng/ecs/entity.hpp>
#include <throng/ecs/system_group.hpp>
#include <throng/physics/shape.hpp>
#include <throng/spatial/options.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace throng {

class Scheduler;
class World;

namespace detail::physics {
struct Workspace;
}

/// Selects the colliders that a query can find.
struct ColliderFilter {
  /// A collider must have one of these bits in its `layers`.
  std::uint32_t mask = all_layers;

  /// An entity to ignore, such as the one that makes the query.
  Entity exclude = {};

  /// Whether triggers are found too.
  bool sees_triggers = false;
};

/// A ray cast, over the points `origin + direction * t` for t from 0 to `duration`.
struct RayCast {
  /// The direction may have any length. If that is 1, t is a distance in metres.
  Ray ray = {};

  /// The greatest t that counts as a hit.
  float duration = unlimited;

  /// The colliders that it can hit.
  ColliderFilter filter = {};
};

/// A shape cast: the shape moves by `direction * t` without rotating. It must not be a mesh or voxels.
struct ShapeSweep {
  /// The shape, its pose at t = 0, and its translation for each unit of t.
  Shape shape = {};
  RigidTransform start = {};
  Vec3 direction{0, 0, -1};

  /// The greatest t that counts as a hit.
  float duration = unlimited;

  /// The colliders that it can hit.
  ColliderFilter filter = {};
};

/// An overlap test with a shape, which must not be a mesh or voxels.
struct OverlapQuery {
  /// The shape, and its pose in world space.
  Shape shape = {};
  RigidTransform placement = {};

  /// The colliders that it can find.
  ColliderFilter filter = {};
};

/// A search for the closest point on any collider.
struct ClosestPointQuery {
  /// The point to search from, and the search radius in metres.
  Vec3 point{0};
  float max_distance = unlimited;

  /// The colliders that it can find.
  ColliderFilter filter = {};
};

/// The result of a ray cast or a shape cast.
struct ColliderHit {
  /// The entity that was hit, or null for a miss.
  Entity entity = {};

  /// The t of the hit. It is 0 if the cast started inside the collider.
  float time = unlimited;

  /// The point of the hit, in world space.
  Vec3 point{0};

  /// The unit normal, out of the collider. If the cast started inside, it points against the cast's direction.
  Vec3 normal{0};

  /// Whether anything was hit.
  explicit operator bool() const { return static_cast<bool>(entity); }
  friend bool operator==(const ColliderHit&, const ColliderHit&) = default;
};

/// The result of a `ClosestPointQuery`.
struct ClosestPoint {
  /// The closest collider's entity, or null if none is within the radius.
  Entity entity = {};

  /// The distance in metres. It is 0 if the query's point is inside the collider.
  float distance = unlimited;

  /// The closest point, in world space.
  Vec3 point{0};

  /// The unit normal, out of the collider. It is 0 if the query's point is inside.
  Vec3 normal{0};

  /// Whether a collider was found.
  explicit operator bool() const { return static_cast<bool>(entity); }
  friend bool operator==(const ClosestPoint&, const ClosestPoint&) = default;
};

/// The resource that answers queries, which other engines call the collision world. Any number of threads may query it
/// at once. It has the colliders as they were after the last step or indexing. A tie goes to the entity with the lowest
/// index, and a query with a number that is not finite finds nothing.
///
/// It is not part of a snapshot or a save. Querying it after a restore or a load, and before the next step or indexing,
/// is misuse: put the systems that read it after one of those.
class ColliderIndex {
 public:
  ColliderIndex();
  ColliderIndex(ColliderIndex&& other) noexcept;
  ColliderIndex& operator=(ColliderIndex&& other) noexcept;
  ~ColliderIndex();

  /// Returns the first hit of a ray, or of a moving shape.
  [[nodiscard]] ColliderHit cast(const RayCast& ray) const;
  [[nodiscard]] ColliderHit sweep(const ShapeSweep& shape) const;

  /// Returns the closest point on any collider.
  [[nodiscard]] ClosestPoint closest_point(const ClosestPointQuery& query) const;

  /// Replaces `found` with the entities that the shape overlaps, sorted by their index.
  void all_overlapping(const OverlapQuery& query, std::vector<Entity>& found) const;

  // These run a batch of queries on all threads. There must be room for exactly one result for each query.
  void cast(Scheduler& scheduler, StridedSpan<RayCast> rays, std::span<ColliderHit> hits) const;
  void sweep(Scheduler& scheduler, StridedSpan<ShapeSweep> shapes, std::span<ColliderHit> hits) const;
  void closest_point(Scheduler& scheduler, StridedSpan<ClosestPointQuery> queries, std::span<ClosestPoint> found) const;
  void all_overlapping(Scheduler& scheduler, StridedSpan<OverlapQuery> queries,
                       std::span<std::vector<Entity>> found) const;

  /// `World::restore` calls this. The index keeps its memory, so that the next step reads only what differs.
  void on_restore();

 private:
  friend struct detail::physics::Workspace;

  std::unique_ptr<detail::physics::Workspace> workspace_;
};
THRONG_DESCRIBE_DERIVED(ColliderIndex, "throng.ColliderIndex");

/// Adds a system of this name that updates the `ColliderIndex` without a step. It is for systems that query before
/// `add_physics`, outside its fixed-step group, or in a world that has no physics step. It reads only the colliders
/// that have changed. Pending commands are played back before it.
void add_collider_indexing(SystemGroup group, std::string_view name = "index colliders");

/// Updates the `ColliderIndex` at once, outside a schedule, and returns it.
const ColliderIndex& index_colliders(World& world);

}  // namespace throng
