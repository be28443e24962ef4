// Plays the replay of a sample, for `throng replay` and for the viewer.
#pragma once

#include "cli/request.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace app {

/// A replay with the world that it plays in. It keeps the sample's options as they were at the present tick. No file
/// that those options name is read.
class SampleReplay {
 public:
  /// Opens a replay at its first tick. If the file was cut short, it says so on standard error.
  [[nodiscard]] static throng::Result<std::unique_ptr<SampleReplay>> open(const std::string& path, SampleList all,
                                                                          throng::Scheduler& scheduler);

  /// Runs the next tick, and checks its hash if one was recorded.
  [[nodiscard]] throng::Result<void> step(const throng::RunOptions& options = {});

  /// Goes to the nearest state from which `step` reaches a tick: the present one, or a keyframe.
  [[nodiscard]] throng::Result<void> approach(std::uint64_t tick);

  [[nodiscard]] const throng::ReplayFile& file() const { return file_; }
  [[nodiscard]] const throng::ReplayPlayer& player() const { return *player_; }
  [[nodiscard]] samples::Sample& sample() const { return sample_; }
  [[nodiscard]] throng::World& world() { return simulation_.world; }
  [[nodiscard]] std::uint64_t seed() const { return seed_; }

  /// Increases whenever the sample's options change.
  [[nodiscard]] std::uint64_t options_version() const { return options_version_; }

 private:
  SampleReplay(std::string path, throng::ReplayFile file, samples::Sample& sample, throng::Scheduler& scheduler);

  /// Gives the sample the options of these notes, and the schedule that goes with them.
  [[nodiscard]] throng::Result<void> use_options(const throng::SaveNotes& notes);

  /// Completes a call of the player: follows a change of options, or adds advice to a failure.
  [[nodiscard]] throng::Result<void> follow(const throng::Result<void>& done);

  std::string path_;
  throng::ReplayFile file_;
  samples::Sample& sample_;
  samples::Simulation simulation_;
  std::optional<throng::ReplayPlayer> player_;
  throng::SaveNotes notes_in_use_;
  std::uint64_t seed_ = 0;
  std::uint64_t options_version_ = 0;
  bool has_failed_ = false;
};

}  // namespace app
