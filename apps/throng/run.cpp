#include "run.hpp"

#include <throng/core/replacing_file.hpp>
#include <throng/core/simd.hpp>

#include "progress_bar.hpp"
#include "saved_run.hpp"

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

RunReport measure(const samples::Sample& sample, samples::Simulation& simulation, const RunSettings& settings) {
  const throng::Scheduler& scheduler = simulation.world.scheduler();
  ProgressBar progress(sample.name(), settings.frames);
  Durations frames(settings.frames);
  std::vector<Durations> systems;
  std::vector<throng::SystemTime> times;
  for (std::uint32_t frame = 0; frame < settings.frames; ++frame) {
    const auto start = std::chrono::steady_clock::now();
    {
      const throng::TraceZone zone(scheduler.tracer(), "frame");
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

throng::Result<samples::Simulation> resume(samples::Sample& sample, throng::Scheduler& scheduler, RunSettings& settings,
                                           std::vector<std::string>& losses) {
  return throng::SavedWorld::open(*settings.load)
      .and_then([&](const throng::SavedWorld& saved) -> throng::Result<samples::Simulation> {
        if (const throng::Result<void> adopted = adopt_notes(saved.notes(), settings.given, sample, settings.seed);
            !adopted) {
          return throng::failure(*settings.load + ": " + adopted.error().message);
        }
        samples::Simulation simulation(sample, scheduler);
        return load_world(simulation.world, saved, {.schedules = {&simulation.schedule}})
            .map([&](throng::LoadReport report) {
              losses = std::move(report.losses);
              return std::move(simulation);
            });
      });
}

}  // namespace

throng::Result<samples::Simulation> start_run(samples::Sample& sample, throng::Scheduler& scheduler,
                                              RunSettings& settings, std::vector<std::string>& losses) {
  if (settings.load) return resume(sample, scheduler, settings, losses);
  return sample.prepare().map([&] { return samples::Simulation(sample, scheduler, settings.seed); });
}

throng::Result<RunReport> run_sample(samples::Sample& sample, RunSettings settings, throng::Tracer* tracer) {
  // So that a bad path, or a missing driver, is found before a long run.
  if (settings.save) {
    if (const auto trial = throng::ReplacingFile::open(*settings.save); !trial)
      return throng::failure(trial.error().message);
  }
  const throng::Result<Photographer> photographer =
      settings.screenshot ? photographer_for(*settings.screenshot, settings.view) : Photographer();
  if (!photographer) return throng::failure(photographer.error().message);

  throng::Scheduler scheduler({.threads = settings.threads, .tracer = tracer});
  std::vector<std::string> losses;
  auto simulation = start_run(sample, scheduler, settings, losses);
  if (!simulation) return throng::failure(simulation.error().message);
  RunReport report = measure(sample, *simulation, settings);
  report.losses = std::move(losses);
  if (settings.save) {
    const auto saved = save_world(simulation->world, *settings.save,
                                  {.notes = notes_of_run(sample, settings.seed), .compress = settings.compress});
    if (!saved) return throng::failure(saved.error().message);
  }
  if (!settings.screenshot) return report;
  return (*photographer)(sample, simulation->world).map([&] { return report; });
}

}  // namespace app
