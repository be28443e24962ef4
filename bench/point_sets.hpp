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

/// The same, with round Gaussians whose centres fill a ball of radius 1000.
std::vector<throng::Vec3> clusters_3d(std::size_t count, std::uint64_t seed);

/// Even over a square of side 500, on y = 0.
std::vector<throng::Vec3> square(std::size_t count, std::uint64_t seed);

/// Even through a cube of side 100.
std::vector<throng::Vec3> cube(std::size_t count, std::uint64_t seed);

/// Even along a line of length 1,700 that follows no axis.
std::vector<throng::Vec3> line(std::size_t count, std::uint64_t seed);

/// Even over a sphere of radius 100.
std::vector<throng::Vec3> shell(std::size_t count, std::uint64_t seed);

/// The same with a radius of 10,000.
std::vector<throng::Vec3> far_shell(std::size_t count, std::uint64_t seed);

/// Even through the 100 m above the square, from 5 m up.
std::vector<throng::Vec3> sky(std::size_t count, std::uint64_t seed);

/// The square, with one point in a thousand in the sky.
std::vector<throng::Vec3> ground(std::size_t count, std::uint64_t seed);

/// Half are in the cube, and half in 16 balls of radius 0.02 inside it.
std::vector<throng::Vec3> knots(std::size_t count, std::uint64_t seed);

}  // namespace bench
