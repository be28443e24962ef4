// Builds and refits the BVH of a broad-phase layer.
#include "physics/broad_phase/dynamic_bvh.hpp"

#include "core/internal/assert.hpp"
#include "jobs/internal/vqsort.hpp"
#include "physics/math.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace throng::detail::physics {
namespace morton {
namespace {

using Keys = std::span<std::uint64_t>;

std::uint32_t item_of(std::uint64_t key) { return static_cast<std::uint32_t>(key); }
std::uint32_t code_of(std::uint64_t key) { return static_cast<std::uint32_t>(key >> 32U); }

/// Spreads the ten bits of a coordinate from 0 to 1023 over every third bit, for a Morton code.
std::uint64_t spread_bits(float coordinate) {
  auto bits = static_cast<std::uint32_t>(coordinate);
  bits = (bits | bits << 16U) & 0x0300'00FFU;
  bits = (bits | bits << 8U) & 0x0300'F00FU;
  bits = (bits | bits << 4U) & 0x030C'30C3U;
  return (bits | bits << 2U) & 0x0924'9249U;
}

/// Gives each key the Morton code of its box's centre, within the bounds of just these centres, and sorts the keys.
void sort_by_morton_code(Keys keys, std::span<const Box> boxes) {
  Box centres;
  for (const std::uint64_t key : keys) centres.add(boxes[item_of(key)].centre());
  const float scale = 1023 / std::max(max_component(centres.size()), 1e-6F);
  for (std::uint64_t& key : keys) {
    const Vec3 cell = (boxes[item_of(key)].centre() - centres.min) * scale;
    key = (spread_bits(cell.x) << 2U | spread_bits(cell.z) << 1U | spread_bits(cell.y)) << 32U | item_of(key);
  }
  vqsort(keys);
}

/// Returns the position at which the highest differing bit of the sorted codes changes, or the middle if all are equal.
std::size_t split_position(Keys keys) {
  THRONG_ASSERT(keys.size() >= 2);
  const std::uint32_t bit = std::bit_floor(code_of(keys.front()) ^ code_of(keys.back()));
  if (bit == 0) return keys.size() / 2;
  const auto is_low = [bit](std::uint64_t key) { return (code_of(key) & bit) == 0; };
  return static_cast<std::size_t>(std::ranges::partition_point(keys, is_low) - keys.begin());
}

}  // namespace
}  // namespace morton

void DynamicBvh::build(std::span<const Box> boxes) {
  nodes_.clear();
  keys_.resize(boxes.size());
  std::iota(keys_.begin(), keys_.end(), 0);
  if (!boxes.empty()) add_node(keys_, boxes);
  cost_when_built_ = update_bounds(boxes);
  if constexpr (assertions_are_on) validate_bvh(nodes_, boxes);
}

void DynamicBvh::refit(std::span<const Box> boxes) {
  THRONG_ASSERT(boxes.size() == keys_.size());
  if (update_bounds(boxes) > 1.15F * cost_when_built_) return build(boxes);
  if constexpr (assertions_are_on) validate_bvh(nodes_, boxes);
}

std::int32_t DynamicBvh::add_node(morton::Keys keys, std::span<const Box> boxes) {
  if (keys.size() > width && morton::code_of(keys.front()) == morton::code_of(keys.back()))
    morton::sort_by_morton_code(keys, boxes);

  // Split the longest range until each lane has one, or until every range fits in a single child node.
  std::array<morton::Keys, width> ranges_by_lane{keys};
  const std::size_t max_unsplit = keys.size() > width ? width : 1;
  std::size_t count = 1;
  for (; count < width; ++count) {
    morton::Keys& longest = *std::ranges::max_element(ranges_by_lane, {}, &morton::Keys::size);
    if (longest.size() <= max_unsplit) break;
    if (count > 1 && longest.size() > width && morton::code_of(longest.front()) == morton::code_of(longest.back()) &&
        morton::code_of(keys.front()) != morton::code_of(keys.back()))
      break;
    const std::size_t split = morton::split_position(longest);
    THRONG_ASSERT(split > 0 && split < longest.size());
    ranges_by_lane[count] = longest.subspan(split);
    longest = longest.first(split);
  }

  const std::size_t index = nodes_.size();
  Node& node = nodes_.emplace_back();
  node.max_item.fill(-1);
  for (auto& lanes : node.min) lanes.fill(infinity);
  for (auto& lanes : node.max) lanes.fill(-infinity);
  for (std::size_t lane = 0; lane < count; ++lane) {
    const auto item = static_cast<std::int32_t>(morton::item_of(ranges_by_lane[lane].front()));
    const std::int32_t child = ranges_by_lane[lane].size() == 1 ? ~item : add_node(ranges_by_lane[lane], boxes);
    nodes_[index].child[lane] = child;
    nodes_[index].max_item[lane] =
        child < 0 ? item : std::ranges::max(nodes_[static_cast<std::size_t>(child)].max_item);
  }
  return static_cast<std::int32_t>(index);
}

float DynamicBvh::update_bounds(std::span<const Box> boxes) {
  float cost = 0;
  node_boxes_.resize(nodes_.size());
  for (std::size_t index = nodes_.size(); index-- > 0;) {
    Node& node = nodes_[index];
    Box all;
    for (std::size_t lane = 0; lane < width && node.max_item[lane] >= 0; ++lane) {
      const std::int32_t child = node.child[lane];
      const Box& box =
          child < 0 ? boxes[~static_cast<std::uint32_t>(child)] : node_boxes_[static_cast<std::size_t>(child)];
      for (int axis = 0; axis < 3; ++axis) {
        node.min[static_cast<std::size_t>(axis)][lane] = box.min[axis];
        node.max[static_cast<std::size_t>(axis)][lane] = box.max[axis];
      }
      all = merged(all, box);
    }
    node_boxes_[index] = all;
    // Each node's cost is capped, so that a few distant or huge boxes do not hide the decay of the rest.
    cost += std::min(dot(all.max - all.min, Vec3(1)), 1e3F);
  }
  return cost;
}

}  // namespace throng::detail::physics
