// Tells the simulation's systems from those that only watch it.
#include "ecs/internal/main_schedule.hpp"

#include "ecs/schedule/schedule_tree.hpp"
#include "ecs/world_state.hpp"

namespace throng::detail {

MainSchedule::MainSchedule(World& world, const Schedule& schedule)
    : schedule_(std::make_shared<const Schedule* const>(&schedule)) {
  WorldState::of(world).main_schedule = schedule_;
}

const ScheduleTree* WorldState::main_tree() const {
  const std::shared_ptr<const Schedule* const> schedule = main_schedule.lock();
  return schedule != nullptr ? &ScheduleTree::of(**schedule) : nullptr;
}

bool is_simulation_system(const World& world, std::string_view name) {
  const ScheduleTree* tree = WorldState::of(world).main_tree();
  if (tree == nullptr) return true;
  const ScheduleNode* node = tree->find_any(name);
  return node != nullptr && can_change_the_world(node->kind == ScheduleNode::Kind::condition ? *node->parent : *node);
}

}  // namespace throng::detail
