#pragma once

#include <throng/core/math.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench {

using PointSet = std::vector<throng::Vec3> (*)(std::size_t count, std::uint64_t seed);

/// A random angle and a uniform distance up to 1000, on y = 0: how the bullet storm spreads.
std::vector<throng::Vec3> disc(std::size_t count, std::uint64_t seed);

/// 16 flat Gaussians of sigma 20, the same for every seed, and 8 outliers a million away.
std::vector<throng::Vec3> clusters(std::size_t count, std::uint64_t seed);

/// Even over a square of side 500, on y = 0.
std::vector<throng::Vec3> square(std::size_t count, std::uint64_t seed);

/// Even through a cube of side 100.
std::vector<throng::Vec3> cube(std::size_t count, std::uint64_t seed);

}  // namespace bench
