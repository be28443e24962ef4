#pragma once

#include <throng/ecs/detail/each_system.hpp>
#include <throng/ecs/detail/system.hpp>
#include <throng/jobs/access.hpp>

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace throng {

class World;

namespace detail {
struct SchedulePlan;
}

struct SystemTime {
  /// The system's name, valid as long as its schedule. Playback is named "(commands)".
  std::string_view name;
  double seconds = 0;
};

struct RunOptions {
  /// If set, it receives the wall-clock time of each system, in order, and last that of all playback.
  std::vector<SystemTime>* times = nullptr;
};

/// A list of systems. Those whose parameters do not conflict run side by side,
/// and the result is that of running them one after another, in the order in which they were added.
///
/// A system captures nothing, and a schedule holds no state, so one schedule can serve many worlds at once.
class Schedule {
 public:
  Schedule();
  ~Schedule();
  Schedule(Schedule&& other) noexcept;
  Schedule& operator=(Schedule&& other) noexcept;

  /// Adds a system that is called once in each run. Its name must be unique.
  /// It takes any of `Query`, `Res`, `Local`, `Commands&` and `Scheduler&`.
  template <class Callable>
  Schedule& add(std::string_view name, Callable system) {
    if constexpr (is_system<Callable>()) {
      insert(name, detail::System<detail::Unwrapped<Callable>>::describe(detail::unwrap(std::move(system))));
    }
    return *this;
  }

  /// Adds a system that is called for each matching entity, in parallel. It takes any of `Entity`,
  /// components as `T&`, `const T&` or an optional `T*`, `With`, `Without`, `Res<const T>` and `Commands&`.
  template <class Callable>
  Schedule& add_each(std::string_view name, Callable system) {
    if constexpr (is_system<Callable>()) {
      insert(name, detail::EachSystem<detail::Unwrapped<Callable>>::describe(detail::unwrap(std::move(system))));
    }
    return *this;
  }

  /// Makes later systems wait for all earlier ones, and see the effect of their commands.
  Schedule& flush();

  /// Sets `Time::delta` to `delta` seconds, runs the systems, plays their commands, and advances `Time`.
  void run(World& world, float delta, const RunOptions& options = {}) const;

 private:
  template <class Callable>
  static constexpr bool is_system() {
    constexpr bool has_signature = detail::HasFixedParameters<detail::Unwrapped<Callable>>;
    static_assert(detail::may_run_as_job<Callable>,
                  "a system must capture nothing: keep its state in a Local or a Res, or wrap it in throng::unchecked");
    static_assert(has_signature, "a system's parameters are its access: spell out their types");
    return has_signature;
  }

  void insert(std::string_view name, detail::SystemDescriptor system);

  std::unique_ptr<detail::SchedulePlan> plan_;
};

}  // namespace throng
