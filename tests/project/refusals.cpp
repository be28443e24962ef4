// Mistakes that must not compile. refusals.sh defines each name in turn, and expects the words after it.
#include <throng/ecs.hpp>
#include <throng/jobs.hpp>

using namespace throng;

struct Health {
  int value;
};

struct Squad {
  int number;
  Health leader;
};
#if defined(UNDESCRIBED_FIELD)  // THRONG_DESCRIBE that type first
THRONG_DESCRIBE(Squad, "Squad", number, leader);
#else
THRONG_DESCRIBE(Squad, "Squad", number);
#endif

void make_mistakes([[maybe_unused]] Scheduler& scheduler, [[maybe_unused]] World& world,
                   [[maybe_unused]] Schedule& schedule, [[maybe_unused]] Array<int>& numbers) {
#if defined(CAPTURING_JOB)  // a job must capture nothing
  scheduler.schedule({}, [&] { numbers[0] = 1; });
#elif defined(CAPTURING_PARALLEL_JOB)     // a job must capture nothing
  scheduler.parallel_for({.count = 1}, [&](std::size_t i) { numbers[i] = 1; });
#elif defined(BARE_CONTAINER)             // as reads(container) or writes(container)
  scheduler.schedule({}, [](const Array<int>&) {}, numbers);
#elif defined(SHARED_WRITES)              // would race in a parallel job
  scheduler.parallel_for({.count = 1}, [](std::size_t, std::span<int>) {}, writes(numbers));
#elif defined(COPIED_ELEMENT)             // would write to a copy
  scheduler.parallel_for({.count = 1}, [](std::size_t, int) {}, writes_each(numbers));
#elif defined(COPIED_RESULT)              // would write to a copy
  Cell<int> result;
  scheduler.schedule({}, [](int) {}, writes(result));
#elif defined(CAPTURING_SYSTEM)           // a system must capture nothing
  schedule.add("system", [&] { numbers[0] = 1; });
#elif defined(GENERIC_SYSTEM)             // spell out their types
  schedule.add_each("system", [](auto& health) { health.value = 0; });
#elif defined(PARALLEL_RESOURCE_WRITE)    // take Res<const T>
  schedule.add_each("system", [](Health&, Res<Health>) {});
#elif defined(REPEATED_COMPONENT)         // at most one component of each type
  world.spawn(Health{}, Health{});
#elif defined(BARE_TIME)                  // use Res<const Time>
  schedule.add_each("system", [](Health&, const Time&) {});
#elif defined(SYSTEM_WITH_RESULT)         // a system returns nothing
  schedule.add("system", [] { return 1; });
#elif defined(CONDITION_WITHOUT_VERDICT)  // returns bool
  schedule.run_if("system", [] {});
#elif defined(PARALLEL_LOOKUP_WRITE)      // take Lookup<const T>
  schedule.add_each("system", [](Entity, Lookup<Health>) {});
#elif defined(NO_SWITCH)                  // static constexpr bool switchable = true
  world.set_switch<Health>(Entity(), false);
#elif defined(UNDESCRIBED_SHARED)         // THRONG_DESCRIBE all of them
  world.spawn(Shared{Health{}});
#elif defined(PARTLY_DESCRIBED_SHARED)    // THRONG_DESCRIBE all of them
  world.spawn(Shared{Squad{}});
#elif defined(MUTABLE_SYSTEM)             // keep its state in a Local
  schedule.add("system", unchecked([runs = 0]() mutable { ++runs; }));
#elif defined(COMPONENT_FOR_SYSTEM)       // to take components, use add_each
  schedule.add("system", [](Health&) {});
#elif defined(PARALLEL_OPTIONAL_WRITE)    // take OptionalRes<const T>
  schedule.add_each("system", [](Health&, OptionalRes<Health>) {});
#elif defined(WRITING_A_CONST_WORLD)      // make each term const
  static_cast<void>(std::as_const(world).query<Health>());
#elif defined(CAPTURING_COMPARATOR)       // a job must capture nothing
  schedule_sort(scheduler, {}, numbers, [&](int a, int b) { return a * numbers[0] < b; });
#elif defined(WRONG_EACH)                 // must take an optional Entity
  world.query<Health>().each([](float&) {});
#elif defined(ENTITY_IN_QUERY)            // do not list Entity
  static_cast<void>(world.query<Entity>());
#elif defined(LOCAL_FOR_EACH)             // use add, and call par_each
  schedule.add_each("system", [](Health&, Local<int>) {});
#elif defined(OPTIONAL_FOR_EACH)          // as a pointer
  schedule.add_each("system", [](Optional<Health>) {});
#elif defined(LOOKUP_OF_CHANGES)          // a Lookup cannot filter
  static_cast<void>(world.lookup<Health, Changed<Health>>());
#elif defined(SHARED_ENTITY)              // cannot hold an Entity
  world.spawn(Shared{Linked{}});
#elif defined(ADDED_PARENT)               // call set_parent
  world.spawn(Parent{});
#elif defined(RESERVED_SHARED)            // cannot be reserved
  world.reserve<Shared<Time>>(1);
#elif defined(WRONG_EACH_CHUNK)           // must take an optional Rows
  world.query<Health>().each_chunk([](Health&) {});
#elif defined(WRONG_OBSERVER)             // an observer takes
  world.on_add<Health>([](Health&) {});
#endif
}
