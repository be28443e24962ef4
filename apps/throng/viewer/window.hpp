#pragma once

#include "pictures.hpp"
#include "viewer/block_tools.hpp"
#include "viewer/camera_rig.hpp"
#include "viewer/playback.hpp"
#include "viewer/player_rig.hpp"
#include "viewer/profiler.hpp"
#include "viewer/ui.hpp"

#include <chrono>
#include <optional>
#include <string>

namespace app {

/// The viewer's frames: input, steps, panels and the picture.
class Window {
 public:
  Window(throng::GlScreen& screen, Ui& ui, Playback& playback, TraceRecorder& recorder, const ViewSettings& settings);

  /// Until it is closed, or the device fails.
  [[nodiscard]] throng::Result<void> run();

 private:
  using Clock = std::chrono::steady_clock;

  /// Makes a new stage if the playback's setup has changed.
  void follow_setup();
  void follow_files();
  void set_playing(bool plays);
  void press(const SDL_Keysym& key);
  void steer_camera(float seconds);
  void use_pointer();
  void show_left_panel();
  void show_panels();
  void show_notices(const throng::Frame& frame);
  void report(const std::string& message);
  [[nodiscard]] std::string title() const;

  throng::GlScreen& screen_;
  Ui& ui_;
  Playback& playback_;
  TraceRecorder& recorder_;
  ViewSettings settings_;

  std::optional<throng::Stage> stage_;
  std::uint64_t staged_setup_ = 0;
  throng::Camera first_view_;
  CameraRig rig_;

  /// While the user plays, rather than watches.
  std::optional<PlayerRig> player_;
  BlockTools block_tools_;
  Profiler profiler_;
  throng::Entity selected_;

  bool shows_panels_ = true;
  bool is_dragging_value_ = false;
  std::string message_;
  std::size_t most_chunks_waiting_ = 0;
  Clock::time_point next_look_at_files_;
};

}  // namespace app
