#pragma once

#include <throng/core/error.hpp>
#include <throng/physics/shape.hpp>

#include "physics/algebra.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

inline constexpr std::size_t max_hull_faces = 2 * max_hull_corners - 4;

/// A run of `Topology::rims`.
struct HullFace {
  std::uint16_t first;
  std::uint16_t count;
};

/// Four corners: its two ends, and one more of each face beside it.
struct HullEdge {
  std::uint8_t from;
  std::uint8_t to;
  std::uint8_t left;
  std::uint8_t right;
};

/// How the corners of a convex solid are joined.
struct Topology {
  std::vector<HullFace> faces;

  /// The corners of each face, counter-clockwise from outside.
  std::vector<std::uint8_t> rims;
  std::vector<HullEdge> edges;
};

/// The volume of a solid, its centre, and the mean of r rᵀ about that.
struct Moments {
  float volume = 0;
  Vec3 centre{0};
  Matrix spread = Matrix::diagonal(Vec3(0));
};

struct Hull {
  /// The points of which `of` makes exactly this hull again.
  std::vector<Vec3> source;

  /// From the centre of the volume.
  std::vector<Vec3> corners;
  std::vector<Plane> planes;
  Topology topology;

  Moments moments;

  /// Of `corners`.
  Box bounds;
  float inner_radius = 0;
  float outer_radius = 0;

  [[nodiscard]] static Result<Hull> of(std::span<const Vec3> points);
};

}  // namespace throng::detail::physics
