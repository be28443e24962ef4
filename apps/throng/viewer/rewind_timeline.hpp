// The rewind timeline: pausing, stepping, editing and scrubbing a simulation.
#pragma once

#include "cli/request.hpp"
#include "run/trace_recorder.hpp"
#include "samples/sample.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace app {

/// Owns a simulation and its recent history. It keeps a keyframe every few ticks and after each edit. It reaches any
/// other tick by restoring the keyframe before it and simulating forward with the recorded inputs.
///
/// A file does not simulate. Instead each edit or restart takes one tick, so that rewinding is undo.
class RewindTimeline {
 public:
  /// `settings` are those that the simulation was started with. The sample and the recorder must outlive the timeline.
  RewindTimeline(samples::Sample& sample, samples::Simulation simulation, const RunSettings& settings,
                 TraceRecorder& recorder);

  /// Sets the player's input for the coming steps, until `clear_input`. A throw is held until one step has used it.
  void set_input(const samples::Gamepad& gamepad);
  void clear_input() { gamepad_.reset(); }

  /// Runs the steps that are due after `seconds` of real time.
  void advance(double seconds);

  /// Pauses, and goes forward one tick.
  void step_forward();

  /// Goes to the nearest tick that is kept. Later ticks stay reachable until the next step or edit.
  void seek(std::uint64_t target_tick);

  /// Call this after changing the world. It discards later ticks. With `merges_with_last`, a file's edit joins the
  /// previous undo step.
  void record_edit(bool merges_with_last = false);

  // If either of these fails, nothing has changed.
  [[nodiscard]] throng::Result<void> set_option(const samples::Option& option, const std::string& text);
  [[nodiscard]] throng::Result<void> restart();

  [[nodiscard]] std::uint64_t tick() const { return simulation_.world.resource<throng::Time>().tick; }
  [[nodiscard]] std::uint64_t earliest_tick() const { return keyframes_.front().tick; }
  [[nodiscard]] std::uint64_t latest_tick() const { return latest_tick_; }
  [[nodiscard]] throng::Moment moment() const { return {tick(), paused ? 1 : static_cast<float>(steps_due_)}; }

  /// Whether this is a file without bodies, which does not simulate.
  [[nodiscard]] bool is_static() const { return is_static_; }
  [[nodiscard]] samples::Sample& sample() const { return sample_; }
  [[nodiscard]] throng::World& world() { return simulation_.world; }

  /// Increases whenever the world is replaced or an option changes. The stage must then be set up again.
  [[nodiscard]] std::uint64_t setup_version() const { return setup_version_; }

  /// The duration of the last step in milliseconds. It is empty if there has been no step since the last call.
  [[nodiscard]] std::optional<double> take_step_time() { return std::exchange(step_milliseconds_, {}); }

  bool paused = false;
  float speed = 1;

 private:
  using OptionTexts = std::vector<std::optional<std::string>>;

  /// The world and the sample's options at one tick.
  struct Keyframe {
    std::uint64_t tick;
    throng::Snapshot snapshot;
    OptionTexts options;
  };

  [[nodiscard]] OptionTexts option_texts() const;
  void run_one_tick();
  void step();
  void discard_future();
  void add_keyframe();

  samples::Sample& sample_;
  samples::Simulation simulation_;
  std::uint64_t seed_;
  TraceRecorder& recorder_;
  bool is_static_;

  /// Whether `Sample::prepare` has run. A loaded run puts that off until a restart, since the sample's files may be
  /// gone.
  bool is_prepared_;
  std::deque<Keyframe> keyframes_;
  std::optional<samples::Gamepad> gamepad_;
  std::map<std::uint64_t, samples::Gamepad> gamepads_by_tick_;
  std::uint64_t latest_tick_ = 0;
  std::uint64_t setup_version_ = 0;

  /// The fixed-step accumulator, in steps. Its fraction is the interpolation factor.
  double steps_due_ = 1;
  std::optional<double> step_milliseconds_;
};

}  // namespace app
