#pragma once

#include "samples/sample.hpp"
#include "trace_recorder.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace app {

/// A simulation that can be paused, edited and rewound. It keeps a snapshot every few ticks and after each edit, and
/// reaches the ticks between them by running on from one.
class Playback {
 public:
  Playback(samples::Sample& sample, samples::Simulation simulation, std::uint64_t seed, TraceRecorder& recorder);

  /// Takes the steps that are due after so many real seconds.
  void advance(double seconds);

  /// One tick on. What lay ahead is forgotten.
  void step();

  /// To the nearest tick that is kept. What lies ahead stays, until the next step or edit.
  void seek(std::uint64_t wanted);

  /// Call it after changing the world.
  void note_edit();

  /// If it fails, nothing has changed.
  [[nodiscard]] throng::Result<void> set_option(const samples::Option& option, const std::string& text);
  void restart();

  [[nodiscard]] std::uint64_t tick() const { return simulation_.world.resource<throng::Time>().tick; }
  [[nodiscard]] std::uint64_t earliest_tick() const { return marks_.front().tick; }
  [[nodiscard]] std::uint64_t latest_tick() const { return latest_tick_; }
  [[nodiscard]] throng::Moment moment() const { return {tick(), paused ? 1 : static_cast<float>(steps_due_)}; }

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
  void forget_future();
  void add_mark();

  samples::Sample& sample_;
  samples::Simulation simulation_;
  std::uint64_t seed_;
  TraceRecorder& recorder_;
  std::deque<Mark> marks_;
  std::uint64_t latest_tick_ = 0;
  std::uint64_t setup_ = 0;
  double steps_due_ = 1;
  std::optional<double> step_milliseconds_;
};

}  // namespace app
