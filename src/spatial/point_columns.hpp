#pragma once

#include <throng/core/math.hpp>
#include <throng/jobs/detail/buffer.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace throng::detail {

/// An index above every real one, so that it loses all ties. Indices are signed in SIMD lanes.
inline constexpr std::int32_t no_index = std::numeric_limits<std::int32_t>::max();

/// Zero times an infinity or a NaN is a NaN.
inline bool is_finite(Vec3 point) { return point.x * 0 + point.y * 0 + point.z * 0 == 0; }

/// Points with one array for each coordinate, and the index by which the user knows each.
///
/// A scan may run past the points that it was asked for, since a further point can only be a true match or none.
/// Past the last there are `padding` points of NaN, which match nothing.
struct PointColumns {
  static constexpr std::size_t padding = 16;

  /// The points are left unwritten.
  void resize(std::size_t count) {
    size = count;
    for (Buffer<float>& axis : axes) {
      axis.resize_for_overwrite(count + padding);
      std::fill_n(&axis[count], padding, std::numeric_limits<float>::quiet_NaN());
    }
    indices.resize_for_overwrite(count + padding);
    std::fill_n(&indices[count], padding, no_index);
  }

  [[nodiscard]] Vec3 point(std::size_t place) const { return {axes[0][place], axes[1][place], axes[2][place]}; }

  void set(std::size_t place, Vec3 point, std::int32_t index) {
    axes[0][place] = point.x;
    axes[1][place] = point.y;
    axes[2][place] = point.z;
    indices[place] = index;
  }

  void copy(std::size_t place, const PointColumns& from, std::size_t from_place) {
    set(place, from.point(from_place), from.indices[from_place]);
  }

  std::array<Buffer<float>, 3> axes;
  Buffer<std::int32_t> indices;
  std::size_t size = 0;
};

}  // namespace throng::detail
