#include <throng/core/random.hpp>
#include <throng/core/trig.hpp>

#include <algorithm>
#include <cmath>

namespace throng {

// Draws are separate statements throughout: compilers evaluate the operands of one expression in different orders.

Vec2 Random::on_circle() {
  const trig::SinCos angle = trig::sin_cos(uniform(-pi, pi));
  return {angle.cos, angle.sin};
}

Vec2 Random::in_disc() {
  const Vec2 direction = on_circle();
  return direction * std::sqrt(uniform());
}

Vec3 Random::on_sphere() {
  // Bands of equal height on a sphere have equal area.
  const float height = uniform(-1, 1);
  const Vec2 around = on_circle() * std::sqrt(1 - height * height);
  return {around.x, height, around.y};
}

Vec3 Random::in_sphere() {
  // The largest of three draws is distributed like a cube root, which the C library does not round portably.
  const Vec3 direction = on_sphere();
  return direction * std::max({uniform(), uniform(), uniform()});
}

}  // namespace throng
