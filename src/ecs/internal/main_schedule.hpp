// The schedule that a server, a client or a replay player runs, and whose runs are its world's ticks.
//
// Peers must agree on the simulation, but each may add presentation of its own. So while a world has a main schedule:
//
// - Only the *simulation systems* count toward its hash. Those are the main schedule's systems that can change the
//   world, with the groups and run conditions around them. No other system's state can reach the simulation.
// - Running another schedule is not a tick. It leaves `Time` as it was, and no event grows older.
// - A load keeps no events for a system that the main schedule lacks.
#pragma once

#include <memory>
#include <string_view>

namespace throng {
class Schedule;
class World;
}  // namespace throng

namespace throng::detail {

/// Makes a schedule the main one of a world, until this is destroyed or the world is given another. The schedule must
/// outlive it, and may still gain systems.
class MainSchedule {
 public:
  MainSchedule(World& world, const Schedule& schedule);

 private:
  std::shared_ptr<const Schedule* const> schedule_;
};

/// Whether the state that the world keeps under this name belongs to the simulation. Without a main schedule, all does.
[[nodiscard]] bool is_simulation_system(const World& world, std::string_view name);

}  // namespace throng::detail
