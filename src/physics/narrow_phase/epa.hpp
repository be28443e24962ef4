// The penetration depth of two convex shapes, by the expanding polytope algorithm (EPA).
#pragma once

#include "physics/narrow_phase/gjk.hpp"

namespace throng::detail::physics {

/// Continues from a GJK that has found an overlap. It returns the direction in which b leaves a soonest, the deepest
/// point of each core along it, and the separation as a `distance` that is negative or about 0. The polytope has at
/// most 64 vertices, so deep inside a cylinder or a fine hull the depth may be a few percent above the least.
[[nodiscard]] GjkResult epa_penetration(const Gjk& gjk);

}  // namespace throng::detail::physics
