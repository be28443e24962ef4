// Bodies sleep in islands. Each member holds the island's key: the sum of the stamps of its members, of their joints
// and of the static things around them. Whatever changes any of those spoils the sum, so nothing has to be told to
// wake.
#pragma once

#include <throng/ecs/lookup.hpp>
#include <throng/jobs/scheduler.hpp>

#include "physics/collision.hpp"
#include "physics/solver.hpp"
#include "physics/ties.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// What falling asleep and waking touch.
struct Dormitory {
  Scheduler& scheduler;
  const StepRules& rules;
  ProxyTable& table;
  const Ties& ties;
  const ColliderLookups& lookups;
  const Lookup<RigidBody>& bodies;
};

class Sleep {
 public:
  /// Wakes the islands whose keys no longer hold.
  void wake_disturbed(const Dormitory& world);

  /// Wakes the islands of the sleepers in these slots.
  static void wake_islands_of(const Dormitory& world, std::span<const std::uint32_t> slots);

  /// The slots of the movers whose whole islands are tired, and the island of each.
  struct Tired {
    std::vector<std::uint32_t> slots;
    std::vector<std::uint32_t> islands;
  };
  [[nodiscard]] Tired find_tired(const Constraints& constraints, std::span<const std::uint8_t> is_tired);
  void put_to_sleep(const Dormitory& world, const Tired& tired);

 private:
  /// Leaves in `shares_` what each of these adds to its island's key.
  void work_out_shares(const Dormitory& world, std::span<const std::uint32_t> slots);

  /// By slot.
  std::vector<std::uint64_t> shares_;

  /// Of all that the keys depend on, when they were last found to hold.
  std::uint64_t checked_ = 0;
  std::vector<std::uint32_t> parents_;
};

/// Moves the contacts of bodies that have fallen asleep out of the way, and those of woken ones back.
void sift_contacts(const ProxyTable& table, Memory& memory);

}  // namespace throng::detail::physics
