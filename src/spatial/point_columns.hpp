#pragma once

#include <throng/core/math.hpp>
#include <throng/jobs/detail/buffer.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory_resource>

namespace throng::detail {

/// An index above every real one, so that it loses all ties. Indices are signed in SIMD lanes.
inline constexpr std::int32_t no_index = std::numeric_limits<std::int32_t>::max();

/// Zero times an infinity or a NaN is a NaN.
inline bool is_finite(Vec3 point) { return point.x * 0 + point.y * 0 + point.z * 0 == 0; }

/// A point or a query as it is sorted. It holds no `Vec3`, which g++ copies through the stack, at the price of a stall.
struct Located {
  static Located at(const Vec3& position, std::size_t id) {
    return {position.x, position.y, position.z, static_cast<std::uint32_t>(id)};
  }

  [[nodiscard]] Vec3 position() const { return {x, y, z}; }

  float x;
  float y;
  float z;
  std::uint32_t id;
};

/// Gives a buffer a new size and undefined contents. It grows by little, since an index's memory has a limit.
template <class T>
void refit(Buffer<T>& buffer, std::size_t count) {
  if (count > buffer.capacity()) {
    const std::size_t slack = buffer.capacity() != 0 ? count / 32 : 0;
    buffer = Buffer<T>(buffer.memory());
    buffer.reserve(count + slack);
  }
  buffer.resize_for_overwrite(count);
}

/// What points have besides a position.
struct Traits {
  bool radii = false;
  bool layers = false;

  [[nodiscard]] bool any() const { return radii || layers; }
};

/// The columns of a `PointColumns`, as kernels keep them in registers. A missing trait is null.
struct PointsView {
  const float* x;
  const float* y;
  const float* z;
  const std::int32_t* indices;
  const float* radii;
  const std::uint32_t* layers;
};

/// Points with one array for each coordinate and trait, and the index by which the user knows each.
/// Past the last there are `padding` points at infinity with `no_index`, so that a scan can load whole vectors.
struct PointColumns {
  static constexpr std::size_t padding = 16;

  explicit PointColumns(std::pmr::memory_resource* memory = persistent_memory())
      : axes{Buffer<float>(memory), Buffer<float>(memory), Buffer<float>(memory)},
        indices(memory),
        radii(memory),
        layers(memory) {}

  /// The points are left unwritten.
  void reset(std::size_t count, Traits wanted);

  /// Keeps the first points.
  void truncate(std::size_t count);

  [[nodiscard]] PointsView view() const {
    return {axes[0].data(),
            axes[1].data(),
            axes[2].data(),
            indices.data(),
            traits.radii ? radii.data() : nullptr,
            traits.layers ? layers.data() : nullptr};
  }

  [[nodiscard]] Vec3 point(std::size_t place) const { return {axes[0][place], axes[1][place], axes[2][place]}; }

  /// Its id is its index or, if it has traits, its place, by which `put` finds them.
  [[nodiscard]] Located take(std::size_t place) const {
    return {axes[0][place], axes[1][place], axes[2][place],
            traits.any() ? static_cast<std::uint32_t>(place) : static_cast<std::uint32_t>(indices[place])};
  }

  /// Stores a point that was taken from `source`.
  void put(std::size_t place, const Located& taken, const PointColumns& source) {
    axes[0][place] = taken.x;
    axes[1][place] = taken.y;
    axes[2][place] = taken.z;
    indices[place] = traits.any() ? source.indices[taken.id] : static_cast<std::int32_t>(taken.id);
    if (traits.radii) radii[place] = source.radii[taken.id];
    if (traits.layers) layers[place] = source.layers[taken.id];
  }

  void copy(std::size_t place, const PointColumns& source, std::size_t source_place) {
    put(place, source.take(source_place), source);
  }

  std::array<Buffer<float>, 3> axes;
  Buffer<std::int32_t> indices;
  Buffer<float> radii;
  Buffer<std::uint32_t> layers;
  Traits traits;
  std::size_t size = 0;
};

}  // namespace throng::detail
