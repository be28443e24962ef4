// Sorts boxes by Morton code, and splits the sorted range into nodes.
#include "physics/broad_phase/linear_bvh.hpp"

#include "core/internal/assert.hpp"
#include "jobs/internal/vqsort.hpp"
#include "physics/math.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace throng::detail::physics {
namespace {

class LinearBuilder {
 public:
  /// Each key has a Morton code in its high 32 bits, and an item in its low 32.
  using Keys = std::span<std::uint64_t>;

  LinearBuilder(std::span<const Box> boxes, std::vector<Bvh::Node>& nodes) : boxes_(boxes), nodes_(nodes) {}

  /// Appends the subtree over `keys`, and returns the index of its root. Each level uses up at least one bit of the
  /// codes, and a range of equal codes is coded again at a thousandth of the scale, which bounds the depth.
  std::int32_t add_node(Keys keys) {
    if (keys.size() > Bvh::width && has_one_code(keys)) sort_by_morton_code(keys);

    // Split the longest range until each lane has one, or until every range fits in a single child node.
    std::array<Keys, Bvh::width> ranges_by_lane{keys};
    const std::size_t max_unsplit = keys.size() > Bvh::width ? Bvh::width : 1;
    std::size_t count = 1;
    for (; count < Bvh::width; ++count) {
      Keys& longest = *std::ranges::max_element(ranges_by_lane, {}, &Keys::size);
      if (longest.size() <= max_unsplit) break;
      if (count > 1 && longest.size() > Bvh::width && has_one_code(longest) && !has_one_code(keys)) break;
      const std::size_t split = split_position(longest);
      THRONG_ASSERT(split > 0 && split < longest.size());
      ranges_by_lane[count] = longest.subspan(split);
      longest = longest.first(split);
    }

    const std::size_t index = nodes_.size();
    nodes_.push_back(Bvh::Node::unused());
    for (std::size_t lane = 0; lane < count; ++lane) {
      const auto item = static_cast<std::int32_t>(item_of(ranges_by_lane[lane].front()));
      const std::int32_t child = ranges_by_lane[lane].size() == 1 ? ~item : add_node(ranges_by_lane[lane]);
      nodes_[index].child[lane] = child;
    }
    return static_cast<std::int32_t>(index);
  }

 private:
  static std::uint32_t item_of(std::uint64_t key) { return static_cast<std::uint32_t>(key); }
  static std::uint32_t code_of(std::uint64_t key) { return static_cast<std::uint32_t>(key >> 32U); }
  static bool has_one_code(Keys sorted) { return code_of(sorted.front()) == code_of(sorted.back()); }

  /// Spreads the ten bits of a coordinate from 0 to 1023 over every third bit.
  static std::uint64_t spread_bits(float coordinate) {
    auto bits = static_cast<std::uint32_t>(coordinate);
    bits = (bits | bits << 16U) & 0x0300'00FFU;
    bits = (bits | bits << 8U) & 0x0300'F00FU;
    bits = (bits | bits << 4U) & 0x030C'30C3U;
    return (bits | bits << 2U) & 0x0924'9249U;
  }

  /// Gives each key the Morton code of its box's centre, within the bounds of just these centres, and sorts the keys.
  void sort_by_morton_code(Keys keys) const {
    Box centres;
    for (const std::uint64_t key : keys) centres.add(boxes_[item_of(key)].centre());
    const float scale = 1023 / std::max(max_component(centres.size()), 1e-6F);
    for (std::uint64_t& key : keys) {
      const Vec3 cell = (boxes_[item_of(key)].centre() - centres.min) * scale;
      key = (spread_bits(cell.x) << 2U | spread_bits(cell.z) << 1U | spread_bits(cell.y)) << 32U | item_of(key);
    }
    vqsort(keys);
  }

  /// Returns the position at which the highest differing bit of the sorted codes changes, or the middle if all are
  /// equal.
  static std::size_t split_position(Keys keys) {
    THRONG_ASSERT(keys.size() >= 2);
    const std::uint32_t bit = std::bit_floor(code_of(keys.front()) ^ code_of(keys.back()));
    if (bit == 0) return keys.size() / 2;
    const auto is_low = [bit](std::uint64_t key) { return (code_of(key) & bit) == 0; };
    return static_cast<std::size_t>(std::ranges::partition_point(keys, is_low) - keys.begin());
  }

  std::span<const Box> boxes_;
  std::vector<Bvh::Node>& nodes_;
};

}  // namespace

void build_linear_bvh(std::span<const Box> boxes, std::vector<std::uint64_t>& keys, std::vector<Bvh::Node>& nodes) {
  nodes.clear();
  keys.resize(boxes.size());
  std::iota(keys.begin(), keys.end(), 0);
  if (!boxes.empty()) LinearBuilder(boxes, nodes).add_node(keys);
}

}  // namespace throng::detail::physics
