// A sample is defined once, and serves the command line, the tests and the benchmarks.
#pragma once

#include <throng/ecs.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace samples {

/// The seconds that every frame covers.
inline constexpr float frame_step = 1.0F / 60;

/// The largest population that a sample accepts: some 6 GB of memory.
inline constexpr std::uint32_t most_entities = 100'000'000;

inline throng::Vec3 on_ground(throng::Vec2 point) { return {point.x, 0, point.y}; }

template <class Number>
struct NumberSetting {
  Number* value;
  Number least;
  Number most;
};

/// One of several words. The first is the default.
struct ChoiceSetting {
  std::vector<std::string> words;
  std::function<void(std::size_t word)> choose;
};

/// Off unless it is named.
struct FlagSetting {
  bool* value;
};

/// A setting that a front end offers to the user. It points into its sample.
struct Option {
  std::string name;
  std::string help;
  std::variant<NumberSetting<std::uint32_t>, NumberSetting<float>, ChoiceSetting, FlagSetting> setting;
};

struct Stat {
  std::string name;
  std::uint64_t value;
};

class Sample {
 public:
  virtual ~Sample() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string summary() const = 0;
  [[nodiscard]] virtual std::vector<Option> options() = 0;

  /// Fills an empty world according to the settings.
  virtual void populate(throng::World& world, std::uint64_t seed) const = 0;

  /// The systems of one frame.
  [[nodiscard]] virtual throng::Schedule schedule() const = 0;

  [[nodiscard]] virtual std::vector<Stat> stats(const throng::World& world) const = 0;
};

/// Every sample, with its default settings. The first is the headline.
[[nodiscard]] std::vector<std::unique_ptr<Sample>> catalogue();

/// A sample, ready to run.
struct Simulation {
  Simulation(const Sample& sample, throng::Scheduler& scheduler, std::uint64_t seed)
      : world(scheduler), schedule(sample.schedule()) {
    sample.populate(world, seed);
  }

  void step(const throng::RunOptions& options = {}) { schedule.run(world, frame_step, options); }

  throng::World world;
  throng::Schedule schedule;
};

}  // namespace samples
