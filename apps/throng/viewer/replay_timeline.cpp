// Plays a replay by the clock, and seeks in it within a budget for each frame.
#include "viewer/replay_timeline.hpp"

#include <algorithm>

namespace app {

throng::Result<void> ReplayTimeline::step() {
  throng::Result<void> done;
  profile([&] { done = replay_.step(); });
  return done;
}

throng::Result<void> ReplayTimeline::continue_seek() {
  const std::uint64_t target = *seek_target_;
  const Clock::time_point deadline = Clock::now() + max_catch_up;
  throng::Result<void> done = replay_.approach(target);
  while (done && tick() < target && Clock::now() < deadline) done = step();

  // A target in a gap of the recording is overshot.
  if (!done || tick() >= target) seek_target_.reset();
  return done;
}

throng::Result<void> ReplayTimeline::advance(double seconds) {
  throng::Result<void> done;
  if (seek_target_) {
    done = continue_seek();
  } else {
    run_due_steps(seconds, [&] {
      done = step();
      paused = !done || replay_.player().is_at_end();
    });
  }
  if (!done) paused = has_failed_ = true;
  return done;
}

void ReplayTimeline::toggle_pause() {
  paused = !paused;
  if (!paused && wanted_tick() == latest_tick()) seek(earliest_tick());
}

void ReplayTimeline::step_forward() {
  paused = true;
  seek(wanted_tick() + 1);
}

void ReplayTimeline::step_back() {
  paused = true;
  seek(std::max<std::uint64_t>(wanted_tick(), 1) - 1);
}

void ReplayTimeline::seek(std::uint64_t target_tick) {
  seek_target_ = std::clamp(target_tick, earliest_tick(), latest_tick());
}

}  // namespace app
