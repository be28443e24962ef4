#include "viewer/seat.hpp"

#include "output.hpp"
#include "viewer/camera_rig.hpp"
#include "viewer/ui.hpp"

#include <SDL_keyboard.h>

#include <chrono>
#include <thread>

namespace app {
namespace {

using namespace throng;

constexpr const char* seat_help =
    "W A S D       walk\n"
    "click, Space  fire\n"
    "right drag    turn\n"
    "wheel         zoom\n"
    "Ctrl+Q        leave";

void show_connection(const samples::Participant& participant) {
  if (begin_panel("Throng", {0, 0}, {220, 0})) {
    const ClientStats stats = participant.client.stats();
    for (const samples::Stat& stat : participant.sample.stats(participant.simulation.world))
      show("{:<14}{}", stat.name, text_of(stat));
    show("{:<14}{:.0f} ms", "round trip", 1000 * stats.traffic.round_trip);
    show("{:<14}{} of {}", "packets lost", stats.traffic.packets_lost, stats.traffic.packets_sent);
    show("{:<14}{}", "rollbacks", stats.rollbacks);
    show("{:<14}{}", "desyncs", stats.desyncs);
    ImGui::Separator();
    ImGui::TextUnformatted(seat_help);
  }
  ImGui::End();
}

class WindowSeat final : public Seat {
 public:
  WindowSeat(GlScreen screen, const ViewSettings& settings)
      : screen_(std::move(screen)), ui_(screen_), settings_(settings) {}

  std::optional<samples::Gamepad> read_gamepad() override {
    // Where the display does not set the pace.
    std::this_thread::sleep_until(began_ + std::chrono::milliseconds(4));
    began_ = std::chrono::steady_clock::now();
    if (!ui_.begin_frame()) return std::nullopt;
    const ImGuiIO& io = ImGui::GetIO();
    samples::Gamepad gamepad{.fires = !io.WantCaptureMouse && ImGui::IsMouseClicked(ImGuiMouseButton_Left)};
    for (const SDL_Keysym& key : ui_.keys_pressed()) {
      if (key.sym == SDLK_q && (key.mod & KMOD_CTRL) != 0) return std::nullopt;
      gamepad.fires = gamepad.fires || key.sym == SDLK_SPACE;
    }
    if (!stage_) return gamepad;
    if (ImGui::IsMouseDragging(ImGuiMouseButton_Right)) rig_.turn({io.MouseDelta.x, io.MouseDelta.y});
    if (io.MouseWheel != 0) rig_.zoom(io.MouseWheel);

    const Uint8* held = SDL_GetKeyboardState(nullptr);
    const Vec3 way(held[SDL_SCANCODE_D] - held[SDL_SCANCODE_A], 0, held[SDL_SCANCODE_S] - held[SDL_SCANCODE_W]);
    const Vec3 walk = axis_angle({0, 1, 0}, Heading::of(rig_.camera).yaw) * way;
    gamepad.walk = {walk.x, walk.z};

    // On the level of what the camera looks at.
    const Ray ray = rig_.camera.ray_through(in_pixels(io.MousePos) + 0.5F);
    gamepad.aim_at = ray.at((rig_.camera.target.y - ray.origin.y) / std::min(ray.direction.y, -0.01F));
    return gamepad;
  }

  Result<void> show(samples::Participant& participant) override {
    if (!stage_ && participant.is_playing()) {
      stage_.emplace(participant.simulation.world, StageOptions{.chunk_budget = 256});
      rig_.camera = set_scene(participant.sample, *stage_, participant.simulation.world, settings_);
      ui_.set_title(fmt::format("{}, client {} - Throng", participant.sample.name(), participant.client.id()));
    }
    if (!stage_) show_progress_bar("joining", 0);
    const Result<DrawCounts> drawn =
        stage_ ? screen_.draw(gather(participant)) : screen_.draw({.camera = screen_.fit({})});
    ui_.end_frame();
    return drawn.map([](const DrawCounts& /*counts*/) {});
  }

 private:
  const Frame& gather(const samples::Participant& participant) {
    const World& world = participant.simulation.world;
    const Moment moment{world.resource<Time>().tick, participant.client.tick_progress()};
    rig_.camera = screen_.fit(rig_.camera);
    follow(participant.sample.place_of(world, participant.client.id()), moment);
    show_connection(participant);
    participant.sample.annotate(world, stage_->overlay());
    return stage_->gather(rig_.camera, moment);
  }

  /// Between ticks, as the stage shows it.
  void follow(std::optional<Vec3> place, Moment moment) {
    if (!place) return;
    if (moment.steps != followed_tick_) {
      const auto ticks = static_cast<float>(moment.steps - std::exchange(followed_tick_, moment.steps));
      last_step_ = (*place - std::exchange(last_place_, *place)) / ticks;
    }
    const Vec3 shift = *place - last_step_ * (1 - moment.progress) - rig_.camera.target;
    rig_.camera.eye += shift;
    rig_.camera.target += shift;
  }

  GlScreen screen_;
  Ui ui_;
  ViewSettings settings_;
  std::optional<Stage> stage_;
  CameraRig rig_;
  std::chrono::steady_clock::time_point began_;
  std::uint64_t followed_tick_ = 0;
  Vec3 last_place_{0};
  Vec3 last_step_{0};
};

}  // namespace

Result<std::unique_ptr<Seat>> open_seat(const ViewSettings& settings) {
  return GlScreen::window({.width = settings.width, .height = settings.height})
      .map([&](GlScreen screen) -> std::unique_ptr<Seat> {
        return std::make_unique<WindowSeat>(std::move(screen), settings);
      });
}

}  // namespace app
