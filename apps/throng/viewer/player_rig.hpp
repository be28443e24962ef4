#pragma once

#include "samples/sample.hpp"
#include "viewer/camera_rig.hpp"
#include "viewer/ui.hpp"

namespace app {

inline constexpr const char* player_help =
    "W A S D      walk\n"
    "left button  fire\n"
    "E            throw\n"
    "right drag   turn\n"
    "wheel        zoom";

/// A player under the user's hands, and the camera that goes along with it.
class PlayerRig {
 public:
  /// Reads this frame's keys and mouse, which also turn and zoom the camera.
  [[nodiscard]] static samples::Gamepad read(const Ui& ui, CameraRig& rig, const samples::Sample& sample,
                                             const throng::World& world);

  /// Keeps the camera on the player between ticks, as a stage shows it. The first time, it comes near.
  void follow(CameraRig& rig, std::optional<throng::Vec3> place, throng::Moment moment);

 private:
  std::optional<std::uint64_t> followed_tick_;
  throng::Vec3 last_place_{0};
  throng::Vec3 last_step_{0};
};

}  // namespace app
