#include "viewer/player_rig.hpp"

#include <SDL_keyboard.h>

#include <algorithm>

namespace app {

using namespace throng;

samples::Gamepad PlayerRig::read(const Ui& ui, CameraRig& rig, const samples::Sample& sample, const World& world) {
  const ImGuiIO& io = ImGui::GetIO();
  samples::Gamepad gamepad;
  if (!io.WantCaptureMouse) {
    gamepad.fires = ImGui::IsMouseDown(ImGuiMouseButton_Left);
    if (ImGui::IsMouseDragging(ImGuiMouseButton_Right)) rig.turn({io.MouseDelta.x, io.MouseDelta.y});
    if (io.MouseWheel != 0) rig.zoom(io.MouseWheel);
  }
  gamepad.throws = std::ranges::count(ui.keys_pressed(), SDLK_e, &SDL_Keysym::sym) > 0;

  if (!io.WantTextInput) {
    const Uint8* held = SDL_GetKeyboardState(nullptr);
    const Vec3 way(held[SDL_SCANCODE_D] - held[SDL_SCANCODE_A], 0, held[SDL_SCANCODE_S] - held[SDL_SCANCODE_W]);
    const Vec3 walk = axis_angle({0, 1, 0}, Heading::of(rig.camera).yaw) * way;
    gamepad.walk = {walk.x, walk.z};
  }

  // Where the sample finds nothing to aim at, it is the level of what the camera looks at.
  const Ray sight = rig.camera.ray_through(in_pixels(io.MousePos) + 0.5F);
  const Vec3 level = sight.at((rig.camera.target.y - sight.origin.y) / std::min(sight.direction.y, -0.01F));
  gamepad.aim_at = sample.target_on(world, sight).value_or(level);
  return gamepad;
}

void PlayerRig::follow(CameraRig& rig, std::optional<Vec3> place, Moment moment) {
  constexpr float furthest_start = 50;
  if (!place) return;
  if (!followed_tick_)
    set_distance(rig.camera, std::min(glm::distance(rig.camera.eye, rig.camera.target), furthest_start));
  if (moment.steps != followed_tick_) {
    const bool goes_on = followed_tick_ && moment.steps > *followed_tick_;
    last_step_ = goes_on ? (*place - last_place_) / static_cast<float>(moment.steps - *followed_tick_) : Vec3(0);
    last_place_ = *place;
    followed_tick_ = moment.steps;
  }
  const Vec3 shift = *place - last_step_ * (1 - moment.progress) - rig.camera.target;
  Camera moved = rig.camera;
  moved.eye += shift;
  moved.target += shift;
  if (is_usable(moved)) rig.camera = moved;
}

}  // namespace app
