// Builds a BVH in two passes. The first splits the items in two, top down, by the binned surface area heuristic (SAH),
// until each leaf fits in one node. The second collapses that binary tree into nodes of eight lanes. It chooses which
// binary nodes to keep by dynamic programming, so that the sum of their areas, and so a query's cost, is the least.
#include "core/internal/assert.hpp"
#include "physics/broad_phase/bvh.hpp"
#include "physics/float4.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace throng::detail::physics {
namespace {

class SahBuilder {
 public:
  SahBuilder(std::span<const Box> boxes, std::vector<Bvh::Node>& nodes) : nodes_(nodes) {
    items_.reserve(boxes.size());
    for (const Box& box : boxes) items_.push_back({box, static_cast<std::int32_t>(items_.size())});
    subtrees_.reserve(boxes.size() / 3);
  }

  void build() { add_node(add_subtree(items_, 0)); }

 private:
  static constexpr std::size_t width = Bvh::width;
  static constexpr std::size_t bin_count = 16;

  /// Below this depth of the binary tree, items are split in half, which bounds the depth for any input.
  static constexpr std::size_t max_sah_depth = 64;

  struct Bounds {
    Float4 min = splat4(infinity);
    Float4 max = splat4(-infinity);

    void add(const Bounds& other) { *this = {min4(min, other.min), max4(max, other.max)}; }
    [[nodiscard]] Box box() const { return {{min[0], min[1], min[2]}, {max[0], max[1], max[2]}}; }
    [[nodiscard]] float half_area() const {
      const Float4 size = max - min;
      const Float4 faces = size * shuffle4<1, 2, 0, 3>(size);
      return faces[0] + faces[1] + faces[2];
    }
  };

  struct Item {
    Box box;
    std::int32_t index;

    [[nodiscard]] Bounds bounds() const {
      return {Float4{box.min.x, box.min.y, box.min.z, 0}, Float4{box.max.x, box.max.y, box.max.z, 0}};
    }

    /// Returns what items are binned by: twice the centre, and as a fourth axis the size. A split by size takes a
    /// floor out from among the small things on it, where it would inflate every node above it.
    [[nodiscard]] Float4 key() const {
      const Vec3 size = box.max - box.min;
      return Float4{box.min.x + box.max.x, box.min.y + box.max.y, box.min.z + box.max.z, size.x + size.y + size.z};
    }
  };

  struct Bin {
    Bounds bounds;
    std::size_t count = 0;

    void add(const Bin& other) {
      bounds.add(other.bounds);
      count += other.count;
    }

    /// Counting in whole nodes favours the splits that fill them.
    [[nodiscard]] float cost() const {
      const auto node_count = static_cast<std::int32_t>((count + width - 1) / width);
      return bounds.half_area() * static_cast<float>(node_count);
    }
  };

  /// A node of the binary tree. It is a leaf if its items fit in one wide node.
  struct Subtree {
    Bounds bounds;
    std::span<const Item> items;
    std::array<std::size_t, 2> halves{};

    /// At index i, the least sum of the areas of its wide nodes, if it may take i + 1 lanes of its wide parent.
    std::array<float, width> costs{};

    /// At index i, how many of those lanes go to its first half.
    std::array<std::uint8_t, width> first_lanes{};

    [[nodiscard]] bool is_leaf() const { return items.size() <= width; }
  };

  /// Reorders the items, and returns how many of them the best split puts first, or nothing if no split separates them.
  static std::optional<std::size_t> partition(std::span<Item> items) {
    Bounds keys;
    for (const Item& item : items) keys.add({item.key(), item.key()});
    const Float4 scale = (bin_count - 0.01F) / max4(keys.max - keys.min, splat4(1e-20F));
    const auto bins_of = [&](const Item& item) {
      return __builtin_convertvector(clamp4((item.key() - keys.min) * scale, 0, bin_count - 1), Int4);
    };

    std::array<std::array<Bin, bin_count>, 4> bins;
    for (const Item& item : items) {
      const Int4 chosen = bins_of(item);
      for (std::size_t axis = 0; axis < 4; ++axis)
        bins[axis][static_cast<std::size_t>(chosen[axis])].add({item.bounds(), 1});
    }

    float best_cost = infinity;
    std::size_t best_axis = 0;
    std::size_t best_bin = 0;
    for (std::size_t axis = 0; axis < 4; ++axis) {
      std::array<float, bin_count> costs_above;
      Bin above;
      for (std::size_t bin = bin_count - 1; bin > 0; --bin) {
        above.add(bins[axis][bin]);
        costs_above[bin] = above.count != 0 ? above.cost() : infinity;
      }
      Bin below;
      for (std::size_t bin = 1; bin < bin_count; ++bin) {
        below.add(bins[axis][bin - 1]);
        if (const float cost = below.cost() + costs_above[bin]; cost < best_cost) {
          best_cost = cost;
          best_axis = axis;
          best_bin = bin;
        }
      }
    }
    if (best_bin == 0) return std::nullopt;

    // Lomuto's scheme needs no branch, and unlike `std::partition` leaves the same order with every standard library.
    std::size_t first_count = 0;
    for (Item& item : items) {
      const bool goes_first = std::cmp_less(bins_of(item)[best_axis], best_bin);
      std::swap(item, items[first_count]);
      first_count += goes_first ? 1 : 0;
    }
    return first_count;
  }

  /// Builds the binary tree over some items, and returns the index of its root.
  std::size_t add_subtree(std::span<Item> items, std::size_t depth) {
    Subtree subtree{.bounds = {}, .items = items};
    if (subtree.is_leaf()) {
      for (const Item& item : items) subtree.bounds.add(item.bounds());
      std::fill_n(subtree.costs.begin(), items.size() - 1, subtree.bounds.half_area());
    } else {
      const std::size_t middle = (items.size() + width) / (2 * width) * width;
      const std::size_t split = depth < max_sah_depth ? partition(items).value_or(middle) : middle;
      THRONG_ASSERT(split > 0 && split < items.size());
      subtree.halves = {add_subtree(items.first(split), depth + 1), add_subtree(items.subspan(split), depth + 1)};
      share_lanes(subtree);
    }
    subtrees_.push_back(subtree);
    return subtrees_.size() - 1;
  }

  /// Finds the best way to share each number of lanes between the halves of a subtree.
  void share_lanes(Subtree& subtree) const {
    const Subtree& first = subtrees_[subtree.halves[0]];
    const Subtree& second = subtrees_[subtree.halves[1]];
    subtree.bounds = first.bounds;
    subtree.bounds.add(second.bounds);
    for (std::size_t i = 1; i < width; ++i) {
      const auto cost_of = [&](std::size_t j) { return first.costs[j] + second.costs[i - 1 - j]; };
      const std::size_t best = argmax(i, [&](std::size_t j) { return -cost_of(j); });
      subtree.costs[i] = cost_of(best);
      subtree.first_lanes[i] = static_cast<std::uint8_t>(best + 1);
    }
    subtree.costs[0] = subtree.bounds.half_area() + subtree.costs[width - 1];
  }

  /// Appends the wide node for a subtree, and those below it. Returns its index.
  std::size_t add_node(std::size_t subtree) {
    const std::size_t index = nodes_.size();
    nodes_.push_back(Bvh::Node::unused());
    add_lanes(index, subtree, width);
    return index;
  }

  /// Spreads a subtree over at most `lanes` further lanes of a node.
  void add_lanes(std::size_t node, std::size_t index, std::size_t lanes) {
    const Subtree& subtree = subtrees_[index];
    if (subtree.items.size() <= lanes) {
      for (const Item& item : subtree.items) add_lane(nodes_[node], item.box, ~item.index);
    } else if (subtree.is_leaf() || lanes == 1) {
      const std::size_t child = add_node(index);
      add_lane(nodes_[node], subtree.bounds.box(), static_cast<std::int32_t>(child));
    } else {
      add_lanes(node, subtree.halves[0], subtree.first_lanes[lanes - 1]);
      add_lanes(node, subtree.halves[1], lanes - subtree.first_lanes[lanes - 1]);
    }
  }

  static void add_lane(Bvh::Node& node, const Box& box, std::int32_t child) {
    const std::size_t lane = node.used_lanes();
    THRONG_ASSERT(lane < width);
    node.set_bounds(lane, box);
    node.child[lane] = child;
  }

  std::vector<Item> items_;
  std::vector<Subtree> subtrees_;
  std::vector<Bvh::Node>& nodes_;
};

}  // namespace

void Bvh::build(std::span<const Box> boxes) {
  node_list.clear();
  node_list.reserve(boxes.size() / 6 + 1);
  if (!boxes.empty()) SahBuilder(boxes, node_list).build();
  if constexpr (assertions_are_on) validate_bvh(node_list, boxes);
}

}  // namespace throng::detail::physics
