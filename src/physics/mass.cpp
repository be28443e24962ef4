#include "physics/mass.hpp"

namespace throng::detail::physics {
namespace {

/// About its centre, along its own axes.
Moments moments_of_piece(const Convex& piece) {
  const Vec3 half = piece.half;
  if (piece.kind == ShapeKind::box)
    return {8 * half.x * half.y * half.z, Vec3(0), Matrix::diagonal(half * half / 3.0F)};
  if (piece.kind == ShapeKind::hull) {
    const Moments& unscaled = piece.hull->moments;
    const Matrix scale = Matrix::diagonal(half);
    return {unscaled.volume * half.x * half.y * half.z, Vec3(0), scale * unscaled.spread * scale};
  }
  // A cylinder, and two half balls whose centres of volume lie 3/8 of the radius beyond it.
  const float r = piece.radius;
  const float cylinder = 2 * pi * r * r * half.y;
  const float ball = 4 * pi / 3 * r * r * r;
  const float across = cylinder * r * r / 4 + ball * r * r / 5;
  const float along = cylinder * square(half.y) / 3 + ball * (r * r / 5 + square(half.y) + 0.75F * half.y * r);
  return {cylinder + ball, Vec3(0), Matrix::diagonal(Vec3(across, along, across) / (cylinder + ball))};
}

}  // namespace

Moments moments_of(const Form& form) {
  if (form.is_surface()) return {};
  if (form.geometry == nullptr) return moments_of_piece(form.piece(0));

  Form own = form;
  own.pose = {};
  Moments sum;
  for (std::uint32_t index = 0; index < own.piece_count(); ++index) {
    const Convex piece = own.piece(index);
    const Moments moments = moments_of_piece(piece);
    const Matrix axes = Matrix::of(piece.pose.rotation);
    const Vec3 offset = piece.pose.position - sum.centre;
    sum.volume += moments.volume;
    const float share = moments.volume / sum.volume;
    sum.centre += offset * share;
    sum.spread = (sum.spread + Matrix::outer(offset, offset) * share) * (1 - share) +
                 axes * moments.spread * axes.transposed() * share;
  }
  return sum;
}

Matrix root_of(const Matrix& matrix) {
  const float least = 1e-6F * matrix.trace();
  const Vec3 x = matrix.x / std::sqrt(matrix.x.x);
  const float yy = std::sqrt(std::max(matrix.y.y - x.y * x.y, least));
  const float yz = (matrix.y.z - x.y * x.z) / yy;
  return {x, {0, yy, yz}, {0, 0, std::sqrt(std::max(matrix.z.z - x.z * x.z - yz * yz, least))}};
}

}  // namespace throng::detail::physics
