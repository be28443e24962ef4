#include <throng/gl/screen.hpp>

#include "gl/canvas.hpp"
#include "gl/context.hpp"

#include <SDL_events.h>
#include <SDL_video.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace throng {

using namespace detail::gl;

struct GlScreen::State {
  State(std::unique_ptr<Context> opened, GlRenderer made, int wanted_samples)
      : context(std::move(opened)),
        renderer(std::move(made)),
        samples(std::min(wanted_samples, integer_of(GL_MAX_SAMPLES))) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { context->make_current(); }

  static Result<GlScreen> screen_in(Result<std::unique_ptr<Context>> context, const ScreenOptions& options) {
    if (!context) return failure(context.error().message);
    return GlRenderer::create().map([&](GlRenderer renderer) {
      return GlScreen(std::make_unique<State>(std::move(*context), std::move(renderer), options.samples));
    });
  }

  Result<void> fit_canvases(const Camera& camera);

  std::unique_ptr<Context> context;
  GlRenderer renderer;
  int samples;
  bool is_closed = false;
  std::optional<Canvas> picture;

  /// With antialiasing, frames are drawn here first.
  std::optional<Canvas> sampled;
};

Result<void> GlScreen::State::fit_canvases(const Camera& camera) {
  if (picture && picture->fits(camera)) return {};
  picture.reset();
  sampled.reset();
  const int most = std::min(integer_of(GL_MAX_RENDERBUFFER_SIZE), max_texture_side);
  if (std::max(camera.width, camera.height) > most) {
    return failure(fmt::format("the picture has {} x {} pixels, and the device takes {} a side", camera.width,
                               camera.height, most));
  }
  const auto made = [&](std::optional<Canvas>& canvas, int count, bool has_depth) {
    canvas.emplace(camera.width, camera.height, count, has_depth);
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE && glGetError() != GL_OUT_OF_MEMORY;
  };
  if (made(picture, 1, samples <= 1) && (samples <= 1 || made(sampled, samples, true))) return {};
  picture.reset();
  return failure(fmt::format("the device has too little memory for {} x {} pixels", camera.width, camera.height));
}

Result<GlScreen> GlScreen::headless(const ScreenOptions& options) {
  return State::screen_in(open_headless_context(), options);
}

Result<GlScreen> GlScreen::window(const ScreenOptions& options) {
  return State::screen_in(open_window_context(options), options);
}

GlScreen::GlScreen(std::unique_ptr<State> state) : state_(std::move(state)) {}
GlScreen::GlScreen(GlScreen&& other) noexcept = default;
GlScreen& GlScreen::operator=(GlScreen&& other) noexcept = default;
GlScreen::~GlScreen() = default;

Result<DrawStats> GlScreen::draw(const Frame& frame) {
  State& state = *state_;
  state.context->make_current();
  return state.fit_canvases(frame.camera).and_then([&] {
    glBindFramebuffer(GL_FRAMEBUFFER, (state.sampled ? state.sampled : state.picture)->framebuffer());
    Result<DrawStats> counts = state.renderer.draw(frame);
    if (state.sampled) state.sampled->copy_to(state.picture->framebuffer());
    if (sdl_window() != nullptr) state.picture->copy_to(0);
    return counts;
  });
}

Image GlScreen::picture() {
  state_->context->make_current();
  return state_->picture ? state_->picture->read() : Image{};
}

void GlScreen::present() {
  state_->context->make_current();
  sdl_window() != nullptr ? SDL_GL_SwapWindow(sdl_window()) : glFinish();
}

bool GlScreen::stays_open() {
  for (SDL_Event event; sdl_window() != nullptr && SDL_PollEvent(&event) != 0;)
    state_->is_closed = state_->is_closed || event.type == SDL_QUIT;
  return !state_->is_closed;
}

Camera GlScreen::fit(Camera camera) const {
  if (sdl_window() != nullptr) SDL_GL_GetDrawableSize(sdl_window(), &camera.width, &camera.height);
  camera.width = std::max(camera.width, 1);
  camera.height = std::max(camera.height, 1);
  return camera;
}

SDL_Window* GlScreen::sdl_window() const { return state_->context->window(); }
const std::string& GlScreen::device() const { return state_->renderer.device(); }

}  // namespace throng
