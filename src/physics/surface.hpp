#pragma once

#include "physics/facet.hpp"
#include "physics/form.hpp"
#include "physics/touch.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

/// Lists that one thread uses again and again.
struct Spare {
  std::vector<std::uint32_t> indices;
  std::vector<Facet> facets;

  /// Points in one plane.
  struct Cluster {
    Vec3 normal;
    float offset;
    std::vector<ContactPoint> points;
  };
  std::vector<Cluster> clusters;
};

/// One of a mesh's, with its scale.
[[nodiscard]] Facet facet_of(const Form& mesh, std::uint32_t triangle);

/// Replaces `spare.facets` with those of a mesh or voxels that touch a box, in a fixed order. All is in the form's own
/// space.
void find_facets(const Form& surface, const Box& box, Spare& spare);

/// Appends the patches at which a piece, in the surface's own space, comes within a margin of it. The surface is a.
void add_surface_patches(const Form& surface, const Convex& piece, float margin, Spare& spare,
                         std::vector<Patch>& patches);

}  // namespace throng::detail::physics
