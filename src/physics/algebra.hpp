// Small arithmetic that the physics shares. None of it calls the C library but for square roots, which are exact.
#pragma once

#include <throng/core/geometry.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace throng::detail::physics {

using glm::cross;
using glm::dot;
using glm::length;

inline constexpr float infinite = std::numeric_limits<float>::infinity();

inline float square(float value) { return value * value; }
inline float least_of(Vec3 v) { return std::min({v.x, v.y, v.z}); }
inline float most_of(Vec3 v) { return std::max({v.x, v.y, v.z}); }

/// False for NaN.
inline bool lies_within(float value, float least, float most) { return value >= least && value <= most; }
inline bool lies_within(Vec3 v, float least, float most) {
  return lies_within(v.x, least, most) && lies_within(v.y, least, most) && lies_within(v.z, least, most);
}

/// Well inside the range of floats, so that squares and sums stay finite.
inline constexpr float huge = 1e15F;
inline bool is_tame(Vec3 v) { return lies_within(v, -huge, huge); }

/// The first index below `count`, which is not 0, with the highest score. Each is scored once, and without a branch.
template <class Score>
std::size_t best_of(std::size_t count, const Score& score) {
  std::size_t best = 0;
  auto highest = score(0);
  for (std::size_t i = 1; i < count; ++i) {
    const auto value = score(i);
    best = value > highest ? i : best;
    highest = std::max(highest, value);
  }
  return best;
}

inline Vec3 unit_or(Vec3 v, Vec3 fallback) {
  const float squared = length_squared(v);
  return squared > 1e-30F ? v / std::sqrt(squared) : fallback;
}

inline Vec3 at_most(Vec3 v, float longest) {
  const float squared = length_squared(v);
  return squared > square(longest) ? v * (longest / std::sqrt(squared)) : v;
}

/// Of length 1, at right angles to a direction of length 1.
inline Vec3 perpendicular(Vec3 v) {
  return glm::normalize(std::abs(v.x) > 0.5F ? Vec3(v.y, -v.x, 0) : Vec3(0, v.z, -v.y));
}

inline Vec3 vector_part(const Quat& q) { return {q.x, q.y, q.z}; }
inline float norm_squared(const Quat& q) { return length_squared(vector_part(q)) + q.w * q.w; }
inline bool is_rotation(const Quat& q) { return lies_within(norm_squared(q), 1e-6F, 1e6F); }
inline Quat unit(const Quat& q) { return q * (1 / std::sqrt(norm_squared(q))); }
inline Quat reversed(const Quat& q) { return {q.w, -q.x, -q.y, -q.z}; }
inline Vec3 turned(const Quat& q, Vec3 v) { return RigidTransform{Vec3(0), q}.transform_direction(v); }
inline Vec3 unturned(const Quat& q, Vec3 v) { return turned(reversed(q), v); }

/// About the vector, by its length.
inline Quat rotation_by(Vec3 angles) {
  const float squared = length_squared(angles);
  // The series is exact in floats for the small angles that most steps have.
  if (squared < 0.04F)
    return {1 - squared * (1.0F / 8 - squared / 384), angles * (0.5F - squared * (1.0F / 48 - squared / 3840))};
  const float angle = std::sqrt(squared);
  return axis_angle(angles / angle, angle);
}

inline Vec3 into(const RigidTransform& frame, Vec3 point) { return unturned(frame.rotation, point - frame.position); }

/// `pose` as seen from `frame`.
inline RigidTransform into(const RigidTransform& frame, const RigidTransform& pose) {
  return {into(frame, pose.position), reversed(frame.rotation) * pose.rotation};
}

/// Three columns.
struct Matrix {
  Vec3 x;
  Vec3 y;
  Vec3 z;

  static Matrix diagonal(Vec3 d) { return {{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}; }
  static Matrix outer(Vec3 a, Vec3 b) { return {a * b.x, a * b.y, a * b.z}; }

  static Matrix of(const Quat& q) {
    const Vec3 twice = 2.0F * vector_part(q);
    return {{1 - (q.y * twice.y + q.z * twice.z), q.x * twice.y + q.w * twice.z, q.x * twice.z - q.w * twice.y},
            {q.x * twice.y - q.w * twice.z, 1 - (q.x * twice.x + q.z * twice.z), q.y * twice.z + q.w * twice.x},
            {q.x * twice.z + q.w * twice.y, q.y * twice.z - q.w * twice.x, 1 - (q.x * twice.x + q.y * twice.y)}};
  }

  Vec3 operator*(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
  Matrix operator*(const Matrix& m) const { return {*this * m.x, *this * m.y, *this * m.z}; }
  Matrix operator*(float factor) const { return {x * factor, y * factor, z * factor}; }
  Matrix operator+(const Matrix& m) const { return {x + m.x, y + m.y, z + m.z}; }
  Matrix operator-(const Matrix& m) const { return {x - m.x, y - m.y, z - m.z}; }

  [[nodiscard]] Vec3 transposed_times(Vec3 v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
  [[nodiscard]] Matrix transposed() const { return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}; }
  [[nodiscard]] Matrix absolute() const { return {glm::abs(x), glm::abs(y), glm::abs(z)}; }
  [[nodiscard]] float trace() const { return x.x + y.y + z.z; }

  [[nodiscard]] Matrix inverse() const {
    const Matrix rows{cross(y, z), cross(z, x), cross(x, y)};
    return rows.transposed() * (1 / dot(x, rows.x));
  }
};

inline Box box_between(const Box& a, const Box& b) { return {glm::min(a.min, b.min), glm::max(a.max, b.max)}; }
inline Box swept(const Box& box, Vec3 move) { return box_between(box, {box.min + move, box.max + move}); }

/// The box around a box that is not empty, once it is placed.
inline Box placed(const Box& box, const RigidTransform& pose) {
  const Matrix axes = Matrix::of(pose.rotation);
  return Box::around(pose.position + axes * box.centre(), axes.absolute() * (0.5F * (box.max - box.min)));
}

/// When a point that moves along a ray is inside a box. `first` > `last` if it never is.
struct TimeSpan {
  float first;
  float last;
};

inline TimeSpan time_in(const Box& box, const Ray& ray, float duration) {
  TimeSpan span{0, duration};
  for (int axis = 0; axis < 3; ++axis) {
    const float low = box.min[axis] - ray.origin[axis];
    const float high = box.max[axis] - ray.origin[axis];
    const float speed = ray.direction[axis];
    if (speed == 0 && (low > 0 || high < 0)) return {1, 0};
    if (speed == 0) continue;
    span = {std::max(span.first, (speed > 0 ? low : high) / speed),
            std::min(span.last, (speed > 0 ? high : low) / speed)};
  }
  return span;
}

}  // namespace throng::detail::physics
