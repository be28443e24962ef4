// Sleeping and waking, island by island.
//
// Every body of a sleeping island stores the island's *key*: a checksum of its bodies, of their joints, and of the
// static colliders, blocks and characters around them. If any of these changes, the key no longer matches, and the
// island wakes. So nothing has to send a wake-up call, and an island wakes in the same way after a restore or a load.
//
// The key is made from a sum with one term for each body. Only the terms of disturbed bodies are computed again, so the
// check costs what has changed.
#pragma once

#include <throng/ecs/lookup.hpp>
#include <throng/jobs/scheduler.hpp>

#include "physics/broad_phase/proxy_table.hpp"
#include "physics/islands/islands.hpp"
#include "physics/joints/joint_edges.hpp"
#include "physics/solver/solver_body.hpp"

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace throng::detail::physics {

/// Everything that sleeping and waking read and write. It owns nothing.
struct SleepContext {
  Scheduler& scheduler;
  const StepParameters& parameters;
  ProxyTable& table;
  JointEdges& joint_edges;
  const ColliderLookups& lookups;
  const Lookup<const Joint>& joints;
  const Lookup<RigidBody>& bodies;
};

/// Computes and checks island keys. Its members are caches: the sleep state itself is in each `RigidBody`. Each
/// function leaves the proxy table and the joint edges up to date.
class Sleep {
 public:
  /// Wakes the islands whose keys no longer match, and makes islands of the bodies that were put to sleep from outside.
  void wake_disturbed(const SleepContext& context);

  /// The bodies that the last `wake_disturbed` found put to sleep from outside, sorted. They may be anywhere, so their
  /// events are out of date.
  [[nodiscard]] std::span<const Entity> new_sleepers() const { return new_sleepers_; }

  /// Wakes the whole island of each sleeping body in these slots. Call `wake_disturbed` first.
  void wake_islands_of(const SleepContext& context, std::span<const std::uint32_t> slots);

  /// Stops the bodies of these islands, and gives them their keys.
  static void put_to_sleep(const SleepContext& context, const RestingIslands& resting);

  /// Verifies, by summing every island again, that no island that `wake_disturbed` left asleep has a wrong key.
  void validate(const SleepContext& context) const;

 private:
  struct Island {
    std::uint64_t sum = 0;
    std::vector<std::uint32_t> slots = {};
  };

  /// A body's term in its island's sum, and its position in `Island::slots`. The key is 0 if it is in no island.
  struct Member {
    std::uint64_t key = 0;
    std::uint64_t term = 0;
    std::size_t position = 0;
  };

  /// Updates the islands of the disturbed bodies. It appends the keys of those islands, and the slots of the bodies
  /// that sleep without a key.
  void update_islands(const SleepContext& context, std::vector<std::uint64_t>& keys,
                      std::vector<std::uint32_t>& unkeyed);
  void leave_island(std::uint32_t slot);
  void wake(const SleepContext& context, std::vector<std::uint64_t> keys, std::vector<std::uint32_t> woken);

  std::unordered_map<std::uint64_t, Island> islands_;

  /// The members, by slot.
  std::vector<Member> members_;

  std::vector<Entity> new_sleepers_;

  /// A checksum of the settings that the keys were last checked with.
  std::uint64_t settings_ = 0;
};

}  // namespace throng::detail::physics
