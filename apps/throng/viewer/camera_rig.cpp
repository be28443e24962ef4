#include "viewer/camera_rig.hpp"

#include <algorithm>
#include <cmath>

namespace app {

using namespace throng;

Heading Heading::of(const Camera& camera) {
  const Vec3 way = camera.eye - camera.target;
  return {std::atan2(way.x, way.z), std::atan2(way.y, std::hypot(way.x, way.z))};
}

Vec3 Heading::toward_eye() const {
  constexpr float steepest = pi / 2 - 0.001F;
  const float rise = std::clamp(pitch, -steepest, steepest);
  return {std::sin(yaw) * std::cos(rise), std::sin(rise), std::cos(yaw) * std::cos(rise)};
}

void set_distance(Camera& camera, float distance) {
  constexpr float furthest = 1e15F;
  const float least = std::clamp(1e-5F * glm::length(camera.target), 1e-3F, furthest);
  camera.eye = camera.target + Heading::of(camera).toward_eye() * std::clamp(distance, least, furthest);
}

bool is_usable(const Camera& camera) {
  return std::isnormal(distance_squared(camera.eye, camera.target)) && std::isfinite(length_squared(camera.target));
}

void CameraRig::turn(Vec2 pixels) {
  const float radians_per_pixel = flies ? 0.003F : 0.006F;
  Heading heading = Heading::of(camera);
  heading.yaw -= pixels.x * radians_per_pixel;
  heading.pitch += pixels.y * radians_per_pixel;
  const Vec3 way = heading.toward_eye() * glm::distance(camera.eye, camera.target);
  if (flies) camera.target = camera.eye - way;
  camera.eye = camera.target + way;
}

void CameraRig::pan(Vec2 pixels) { move(Vec3(-pixels.x, pixels.y, 0) / camera.focal_length()); }

void CameraRig::zoom(float notches) {
  constexpr float share_left = 0.85F;
  if (flies) return move({0, 0, -notches * (1 - share_left)});
  set_distance(camera, glm::distance(camera.eye, camera.target) * std::pow(share_left, notches));
}

void CameraRig::move(Vec3 way) {
  const Vec3 offset = camera.placement().transform_direction(way) * glm::distance(camera.eye, camera.target);
  camera.eye += offset;
  camera.target += offset;
  if (camera.eye == camera.target) set_distance(camera, 0);
}

}  // namespace app
