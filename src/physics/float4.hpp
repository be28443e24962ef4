// Four-lane SIMD arithmetic for the geometry of one pair of shapes. Every supported CPU has 128-bit vectors, so there
// is no run-time dispatch, and since the width is fixed and nothing is fused or estimated, the bits are the same on
// all.
#pragma once

#include "physics/math.hpp"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace throng::detail::physics {

using Float4 [[gnu::vector_size(16)]] = float;

/// Four integers. A comparison of two `Float4` gives this type, with all bits set in the lanes where it holds.
using Int4 [[gnu::vector_size(16)]] = std::int32_t;

inline Float4 splat4(float value) { return Float4{value, value, value, value}; }
inline Float4 abs4(Float4 v) { return reinterpret_cast<Float4>(reinterpret_cast<Int4>(v) & 0x7FFFFFFF); }

// `min4` and `max4` return `b` if the two are equal or either is NaN. `lane_bits` packs a mask, with lane 0 in bit 0.
#ifdef __SSE2__
inline Float4 min4(Float4 a, Float4 b) { return _mm_min_ps(a, b); }
inline Float4 max4(Float4 a, Float4 b) { return _mm_max_ps(a, b); }
inline Float4 sqrt4(Float4 v) { return _mm_sqrt_ps(v); }
inline unsigned lane_bits(Int4 mask) { return static_cast<unsigned>(_mm_movemask_ps(reinterpret_cast<Float4>(mask))); }
#else
inline Float4 min4(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 max4(Float4 a, Float4 b) { return a > b ? a : b; }
inline Float4 sqrt4(Float4 v) { return Float4{std::sqrt(v[0]), std::sqrt(v[1]), std::sqrt(v[2]), std::sqrt(v[3])}; }
inline unsigned lane_bits(Int4 mask) {
  return static_cast<unsigned>((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}
#endif

/// Clamps each lane. NaN becomes `low`.
inline Float4 clamp4(Float4 v, float low, float high) { return min4(max4(v, splat4(low)), splat4(high)); }

/// Returns the lanes in the given order.
template <int A, int B, int C, int D>
Float4 shuffle4(Float4 v) {
  const auto bits = reinterpret_cast<Int4>(v);
  return reinterpret_cast<Float4>(__builtin_shufflevector(bits, bits, A, B, C, D));
}

// These return the least or the greatest lane, in every lane.
inline Float4 min_of_lanes(Float4 v) {
  v = min4(v, shuffle4<2, 3, 0, 1>(v));
  return min4(v, shuffle4<1, 0, 3, 2>(v));
}
inline Float4 max_of_lanes(Float4 v) {
  v = max4(v, shuffle4<2, 3, 0, 1>(v));
  return max4(v, shuffle4<1, 0, 3, 2>(v));
}

/// Returns the first lane that is set in a mask, or the last lane if none is.
inline int first_lane(Int4 mask) { return std::countr_zero(lane_bits(mask) | 8U); }

/// Finds the highest of a list of numbers that come in blocks of four, and its index. It has no branch.
class LaneArgmax {
 public:
  explicit LaneArgmax(Float4 first_block) : highest_(first_block) {}

  void add(Float4 block) {
    block_ += 1;
    best_block_ = max4(best_block_, block > highest_ ? block_ : Float4{});
    highest_ = max4(block, highest_);
  }

  [[nodiscard]] float highest() const { return max_of_lanes(highest_)[0]; }

  /// Of equal numbers, the one in the first lane wins, and within a lane the one in the first block.
  [[nodiscard]] std::size_t index() const {
    const int lane = first_lane(highest_ == max_of_lanes(highest_));
    return static_cast<unsigned>(4 * static_cast<int>(best_block_[lane]) + lane);
  }

 private:
  Float4 highest_;

  // Block numbers are floats, since not every CPU has a maximum of integer lanes.
  Float4 block_{};
  Float4 best_block_{};
};

/// Calls `visit.template operator()<Lane>()` for each lane, so that the lane can select a shuffle.
template <class Visit>
[[gnu::always_inline]] inline void unroll_lanes(const Visit& visit) {
  visit.template operator()<0>();
  visit.template operator()<1>();
  visit.template operator()<2>();
  visit.template operator()<3>();
}

/// Transposes a 4 x 4 matrix.
inline std::array<Float4, 4> transpose4(Float4 a, Float4 b, Float4 c, Float4 d) {
  const Float4 low_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  const Float4 low_cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
  const Float4 high_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const Float4 high_cd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return {__builtin_shufflevector(low_ab, low_cd, 0, 1, 4, 5), __builtin_shufflevector(low_ab, low_cd, 2, 3, 6, 7),
          __builtin_shufflevector(high_ab, high_cd, 0, 1, 4, 5), __builtin_shufflevector(high_ab, high_cd, 2, 3, 6, 7)};
}

/// Four vectors, as a structure of arrays.
struct Vec3x4 {
  Float4 x;
  Float4 y;
  Float4 z;

  static Vec3x4 splat(Vec3 v) { return {splat4(v.x), splat4(v.y), splat4(v.z)}; }
  static Vec3x4 of(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    return {Float4{a.x, b.x, c.x, d.x}, Float4{a.y, b.y, c.y, d.y}, Float4{a.z, b.z, c.z, d.z}};
  }

  Vec3 operator[](int lane) const { return {x[lane], y[lane], z[lane]}; }
  Vec3x4 operator+(const Vec3x4& v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vec3x4 operator-(const Vec3x4& v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vec3x4 operator*(Float4 factor) const { return {x * factor, y * factor, z * factor}; }

  /// Returns the vectors in the given order.
  template <int A, int B, int C, int D>
  [[nodiscard]] Vec3x4 shuffled() const {
    return {shuffle4<A, B, C, D>(x), shuffle4<A, B, C, D>(y), shuffle4<A, B, C, D>(z)};
  }

  /// Returns one of the vectors in every lane.
  template <int Lane>
  [[nodiscard]] Vec3x4 broadcast() const {
    return shuffled<Lane, Lane, Lane, Lane>();
  }

  // Defining these as friends leaves the scalar `dot` and `cross` visible.
  friend Float4 dot(const Vec3x4& a, const Vec3x4& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend Vec3x4 cross(const Vec3x4& a, const Vec3x4& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend Vec3x4 operator*(const Matrix3& m, const Vec3x4& v) {
    return splat(m.x) * v.x + splat(m.y) * v.y + splat(m.z) * v.z;
  }
};

}  // namespace throng::detail::physics
