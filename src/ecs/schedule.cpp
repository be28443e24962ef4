#include <throng/ecs/schedule.hpp>
#include <throng/ecs/time.hpp>
#include <throng/ecs/world.hpp>
#include <throng/jobs/scheduler.hpp>

#include "core/misuse.hpp"
#include "ecs/schedule_plan.hpp"
#include "ecs/world_state.hpp"

#include <chrono>
#include <utility>

namespace throng {
namespace detail {
namespace {

constexpr std::string_view playback_name = "(commands)";

template <class Work>
double seconds_of(bool measure, const Work& work) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = measure ? Clock::now() : Clock::time_point();
  work();
  return measure ? std::chrono::duration<double>(Clock::now() - start).count() : 0;
}

void* bind_local(const PlannedSystem& system, const Need& need, std::vector<BoxedValue>& locals, std::size_t index) {
  if (index == locals.size()) need.construct_local(locals.emplace_back(*need.type).get());
  if (&locals[index].type() != need.type) {
    misuse("system \"{}\" takes a Local<{}>, but another system of that name left a {} in this world. Rename one.",
           system.name, need.type->name, locals[index].type().name);
  }
  return locals[index].get();
}

/// Finds what a system needs in the world.
SystemState& bind(const PlannedSystem& system, WorldState& world) {
  SystemState& state = world.systems[system.name];
  state.slots.clear();
  std::size_t locals = 0;
  for (const Need& need : system.descriptor.needs) {
    void* slot = nullptr;
    if (need.kind == Need::Kind::query) {
      slot = &world.query(*need.query);
    } else if (need.kind == Need::Kind::local) {
      slot = bind_local(system, need, state.locals, locals++);
    } else if (need.kind == Need::Kind::resource) {
      slot = world.find_resource(*need.type);
      if (slot == nullptr) {
        misuse("system \"{}\" takes the resource {}, which the world lacks. Call set_resource before the run.",
               system.name, need.type->name);
      }
    }
    state.slots.push_back(slot);
  }
  return state;
}

/// One run of a plan on a world. Every system is bound first, so a misuse is reported before anything has changed.
class Run {
 public:
  Run(const SchedulePlan& plan, WorldState& world, bool measure)
      : plan_(plan), world_(world), states_(world.running_systems), measure_(measure) {
    world.lock.check_free("run a schedule");
    states_.clear();
    for (const PlannedSystem& system : plan.systems) states_.push_back(&bind(system, world));
  }

  void run_stages() {
    std::size_t begin = 0;
    for (const std::size_t end : plan_.flushes) run_stage(std::exchange(begin, end), end);
    run_stage(begin, states_.size());
  }

  void report(std::vector<SystemTime>& times) const {
    times.clear();
    for (std::size_t i = 0; i < states_.size(); ++i) times.push_back({plan_.systems[i].name, states_[i]->seconds});
    times.push_back({playback_name, playback_seconds_});
  }

 private:
  void run_stage(std::size_t begin, std::size_t end) {
    if (begin == end) return;
    const std::span<SystemState* const> stage = std::span(states_).subspan(begin, end - begin);
    world_.lock.begin_systems();
    for (std::size_t index = begin; index < end; ++index) start(index);
    for (const SystemState* state : stage) state->job.complete();
    world_.lock.end_systems();

    playback_seconds_ += seconds_of(measure_, [&] {
      const TraceZone zone(world_.scheduler.tracer(), playback_name);
      const StructuralChange change(world_, "play commands");
      world_.playback.begin(world_.system_commands);
      for (SystemState* state : stage) world_.playback.play(state->commands);
      world_.system_commands.memory.reset();
    });
  }

  void start(std::size_t index) {
    const PlannedSystem& system = plan_.systems[index];
    world_.dependencies.clear();
    std::size_t last_dependency = index;
    for (const Conflict& conflict : system.conflicts) {
      if (conflict.earlier_system == last_dependency || !applies(conflict, index)) continue;
      last_dependency = conflict.earlier_system;
      world_.dependencies.push_back(states_[last_dependency]->job);
    }
    states_[index]->job = world_.scheduler.schedule({.name = system.name, .after = world_.dependencies},
                                                    unchecked([this, index] { call(index); }));
  }

  [[nodiscard]] bool applies(const Conflict& conflict, std::size_t index) const {
    if (plan_.systems[index].descriptor.needs[conflict.own_need].kind != Need::Kind::query) return true;
    const auto* own = static_cast<const QueryState*>(states_[index]->slots[conflict.own_need]);
    const auto* theirs = static_cast<const QueryState*>(states_[conflict.earlier_system]->slots[conflict.earlier_need]);
    return own->shares_archetype_with(*theirs);
  }

  void call(std::size_t index) const {
    const SystemDescriptor& system = plan_.systems[index].descriptor;
    SystemState& state = *states_[index];
    Commands commands(world_.system_commands, state.commands);
    const SystemContext context{state.slots.data(), &commands, &world_.scheduler};
    state.seconds = seconds_of(measure_, [&] { system.run(system.callable.get(), context); });
  }

  const SchedulePlan& plan_;
  WorldState& world_;
  std::vector<SystemState*>& states_;
  bool measure_;
  double playback_seconds_ = 0;
};

}  // namespace
}  // namespace detail

Schedule::Schedule() : plan_(std::make_unique<detail::SchedulePlan>()) {}
Schedule::~Schedule() = default;
Schedule::Schedule(Schedule&& other) noexcept = default;
Schedule& Schedule::operator=(Schedule&& other) noexcept = default;

void Schedule::insert(std::string_view name, detail::SystemDescriptor system) { plan_->add(name, std::move(system)); }

Schedule& Schedule::flush() {
  plan_->flush();
  return *this;
}

void Schedule::run(World& world, float delta, const RunOptions& options) const {
  detail::Run run(*plan_, *world.state_, options.times != nullptr);
  Time& time = world.resource<Time>();
  time.delta = delta;
  run.run_stages();
  ++time.tick;
  time.elapsed += delta;
  if (options.times != nullptr) run.report(*options.times);
}

}  // namespace throng
