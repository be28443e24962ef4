#pragma once

#include <throng/gl/screen.hpp>

#include <memory>
#include <string_view>

namespace throng::detail::gl {

/// OpenGL 3.3 core. A new one is current.
class Context {
 public:
  virtual ~Context() = default;
  virtual void make_current() = 0;
  [[nodiscard]] virtual SDL_Window* window() const { return nullptr; }
};

[[nodiscard]] Result<std::unique_ptr<Context>> open_headless_context();
[[nodiscard]] Result<std::unique_ptr<Context>> open_window_context(const ScreenOptions& options);

inline constexpr std::string_view driver_advice =
    "Install your graphics card's OpenGL driver, or Mesa, which needs no card. On Debian and Ubuntu: "
    "apt-get install libegl1 libgl1 libgl1-mesa-dri";

}  // namespace throng::detail::gl
