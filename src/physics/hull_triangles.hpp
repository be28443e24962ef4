#pragma once

#include <throng/core/error.hpp>
#include <throng/core/math.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// Three places in a list of points, counter-clockwise from outside.
using Triangle = std::array<std::uint32_t, 3>;

/// A closed convex surface on at most `max_hull_corners` of the points, which are finite.
[[nodiscard]] Result<std::vector<Triangle>> hull_triangles(std::span<const Vec3> points);

}  // namespace throng::detail::physics
