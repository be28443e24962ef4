// Finds the sample of a replay, and follows the changes that were made to its options while it was recorded.
#include "run/sample_replay.hpp"

#include "cli/console.hpp"
#include "run/recording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace app {
namespace {

auto cannot_play(const std::string& message, const std::string& path) {
  return throng::failure(
      fmt::format("{}\nTo get a keyframe as a save: throng replay {} --keyframe OUT.throng", message, path));
}

}  // namespace

SampleReplay::SampleReplay(std::string path, throng::ReplayFile file, samples::Sample& sample,
                           throng::Scheduler& scheduler)
    : path_(std::move(path)), file_(std::move(file)), sample_(sample), simulation_(sample, scheduler) {}

throng::Result<std::unique_ptr<SampleReplay>> SampleReplay::open(const std::string& path, SampleList all,
                                                                 throng::Scheduler& scheduler) {
  const throng::Result<throng::ReplayFile> file = throng::ReplayFile::open(path);
  if (!file) return throng::failure(file.error().message);
  samples::Sample* sample = sample_named_in(file->notes(), all);
  if (sample == nullptr) return cannot_play(path + ": it is not the replay of a sample of this program", path);

  std::unique_ptr<SampleReplay> replay(new SampleReplay(path, *file, *sample, scheduler));
  if (const throng::Result<void> used = replay->use_options(file->notes()); !used)
    return throng::failure(used.error().message);
  const throng::Protocol protocol = protocol_of_replay(*sample, file->notes());
  const throng::Result<void> started =
      throng::ReplayPlayer::start(*file, replay->world(), replay->simulation_.schedule, protocol)
          .map([&](throng::ReplayPlayer player) { replay->player_.emplace(std::move(player)); });
  return replay->follow(started).map([&] {
    if (file->is_cut_short())
      warn(fmt::format("{}: the replay was cut short, and plays as far as tick {}", path, file->last_tick()));
    return std::move(replay);
  });
}

throng::Result<void> SampleReplay::use_options(const throng::SaveNotes& notes) {
  if (notes == notes_in_use_) return {};
  if (const throng::Result<void> applied = apply_notes(notes, {}, sample_, seed_); !applied)
    return cannot_play(path_ + ": " + applied.error().message, path_);
  notes_in_use_ = notes;
  simulation_.schedule = sample_.schedule();
  ++options_version_;
  return {};
}

throng::Result<void> SampleReplay::follow(const throng::Result<void>& done) {
  has_failed_ = !done;
  return done ? use_options(player_->notes()) : cannot_play(done.error().message, path_);
}

throng::Result<void> SampleReplay::step(const throng::RunOptions& options) { return follow(player_->step(options)); }

throng::Result<void> SampleReplay::approach(std::uint64_t tick) {
  const std::vector<std::uint64_t> keyframes = file_.keyframe_ticks();
  const std::uint64_t keyframe = *std::prev(std::ranges::upper_bound(keyframes, std::max(tick, keyframes.front())));
  if (!has_failed_ && keyframe <= player_->tick() && player_->tick() <= tick) return {};
  return follow(player_->seek(keyframe));
}

}  // namespace app
