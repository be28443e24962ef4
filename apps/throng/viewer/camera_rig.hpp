#pragma once

#include <throng/render/camera.hpp>

namespace app {

/// The way from a camera's target to its eye, in radians.
struct Heading {
  float yaw = 0;
  float pitch = 0;

  [[nodiscard]] static Heading of(const throng::Camera& camera);

  /// It stops just short of straight up and straight down.
  [[nodiscard]] throng::Vec3 toward_eye() const;
};

/// Moves the eye, but no nearer than floats can tell it from the target, and no further than they can square.
void set_distance(throng::Camera& camera, float distance);

/// False for one that has been sent beyond the reach of floats.
[[nodiscard]] bool is_usable(const throng::Camera& camera);

/// A camera under the user's hands.
struct CameraRig {
  /// About the target, or when flying, about the eye.
  void turn(throng::Vec2 pixels);

  /// What lies at the target follows the pointer.
  void pan(throng::Vec2 pixels);

  /// Toward the target. When flying, the target goes along.
  void zoom(float notches);

  /// Along the camera's own axes. A unit is the distance to the target.
  void move(throng::Vec3 way);

  throng::Camera camera;
  bool flies = false;
};

}  // namespace app
