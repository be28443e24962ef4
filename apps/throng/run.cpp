#include "run.hpp"

#include <throng/core/simd.hpp>

#include "progress_bar.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

namespace app {
namespace {

/// The durations of one thing in every frame.
class Durations {
 public:
  explicit Durations(std::size_t frames) { milliseconds_.reserve(frames); }

  void add(double seconds) { milliseconds_.push_back(static_cast<float>(seconds * 1000)); }

  [[nodiscard]] Timing summarise() {
    if (milliseconds_.empty()) return {};
    std::ranges::sort(milliseconds_);
    const std::size_t count = milliseconds_.size();
    return {.median = std::midpoint(milliseconds_[(count - 1) / 2], milliseconds_[count / 2]),
            .mean = std::accumulate(milliseconds_.begin(), milliseconds_.end(), 0.0) / static_cast<double>(count),
            .p99 = milliseconds_[(count * 99 + 99) / 100 - 1]};
  }

 private:
  std::vector<float> milliseconds_;
};

}  // namespace

RunReport run_sample(const samples::Sample& sample, const RunSettings& settings, throng::Tracer* tracer) {
  throng::Scheduler scheduler({.threads = settings.threads, .tracer = tracer});
  ProgressBar progress(sample.name(), settings.frames);
  samples::Simulation simulation(sample, scheduler, settings.seed);

  Durations frames(settings.frames);
  std::vector<Durations> systems;
  std::vector<throng::SystemTime> times;
  for (std::uint32_t frame = 0; frame < settings.frames; ++frame) {
    const auto start = std::chrono::steady_clock::now();
    {
      const throng::TraceZone zone(tracer, "frame");
      simulation.step({.times = &times});
    }
    frames.add(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());

    while (systems.size() < times.size()) systems.emplace_back(settings.frames);
    for (std::size_t i = 0; i < times.size(); ++i) systems[i].add(times[i].seconds);
    progress.show(frame + 1);
  }

  RunReport report{.sample = sample.name(),
                   .frames = settings.frames,
                   .threads = scheduler.threads(),
                   .simd = std::string(throng::simd_target()),
                   .entities = simulation.world.query<>().count(),
                   .hash = simulation.world.hash(),
                   .frame = frames.summarise(),
                   .systems = {},
                   .stats = sample.stats(simulation.world)};
  for (std::size_t i = 0; i < times.size(); ++i) {
    report.systems.push_back({std::string(times[i].name), systems[i].summarise()});
  }
  return report;
}

}  // namespace app
