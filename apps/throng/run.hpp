#pragma once

#include "samples/sample.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace app {

struct RunSettings {
  std::uint32_t frames = 600;

  /// 0 means one for each CPU.
  std::uint32_t threads = 0;
  std::uint64_t seed = 1;
  bool json = false;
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
  std::uint32_t frames = 0;
  std::size_t threads = 0;
  std::string simd;
  std::size_t entities = 0;
  std::uint64_t hash = 0;
  Timing frame;
  std::vector<SystemTiming> systems;
  std::vector<samples::Stat> stats;
};

/// Runs a sample with no display, and measures it. `tracer` may be null.
[[nodiscard]] RunReport run_sample(const samples::Sample& sample, const RunSettings& settings, throng::Tracer* tracer);

}  // namespace app
