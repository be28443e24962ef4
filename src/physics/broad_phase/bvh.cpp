// Validates a BVH that was built in bulk.
#include "physics/broad_phase/bvh.hpp"

#include "core/internal/assert.hpp"
#include "physics/math.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

Box lane_bounds(const Bvh::Node& node, std::size_t lane) {
  return {{node.min[0][lane], node.min[1][lane], node.min[2][lane]},
          {node.max[0][lane], node.max[1][lane], node.max[2][lane]}};
}

Box node_bounds(const Bvh::Node& node) {
  Box all = lane_bounds(node, 0);
  for (std::size_t lane = 1; lane < Bvh::width && node.max_item[lane] >= 0; ++lane)
    all = merged(all, lane_bounds(node, lane));
  return all;
}

}  // namespace

void validate_bvh(std::span<const Bvh::Node> nodes, std::span<const Box> boxes) {
  THRONG_VERIFY(nodes.empty() == boxes.empty());
  std::vector<std::uint8_t> is_item_seen(boxes.size());
  std::vector<std::size_t> depths(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    // A parent comes before its children, so every node but the root has been given its depth by now.
    THRONG_VERIFY((depths[index] == 0) == (index == 0) && depths[index] < Bvh::max_depth);
    const Bvh::Node& node = nodes[index];
    THRONG_VERIFY(node.max_item[0] >= 0);
    for (std::size_t lane = 0; lane < Bvh::width; ++lane) {
      if (node.max_item[lane] < 0) {
        THRONG_VERIFY(lane_bounds(node, lane).empty());
        continue;
      }
      THRONG_VERIFY(lane == 0 || node.max_item[lane - 1] >= 0);
      if (node.child[lane] < 0) {
        const std::uint32_t item = ~static_cast<std::uint32_t>(node.child[lane]);
        THRONG_VERIFY(item < boxes.size() && is_item_seen[item] == 0);
        THRONG_VERIFY(node.max_item[lane] == ~node.child[lane]);
        THRONG_VERIFY(lane_bounds(node, lane) == boxes[item]);
        is_item_seen[item] = 1;
      } else {
        const auto child = static_cast<std::size_t>(node.child[lane]);
        THRONG_VERIFY(child > index && child < nodes.size() && depths[child] == 0);
        THRONG_VERIFY(node.max_item[lane] == std::ranges::max(nodes[child].max_item));
        THRONG_VERIFY(lane_bounds(node, lane) == node_bounds(nodes[child]));
        depths[child] = depths[index] + 1;
      }
    }
  }
  THRONG_VERIFY(std::ranges::find(is_item_seen, 0) == is_item_seen.end());
}

}  // namespace throng::detail::physics
