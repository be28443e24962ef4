#pragma once

#include "pictures.hpp"
#include "samples/sample.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace app {

struct RunSettings {
  std::uint32_t frames = 600;

  /// 0 means one for each CPU.
  std::uint32_t threads = 0;
  std::uint64_t seed = 1;
  bool json = false;
  std::optional<std::string> load = {};
  std::optional<std::string> save = {};
  bool compress = false;
  std::optional<std::string> screenshot = {};
  ViewSettings view = {};

  // For bots on a simulated link. Times are in milliseconds.
  std::optional<std::uint32_t> clients = {};
  float round_trip = 0;
  float jitter = 0;
  float loss = 0;

  /// The options that the command line has, such as `--seed`.
  std::set<std::string> given = {};
};

/// In milliseconds. All are 0 for a run of no frames.
struct Timing {
  double median = 0;
  double mean = 0;
  double p99 = 0;
};

struct SystemTiming {
  std::string name;
  Timing timing;
};

struct RunReport {
  std::string sample;
  std::uint64_t frames = 0;
  std::size_t threads = 0;
  std::string simd;
  std::size_t entities = 0;
  std::uint64_t hash = 0;
  Timing frame;
  std::vector<SystemTiming> systems;
  std::vector<samples::Stat> stats;

  /// What a save held that this program has no place for.
  std::vector<std::string> losses = {};
};

/// A new one, or the one that `settings.load` names, which sets the seed and the sample's options.
[[nodiscard]] throng::Result<samples::Simulation> start_run(samples::Sample& sample, throng::Scheduler& scheduler,
                                                            RunSettings& settings, std::vector<std::string>& losses);

/// Runs a sample with no display, and measures it. `tracer` may be null.
[[nodiscard]] throng::Result<RunReport> run_sample(samples::Sample& sample, RunSettings settings,
                                                   throng::Tracer* tracer);

}  // namespace app
