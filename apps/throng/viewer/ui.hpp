// Dear ImGui in a `GlScreen`'s window, and the widgets that the panels share.
#pragma once

#include <throng/gl/screen.hpp>

#include <SDL_events.h>
#include <fmt/core.h>
#include <imgui.h>

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace app {

/// Caps the frame rate where vsync does not.
inline constexpr std::chrono::milliseconds min_frame_time(4);

/// A panel lists at most this many rows, to keep a frame short.
inline constexpr std::size_t max_rows = 256;

/// Owns the Dear ImGui context, and feeds it SDL's events.
class Ui {
 public:
  explicit Ui(throng::GlScreen& screen);
  ~Ui();
  Ui(const Ui&) = delete;
  Ui& operator=(const Ui&) = delete;

  /// Reads events and starts a Dear ImGui frame. Returns false once the window has been closed.
  [[nodiscard]] bool begin_frame();

  /// Draws the panels over the scene, and presents the window.
  void end_frame();

  /// The keys that were pressed in this frame, unless a text field has the focus.
  [[nodiscard]] const std::vector<SDL_Keysym>& keys_pressed() const { return keys_; }

  /// Whether Ctrl+Q was pressed in this frame.
  [[nodiscard]] bool is_asked_to_quit() const;

  void set_title(const std::string& title);

 private:
  /// Handles one event. Returns true if later events must wait for the next frame.
  bool handle_event(const SDL_Event& event);

  throng::GlScreen& screen_;
  std::vector<SDL_Keysym> keys_;
  ImVec2 pointer_{-1, -1};
  std::array<bool, 3> buttons_{};
  unsigned modifiers_ = 0;
  bool is_open_ = true;
};

/// Converts window coordinates to pixels. The two differ on a high-DPI display.
[[nodiscard]] inline throng::Vec2 in_pixels(ImVec2 units) {
  const ImVec2 scale = ImGui::GetIO().DisplayFramebufferScale;
  return {units.x * scale.x, units.y * scale.y};
}

/// 2 for the key that speeds time up, 0.5 for the one that slows it down, and otherwise 1.
[[nodiscard]] inline float speed_factor_of(const SDL_Keysym& key) {
  if (key.sym == SDLK_PLUS || key.sym == SDLK_EQUALS || key.sym == SDLK_KP_PLUS) return 2;
  return key.sym == SDLK_MINUS || key.sym == SDLK_KP_MINUS ? 0.5F : 1;
}

/// Shows formatted text. Dear ImGui never sees it as a format string, so a user's text is safe.
template <class... Arguments>
void show(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  ImGui::TextUnformatted(fmt::format(format, std::forward<Arguments>(arguments)...).c_str());
}

/// A text input. Returns the new text when the user leaves the field after changing it.
[[nodiscard]] std::optional<std::string> text_field(const char* label, const std::string& text);

/// A drop-down list. Returns a word when the user chooses a different one.
[[nodiscard]] std::optional<std::string> choice_field(const char* label, const std::string& chosen,
                                                      const std::vector<std::string>& words);

/// Begins a panel with a fixed position and size. Call `ImGui::End` afterwards, whatever it returns.
bool begin_panel(const char* title, ImVec2 corner, ImVec2 size);

/// Shows a progress bar in the middle of the window. `fraction` is from 0 to 1.
void show_progress_bar(std::string_view label, float fraction);

}  // namespace app
