// Vector, quaternion, 3 x 3 matrix and bounding-box helpers for the physics. The only C library function that they call
// is the square root, which is exact, so they give the same bits on every platform.
#pragma once

#include <throng/core/geometry.hpp>

#include "core/internal/assert.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace throng::detail::physics {

using glm::cross;
using glm::dot;
using glm::length;

inline constexpr float infinity = std::numeric_limits<float>::infinity();

inline float square(float value) { return value * value; }

/// Returns the magnitude of each component. Unlike `glm::abs`, it compiles without branches.
inline Vec3 absolute(Vec3 v) { return {std::abs(v.x), std::abs(v.y), std::abs(v.z)}; }

inline float min_component(Vec3 v) { return std::min({v.x, v.y, v.z}); }
inline float max_component(Vec3 v) { return std::max({v.x, v.y, v.z}); }

/// Whether `low <= value <= high`. It is false for NaN, so it also serves as a test for finite input.
inline bool in_range(float value, float low, float high) { return value >= low && value <= high; }
inline bool in_range(Vec3 v, float low, float high) {
  return in_range(v.x, low, high) && in_range(v.y, low, high) && in_range(v.z, low, high);
}

/// The largest magnitude that the simulation accepts. Squares and sums of such numbers are still finite floats.
inline constexpr float huge = 1e15F;
inline bool is_bounded(Vec3 v) { return in_range(v, -huge, huge); }

/// Returns the first index below `count` that has the highest `score(index)`. `count` is at least 1. Each index is
/// scored once, and the loop has no branch.
template <class Score>
std::size_t argmax(std::size_t count, const Score& score) {
  THRONG_ASSERT(count > 0);
  std::size_t best = 0;
  auto best_score = score(0);
  for (std::size_t i = 1; i < count; ++i) {
    const auto value = score(i);
    best = value > best_score ? i : best;
    best_score = std::max(best_score, value);
  }
  return best;
}

/// Returns `v` at length 1, or `fallback` if `v` is too short to have a direction.
inline Vec3 normalize_or(Vec3 v, Vec3 fallback) {
  const float squared = length_squared(v);
  return squared > 1e-30F ? v / std::sqrt(squared) : fallback;
}

/// Returns `v`, shortened to `max_length` if it is longer.
inline Vec3 clamp_length(Vec3 v, float max_length) {
  const float squared = length_squared(v);
  return squared > square(max_length) ? v * (max_length / std::sqrt(squared)) : v;
}

/// Returns a unit vector at right angles to the unit vector `v`.
inline Vec3 perpendicular(Vec3 v) {
  return glm::normalize(std::abs(v.x) > 0.5F ? Vec3(v.y, -v.x, 0) : Vec3(0, v.z, -v.y));
}

inline Vec3 vector_part(const Quat& q) { return {q.x, q.y, q.z}; }
inline float norm_squared(const Quat& q) { return length_squared(vector_part(q)) + q.w * q.w; }
inline bool is_rotation(const Quat& q) { return in_range(norm_squared(q), 1e-6F, 1e6F); }
inline Quat normalized(const Quat& q) { return q * (1 / std::sqrt(norm_squared(q))); }
inline Quat conjugate(const Quat& q) { return {q.w, -q.x, -q.y, -q.z}; }

// These are always inlined: a call passes each vector in pieces, and reloading those whole stalls the CPU.
[[gnu::always_inline]] inline Vec3 rotate(const Quat& q, Vec3 v) {
  return RigidTransform{Vec3(0), q}.transform_direction(v);
}
[[gnu::always_inline]] inline Vec3 inverse_rotate(const Quat& q, Vec3 v) { return rotate(conjugate(q), v); }

/// The exponential map: returns the rotation about the direction of `angles` by its length, in radians.
inline Quat from_rotation_vector(Vec3 angles) {
  const float squared = length_squared(angles);
  // The Taylor series is exact in floats for the small angles that most steps have.
  if (squared < 0.04F)
    return {1 - squared * (1.0F / 8 - squared / 384), angles * (0.5F - squared * (1.0F / 48 - squared / 3840))};
  const float angle = std::sqrt(squared);
  return axis_angle(angles / angle, angle);
}

/// Returns `point` in the local space of `frame`.
[[gnu::always_inline]] inline Vec3 to_local(const RigidTransform& frame, Vec3 point) {
  return inverse_rotate(frame.rotation, point - frame.position);
}

/// Returns `pose` in the local space of `frame`.
inline RigidTransform to_local(const RigidTransform& frame, const RigidTransform& pose) {
  return {to_local(frame, pose.position), conjugate(frame.rotation) * pose.rotation};
}

/// A 3 x 3 matrix, stored as its three columns.
struct Matrix3 {
  Vec3 x;
  Vec3 y;
  Vec3 z;

  static Matrix3 diagonal(Vec3 d) { return {{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}; }
  static Matrix3 outer(Vec3 a, Vec3 b) { return {a * b.x, a * b.y, a * b.z}; }

  [[gnu::always_inline]] static Matrix3 of(const Quat& q) {
    const Vec3 twice = 2.0F * vector_part(q);
    return {{1 - (q.y * twice.y + q.z * twice.z), q.x * twice.y + q.w * twice.z, q.x * twice.z - q.w * twice.y},
            {q.x * twice.y - q.w * twice.z, 1 - (q.x * twice.x + q.z * twice.z), q.y * twice.z + q.w * twice.x},
            {q.x * twice.z + q.w * twice.y, q.y * twice.z - q.w * twice.x, 1 - (q.x * twice.x + q.y * twice.y)}};
  }

  Vec3 operator*(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
  Matrix3 operator*(const Matrix3& m) const { return {*this * m.x, *this * m.y, *this * m.z}; }
  Matrix3 operator*(float factor) const { return {x * factor, y * factor, z * factor}; }
  Matrix3 operator+(const Matrix3& m) const { return {x + m.x, y + m.y, z + m.z}; }
  Matrix3 operator-(const Matrix3& m) const { return {x - m.x, y - m.y, z - m.z}; }

  [[nodiscard]] Vec3 transposed_times(Vec3 v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
  [[nodiscard]] Matrix3 transposed() const { return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}; }
  [[nodiscard]] Matrix3 absolute() const { return {physics::absolute(x), physics::absolute(y), physics::absolute(z)}; }
  [[nodiscard]] float trace() const { return x.x + y.y + z.z; }

  [[nodiscard]] Matrix3 inverse() const {
    const Matrix3 rows{cross(y, z), cross(z, x), cross(x, y)};
    return rows.transposed() * (1 / dot(x, rows.x));
  }
};

inline Box merged(const Box& a, const Box& b) { return {glm::min(a.min, b.min), glm::max(a.max, b.max)}; }

/// Returns the bounds of `box` over the whole of a translation by `move`.
inline Box swept(const Box& box, Vec3 move) { return merged(box, {box.min + move, box.max + move}); }

/// Returns the axis-aligned bounds of a box after it is transformed by `pose`. The box is not empty.
inline Box transformed_bounds(const Box& box, const RigidTransform& pose) {
  const Matrix3 axes = Matrix3::of(pose.rotation);
  return Box::around(pose.position + axes * box.centre(), axes.absolute() * (0.5F * (box.max - box.min)));
}

/// A range of the parameter t along a ray. It is empty if `first > last`.
struct TimeInterval {
  float first;
  float last;
};

/// The slab test: returns the part of [0, `duration`] during which the ray is inside the box.
inline TimeInterval ray_box_interval(const Box& box, const Ray& ray, float duration) {
  TimeInterval interval{0, duration};
  for (int axis = 0; axis < 3; ++axis) {
    const float low = box.min[axis] - ray.origin[axis];
    const float high = box.max[axis] - ray.origin[axis];
    const float speed = ray.direction[axis];
    if (speed == 0 && (low > 0 || high < 0)) return {1, 0};
    if (speed == 0) continue;
    interval = {std::max(interval.first, (speed > 0 ? low : high) / speed),
                std::min(interval.last, (speed > 0 ? high : low) / speed)};
  }
  return interval;
}

}  // namespace throng::detail::physics
