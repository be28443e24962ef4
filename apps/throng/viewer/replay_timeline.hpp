// The timeline of a replay: playing, pausing and seeking, with no edits.
#pragma once

#include "run/sample_replay.hpp"
#include "viewer/timeline.hpp"

namespace app {

/// Plays a replay. A seek may have to simulate many seconds from a keyframe, so `advance` spreads it over frames.
class ReplayTimeline final : public Timeline {
 public:
  /// The replay and the recorder must outlive the timeline.
  ReplayTimeline(SampleReplay& replay, TraceRecorder& recorder) : Timeline(recorder), replay_(replay) {}

  [[nodiscard]] throng::Result<void> advance(double seconds) override;

  /// Resuming at the end starts again from the beginning.
  void toggle_pause() override;
  void step_forward() override;
  void step_back() override;
  void seek(std::uint64_t target_tick) override;

  [[nodiscard]] std::uint64_t earliest_tick() const override { return replay_.file().first_tick(); }
  [[nodiscard]] std::uint64_t latest_tick() const override { return replay_.file().last_tick(); }
  [[nodiscard]] samples::Sample& sample() const override { return replay_.sample(); }
  [[nodiscard]] throng::World& world() override { return replay_.world(); }
  [[nodiscard]] std::uint64_t tick() const override { return replay_.player().tick(); }
  [[nodiscard]] std::uint64_t setup_version() const override { return replay_.options_version(); }

  /// The tick that a seek is on its way to, or else the present one.
  [[nodiscard]] std::uint64_t wanted_tick() const { return seek_target_.value_or(tick()); }
  [[nodiscard]] bool is_cut_short() const { return replay_.file().is_cut_short(); }

  /// Whether a tick has failed to play at any time.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  [[nodiscard]] throng::Result<void> step();
  [[nodiscard]] throng::Result<void> continue_seek();

  SampleReplay& replay_;
  std::optional<std::uint64_t> seek_target_;
  bool has_failed_ = false;
};

}  // namespace app
