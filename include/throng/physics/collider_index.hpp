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

/// Which colliders a query sees.
struct ColliderFilter {
  /// Those with any of these bits in their `layers`.
  std::uint32_t mask = all_layers;

  /// One to pass over, such as the asker's own.
  Entity exclude = {};

  /// Otherwise it passes over triggers.
  bool sees_triggers = false;
};

/// The points `origin + direction * t` for t from 0 to `duration`.
struct RayCast {
  /// Its direction may have any length.
  Ray ray = {};

  /// The greatest t.
  float duration = unlimited;

  /// What it can hit.
  ColliderFilter filter = {};
};

/// A shape that moves by `direction * t` without turning. The shape of a query is not a mesh or voxels.
struct ShapeSweep {
  /// What moves, from where, and how far for each unit of t.
  Shape shape = {};
  RigidTransform start = {};
  Vec3 direction{0, 0, -1};

  /// The greatest t.
  float duration = unlimited;

  /// What it can hit.
  ColliderFilter filter = {};
};

/// A shape that stands still. It is not a mesh or voxels.
struct OverlapQuery {
  /// What it is, and where.
  Shape shape = {};
  RigidTransform placement = {};

  /// What it can find.
  ColliderFilter filter = {};
};

/// The nearest point on any collider.
struct ClosestPointQuery {
  /// From where, and how far to look.
  Vec3 point{0};
  float max_distance = unlimited;

  /// What it can find.
  ColliderFilter filter = {};
};

/// A point on a collider. A miss has the null entity.
struct ColliderHit {
  /// The collider's.
  Entity entity = {};

  /// The t at which they touch. From inside it is 0.
  float time = unlimited;

  /// In the world's space.
  Vec3 point{0};

  /// Out of the collider. From inside, it is against the direction of the query.
  Vec3 normal{0};

  /// False for a miss.
  explicit operator bool() const { return static_cast<bool>(entity); }
  friend bool operator==(const ColliderHit&, const ColliderHit&) = default;
};

/// The answer to a `ClosestPointQuery`.
struct ClosestPoint {
  /// The collider's. It is null if nothing is near enough.
  Entity entity = {};

  /// From inside it is 0.
  float distance = unlimited;

  /// In the world's space.
  Vec3 point{0};

  /// Out of the collider. From inside it is 0.
  Vec3 normal{0};

  /// Whether one was found.
  explicit operator bool() const { return static_cast<bool>(entity); }
  friend bool operator==(const ClosestPoint&, const ClosestPoint&) = default;
};

/// A resource that answers questions about the colliders, from any number of threads. It shows them as they were after
/// the last step or indexing. A tie goes to the entity with the lowest index, and a query that is not finite finds
/// nothing.
///
/// It is not part of a snapshot or a save. To ask it after a restore or a load, and before the next step or indexing,
/// is misuse: put its readers after one of those.
class ColliderIndex {
 public:
  ColliderIndex();
  ColliderIndex(ColliderIndex&& other) noexcept;
  ColliderIndex& operator=(ColliderIndex&& other) noexcept;
  ~ColliderIndex();

  /// The first thing that is hit.
  [[nodiscard]] ColliderHit cast(const RayCast& ray) const;
  [[nodiscard]] ColliderHit sweep(const ShapeSweep& shape) const;

  /// The nearest point on any collider.
  [[nodiscard]] ClosestPoint closest_point(const ClosestPointQuery& query) const;

  /// Replaces `found` with the entities, by their index.
  void all_overlapping(const OverlapQuery& query, std::vector<Entity>& found) const;

  // The same for many, on all threads. There is one result for each query.
  void cast(Scheduler& scheduler, StridedSpan<RayCast> rays, std::span<ColliderHit> hits) const;
  void sweep(Scheduler& scheduler, StridedSpan<ShapeSweep> shapes, std::span<ColliderHit> hits) const;
  void closest_point(Scheduler& scheduler, StridedSpan<ClosestPointQuery> queries, std::span<ClosestPoint> found) const;
  void all_overlapping(Scheduler& scheduler, StridedSpan<OverlapQuery> queries,
                       std::span<std::vector<Entity>> found) const;

 private:
  friend struct detail::physics::Workspace;

  std::unique_ptr<detail::physics::Workspace> workspace_;
};
THRONG_DESCRIBE_DERIVED(ColliderIndex, "throng.ColliderIndex");

/// Adds a system of this name that brings the `ColliderIndex` up to date without a step, for readers that come before
/// `add_physics`, or outside its fixed-step group, or have none. It looks only at what has changed. Commands play
/// before it.
void add_collider_indexing(SystemGroup group, std::string_view name = "index colliders");

/// The same now, outside a schedule.
const ColliderIndex& index_colliders(World& world);

}  // namespace throng
