#pragma once

#include <throng/spatial.hpp>

#include <nanoflann.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

namespace bench {

/// nanoflann's k-d tree, with a result set that starts at the radius, so that the search prunes from its first step.
class NanoflannPeer {
 public:
  static void build_and_query(std::span<const throng::Vec3> points, std::span<const throng::Vec3> queries, float radius,
                              std::span<std::uint32_t> hits) {
    const Cloud cloud{points};
    const Tree tree(3, cloud, nanoflann::KDTreeSingleIndexAdaptorParams(16));
    for (std::size_t i = 0; i < queries.size(); ++i) {
      Nearest nearest{std::nextafter(radius * radius, std::numeric_limits<float>::infinity())};
      tree.findNeighbors(nearest, &queries[i].x, {});
      hits[i] = nearest.index;
    }
  }

 private:
  // NOLINTBEGIN(readability-identifier-naming): nanoflann's names
  struct Cloud {
    std::span<const throng::Vec3> points;

    [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
    [[nodiscard]] float kdtree_get_pt(std::size_t index, std::size_t axis) const { return (&points[index].x)[axis]; }
    template <class Box>
    bool kdtree_get_bbox(Box& /*box*/) const {
      return false;
    }
  };

  struct Nearest {
    using DistanceType = float;

    float bound;
    std::uint32_t index = throng::no_hit;

    bool addPoint(float distance_squared, std::uint32_t point) {
      if (distance_squared < bound) *this = {distance_squared, point};
      return true;
    }
    [[nodiscard]] float worstDist() const { return bound; }
    [[nodiscard]] bool full() const { return index != throng::no_hit; }
    void sort() {}
  };
  // NOLINTEND(readability-identifier-naming)

  using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, 3>;
};

}  // namespace bench
