// `throng replay`: plays a recording with no display as fast as it can, and checks every hash.
#include "cli/console.hpp"
#include "cli/progress_bar.hpp"
#include "commands/commands.hpp"
#include "run/real_time.hpp"
#include "run/run_driver.hpp"
#include "run/run_outputs.hpp"
#include "run/sample_replay.hpp"

#include <fmt/format.h>

namespace app {
namespace {

using namespace throng;

Result<void> go_to_tick(SampleReplay& replay, std::uint64_t tick) {
  Result<void> done = replay.approach(tick);
  while (done && replay.player().tick() < tick && !replay.player().is_at_end()) done = replay.step();
  return done;
}

Result<RunReport> play_ticks(SampleReplay& replay, const RunSettings& settings) {
  const ReplayPlayer& player = replay.player();
  const std::uint64_t first_tick = player.tick();
  FrameTimer timer(replay.world().scheduler(), max_timed_frames);
  ProgressBar progress(replay.sample().name(), replay.file().last_tick() - first_tick);
  Result<void> done;
  while (done && !player.is_at_end() && should_continue(settings, timer)) {
    timer.time([&](const RunOptions& options) {
      done = replay.step(options);
      return 1U;
    });
    progress.show(player.tick() - first_tick);
  }
  return done.map([&] {
    RunReport report = timer.report(replay.sample(), replay.world());
    report.stats.insert(report.stats.end(), {{"first_tick", first_tick},
                                             {"last_tick", player.tick()},
                                             {"hashes_checked", player.hashes_checked()},
                                             {"cut_short", replay.file().is_cut_short()}});
    return report;
  });
}

Result<RunReport> play_replay(const ReplaySettings& wanted, RunSettings settings, SampleList all, Tracer* tracer) {
  const Result<RunOutputs> outputs = RunOutputs::check(settings);
  if (!outputs) return failure(outputs.error().message);
  Scheduler scheduler({.threads = settings.threads, .tracer = tracer});
  const Result<std::unique_ptr<SampleReplay>> opened = SampleReplay::open(wanted.path, all, scheduler);
  if (!opened) return failure(opened.error().message);
  SampleReplay& replay = **opened;
  if (wanted.from > replay.file().last_tick()) {
    return failure(fmt::format("{}: the replay ends at tick {}, before --from {}", wanted.path,
                               replay.file().last_tick(), *wanted.from));
  }

  const Result<void> started = wanted.from ? go_to_tick(replay, *wanted.from) : Result<void>();
  return started.and_then([&] { return play_ticks(replay, settings); }).and_then([&](const RunReport& report) {
    settings.seed = replay.seed();
    return outputs->write(replay.sample(), replay.world()).map([&] { return report; });
  });
}

Result<void> write_keyframe(const ReplaySettings& wanted) {
  return ReplayFile::open(wanted.path).and_then([&](const ReplayFile& file) {
    return file.write_keyframe_at(wanted.from ? *wanted.from : file.last_tick(), *wanted.keyframe);
  });
}

}  // namespace

int replay_command(const Request& request, SampleList all) {
  if (request.replay.keyframe) return finish(write_keyframe(request.replay));
  return run_and_report(request,
                        [&](Tracer* tracer) { return play_replay(request.replay, request.settings, all, tracer); });
}

}  // namespace app
