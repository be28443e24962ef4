// The oracle for proximity queries, and data that is meant to trip them.
#pragma once

#include <throng/core/random.hpp>
#include <throng/spatial/hits.hpp>

#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace throng::test {

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

inline std::vector<std::uint32_t> brute_force(std::span<const Vec3> points, std::span<const Vec3> queries,
                                              std::span<const float> radii) {
  const auto finite = [](Vec3 v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); };
  std::vector<std::uint32_t> hits(queries.size(), no_hit);
  for (std::size_t q = 0; q < queries.size(); ++q) {
    if (!finite(queries[q]) || !(radii[q] >= 0)) continue;
    float best = radii[q] * radii[q];
    for (std::uint32_t p = 0; p < points.size(); ++p) {
      const Vec3 d = points[p] - queries[q];
      const float distance = (d.x * d.x + d.y * d.y) + d.z * d.z;
      if ((distance < best || (distance == best && hits[q] == no_hit)) && finite(points[p])) {
        best = distance;
        hits[q] = p;
      }
    }
  }
  return hits;
}

struct Scene {
  std::vector<Vec3> points;
  std::vector<Vec3> queries;
  std::vector<float> radii;

  /// The shapes are some tens of these across.
  float scale = 1;
};

/// A point of one of several shapes, each some tens of units across.
inline Vec3 shaped_point(std::uint32_t shape, Random& random) {
  const Vec3 even{random.uniform(-20, 20), random.uniform(-20, 20), random.uniform(-20, 20)};
  const Vec3 lattice{std::round(even.x / 2), std::round(even.y / 8), std::round(even.z / 2)};
  switch (shape) {
    case 0: return {0, even.y, even.z};
    case 1: return {even.x, 3, even.z};
    case 2: return {even.x, even.y, even.z / 100};
    case 3: return Vec3(even.x);
    case 4: return lattice;
    case 5: return {lattice.x, 0, lattice.z};
    case 6: return random.chance(0.7F) ? Vec3(1) + even * 1e-4F : even;
    case 7: return random.chance(0.9F) ? Vec3(2) : even;
    case 8: return random.on_sphere() * 20.0F;
    case 9: return even * std::ldexp(1.0F, static_cast<int>(random.below(80)) - 60);
    default: return even / 3.0F;
  }
}

/// Mixes shapes with ties, huge and tiny scales, far origins, grazing queries and values that are not numbers.
inline Scene awkward_scene(std::uint64_t seed, std::size_t points, std::size_t queries) {
  Random random(seed);
  const auto one_of = [&](std::initializer_list<float> values) {
    return values.begin()[random.below(static_cast<std::uint32_t>(values.size()))];
  };
  const std::uint32_t shape = random.below(11);
  const float scale = one_of({1, 1, 1, 0.125F, 1e-12F, 1e-22F, 1e-40F, 1e9F, 1e18F, 8e36F});
  const Vec3 origin{one_of({0, 0, 0, 1e4F, -1e7F, 3e7F}) * scale, 0, one_of({0, 0, -3e6F}) * scale};
  const float usual_radius = one_of({0, 1e-4F, 0.3F, 0.5F, 1, 1, 2, 30}) * scale;
  const bool radii_vary = random.chance(0.4F);
  const float odd_share = one_of({0, 0.02F});

  const auto make_point = [&] {
    Vec3 point = origin + shaped_point(shape, random) * scale;
    if (random.chance(odd_share)) {
      const auto axis = static_cast<int>(random.below(3));
      point[axis] = one_of({not_a_number, infinity, -infinity, 3e38F, -3e38F, 1e6F, -1e12F});
    }
    return point;
  };
  Scene scene;
  scene.scale = scale;
  while (scene.points.size() < points) scene.points.push_back(make_point());
  while (scene.queries.size() < queries) {
    float radius = radii_vary ? usual_radius * random.uniform() : usual_radius;
    if (random.chance(odd_share)) radius = one_of({-1, -0.0F, not_a_number, infinity, 2e19F, 100 * usual_radius});
    Vec3 query = make_point();
    if (points != 0 && random.chance(0.4F)) {
      query = scene.points[random.below(static_cast<std::uint32_t>(points))];
      const auto axis = static_cast<int>(random.below(3));
      query[axis] += radius * one_of({1, -1, 1.0000001F, -0.9999999F});
    }
    scene.queries.push_back(query);
    scene.radii.push_back(radius);
  }
  return scene;
}

}  // namespace throng::test
