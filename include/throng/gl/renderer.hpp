#pragma once

#include <throng/core/error.hpp>
#include <throng/render/frame.hpp>

#include <cstddef>
#include <memory>
#include <string>

namespace throng {

/// What one frame took, its shadows included.
struct DrawStats {
  /// What was sent to the device.
  std::size_t draw_calls = 0;
  std::size_t triangles = 0;
  std::size_t points = 0;
  std::size_t lines = 0;
  std::size_t uploaded_bytes = 0;
};

/// Draws in a context of yours, which must be current whenever this is used or destroyed.
class GlRenderer {
 public:
  /// Fails unless the context has OpenGL 3.3 or later.
  [[nodiscard]] static Result<GlRenderer> create();

  GlRenderer(GlRenderer&& other) noexcept;
  GlRenderer& operator=(GlRenderer&& other) noexcept;
  ~GlRenderer();

  /// Clears the bound framebuffer, and draws at the camera's size from its bottom left corner. It needs a depth buffer,
  /// and is antialiased if it is multisampled.
  ///
  /// It sets the state that it needs, and puts back only the framebuffer. It leaves the depth test on, so that you can
  /// draw more with `Camera::projection`.
  [[nodiscard]] Result<DrawStats> draw(const Frame& frame);

  /// The driver's name for what draws, such as the graphics card.
  [[nodiscard]] const std::string& device() const;

 private:
  struct State;

  explicit GlRenderer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace throng
