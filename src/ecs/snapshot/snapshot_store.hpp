// The state that a world keeps about its own snapshots.
#pragma once

#include <throng/ecs/snapshot.hpp>

#include "ecs/snapshot/chunk_pool.hpp"

#include <memory>
#include <vector>

namespace throng::detail {

struct WorldSnapshot;
struct WorldState;

/// The pools that a world's snapshots allocate from, and weak references to the snapshots themselves.
struct SnapshotStore {
  /// Lets go of the pools. Their memory is freed once the existing snapshots are destroyed.
  void release_spare() {
    latest.reset();
    pools.clear();
  }

  void note_taken(const std::shared_ptr<const WorldSnapshot>& snapshot) {
    while (!taken.empty() && taken.back().expired()) taken.pop_back();
    if (taken.size() == taken.capacity()) {
      std::erase_if(taken, [](const auto& old) { return old.expired(); });
      taken.reserve(2 * taken.size());
    }
    taken.push_back(latest = snapshot);
  }

  /// Returns the snapshot with which a new one is likely to share most, or null. Any would be correct. The one that was
  /// restored last is often dropped at once, and then the newest that is left is nearly as good.
  [[nodiscard]] std::shared_ptr<const WorldSnapshot> nearest() const {
    std::shared_ptr<const WorldSnapshot> found = latest.lock();
    if (pools.empty()) return found;
    for (auto each = taken.rbegin(); found == nullptr && each != taken.rend(); ++each) found = each->lock();
    return found;
  }

  /// A token whose address distinguishes this world's snapshots from others, even after the world is destroyed.
  std::shared_ptr<const char> identity = std::make_shared<const char>();

  /// The snapshot last taken or restored. The reference is weak, so that dropping a snapshot destroys its values.
  std::weak_ptr<const WorldSnapshot> latest;

  /// Every snapshot that still exists, and some expired entries.
  std::vector<std::weak_ptr<const WorldSnapshot>> taken;

  /// The chunk pools, by type index.
  std::vector<std::shared_ptr<ChunkPool>> pools;
};

/// Returns a type in the world that prevents a snapshot because it cannot be copied, or null.
[[nodiscard]] const TypeInfo* find_uncopyable(const WorldState& world);

}  // namespace throng::detail
