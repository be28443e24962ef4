// Runs a planned schedule on a world: binds each system's parameters, schedules the systems as jobs, and plays their
// commands.
#include "ecs/schedule/schedule_run.hpp"

#include <throng/core/float_mode.hpp>
#include <throng/ecs/system_parameters.hpp>
#include <throng/ecs/time.hpp>
#include <throng/jobs/scheduler.hpp>

#include "core/internal/assert.hpp"
#include "core/internal/misuse.hpp"
#include "ecs/query/access_check.hpp"
#include "ecs/schedule/fixed_clock.hpp"
#include "ecs/world_state.hpp"
#include "jobs/internal/scope.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace throng::detail {
namespace {

constexpr std::string_view playback_name = "(commands)";

template <class Work>
double seconds_of(bool measure, const Work& work) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = measure ? Clock::now() : Clock::time_point();
  work();
  return measure ? std::chrono::duration<double>(Clock::now() - start).count() : 0;
}

/// Returns a system's local number `index`, creating it on first use. Loaded locals are matched by type, because the
/// system's parameters may have changed since the save.
void* bind_local(const std::string& system, const Need& need, SystemState& state, std::size_t index) {
  std::vector<BoxedValue>& locals = state.locals;
  THRONG_ASSERT(index <= locals.size());
  if (index == locals.size() || state.was_loaded) {
    const auto position = locals.begin() + static_cast<std::ptrdiff_t>(index);
    const auto found =
        std::find_if(position, locals.end(), [&](const BoxedValue& local) { return &local.type() == need.type; });
    if (found != locals.end()) {
      std::rotate(position, found, found + 1);
    } else {
      need.construct_local(locals.emplace(position, *need.type)->get());
    }
  }
  if (&locals[index].type() != need.type) {
    misuse("system \"{}\" takes a Local<{}>, but another system of that name left a {} in this world. Rename one.",
           system, need.type->name, locals[index].type().name);
  }
  return locals[index].get();
}

/// Creates a missing derived resource for its writer. The writer can rebuild it, so the program need not set it.
void provide_if_derived(const Need& need, WorldState& world) {
  const TypeInfo& type = *need.type;
  const bool is_derived = type.construct != nullptr && type.description->role == Role::derived;
  if (is_derived && need.writes && !need.may_be_missing && world.find_resource(type) == nullptr)
    type.construct(world.allocate_resource(type));
}

/// Finds a system's resources. Commands can set and remove them, so this is repeated in each stage.
void bind_resources(const ScheduleNode& node, SystemState& state, const WorldState& world) {
  for (std::size_t index = 0; index < node.system.needs.size(); ++index) {
    const Need& need = node.system.needs[index];
    if (need.kind != Need::Kind::resource) continue;
    state.slots[index] = world.find_resource(*need.type);
    if (state.slots[index] != nullptr || need.may_be_missing) continue;
    misuse(
        "system \"{}\" takes the resource {}, which the world lacks. Call set_resource first, or take an OptionalRes.",
        node.name, need.type->name);
  }
}

void* bind_events(const std::string& system, EventQueue& queue, SystemState& state) {
  const std::pair<const EventQueue*, EventQueue::Reader*> entry(&queue, &queue.reader(system));
  if (std::ranges::count(state.readers, entry) == 0) state.readers.push_back(entry);
  return &entry.second->unread;
}

/// Returns the world's state for a system, with a slot for each parameter. Resources are bound later.
SystemState& bind_system(const ScheduleNode& node, WorldState& world) {
  SystemState& state = world.systems[node.name];
  state.slots.clear();
  state.readers.clear();
  state.seconds = 0;
  if (state.convert_locals != nullptr) state.convert_locals(node.name, node.system.needs, state.locals);
  std::size_t locals = 0;
  const auto slot_for = [&](const Need& need) -> void* {
    switch (need.kind) {
      case Need::Kind::query: return &world.queries.get(*need.query);
      case Need::Kind::lookup: return static_cast<LookupTable*>(&world.queries.get(*need.query));
      case Need::Kind::local: return bind_local(node.name, need, state, locals++);
      case Need::Kind::events: return bind_events(node.name, world.events.of(*need.type), state);
      case Need::Kind::resource: provide_if_derived(need, world); return nullptr;
      default: return nullptr;
    }
  };
  for (const Need& need : node.system.needs) state.slots.push_back(slot_for(need));
  state.owner.claim(node, world.last_restore);
  return state;
}

std::span<const Borrow> list_writable_values(const SystemDescriptor& system, SystemState& state) {
  state.writable_values.clear();
  for (std::size_t index = 0; index < system.needs.size(); ++index) {
    const Need& need = system.needs[index];
    if (need.writes || need.kind == Need::Kind::local)
      state.writable_values.push_back(borrow_of(state.slots[index], *need.type, /*writes=*/true));
  }
  return state.writable_values;
}

void deliver_events(const SystemState& state) {
  for (const auto& [queue, reader] : state.readers) queue->deliver(*reader);
}

/// One run of a plan on a world. Every system is bound first, so most misuse is reported before any has run.
class ScheduleRun {
 public:
  ScheduleRun(const SchedulePlan& plan, WorldState& world, bool measure)
      : plan_(plan),
        world_(world),
        states_(world.running_systems),
        time_(world.owner->resource<Time>()),
        measure_(measure) {
    states_.clear();
    for (const PlannedSystem& system : plan.systems) states_.push_back(&bind_system(*system.node, world));
  }

  /// Runs the phases as one tick of `Time`.
  void tick(const std::vector<Phase>& phases, float delta) {
    time_.delta = delta;
    for (const Phase& phase : phases) {
      if (phase.fixed_group != nullptr) {
        run_fixed_steps(phase);
      } else {
        run_stage(phase.systems);
      }
    }
    ++time_.tick;
    time_.elapsed += delta;
  }

  void report(std::vector<SystemTime>& times) const {
    times.clear();
    for (std::size_t i = 0; i < states_.size(); ++i) {
      if (node(i).kind == ScheduleNode::Kind::system) times.push_back({node(i).name, states_[i]->seconds});
    }
    times.push_back({playback_name, playback_seconds_});
  }

 private:
  [[nodiscard]] const ScheduleNode& node(std::size_t index) const { return *plan_.systems[index].node; }
  [[nodiscard]] bool passes(std::optional<std::size_t> guard) const { return !guard || states_[*guard]->passed; }

  /// A fixed timestep with an accumulator. The cap on steps avoids the "spiral of death", in which a slow frame makes
  /// the next one slower.
  void run_fixed_steps(const Phase& phase) {
    if (!passes(phase.guard)) {
      for (std::size_t index = phase.systems.begin; index < phase.systems.end; ++index) deliver_events(*states_[index]);
      return;
    }
    const ScheduleNode& group = *phase.fixed_group;
    SystemState& state = world_.systems[group.name];
    state.owner.claim(group, world_.last_restore);
    auto& clock = *static_cast<FixedClock*>(bind_local(group.name, Parameter<Local<FixedClock>>::need(), state, 0));
    clock.time.delta = group.fixed_step;
    clock.remainder += time_.delta;
    for (std::uint32_t steps = 0; steps < group.max_steps && clock.remainder >= group.fixed_step; ++steps) {
      clock.remainder -= group.fixed_step;
      std::swap(time_, clock.time);
      tick(phase.body, group.fixed_step);
      std::swap(time_, clock.time);
    }
    clock.remainder = std::fmod(clock.remainder, double{group.fixed_step});
  }

  void run_stage(IndexRange systems) {
    stage_seed_ = seed_of_world(world_);
    for (std::size_t index = systems.begin; index < systems.end; ++index) prepare(index);
    if (world_.after_system) [[unlikely]] {
      run_one_by_one(systems);
    } else {
      run_systems(systems);
      world_.playback.begin(world_.system_commands);
      play_commands(systems);
    }
    world_.system_commands.memory.reset();
    world_.notify_observers();
  }

  /// Runs a stage serially for `verify`, which inspects the world after each system and after each one's commands.
  void run_one_by_one(IndexRange systems) {
    for (std::size_t index = systems.begin; index < systems.end; ++index) {
      run_systems({index, index + 1});
      world_.after_system(node(index).name);
    }
    world_.playback.begin(world_.system_commands);
    for (std::size_t index = systems.begin; index < systems.end; ++index) {
      play_commands({index, index + 1});
      world_.after_system(node(index).name);
    }
  }

  void prepare(std::size_t index) {
    for (const Conflict& conflict : plan_.systems[index].self_conflicts) {
      if (!query_of(index, conflict.own_need)->shares_entity_with(*query_of(index, conflict.earlier_need))) continue;
      misuse(
          "system \"{0}\" writes {1} in parallel, and looks up {1} among the same entities, which would race. "
          "Keep them apart with With and Without, or have an earlier system copy the values to another component.",
          node(index).name, conflict.type->name);
    }
    deliver_events(*states_[index]);
    if (!plan_.systems[index].guard) bind_resources(node(index), *states_[index], world_);
  }

  void run_systems(IndexRange systems) {
    // Each system gets a change version of its own, so it never sees its own writes as changes.
    world_.storage.advance_clock();
    for (std::size_t index = systems.begin; index < systems.end; ++index)
      states_[index]->now = world_.storage.advance_clock();

    // A system that runs on this thread may call a driver that changes the floating-point mode.
    const DefaultFloatMode float_mode;
    world_.lock.begin_systems();
    for (std::size_t index = systems.begin; index < systems.end; ++index) start(index);
    for (std::size_t index = systems.begin; index < systems.end; ++index) states_[index]->job.complete();
    world_.lock.end_systems();
  }

  void play_commands(IndexRange systems) {
    playback_seconds_ += seconds_of(measure_, [&] {
      const TraceZone zone(world_.scheduler.tracer(), playback_name);
      const StructuralChange change(world_, "play commands");
      for (std::size_t index = systems.begin; index < systems.end; ++index)
        world_.playback.play(states_[index]->commands);
    });
  }

  /// Schedules a system as a job that depends on the earlier systems that it conflicts with or follows.
  void start(std::size_t index) {
    const PlannedSystem& system = plan_.systems[index];
    world_.dependencies.clear();
    std::size_t last_dependency = index;
    for (const Conflict& conflict : system.conflicts) {
      THRONG_ASSERT(conflict.earlier_system >= system.stage_begin && conflict.earlier_system < index);
      if (conflict.earlier_system == last_dependency || !applies(conflict, index)) continue;
      last_dependency = conflict.earlier_system;
      world_.dependencies.push_back(states_[last_dependency]->job);
    }
    for (const std::size_t earlier : system.follows) world_.dependencies.push_back(states_[earlier]->job);
    states_[index]->job = world_.scheduler.schedule({.name = system.node->name, .after = world_.dependencies},
                                                    unchecked([this, index] { call(index); }));
  }

  [[nodiscard]] bool applies(const Conflict& conflict, std::size_t index) const {
    const QueryState* own = query_of(index, conflict.own_need);
    return own == nullptr || own->shares_archetype_with(*query_of(conflict.earlier_system, conflict.earlier_need));
  }

  /// Returns the query behind a system's parameter, or null if it is neither a query nor a lookup.
  [[nodiscard]] const QueryState* query_of(std::size_t index, std::size_t need) const {
    const void* slot = states_[index]->slots[need];
    switch (node(index).system.needs[need].kind) {
      case Need::Kind::query: return static_cast<const QueryState*>(slot);
      case Need::Kind::lookup: return static_cast<const QueryState*>(static_cast<const LookupTable*>(slot));
      default: return nullptr;
    }
  }

  void call(std::size_t index) const {
    SystemState& state = *states_[index];
    state.passed = passes(plan_.systems[index].guard);
    if (!state.passed) return;

    // A system that is skipped needs no resources.
    if (plan_.systems[index].guard) bind_resources(node(index), state, world_);
    const SystemDescriptor& system = node(index).system;
    THRONG_ASSERT(state.slots.size() == system.needs.size() && state.now > state.last_run);
    JobScope& scope = *JobScope::current();
    const BatchContext running{.world = world_, .system = &node(index)};
    scope.context = &running;
    scope.given = list_writable_values(system, state);
    scope.waits_for_all_children = true;

    state.commands.seed = derive_seed(stage_seed_, plan_.systems[index].seed_branch);
    Commands commands(world_.system_commands, state.commands);
    const SystemContext context{state.slots.data(), &commands, &world_.scheduler, &state.now, state.last_run};
    state.seconds += seconds_of(measure_, [&] {
      state.passed = system.run(system.callable.get(), context);
      scope.complete_children();
    });
    scope.context = nullptr;
    state.last_run = state.now;
  }

  const SchedulePlan& plan_;
  WorldState& world_;
  std::vector<SystemState*>& states_;
  Time& time_;
  bool measure_;
  double playback_seconds_ = 0;
  std::uint64_t stage_seed_ = 0;
};

}  // namespace

void run_schedule(ScheduleTree& tree, WorldState& world, float delta, const RunOptions& options) {
  const std::shared_ptr<const SchedulePlan> plan = tree.plan();
  world.lock.check_unlocked("run a schedule");
  if (!(delta >= 0 && std::isfinite(delta)))
    misuse("cannot run a schedule for {} seconds. Pass a finite delta of 0 or more.", delta);
  const DefaultFloatMode float_mode;
  const SuspendedOverlay simulated(*world.owner);
  world.notify_observers();

  const Time time_before = world.owner->resource<Time>();
  ScheduleRun run(*plan, world, options.times != nullptr);
  run.tick(plan->phases, delta);
  if (const ScheduleTree* main = world.main_tree(); main == nullptr || main == &tree) {
    for (auto& [type, queue] : world.events) queue.end_run();
  } else {
    world.owner->resource<Time>() = time_before;
  }
  world.queries.evict_unused_narrowed();
  collect_after_run(world);
  if (options.times != nullptr) run.report(*options.times);
}

}  // namespace throng::detail
