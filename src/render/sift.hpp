// Decides, for a block of instances at a time, which batch each belongs to.
#pragma once

#include "render/shape.hpp"
#include "render/view.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace throng::detail::render {

/// A block is sifted and then packed while it is still in the cache.
inline constexpr std::size_t block_rows = 1024;
using BlockMask = std::array<std::uint64_t, block_rows / 64>;

// There is a bin for each level of detail, and then these.
inline constexpr std::size_t point_bin = most_levels;
inline constexpr std::size_t shadow_bin = point_bin + 1;

/// Mirrored instances have bins of their own, from this one on.
inline constexpr std::size_t first_mirrored_bin = shadow_bin + 1;
inline constexpr std::size_t bin_count = 2 * first_mirrored_bin;

/// The rows of a block that go to each bin.
struct Sifted {
  std::array<BlockMask, bin_count> rows{};
  std::array<std::size_t, bin_count> counts{};
};

/// What is particular to one look, at a scale of 1.
struct Sieve {
  Sieve(const View& view, const ScaledShape& look, bool casts);

  float radius;

  /// The depths from which the second level, the third and the fourth are good enough, and then a point.
  std::array<float, most_levels> depths;
  bool casts_shadows;
};

// These read on to the next multiple of 64 rows. An instance that is not finite goes to no bin.
void sift(const View& view, const Sieve& sieve, const Vec3* positions, std::size_t count, Sifted& sifted);
void sift(const View& view, const Sieve& sieve, const WorldTransform* transforms, std::size_t count, Sifted& sifted);

}  // namespace throng::detail::render
