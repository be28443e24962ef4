// Trigonometry that gives the same bits on every machine, which the C library's does not.
// Results are within one unit in the last place; for sine, cosine and tangent, at angles up to a million radians.
// Arguments outside a function's domain give NaN.
#pragma once

namespace throng::trig {

/// The result of `sin_cos`.
struct SinCos {
  /// Of one angle.
  float sin;
  float cos;
};

/// Both at about the cost of one.
[[nodiscard]] SinCos sin_cos(float radians);

/// As in the C library.
[[nodiscard]] float sin(float radians);
[[nodiscard]] float cos(float radians);
[[nodiscard]] float tan(float radians);

/// As in the C library, in radians.
[[nodiscard]] float asin(float sine);
[[nodiscard]] float acos(float cosine);
[[nodiscard]] float atan(float tangent);

/// The angle of the point (x, y), from -pi to pi.
[[nodiscard]] float atan2(float y, float x);

}  // namespace throng::trig
