// The result of `run`, `serve`, `join` and `replay`: timings, statistics and the hash of the world.
#pragma once

#include "samples/sample.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace app {

/// Statistics over the frames of a run, in milliseconds. All are 0 for a run of no frames.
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

  /// A message for each part of the loaded save that this program could not load.
  std::vector<std::string> losses = {};
};

/// A statistic's value as it is printed.
[[nodiscard]] std::string text_of(const samples::Stat& stat);

/// The report as a table, and as one JSON object.
[[nodiscard]] std::string as_text(const RunReport& report);
[[nodiscard]] std::string as_json(const RunReport& report);

}  // namespace app
