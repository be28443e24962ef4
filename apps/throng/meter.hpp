#pragma once

#include "run.hpp"

#include <chrono>
#include <cstddef>
#include <vector>

namespace app {

/// Times the frames of a run, and their systems.
class Meter {
 public:
  /// Of a longer run, it keeps the last so many frames.
  Meter(const throng::Scheduler& scheduler, std::size_t frames_kept) : scheduler_(scheduler), kept_(frames_kept) {}

  /// `step` takes the options of a run, and returns how many ticks it has run.
  template <class Step>
  void time(const Step& step) {
    const throng::TraceZone zone(scheduler_.tracer(), "frame");
    const auto start = std::chrono::steady_clock::now();
    const std::uint32_t ticks = step(throng::RunOptions{.times = &times_});
    if (ticks > 0) add(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), ticks);
  }

  [[nodiscard]] std::uint64_t ticks() const { return ticks_; }
  [[nodiscard]] RunReport report(const samples::Sample& sample, const throng::World& world) const;

 private:
  void add(double seconds, std::uint32_t ticks);

  const throng::Scheduler& scheduler_;
  std::size_t kept_;
  std::uint64_t ticks_ = 0;
  std::size_t frames_ = 0;
  std::vector<throng::SystemTime> times_;

  // In milliseconds.
  std::vector<float> frame_times_;
  std::vector<std::vector<float>> system_times_;
};

}  // namespace app
