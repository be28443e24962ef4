// Dear ImGui in a screen's window, and the widgets that the panels share.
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

/// For where the display does not set the pace.
inline constexpr std::chrono::milliseconds shortest_frame(4);

class Ui {
 public:
  explicit Ui(throng::GlScreen& screen);
  ~Ui();
  Ui(const Ui&) = delete;
  Ui& operator=(const Ui&) = delete;

  /// Reads events. False once the window has been closed.
  [[nodiscard]] bool begin_frame();

  /// Draws the panels on top, and shows the result.
  void end_frame();

  /// Those of this frame that no text field took.
  [[nodiscard]] const std::vector<SDL_Keysym>& keys_pressed() const { return keys_; }

  /// Whether Ctrl+Q is among them.
  [[nodiscard]] bool is_asked_to_quit() const;

  void set_title(const std::string& title);

 private:
  /// Whether later events must wait for the next frame.
  bool take(const SDL_Event& event);

  throng::GlScreen& screen_;
  std::vector<SDL_Keysym> keys_;
  ImVec2 pointer_{-1, -1};
  std::array<bool, 3> buttons_{};
  unsigned modifiers_ = 0;
  bool is_open_ = true;
};

/// The pointer counts in the window's units, which on a dense display are not pixels.
[[nodiscard]] inline throng::Vec2 in_pixels(ImVec2 units) {
  const ImVec2 scale = ImGui::GetIO().DisplayFramebufferScale;
  return {units.x * scale.x, units.y * scale.y};
}

/// A user's text never becomes a format.
template <class... Arguments>
void show(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  ImGui::TextUnformatted(fmt::format(format, std::forward<Arguments>(arguments)...).c_str());
}

/// Returns what was typed, once the field is left.
[[nodiscard]] std::optional<std::string> text_field(const char* label, const std::string& text);

/// Returns a word that was newly chosen.
[[nodiscard]] std::optional<std::string> choice_field(const char* label, const std::string& chosen,
                                                      const std::vector<std::string>& words);

/// A window that stays where it is put. `ImGui::End` must follow.
bool begin_panel(const char* title, ImVec2 corner, ImVec2 size);

/// In the middle of the window.
void show_progress_bar(std::string_view label, float share);

}  // namespace app
