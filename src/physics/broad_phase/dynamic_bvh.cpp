// Refits the BVH of a broad-phase layer, and inserts and removes its leaves.
#include "physics/broad_phase/dynamic_bvh.hpp"

#include "core/internal/assert.hpp"
#include "physics/broad_phase/linear_bvh.hpp"
#include "physics/math.hpp"
#include "physics/prefetch.hpp"

#include <algorithm>
#include <array>

namespace throng::detail::physics {
namespace {

/// Returns half of the surface area, which is in proportion to the chance that a query meets the box.
float half_area_of(const Box& box) {
  const Vec3 size = box.max - box.min;
  return size.x * size.y + size.y * size.z + size.z * size.x;
}

}  // namespace

void DynamicBvh::build(std::span<const Box> boxes, Builder builder) {
  builder == Builder::linear ? build_linear_bvh(boxes, keys_, node_list) : Bvh::build(boxes);
  free_nodes_.clear();
  is_linked_ = false;
  item_count_ = boxes.size();
  cost_when_built_ = boxes.empty() ? 0 : refit_subtree(0, boxes).cost / static_cast<float>(item_count_);
}

/// Updates the lanes of one node. `subtree(node)` gives the result for each child that is not a leaf.
template <class Subtree>
DynamicBvh::Refitted DynamicBvh::refit_node(std::uint32_t index, std::span<const Box> boxes, const Subtree& subtree) {
  Node& node = node_list[index];
  Refitted all;
  for (const std::int32_t child : node.child) {
    if (child > 0) prefetch<Intent::write>(node_list[static_cast<std::size_t>(child)]);
  }
  for (std::size_t lane = 0; lane < width && node.uses(lane); ++lane) {
    const Refitted part =
        node.is_leaf(lane) ? Refitted{boxes[node.item(lane)]} : subtree(static_cast<std::uint32_t>(node.child[lane]));
    node.set_bounds(lane, part.box);
    all = {merged(all.box, part.box), all.cost + part.cost};
  }
  // Each node's cost is capped, so that a few distant or huge boxes do not hide the decay of the rest.
  all.cost += std::min(dot(all.box.max - all.box.min, Vec3(1)), 1e3F);
  return all;
}

DynamicBvh::Refitted DynamicBvh::refit_subtree(std::uint32_t index, std::span<const Box> boxes) {
  return refit_node(index, boxes, [&](std::uint32_t child) { return refit_subtree(child, boxes); });
}

bool DynamicBvh::refit(Scheduler& scheduler, std::span<const Box> boxes) {
  if (node_list.empty()) return true;

  // The subtrees under the root's grandchildren are refitted in parallel, and then the two levels above them.
  std::array<std::uint32_t, width * width> roots;
  std::array<Refitted, width * width> results;
  std::size_t count = 0;
  const auto for_inner_children = [&](std::uint32_t index, const auto& visit) {
    for (const std::int32_t child : node_list[index].child) {
      if (child > 0) visit(static_cast<std::uint32_t>(child));
    }
  };
  for_inner_children(0, [&](std::uint32_t child) {
    for_inner_children(child, [&](std::uint32_t grandchild) { roots[count++] = grandchild; });
  });
  constexpr std::size_t items_per_batch = 512;
  const std::size_t batch = 1 + count * items_per_batch / item_count_;
  scheduler.run_parallel({.name = "refit the broad phase", .count = count, .batch = batch}, [&](IndexRange range) {
    for (std::size_t i = range.begin; i < range.end; ++i) results[i] = refit_subtree(roots[i], boxes);
  });
  std::size_t next = 0;
  const Refitted root = refit_node(0, boxes, [&](std::uint32_t child) {
    return refit_node(child, boxes, [&](std::uint32_t /*grandchild*/) { return results[next++]; });
  });
  return root.cost <= 1.15F * cost_when_built_ * static_cast<float>(item_count_);
}

void DynamicBvh::insert(std::uint32_t item, const Box& box) {
  link_if_needed();
  ++item_count_;
  const Entry leaf{box, static_cast<std::int32_t>(~item)};
  if (node_list.empty()) {
    std::ignore = add_node({&leaf, 1});
    return;
  }
  for (std::uint32_t node = 0;;) {
    const auto cost_of = [&](const Entry& entry) {
      return std::pair(half_area_of(merged(entry.box, box)) - half_area_of(entry.box), half_area_of(entry.box));
    };
    Entry best = entry_at({node, 0});
    for (std::uint32_t lane = 1, used = node_list[node].used_lanes(); lane < used; ++lane) {
      if (const Entry entry = entry_at({node, lane}); cost_of(entry) < cost_of(best)) best = entry;
    }

    // A box that is larger than the subtree would only make all of its nodes large, so it stays up here.
    if (best.child < 0 || half_area_of(box) > half_area_of(best.box)) return add_entry(node, leaf);
    node = static_cast<std::uint32_t>(best.child);
  }
}

void DynamicBvh::remove(std::uint32_t item) {
  link_if_needed();
  const Link link = item_links_[item];
  THRONG_ASSERT(item_count_ > 0 && std::cmp_equal(~entry_at(link).child, item));
  if (--item_count_ == 0) {
    node_list.clear();
    free_nodes_.clear();
    return;
  }
  std::array<Entry, width> kept;
  std::size_t count = 0;
  for (std::uint32_t lane = 0, used = node_list[link.node].used_lanes(); lane < used; ++lane) {
    if (lane != link.lane) kept[count++] = entry_at({link.node, lane});
  }
  THRONG_ASSERT(count > 0);

  // No inner node is left with a single child: the child takes its place.
  if (count > 1 || (link.node == 0 && kept[0].child < 0)) {
    set_entries(link.node, std::span(kept).first(count));
    refit_ancestors(link.node);
  } else if (link.node != 0) {
    free_node(link.node);
    const Link in_parent = node_links_[link.node];
    set_entry(in_parent, kept[0]);
    refit_ancestors(in_parent.node);
  } else {
    const auto child = static_cast<std::uint32_t>(kept[0].child);
    count = node_list[child].used_lanes();
    for (std::uint32_t lane = 0; lane < count; ++lane) kept[lane] = entry_at({child, lane});
    free_node(child);
    set_entries(0, std::span(kept).first(count));
  }
}

void DynamicBvh::renumber(std::span<const std::uint32_t> new_items, std::size_t item_limit) {
  link_if_needed();
  item_links_.resize(item_limit);
  for (std::uint32_t index = 0; index < node_list.size(); ++index) {
    Node& node = node_list[index];
    for (std::uint32_t lane = 0; lane < width; ++lane) {
      if (!node.is_leaf(lane)) continue;
      const std::uint32_t item = new_items[node.item(lane)];
      node.child[lane] = static_cast<std::int32_t>(~item);
      item_links_[item] = {index, lane};
    }
  }
}

void DynamicBvh::link_if_needed() {
  if (std::exchange(is_linked_, true)) return;
  node_links_.resize(node_list.size());
  for (std::uint32_t node = 0; node < node_list.size(); ++node) {
    for (std::uint32_t lane = 0, used = node_list[node].used_lanes(); lane < used; ++lane)
      set_entry({node, lane}, entry_at({node, lane}));
  }
}

void DynamicBvh::set_entry(Link link, const Entry& entry) {
  Node& node = node_list[link.node];
  node.set_bounds(link.lane, entry.box);
  node.child[link.lane] = entry.child;

  std::vector<Link>& links = entry.child < 0 ? item_links_ : node_links_;
  const auto index = static_cast<std::size_t>(entry.child < 0 ? ~entry.child : entry.child);
  if (index >= links.size()) links.resize(index + 1);
  links[index] = link;
}

void DynamicBvh::set_entries(std::uint32_t node, std::span<const Entry> entries) {
  node_list[node] = Node::unused();
  for (std::uint32_t lane = 0; lane < entries.size(); ++lane) set_entry({node, lane}, entries[lane]);
}

std::uint32_t DynamicBvh::add_node(std::span<const Entry> entries) {
  if (free_nodes_.empty()) {
    free_nodes_.push_back(static_cast<std::uint32_t>(node_list.size()));
    node_list.emplace_back();
  }
  const std::uint32_t node = free_nodes_.back();
  free_nodes_.pop_back();
  set_entries(node, entries);
  return node;
}

void DynamicBvh::free_node(std::uint32_t node) {
  node_list[node] = Node::unused();
  free_nodes_.push_back(node);
}

void DynamicBvh::add_entry(std::uint32_t node, const Entry& entry) {
  const std::uint32_t used = node_list[node].used_lanes();
  if (used == width) return split(node, entry);
  set_entry({node, used}, entry);
  refit_ancestors(node);
}

/// Divides the entries of a full node, and one more, at the plane that gives the two halves the least surface area.
void DynamicBvh::split(std::uint32_t node, const Entry& extra) {
  using Entries = std::array<Entry, width + 1>;
  constexpr std::size_t min_half = 3;
  Entries entries{extra};
  for (std::uint32_t lane = 0; lane < width; ++lane) entries[lane + 1] = entry_at({node, lane});
  const auto cost_of = [](std::span<const Entry> half) {
    Box all;
    for (const Entry& entry : half) all = merged(all, entry.box);
    return half_area_of(all) * static_cast<float>(half.size());
  };

  Entries best = entries;
  std::size_t best_count = width / 2;
  float best_cost = infinity;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::sort(entries, {}, [axis](const Entry& entry) { return entry.box.centre()[axis]; });
    for (std::size_t count = min_half; count + min_half <= entries.size(); ++count) {
      const float cost = cost_of(std::span(entries).first(count)) + cost_of(std::span(entries).subspan(count));
      if (cost < best_cost) std::tie(best, best_count, best_cost) = std::tuple(entries, count, cost);
    }
  }

  const Entry upper = entry_of(add_node(std::span(best).subspan(best_count)));
  if (node == 0) return set_entries(0, std::array{entry_of(add_node(std::span(best).first(best_count))), upper});
  set_entries(node, std::span(best).first(best_count));
  const Link in_parent = node_links_[node];
  set_entry(in_parent, entry_of(node));
  add_entry(in_parent.node, upper);
}

void DynamicBvh::refit_ancestors(std::uint32_t node) {
  for (; node != 0; node = node_links_[node].node) set_entry(node_links_[node], entry_of(node));
}

void DynamicBvh::validate(std::span<const Box> boxes) const {
  validate_bvh(node_list, boxes);
  THRONG_VERIFY(std::cmp_equal(item_count_, std::ranges::count(boxes, false, &Box::empty)));
  THRONG_VERIFY(std::cmp_equal(free_nodes_.size(), std::ranges::count(node_list, 0U, &Node::used_lanes)));
  for (std::uint32_t index = 0; is_linked_ && index < node_list.size(); ++index) {
    const Node& node = node_list[index];
    for (std::uint32_t lane = 0; lane < node.used_lanes(); ++lane) {
      const Link link =
          node.is_leaf(lane) ? item_links_[node.item(lane)] : node_links_[static_cast<std::size_t>(node.child[lane])];
      THRONG_VERIFY(link.node == index && link.lane == lane);
    }
  }
}

}  // namespace throng::detail::physics
