// A sample is defined once, and serves the command line, the viewer, the tests and the benchmarks.
#pragma once

#include <throng/ecs.hpp>
#include <throng/net.hpp>
#include <throng/render/stage.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace samples {

/// The seconds that every frame covers.
inline constexpr float frame_step = 1.0F / 60;
inline constexpr double frame_seconds = 1.0 / 60;

/// The largest population that a sample accepts: some 6 GB of memory.
inline constexpr std::uint32_t most_entities = 100'000'000;

inline throng::Vec3 on_ground(throng::Vec2 point) { return {point.x, 0, point.y}; }

/// Destroys the last of a query's entities, or spawns more with `components`. Returns the new ones.
template <class... Components>
std::vector<throng::Entity> set_population(throng::World& world, const throng::AnyQuery& query, std::size_t count,
                                           Components... components) {
  const std::vector<throng::Entity> present = query.entities();
  if (count <= present.size()) {
    world.destroy(std::span(present).subspan(count));
    return {};
  }
  const std::span<const throng::Entity> added = world.spawn_many(count - present.size(), components...);
  return {added.begin(), added.end()};
}

template <class Number>
struct NumberSetting {
  Number* value;
  Number least;
  Number most;
};

/// A number that takes the place of the scene's, if it is given.
template <class Number>
struct OverrideSetting {
  std::optional<Number>* value;
  Number least;
  Number most;
};

/// One of several words.
struct ChoiceSetting {
  std::vector<std::string> words;
  std::function<std::size_t()> chosen;
  std::function<void(std::size_t word)> choose;
};

/// There is a word for each of the enum's values, in order.
template <class Enum>
ChoiceSetting choice_of(Enum& value, std::vector<std::string> words) {
  return {std::move(words), [&value] { return static_cast<std::size_t>(value); },
          [&value](std::size_t word) { value = static_cast<Enum>(word); }};
}

struct FileSetting {
  std::optional<std::string>* value;
};

/// Off unless it is named.
struct FlagSetting {
  bool* value;
};

using Setting =
    std::variant<NumberSetting<std::uint32_t>, NumberSetting<std::uint64_t>, NumberSetting<float>,
                 OverrideSetting<std::uint32_t>, OverrideSetting<float>, ChoiceSetting, FileSetting, FlagSetting>;

/// A setting that a front end offers to the user. It points into its sample.
struct Option {
  std::string name;
  std::string help;
  Setting setting;
};

struct Stat {
  std::string name;
  std::variant<std::uint64_t, float, bool> value;
};

/// What a player does in one frame.
struct Gamepad {
  /// Along x and z.
  throng::Vec2 walk{0};
  throng::Vec3 aim_at{0};
  bool fires = false;
  bool throws = false;
};

class Sample {
 public:
  virtual ~Sample() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string summary() const = 0;
  [[nodiscard]] virtual std::vector<Option> options() = 0;

  /// Reads any file that the settings name, and gives every number its value. If one is named, it must come before
  /// `populate`.
  [[nodiscard]] virtual throng::Result<void> prepare() { return {}; }

  /// Fills an empty world according to the settings.
  virtual void populate(throng::World& world, std::uint64_t seed) const = 0;

  /// The systems of one frame.
  [[nodiscard]] virtual throng::Schedule schedule() const = 0;

  [[nodiscard]] virtual std::vector<Stat> stats(const throng::World& world) const = 0;

  /// Carries the new value of an option into a running world. One that names a file takes a new start.
  virtual void retune(throng::World& /*world*/, std::string_view /*option*/, std::uint64_t /*seed*/) const {}

  /// Whether a file that `prepare` read has been edited, and read again. If it is wrong, the old contents stay.
  [[nodiscard]] virtual throng::Result<bool> reload_if_changed() { return false; }

  /// Says how the world looks, and returns a good first view of it.
  virtual throng::Camera dress(throng::Stage& stage, const throng::World& world) const = 0;

  /// Draws lines for one picture.
  virtual void annotate(const throng::World& /*world*/, const throng::DebugDraw& /*draw*/) const {}

  // The rest is for players. On a network, a sample that leaves it as it is has clients that only watch.

  /// The bots that a run has unless it asks for another number.
  [[nodiscard]] virtual std::uint32_t usual_clients() const { return 0; }

  [[nodiscard]] virtual throng::Protocol protocol() const {
    return throng::Protocol({.version = name(), .mode = throng::NetMode::inputs_only});
  }

  /// Fills a client's empty world with what is not replicated.
  virtual void populate_client(throng::World& /*world*/, std::uint64_t /*seed*/) const {}

  /// That of a client's player, if it has one. With 0, it is that of `steer_alone`.
  [[nodiscard]] virtual std::optional<throng::Vec3> place_of(const throng::World& /*world*/,
                                                             throng::ClientId /*client*/) const {
    return std::nullopt;
  }

  /// What a player aims at who points along this ray, if the sample has its own idea of that.
  [[nodiscard]] virtual std::optional<throng::Vec3> target_on(const throng::World& /*world*/,
                                                              const throng::Ray& /*sight*/) const {
    return std::nullopt;
  }

  /// As a bot.
  [[nodiscard]] virtual Gamepad play(const throng::World& /*world*/, throng::ClientId /*client*/) const { return {}; }

  /// Sets the client's input.
  virtual void steer(throng::Client& /*client*/, const throng::World& /*world*/, const Gamepad& /*gamepad*/) const {}

  /// Whether somebody can play it with no server, through `steer_alone`, which sets the input of the next tick.
  [[nodiscard]] virtual bool is_playable_alone() const { return false; }
  virtual void steer_alone(throng::World& /*world*/, const Gamepad& /*gamepad*/) const {}

  /// Stops all that is replicated and moves by itself.
  virtual void come_to_rest(throng::World& /*world*/) const {}
};

/// Every sample, with its default settings. The first is the headline.
[[nodiscard]] std::vector<std::unique_ptr<Sample>> catalogue();

/// A sample, ready to run.
struct Simulation {
  /// With an empty world, to load a save into.
  Simulation(const Sample& sample, throng::Scheduler& scheduler) : world(scheduler), schedule(sample.schedule()) {}

  Simulation(const Sample& sample, throng::Scheduler& scheduler, std::uint64_t seed) : Simulation(sample, scheduler) {
    sample.populate(world, seed);
  }

  void step(const throng::RunOptions& options = {}) { schedule.run(world, frame_step, options); }

  throng::World world;
  throng::Schedule schedule;
};

}  // namespace samples
