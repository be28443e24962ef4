// Contact points between a convex piece and triangles, in closed form, from pairs of features.
//
// Two polyhedra touch only where a vertex of one meets a face of the other, or where two edges cross. Where a surface
// is smooth, each such pair gives an exact point and normal, with no separating axis test and no clipping, and flat and
// concave edges give none, so there is nothing to catch on. Spheres and capsules work the same way through their cores.
#pragma once

#include "physics/narrow_phase/contact_manifold.hpp"
#include "physics/narrow_phase/feature_pairs.hpp"

#include <vector>

namespace throng::detail::physics {

/// Bodies at rest penetrate by less than this, in metres.
inline constexpr float resting_penetration = 0.02F;

/// Returns the tolerance that allows only for rounding, near `point`.
inline FeatureTolerance rounding_tolerance_at(Vec3 point) { return {2e-4F + 5e-7F * length(point), 2e-3F}; }

/// A contact point with a normal of its own, from the surface to the piece.
struct FeatureContact {
  Vec3 normal;
  ContactPoint point;
};

/// The input and the output of `find_feature_contacts`, with the memory that it reuses.
struct FeatureLists {
  std::vector<NearTriangles> near;
  std::vector<FeatureContact> contacts;

  std::vector<FeaturePair> pairs;
  std::vector<Plane> planes;
  std::vector<Vec3> visited_vertices;
};

/// Replaces `lists.contacts` with those between the piece and `lists.near`. It leaves some triangles to the general
/// convex test, and marks those in `NearTriangles::general`: the ones with sharp edges that need it, and all of them
/// for a cylinder or a deep penetration.
void find_feature_contacts(const ConvexShape& piece, float margin, FeatureLists& lists);

}  // namespace throng::detail::physics
