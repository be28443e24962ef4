// Contact manifolds between a convex shape and a surface, which is a triangle mesh, a height field or voxels.
#pragma once

#include "physics/narrow_phase/contact_manifold.hpp"
#include "physics/narrow_phase/scratch.hpp"
#include "physics/shapes/facet.hpp"
#include "physics/shapes/transformed_shape.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

/// The midphase of a surface: replaces `scratch.facets` with the facets that overlap `box`, in a fixed order.
/// Everything is in the surface's local space.
void find_facets(const TransformedShape& surface, const Box& box, Scratch& scratch);

/// Appends the manifolds where `piece` is within `margin` metres of the surface, which is shape a. Everything is in the
/// surface's local space.
void collide_surface(const TransformedShape& surface, const ConvexShape& piece, float margin, Scratch& scratch,
                     std::vector<ReducedManifold>& manifolds);

}  // namespace throng::detail::physics
