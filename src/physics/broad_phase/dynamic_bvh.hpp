// The BVH of a broad-phase layer, whose boxes move, come and go.
//
// When most boxes move, the tree is refitted, and once that has degraded it, it is built again as a linear BVH
// (linear_bvh.hpp). When few move, come or go, their leaves are removed and inserted in place. Insertion is that of an
// R-tree: it descends to the child that grows least, and a full node splits in two and passes the new half up to its
// parent. So the depth stays logarithmic, and there is never a rebuild to wait for.
#pragma once

#include <throng/jobs/scheduler.hpp>

#include "physics/broad_phase/bvh.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

class DynamicBvh : public Bvh {
 public:
  /// The two builders: the linear one is several times quicker, and the surface area heuristic gives quicker queries.
  enum class Builder : std::uint8_t { linear, surface_area };

  /// Replaces the tree with one over `boxes`, which are finite and not empty.
  void build(std::span<const Box> boxes, Builder builder);

  /// Updates all bounds from `boxes`, which is indexed by item. Returns false if the cost of a query has risen by 15%
  /// since the last build, so that another is due.
  [[nodiscard]] bool refit(Scheduler& scheduler, std::span<const Box> boxes);

  // Each of these takes logarithmic time.
  void insert(std::uint32_t item, const Box& box);
  void remove(std::uint32_t item);

  /// Replaces each item by `new_items[item]`, which is less than `item_limit`. It takes linear time.
  void renumber(std::span<const std::uint32_t> new_items, std::size_t item_limit);

  /// Verifies that the tree holds exactly the boxes that are not empty, with exact bounds and correct back links.
  void validate(std::span<const Box> boxes) const;

 private:
  /// One lane of a node.
  struct Entry {
    Box box;
    std::int32_t child;
  };

  /// The position of an entry.
  struct Link {
    std::uint32_t node;
    std::uint32_t lane;
  };

  /// The bounds of a subtree, and the sum of its nodes' side lengths, which estimates the cost of a query.
  struct Refitted {
    Box box;
    float cost = 0;
  };

  template <class Subtree>
  Refitted refit_node(std::uint32_t index, std::span<const Box> boxes, const Subtree& subtree);
  Refitted refit_subtree(std::uint32_t index, std::span<const Box> boxes);

  /// Computes the back links, which a build leaves out because a tree that is only refitted never needs them.
  void link_if_needed();

  [[nodiscard]] Entry entry_at(Link link) const {
    return {node_list[link.node].bounds(link.lane), node_list[link.node].child[link.lane]};
  }

  /// Returns the entry by which a parent refers to a node.
  [[nodiscard]] Entry entry_of(std::uint32_t node) const {
    return {node_list[node].bounds(), static_cast<std::int32_t>(node)};
  }

  void set_entry(Link link, const Entry& entry);
  void set_entries(std::uint32_t node, std::span<const Entry> entries);
  [[nodiscard]] std::uint32_t add_node(std::span<const Entry> entries);
  void free_node(std::uint32_t node);

  void add_entry(std::uint32_t node, const Entry& entry);
  void split(std::uint32_t node, const Entry& extra);
  void refit_ancestors(std::uint32_t node);

  // The entry that refers to each node but the root, and to each item.
  std::vector<Link> node_links_;
  std::vector<Link> item_links_;
  bool is_linked_ = true;

  /// The nodes that are not in the tree. None of their lanes is used.
  std::vector<std::uint32_t> free_nodes_;
  std::size_t item_count_ = 0;

  /// The cost for each item after the last build.
  float cost_when_built_ = 0;

  /// Scratch memory for the linear builder.
  std::vector<std::uint64_t> keys_;
};

}  // namespace throng::detail::physics
