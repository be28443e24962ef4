// Scratch memory for the narrow phase and for queries.
#pragma once

#include "physics/narrow_phase/contact_manifold.hpp"
#include "physics/narrow_phase/feature_contacts.hpp"
#include "physics/shapes/facet.hpp"
#include "physics/shapes/packet_traversal.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::physics {

struct Proxy;

/// Temporary lists that one thread reuses from test to test, to avoid allocations.
struct Scratch {
  std::vector<std::uint32_t> indices;
  std::vector<Facet> facets;
  PacketList packets;
  FeatureLists features;

  // For flush_faces.hpp: the colliders beside a contact, the faces at it, and the manifolds of a probe.
  std::vector<const Proxy*> neighbours;
  std::vector<Plane> faces;
  std::vector<ReducedManifold> probed;

  /// The contact points of several facets that lie in one plane.
  struct Cluster {
    Vec3 normal;
    float offset;
    std::vector<ContactPoint> points;
  };
  std::vector<Cluster> clusters;
};

}  // namespace throng::detail::physics
