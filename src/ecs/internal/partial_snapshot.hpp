// A snapshot of a few component types, for finding the values that a rollback has changed.
#pragma once

#include <throng/ecs/detail/erased_callable.hpp>
#include <throng/ecs/detail/type_info.hpp>
#include <throng/ecs/entity.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace throng {
class World;
}

namespace throng::detail {

struct WorldSnapshot;
struct WorldState;

/// Whether `World::snapshot` can copy everything in the world, the locals of all systems included.
[[nodiscard]] bool can_take_snapshot(const World& world);

/// The values of some components at one moment. Like a `Snapshot`, it copies only the chunks that were written since
/// the last snapshot, and a comparison reads only those that were written since. The world must outlive its use.
class PartialSnapshot {
 public:
  PartialSnapshot(World& world, std::span<const TypeInfo* const> types);

  /// Leaves the entities that are not alive now out of later comparisons. Call it right after a restore: the handles of
  /// the entities that it has undone may be given to others.
  void forget_dead_entities();

  /// Calls `visit(entity, old_value, value)` for each entity that had the component and has it now, with other bytes.
  void for_each_difference(const TypeInfo& type, Callback<Entity, const std::byte*, const std::byte*> visit) const;

 private:
  WorldState* world_;

  /// It has only the archetypes with any of the types, and of those only the entities and these types' columns.
  std::shared_ptr<const WorldSnapshot> data_;

  /// The entities that `forget_dead_entities` has found, sorted.
  std::vector<Entity> forgotten_;
};

}  // namespace throng::detail
