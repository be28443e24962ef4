#include "point_sets.hpp"

#include "samples/sample.hpp"

#include <throng/core/random.hpp>

#include <cmath>

namespace bench {

using throng::Random;
using throng::Vec2;
using throng::Vec3;

namespace {

using samples::on_ground;

template <class MakePoint>
std::vector<Vec3> generate(std::size_t count, std::uint64_t seed, const MakePoint& make_point) {
  Random random(seed);
  std::vector<Vec3> points(count);
  for (Vec3& point : points) point = make_point(random);
  return points;
}

}  // namespace

std::vector<Vec3> disc(std::size_t count, std::uint64_t seed) {
  return generate(count, seed, [](Random& random) {
    const float distance = random.uniform(0, 1000);
    return on_ground(random.on_circle() * distance);
  });
}

std::vector<Vec3> clusters(std::size_t count, std::uint64_t seed) {
  const std::vector<Vec3> centres = disc(16, 0);
  std::vector<Vec3> points = generate(count, seed, [&](Random& random) {
    const Vec3 centre = centres[random.below(16)];
    const float distance = 20 * std::sqrt(-2 * std::log(1 - random.uniform()));
    return centre + on_ground(random.on_circle() * distance);
  });
  Random random(seed, 1);
  for (std::size_t i = 0; i < 8; ++i) points[i * count / 8] = on_ground(random.on_circle() * 1e6F);
  return points;
}

std::vector<Vec3> square(std::size_t count, std::uint64_t seed) {
  return generate(count, seed, [](Random& random) { return Vec3{random.uniform(0, 500), 0, random.uniform(0, 500)}; });
}

std::vector<Vec3> cube(std::size_t count, std::uint64_t seed) {
  return generate(count, seed, [](Random& random) {
    return Vec3{random.uniform(0, 100), random.uniform(0, 100), random.uniform(0, 100)};
  });
}

}  // namespace bench
