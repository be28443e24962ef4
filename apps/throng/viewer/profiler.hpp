#pragma once

#include <throng/gl/renderer.hpp>

#include "trace_recorder.hpp"

#include <array>
#include <cstddef>
#include <deque>
#include <vector>

namespace app {

/// In milliseconds.
struct FrameTimes {
  double frame = 0;
  double step = 0;
  double gather = 0;

  /// The calls, and the wait for the device and the display.
  double draw = 0;
};

class Profiler {
 public:
  void note_frame(const FrameTimes& times, const throng::DrawStats& counts);

  /// Those of one step, and of the gathering after it.
  void note_zones(std::vector<std::deque<TraceRecorder::Zone>> threads) { threads_ = std::move(threads); }

  void show_frames() const;

  /// A lane for each thread. The wheel zooms, and dragging moves it.
  void show_timeline();

 private:
  FrameTimes smoothed_;
  throng::DrawStats counts_;
  std::array<float, 120> recent_frames_{};
  std::size_t frames_ = 0;
  std::vector<std::deque<TraceRecorder::Zone>> threads_;

  // The part of the timeline that is shown, as shares of the whole.
  float first_shown_ = 0;
  float share_shown_ = 1;
};

}  // namespace app
