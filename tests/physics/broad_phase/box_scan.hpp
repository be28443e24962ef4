// The brute-force oracle of a BVH's box query.
#pragma once

#include "physics/broad_phase/bvh.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace throng::test {

/// Returns the indices of the boxes that are not empty and overlap `query`.
inline std::vector<std::uint32_t> scan_for(std::span<const Box> boxes, const Box& query) {
  std::vector<std::uint32_t> found;
  for (std::uint32_t item = 0; item < boxes.size(); ++item) {
    if (!boxes[item].empty() && boxes[item].overlaps(query)) found.push_back(item);
  }
  return found;
}

inline std::vector<std::uint32_t> sorted_query(const detail::physics::Bvh& bvh, const Box& query) {
  std::vector<std::uint32_t> found;
  bvh.query_box(query, found);
  std::ranges::sort(found);
  return found;
}

}  // namespace throng::test
