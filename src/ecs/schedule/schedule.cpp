// The public calls that build, run and retire a schedule.
#include <throng/ecs/schedule.hpp>
#include <throng/ecs/world.hpp>

#include "core/internal/misuse.hpp"
#include "ecs/schedule/fixed_clock.hpp"
#include "ecs/schedule/schedule_run.hpp"
#include "ecs/schedule/schedule_tree.hpp"
#include "ecs/world_state.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace throng {

using detail::ScheduleNode;

namespace {

template <class Options>
ScheduleNode& add_ordered(ScheduleNode& parent, ScheduleNode::Kind kind, std::string_view name,
                          const Options& options) {
  ScheduleNode& node = parent.tree->add(parent, kind, name);
  node.after.assign(options.after.begin(), options.after.end());
  node.before.assign(options.before.begin(), options.before.end());
  return node;
}

/// Returns a fixed-step group's clock, or null before the group's first run.
const detail::FixedClock* clock_of(const detail::WorldState& world, std::string_view group) {
  const auto found = world.systems.find(group);
  if (found == world.systems.end() || found->second.locals.empty()) return nullptr;
  const detail::BoxedValue& local = found->second.locals.front();
  return &local.type() == &detail::type_of<detail::FixedClock>() ? static_cast<const detail::FixedClock*>(local.get())
                                                                 : nullptr;
}

}  // namespace

void SystemGroup::insert(std::string_view name, detail::SystemDescriptor system, const SystemOptions& options) {
  add_ordered(*node_, ScheduleNode::Kind::system, name, options).system = std::move(system);
}

void SystemGroup::insert_condition(std::string_view name, detail::SystemDescriptor condition) {
  ScheduleNode* guarded = node_->tree->find(name);
  if (guarded == nullptr)
    detail::misuse("the schedule has no system or group named \"{}\". Add it before its run condition.", name);
  if (can_change_the_world(condition)) {
    detail::misuse(
        "the run condition of \"{}\" could change the world. Make its components and resources const, and drop "
        "Commands.",
        name);
  }
  const std::string own_name = fmt::format("{} (condition {})", name, guarded->conditions.size() + 1);
  node_->tree->add(*guarded, ScheduleNode::Kind::condition, own_name).system = std::move(condition);
}

SystemGroup SystemGroup::add_group(std::string_view name, const GroupOptions& options) {
  if (!(options.fixed_step >= 0 && std::isfinite(options.fixed_step)) || options.max_steps == 0) {
    detail::misuse("group \"{}\" cannot take up to {} steps of {} seconds. Make both positive and finite.", name,
                   options.max_steps, options.fixed_step);
  }
  ScheduleNode& group = add_ordered(*node_, ScheduleNode::Kind::group, name, options);
  group.fixed_step = options.fixed_step;
  group.max_steps = options.max_steps;
  return SystemGroup(group);
}

SystemGroup SystemGroup::group(std::string_view name) {
  ScheduleNode* found = node_->tree->find(name);
  if (found == nullptr || found->kind != ScheduleNode::Kind::group)
    detail::misuse("the schedule has no group named \"{}\". Call add_group first.", name);
  return SystemGroup(*found);
}

SystemGroup SystemGroup::flush() {
  node_->tree->add(*node_, ScheduleNode::Kind::flush, "");
  return *this;
}

Schedule::Schedule() : Schedule(std::make_unique<detail::ScheduleTree>()) {}
Schedule::Schedule(std::unique_ptr<detail::ScheduleTree> tree) : SystemGroup(tree->root()), tree_(std::move(tree)) {}
Schedule::~Schedule() = default;
Schedule::Schedule(Schedule&& other) noexcept = default;
Schedule& Schedule::operator=(Schedule&& other) noexcept = default;

void Schedule::run(World& world, float delta, const RunOptions& options) const {
  run_schedule(*tree_, detail::WorldState::of(world), delta, options);
}

void Schedule::retire(World& world) const {
  detail::WorldState& state = detail::WorldState::of(world);
  const detail::StructuralChange change(state, "retire a schedule");
  for (const ScheduleNode& node : tree_->nodes()) {
    // The entry stays, because an earlier snapshot may be restored into it. State that this node does not use is kept,
    // since it may belong to a system of the same name in another schedule.
    if (const auto found = state.systems.find(node.name); found != state.systems.end()) {
      found->second.owner.release(node, state.last_restore);
      if (detail::SystemOwner::uses_of(node).locals) found->second.locals.clear();
    }
    for (const detail::Need& need : node.system.needs) {
      if (need.kind == detail::Need::Kind::events && state.events.find(*need.type) != nullptr)
        state.events.of(*need.type).remove_reader(node.name);
    }
  }
}

std::string Schedule::graphviz() const { return graphviz_of(*tree_->plan(), tree_->root()); }

float World::step_progress(std::string_view group) const {
  const detail::FixedClock* clock = clock_of(*state_, group);
  return clock != nullptr ? static_cast<float>(clock->remainder / clock->time.delta) : 0;
}

std::uint64_t World::steps_taken(std::string_view group) const {
  const detail::FixedClock* clock = clock_of(*state_, group);
  return clock != nullptr ? clock->time.tick : 0;
}

}  // namespace throng
