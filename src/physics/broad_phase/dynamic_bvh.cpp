// Refits the BVH of a broad-phase layer, and inserts and removes its leaves.
#include "physics/broad_phase/dynamic_bvh.hpp"

#include "core/internal/assert.hpp"
#include "physics/broad_phase/linear_bvh.hpp"
#include "physics/math.hpp"

#include <algorithm>
#include <array>

namespace throng::detail::physics {
namespace {

/// Returns half of the surface area, which is in proportion to the chance that a query meets the box.
float half_area_of(const Box& box) {
  const Vec3 size = box.max - box.min;
  return size.x * size.y + size.y * size.z + size.z * size.x;
}

void set_lane_bounds(Bvh::Node& node, std::size_t lane, const Box& box) {
  for (int axis = 0; axis < 3; ++axis) {
    node.min[static_cast<std::size_t>(axis)][lane] = box.min[axis];
    node.max[static_cast<std::size_t>(axis)][lane] = box.max[axis];
  }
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
  for (std::size_t lane = 0; lane < width && node.max_item[lane] >= 0; ++lane) {
    const auto child = static_cast<std::uint32_t>(node.child[lane]);
    const Refitted part = node.child[lane] < 0 ? Refitted{boxes[~child]} : subtree(child);
    set_lane_bounds(node, lane, part.box);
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
    for (std::size_t lane = 0; lane < width && node_list[index].max_item[lane] >= 0; ++lane) {
      if (node_list[index].child[lane] >= 0) visit(static_cast<std::uint32_t>(node_list[index].child[lane]));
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
  const Entry leaf{box, static_cast<std::int32_t>(~item), static_cast<std::int32_t>(item)};
  if (node_list.empty()) {
    std::ignore = add_node({&leaf, 1});
    return;
  }
  for (std::uint32_t node = 0;;) {
    const auto cost_of = [&](const Entry& entry) {
      return std::pair(half_area_of(merged(entry.box, box)) - half_area_of(entry.box), half_area_of(entry.box));
    };
    Entry best = entry_at({node, 0});
    for (std::uint32_t lane = 1, used = lanes_used(node); lane < used; ++lane) {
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
  for (std::uint32_t lane = 0, used = lanes_used(link.node); lane < used; ++lane) {
    if (lane != link.lane) kept[count++] = entry_at({link.node, lane});
  }
  THRONG_ASSERT(count > 0);

  // No inner node is left with a single child: the child takes its place.
  if (count > 1 || (link.node == 0 && kept[0].child < 0)) {
    set_entries(link.node, std::span(kept).first(count));
    refit_ancestors(link.node);
  } else if (link.node != 0) {
    free_nodes_.push_back(link.node);
    const Link in_parent = node_links_[link.node];
    set_entry(in_parent, kept[0]);
    refit_ancestors(in_parent.node);
  } else {
    const auto child = static_cast<std::uint32_t>(kept[0].child);
    free_nodes_.push_back(child);
    count = lanes_used(child);
    for (std::uint32_t lane = 0; lane < count; ++lane) kept[lane] = entry_at({child, lane});
    set_entries(0, std::span(kept).first(count));
  }
}

void DynamicBvh::link_if_needed() {
  if (std::exchange(is_linked_, true)) return;
  node_links_.resize(node_list.size());
  for (std::uint32_t node = 0; node < node_list.size(); ++node) {
    for (std::uint32_t lane = 0, used = lanes_used(node); lane < used; ++lane)
      set_entry({node, lane}, entry_at({node, lane}));
  }
}

DynamicBvh::Entry DynamicBvh::entry_at(Link link) const {
  const Node& node = node_list[link.node];
  const std::size_t lane = link.lane;
  return {{{node.min[0][lane], node.min[1][lane], node.min[2][lane]},
           {node.max[0][lane], node.max[1][lane], node.max[2][lane]}},
          node.child[lane],
          node.max_item[lane]};
}

std::uint32_t DynamicBvh::lanes_used(std::uint32_t node) const {
  return static_cast<std::uint32_t>(
      std::ranges::count_if(node_list[node].max_item, [](std::int32_t item) { return item >= 0; }));
}

DynamicBvh::Entry DynamicBvh::entry_of(std::uint32_t node) const {
  Entry entry{Box(), static_cast<std::int32_t>(node), std::ranges::max(node_list[node].max_item)};
  for (std::uint32_t lane = 0; lane < width; ++lane) entry.box = merged(entry.box, entry_at({node, lane}).box);
  return entry;
}

void DynamicBvh::set_entry(Link link, const Entry& entry) {
  Node& node = node_list[link.node];
  set_lane_bounds(node, link.lane, entry.box);
  node.child[link.lane] = entry.child;
  node.max_item[link.lane] = entry.max_item;

  std::vector<Link>& links = entry.child < 0 ? item_links_ : node_links_;
  const auto index = static_cast<std::size_t>(entry.child < 0 ? ~entry.child : entry.child);
  if (index >= links.size()) links.resize(index + 1);
  links[index] = link;
}

void DynamicBvh::set_entries(std::uint32_t node, std::span<const Entry> entries) {
  clear_lanes(node_list[node]);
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

void DynamicBvh::add_entry(std::uint32_t node, const Entry& entry) {
  const std::uint32_t used = lanes_used(node);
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
  std::size_t items = 0;
  std::size_t visited = 0;
  const auto validate_node = [&](const auto& self, std::uint32_t node, std::size_t depth) -> void {
    THRONG_VERIFY(node < node_list.size() && depth < max_depth && ++visited <= node_list.size());
    const std::uint32_t used = lanes_used(node);
    THRONG_VERIFY(used >= (node == 0 ? 1U : 2U));
    for (std::uint32_t lane = used; lane < width; ++lane) THRONG_VERIFY(entry_at({node, lane}).box.empty());
    for (std::uint32_t lane = 0; lane < used; ++lane) {
      const Entry entry = entry_at({node, lane});
      const auto index = static_cast<std::uint32_t>(entry.child < 0 ? ~entry.child : entry.child);
      if (entry.child < 0) {
        THRONG_VERIFY(index < boxes.size() && entry.box == boxes[index] && entry.max_item == ~entry.child);
        ++items;
      } else {
        self(self, index, depth + 1);
        THRONG_VERIFY(entry.box == entry_of(index).box && entry.max_item == entry_of(index).max_item);
      }
      if (!is_linked_) continue;
      const Link link = (entry.child < 0 ? item_links_ : node_links_)[index];
      THRONG_VERIFY(link.node == node && link.lane == lane);
    }
  };
  if (!node_list.empty()) validate_node(validate_node, 0, 0);
  THRONG_VERIFY(visited + free_nodes_.size() == node_list.size() && items == item_count_);
  THRONG_VERIFY(std::cmp_equal(items, std::ranges::count(boxes, false, &Box::empty)));
}

}  // namespace throng::detail::physics
