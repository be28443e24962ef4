// Quaternions, angles and small symmetric matrices in SIMD lanes. Every target gives the same bits.
// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_PHYSICS_JOINT_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_PHYSICS_JOINT_MATH_INL
#undef THRONG_PHYSICS_JOINT_MATH_INL
#else
#define THRONG_PHYSICS_JOINT_MATH_INL
#endif

#include "physics/solver/body_lanes-inl.hpp"

#include <array>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

HWY_INLINE Floats component(const Vectors& v, std::size_t axis) { return axis == 0 ? v.x : (axis == 1 ? v.y : v.z); }

HWY_INLINE Vectors unit_or_zero(const Vectors& v) { return v * inverse_or_zero(hn::Sqrt(length_squared(v))); }

/// Returns the factor, at most 1, that shortens `v` to `max_length`.
HWY_INLINE Floats scale_to_fit(const Vectors& v, Floats max_length) {
  const Floats squared = length_squared(v);
  return hn::IfThenElse(squared > max_length * max_length, max_length / hn::Sqrt(squared), splat(1.0F));
}

/// The angle from the x axis to the point (x, y), from -π to π, to within 3e-7. It reduces the angle to at most π / 8,
/// and sums the Taylor series of the arc tangent.
HWY_INLINE Floats lane_atan2(Floats y, Floats x) {
  const Floats low = lane_min(hn::Abs(x), hn::Abs(y));
  const Floats high = lane_max(hn::Abs(x), hn::Abs(y));
  const Flags is_near_diagonal = low > high * splat(0.41421356F);
  const Floats tangent = hn::IfThenElse(is_near_diagonal, low - high, low) *
                         inverse_or_zero(hn::IfThenElse(is_near_diagonal, low + high, high));
  const Floats t2 = tangent * tangent;
  const Floats t4 = t2 * t2;
  const auto two_terms = [](float power) { return std::array{1 / power, 1 / (power + 2)}; };
  Floats series = hn::Zero(floats);
  for (const auto [added, subtracted] : {two_terms(13), two_terms(9), two_terms(5), two_terms(1)})
    series = series * t4 + (splat(added) - t2 * splat(subtracted));
  Floats angle = tangent * series + hn::IfThenElseZero(is_near_diagonal, splat(pi / 4));
  angle = hn::IfThenElse(hn::Abs(y) > hn::Abs(x), splat(pi / 2) - angle, angle);
  angle = hn::IfThenElse(x < hn::Zero(floats), splat(pi) - angle, angle);
  return hn::IfThenElse(y < hn::Zero(floats), hn::Neg(angle), angle);
}

// A `Quads` serves as a quaternion.

HWY_INLINE Quads operator*(const Quads& a, const Quads& b) {
  return {b.xyz * a.w + a.xyz * b.w + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz)};
}

HWY_INLINE Quads conjugate(const Quads& q) { return {{hn::Neg(q.xyz.x), hn::Neg(q.xyz.y), hn::Neg(q.xyz.z)}, q.w}; }

HWY_INLINE Quads normalized(const Quads& q) {
  const Floats scale = inverse_or_zero(hn::Sqrt(length_squared(q.xyz) + q.w * q.w));
  return {q.xyz * scale, q.w * scale};
}

/// Returns the vector part of whichever of `q` and `-q` turns the shorter way.
HWY_INLINE Vectors shortest_vector_part(const Quads& q) {
  return q.xyz * hn::IfThenElse(q.w < hn::Zero(floats), splat(-1.0F), splat(1.0F));
}

/// The logarithmic map: returns the axis of a rotation times its angle, which is at most π.
HWY_INLINE Vectors to_rotation_vector(const Quads& q) {
  const Floats sine = hn::Sqrt(length_squared(q.xyz));
  return shortest_vector_part(q) * (splat(2.0F) * lane_atan2(sine, hn::Abs(q.w)) * inverse_or_zero(sine));
}

/// Replaces the lanes of `rotations` whose angle is above 1 radian with the scalar exponential map of `angles`.
HWY_NOINLINE inline void correct_large_rotations(const Vectors& angles, Quads& rotations) {
  std::array<Vec4, lanes> vectors;
  std::array<Quat, lanes> results;
  scatter({angles, length_squared(angles)}, [&](std::size_t lane) { return floats_in(vectors[lane], 0); });
  scatter(rotations, [&](std::size_t lane) { return floats_in(results[lane], 0); });
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    if (vectors[lane].w > 1)
      results[lane] = physics::from_rotation_vector(physics::clamp_length(Vec3(vectors[lane]), 1e3F));
  }
  rotations = gather([&](std::size_t lane) { return floats_in(results[lane], 0); });
}

/// The exponential map. Its Taylor series is good to 1e-7 for angles of up to 1 radian.
HWY_INLINE Quads from_rotation_vector(const Vectors& angles) {
  const Floats a2 = length_squared(angles);
  Quads rotations{
      angles * (splat(0.5F) - a2 * (splat(1.0F / 48) - a2 * (splat(1.0F / 3840) - a2 * splat(1.0F / 645'120)))),
      splat(1.0F) - a2 * (splat(1.0F / 8) - a2 * (splat(1.0F / 384) - a2 * splat(1.0F / 46'080)))};
  if (HWY_UNLIKELY(!hn::AllFalse(floats, a2 > splat(1.0F)))) correct_large_rotations(angles, rotations);
  return rotations;
}

/// Returns the position of an entry in the packed lower triangle of a symmetric matrix. `column` is at most `row`.
constexpr std::size_t packed(std::size_t row, std::size_t column) { return row * (row + 1) / 2 + column; }

/// Factors the first `Pivots` columns of a positive semidefinite matrix as L D Lᵀ, in place. Below the diagonal those
/// columns then hold L, and on it D. The remaining corner holds the Schur complement. Returns the reciprocals of D,
/// with 0 for a row that is all zero.
template <std::size_t Size, std::size_t Pivots>
HWY_INLINE std::array<Floats, Pivots> factor_ldl(std::array<Floats, packed(Size, 0)>& matrix) {
  // Rounding could otherwise make a small pivot too small, and the solver would overshoot along that row.
  HWY_UNROLL(6)
  for (std::size_t i = 0; i < Size; ++i) matrix[packed(i, i)] = matrix[packed(i, i)] * splat(1 + 1e-6F);

  std::array<Floats, Pivots> inverse_pivots;
  HWY_UNROLL(6)
  for (std::size_t pivot = 0; pivot != Pivots; ++pivot) {
    inverse_pivots[pivot] = inverse_or_zero(matrix[packed(pivot, pivot)]);
    HWY_UNROLL(6)
    for (std::size_t row = Size - 1; row > pivot; --row) {
      const Floats multiplier = matrix[packed(row, pivot)] * inverse_pivots[pivot];
      HWY_UNROLL(6)
      for (std::size_t column = pivot + 1; column <= row; ++column)
        matrix[packed(row, column)] = matrix[packed(row, column)] - multiplier * matrix[packed(column, pivot)];
      matrix[packed(row, pivot)] = multiplier;
    }
  }
  return inverse_pivots;
}

/// A symmetric, positive semidefinite 3 x 3 matrix.
struct Symmetric3 {
  std::array<Floats, 6> entries;

  [[nodiscard]] HWY_INLINE Vectors times(const Vectors& v) const {
    const auto& [xx, xy, yy, xz, yz, zz] = entries;
    return {dot({xx, xy, xz}, v), dot({xy, yy, yz}, v), dot({xz, yz, zz}, v)};
  }
};

/// The L D Lᵀ factors of a `Symmetric3`.
class Factors3 {
 public:
  HWY_INLINE explicit Factors3(const Symmetric3& matrix)
      : factors_(matrix.entries), inverse_pivots_(factor_ldl<3, 3>(factors_)) {}

  /// Returns the vector that the matrix maps to `v`.
  [[nodiscard]] HWY_INLINE Vectors solve(const Vectors& v) const {
    const Floats yx = factors_[packed(1, 0)];
    const Floats zx = factors_[packed(2, 0)];
    const Floats zy = factors_[packed(2, 1)];
    const Floats reduced_y = v.y - yx * v.x;
    const Floats z = (v.z - zx * v.x - zy * reduced_y) * inverse_pivots_[2];
    const Floats y = reduced_y * inverse_pivots_[1] - zy * z;
    return {v.x * inverse_pivots_[0] - yx * y - zx * z, y, z};
  }

 private:
  std::array<Floats, 6> factors_;
  std::array<Floats, 3> inverse_pivots_;
};

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
