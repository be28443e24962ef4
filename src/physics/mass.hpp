#pragma once

#include "physics/form.hpp"
#include "physics/hull.hpp"

namespace throng::detail::physics {

/// In the form's own space. A surface has no volume.
[[nodiscard]] Moments moments_of(const Form& form);

/// About the centre, for each kilogram.
[[nodiscard]] inline Matrix inertia_of(const Moments& moments) {
  // A needle would otherwise have almost none about its length, and spin at a touch.
  return Matrix::diagonal(Vec3(moments.spread.trace() * 1.0001F)) - moments.spread;
}

/// The lower triangular C for which C Cᵀ is this symmetric, positive matrix.
[[nodiscard]] Matrix root_of(const Matrix& matrix);

}  // namespace throng::detail::physics
