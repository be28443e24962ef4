// Validates a BVH.
#include "physics/broad_phase/bvh.hpp"

#include "core/internal/assert.hpp"

namespace throng::detail::physics {
namespace {

class BvhValidator {
 public:
  BvhValidator(std::span<const Bvh::Node> nodes, std::span<const Box> boxes)
      : nodes_(nodes), boxes_(boxes), is_node_seen_(nodes.size()), is_item_seen_(boxes.size()) {}

  void run() {
    if (!nodes_.empty()) visit(0, 0);
    for (std::size_t index = 0; index < nodes_.size(); ++index)
      THRONG_VERIFY(is_node_seen_[index] == nodes_[index].uses(0));
    for (std::size_t item = 0; item < boxes_.size(); ++item) THRONG_VERIFY(is_item_seen_[item] != boxes_[item].empty());
  }

 private:
  void visit(std::size_t index, std::size_t depth) {
    THRONG_VERIFY(index < nodes_.size() && !is_node_seen_[index] && depth < Bvh::max_depth);
    is_node_seen_[index] = true;
    const Bvh::Node& node = nodes_[index];
    THRONG_VERIFY(node.uses(index == 0 ? 0 : 1));
    for (std::size_t lane = 0; lane < Bvh::width; ++lane) {
      THRONG_VERIFY(node.uses(lane) == (lane < node.used_lanes()) && node.uses(lane) != node.bounds(lane).empty());
      if (node.is_leaf(lane)) {
        const std::uint32_t item = node.item(lane);
        THRONG_VERIFY(item < boxes_.size() && !is_item_seen_[item]);
        THRONG_VERIFY(node.bounds(lane) == boxes_[item]);
        is_item_seen_[item] = true;
      } else if (node.uses(lane)) {
        const auto child = static_cast<std::size_t>(node.child[lane]);
        visit(child, depth + 1);
        THRONG_VERIFY(node.bounds(lane) == nodes_[child].bounds());
      }
    }
  }

  std::span<const Bvh::Node> nodes_;
  std::span<const Box> boxes_;
  std::vector<bool> is_node_seen_;
  std::vector<bool> is_item_seen_;
};

}  // namespace

void validate_bvh(std::span<const Bvh::Node> nodes, std::span<const Box> boxes) { BvhValidator(nodes, boxes).run(); }

}  // namespace throng::detail::physics
