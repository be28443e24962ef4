#include "run.hpp"

#include "meter.hpp"
#include "progress_bar.hpp"
#include "run_files.hpp"
#include "samples/match.hpp"
#include "saved_run.hpp"

namespace app {
namespace {

/// With clients, the times are the server's, and the world is left as it was before it came to rest.
RunReport measure(const samples::Sample& sample, samples::Simulation& simulation, const RunSettings& settings) {
  std::optional<samples::Match> match;
  if (const std::uint32_t clients = settings.clients.value_or(sample.usual_clients()); clients > 0) {
    const throng::LinkConditions link{settings.round_trip / 1000.0, settings.jitter / 1000.0, settings.loss};
    match.emplace(sample, simulation, settings.seed, std::vector(clients, link));
  }
  ProgressBar progress(sample.name(), settings.frames);
  Meter meter(simulation.world.scheduler(), settings.frames);
  while (meter.ticks() < settings.frames) {
    meter.time([&](const throng::RunOptions& options) {
      match ? match->step_server(options) : simulation.step(options);
      return 1U;
    });
    if (match) match->step_clients();
    progress.show(meter.ticks());
  }
  RunReport report = meter.report(sample, simulation.world);
  if (!match) return report;

  const throng::Snapshot last_frame = simulation.world.snapshot();
  for (const samples::Stat& stat : match->finish()) report.stats.push_back(stat);
  match.reset();
  simulation.world.restore(last_frame);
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
  const throng::Result<RunFiles> files = RunFiles::check(settings);
  if (!files) return throng::failure(files.error().message);
  throng::Scheduler scheduler({.threads = settings.threads, .tracer = tracer});
  std::vector<std::string> losses;
  auto simulation = start_run(sample, scheduler, settings, losses);
  if (!simulation) return throng::failure(simulation.error().message);
  RunReport report = measure(sample, *simulation, settings);
  report.losses = std::move(losses);
  return files->write(sample, simulation->world).map([&] { return report; });
}

}  // namespace app
