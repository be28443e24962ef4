#pragma once

#include <throng/core/error.hpp>
#include <throng/gl/renderer.hpp>
#include <throng/render/frame.hpp>
#include <throng/render/image.hpp>

#include <memory>
#include <string>

struct SDL_Window;

namespace throng {

/// For `GlScreen`.
struct ScreenOptions {
  /// For each pixel, or as many as the device has. 1 turns antialiasing off.
  int samples = 4;

  /// A window's title and its first size.
  std::string title = "Throng";
  int width = 1280;
  int height = 720;

  /// Whether `present` waits for the display.
  bool vsync = true;
};

/// A context with a picture in it. Use it on the thread that made it. With no usable driver, the error says what to
/// install.
class GlScreen {
 public:
  /// Through EGL. It takes a graphics card if there is one, and else Mesa's software renderer.
  [[nodiscard]] static Result<GlScreen> headless(const ScreenOptions& options = {});

  /// Through SDL 2, whose events are yours to read.
  [[nodiscard]] static Result<GlScreen> window(const ScreenOptions& options = {});

  GlScreen(GlScreen&& other) noexcept;
  GlScreen& operator=(GlScreen&& other) noexcept;
  ~GlScreen();

  /// Draws a picture of the camera's size. Its context is then current, with the window's framebuffer bound, or
  /// without a window the picture's, so that you can draw on top.
  [[nodiscard]] Result<DrawStats> draw(const Frame& frame);

  /// A copy of the last that was drawn. It is empty before the first.
  [[nodiscard]] Image picture();

  /// Shows what was drawn. Without a window, it waits until that is done.
  void present();

  /// For a program that reads no events itself: drops SDL's, and returns false once the user has closed the window.
  /// Without a window it is always true.
  [[nodiscard]] bool stays_open();

  /// The camera with the window's size in pixels.
  [[nodiscard]] Camera fit(Camera camera) const;

  /// Null if it is headless.
  [[nodiscard]] SDL_Window* sdl_window() const;

  /// As `GlRenderer::device`.
  [[nodiscard]] const std::string& device() const;

 private:
  struct State;

  explicit GlScreen(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace throng
