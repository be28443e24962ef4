#pragma once

#include "run.hpp"
#include "samples/sample.hpp"
#include "trace_recorder.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace app {

/// A simulation that can be paused, edited and rewound. It keeps a snapshot every few ticks and after each edit, and
/// reaches the ticks between them by running on from one, with the inputs that they had.
///
/// A file never plays. Each edit of it takes a tick, a restart too, so that rewinding undoes them one by one.
class Playback {
 public:
  /// `settings` are those that the simulation was started with.
  Playback(samples::Sample& sample, samples::Simulation simulation, const RunSettings& settings,
           TraceRecorder& recorder);

  /// What the coming steps get, until `let_go`. A throw counts in one of them.
  void steer(const samples::Gamepad& gamepad);
  void let_go() { gamepad_.reset(); }

  /// Takes the steps that are due after so many real seconds.
  void advance(double seconds);

  /// Pauses, and goes one tick on.
  void step_on();

  /// To the nearest tick that is kept. What lies ahead stays, until the next step or edit.
  void seek(std::uint64_t wanted);

  /// Call it after changing the world. What lay ahead is forgotten.
  void note_edit(bool goes_on_with_last = false);

  // If either of these fails, nothing has changed.
  [[nodiscard]] throng::Result<void> set_option(const samples::Option& option, const std::string& text);
  [[nodiscard]] throng::Result<void> restart();

  [[nodiscard]] std::uint64_t tick() const { return simulation_.world.resource<throng::Time>().tick; }
  [[nodiscard]] std::uint64_t earliest_tick() const { return marks_.front().tick; }
  [[nodiscard]] std::uint64_t latest_tick() const { return latest_tick_; }
  [[nodiscard]] throng::Moment moment() const { return {tick(), paused ? 1 : static_cast<float>(steps_due_)}; }

  [[nodiscard]] bool is_still() const { return is_still_; }
  [[nodiscard]] samples::Sample& sample() const { return sample_; }
  [[nodiscard]] throng::World& world() { return simulation_.world; }

  /// It goes up whenever the world is a new one, or the options have changed.
  [[nodiscard]] std::uint64_t setup() const { return setup_; }

  /// The milliseconds of the last step, once.
  [[nodiscard]] std::optional<double> take_step_time() { return std::exchange(step_milliseconds_, {}); }

  bool paused = false;
  float speed = 1;

 private:
  using OptionTexts = std::vector<std::optional<std::string>>;

  struct Mark {
    std::uint64_t tick;
    throng::Snapshot snapshot;
    OptionTexts options;
  };

  [[nodiscard]] OptionTexts option_texts() const;
  void run_one_tick();
  void step();
  void forget_future();
  void add_mark();

  samples::Sample& sample_;
  samples::Simulation simulation_;
  std::uint64_t seed_;
  TraceRecorder& recorder_;
  bool is_still_;

  /// A loaded run needs its sample's files only to restart, and they may be gone.
  bool is_prepared_;
  std::deque<Mark> marks_;
  std::optional<samples::Gamepad> gamepad_;
  std::map<std::uint64_t, samples::Gamepad> gamepads_by_tick_;
  std::uint64_t latest_tick_ = 0;
  std::uint64_t setup_ = 0;
  double steps_due_ = 1;
  std::optional<double> step_milliseconds_;
};

}  // namespace app
