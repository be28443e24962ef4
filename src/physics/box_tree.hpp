#pragma once

#include <throng/core/geometry.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// Finds boxes by their place in a list. It has eight children to a node, in Morton order. What it finds does not
/// depend on its layout, but the order does.
class BoxTree {
 public:
  static constexpr std::size_t width = 8;

  /// Each level splits by a bit of a code at least, and a run of equal codes shrinks the scale a thousandfold.
  static constexpr std::size_t most_depth = 512;

  struct alignas(32) Node {
    template <class T>
    using Lanes = std::array<T, width>;

    /// An unused lane has an empty box.
    std::array<Lanes<float>, 3> min;
    std::array<Lanes<float>, 3> max;

    /// A later node, or the complement of an item.
    Lanes<std::int32_t> child;

    /// The highest item in each lane, or -1.
    Lanes<std::int32_t> highest;
  };

  /// The boxes are finite and not empty.
  void build(std::span<const Box> boxes);

  /// For as many boxes as before. It keeps the layout unless they have moved so far that it would be slow.
  void move(std::span<const Box> boxes);

  /// Appends the items from `least` on whose boxes touch this one.
  void overlapping(const Box& box, std::vector<std::uint32_t>& found, std::uint32_t least = 0) const;

  /// Calls `visit(item)`, nearer ones first, for those that a box meets as its centre moves along a ray. `visit` may
  /// lower `duration`.
  template <class Visit>
  void along(const Ray& ray, Vec3 half_size, const float& duration, const Visit& visit) const {
    walk({ray, half_size, false, &duration, &visit, call<Visit>});
  }

  /// The same for those within a distance of a point.
  template <class Visit>
  void around(Vec3 point, const float& distance, const Visit& visit) const {
    walk({{point, Vec3(0)}, Vec3(0), true, &distance, &visit, call<Visit>});
  }

  struct Walk {
    Ray ray;
    Vec3 half_size;
    bool is_by_distance;
    const float* limit;
    const void* context;
    void (*visit)(const void* context, std::uint32_t item);
  };

 private:
  template <class Visit>
  static void call(const void* context, std::uint32_t item) {
    (*static_cast<const Visit*>(context))(item);
  }

  void walk(const Walk& walk) const;
  std::int32_t add_node(std::span<std::uint64_t> keys, std::span<const Box> boxes);

  /// Returns the sum of the sides of the nodes, a measure of what a search costs.
  float fit(std::span<const Box> boxes);

  std::vector<Node> nodes_;

  /// A Morton code above an item.
  std::vector<std::uint64_t> keys_;
  std::vector<Box> node_boxes_;
  float cost_when_built_ = 0;
};

}  // namespace throng::detail::physics
