#pragma once

#include <throng/voxel/progress.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <thread>

namespace app {

/// Shows long work on standard error, if that is a terminal, and wipes itself afterwards.
class ProgressBar {
 public:
  ProgressBar(std::string label, std::uint64_t total);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void set_label(std::string_view label) { label_ = label; }
  void show(std::uint64_t done);

 private:
  std::string label_;
  std::uint64_t total_;
  bool on_terminal_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_drawing_;
};

/// Shows a bar from a thread of its own, so that the work can have the others at their full priority.
[[nodiscard]] std::jthread show_progress(throng::VoxelProgress& progress);

/// A line on standard error.
void warn(const std::string& message);

}  // namespace app
