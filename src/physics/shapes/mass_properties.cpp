// Closed forms for the moments of the primitives, which the parallel axis theorem combines for a compound.
#include "physics/shapes/mass_properties.hpp"

namespace throng::detail::physics {
namespace {

/// Returns the moments about the piece's centroid, along its own axes.
Moments moments_of_piece(const ConvexShape& piece) {
  const Vec3 half_extents = piece.half_extents;
  if (piece.kind == ShapeKind::box)
    return {8 * half_extents.x * half_extents.y * half_extents.z, Vec3(0),
            Matrix3::diagonal(half_extents * half_extents / 3.0F)};
  if (piece.kind == ShapeKind::cylinder)
    return {2 * pi * half_extents.x * half_extents.y * half_extents.z, Vec3(0),
            Matrix3::diagonal(half_extents * half_extents / Vec3(4, 3, 4))};
  if (piece.kind == ShapeKind::hull) {
    const Moments& unscaled = piece.hull->moments;
    const Matrix3 scale = Matrix3::diagonal(half_extents);
    return {unscaled.volume * half_extents.x * half_extents.y * half_extents.z, Vec3(0),
            scale * unscaled.covariance * scale};
  }
  // A capsule is a cylinder and two hemispheres, whose centroids lie 3/8 of the radius beyond its ends.
  const float r = piece.radius;
  const float cylinder = 2 * pi * r * r * half_extents.y;
  const float sphere = 4 * pi / 3 * r * r * r;
  const float across = cylinder * r * r / 4 + sphere * r * r / 5;
  const float along = cylinder * square(half_extents.y) / 3 +
                      sphere * (r * r / 5 + square(half_extents.y) + 0.75F * half_extents.y * r);
  return {cylinder + sphere, Vec3(0), Matrix3::diagonal(Vec3(across, along, across) / (cylinder + sphere))};
}

}  // namespace

Moments moments_of(const TransformedShape& shape) {
  if (shape.is_surface()) return {};
  if (shape.geometry == nullptr) return moments_of_piece(shape.piece(0));

  const TransformedShape local = shape.at_origin();
  Moments sum;
  for (std::uint32_t index = 0; index < local.piece_count(); ++index) {
    const ConvexShape piece = local.piece(index);
    const Moments moments = moments_of_piece(piece);
    const Matrix3 axes = Matrix3::of(piece.pose.rotation);
    const Vec3 offset = piece.pose.position - sum.centre;
    sum.volume += moments.volume;
    const float fraction = moments.volume / sum.volume;
    sum.centre += offset * fraction;
    sum.covariance = (sum.covariance + Matrix3::outer(offset, offset) * fraction) * (1 - fraction) +
                     axes * moments.covariance * axes.transposed() * fraction;
  }
  return sum;
}

Matrix3 cholesky(const Matrix3& matrix) {
  const float min_pivot = 1e-6F * matrix.trace();
  const Vec3 x = matrix.x / std::sqrt(matrix.x.x);
  const float yy = std::sqrt(std::max(matrix.y.y - x.y * x.y, min_pivot));
  const float yz = (matrix.y.z - x.y * x.z) / yy;
  return {x, {0, yy, yz}, {0, 0, std::sqrt(std::max(matrix.z.z - x.z * x.z - yz * yz, min_pivot))}};
}

}  // namespace throng::detail::physics
