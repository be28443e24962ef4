// The BVH of a broad-phase layer, whose boxes move, come and go.
#pragma once

#include "physics/broad_phase/bvh.hpp"

namespace throng::detail::physics {

class DynamicBvh : public Bvh {
 public:
  void build(std::span<const Box> boxes);
  void refit(std::span<const Box> boxes);

 private:
  std::int32_t add_node(std::span<std::uint64_t> keys, std::span<const Box> boxes);
  float update_bounds(std::span<const Box> boxes);

  std::vector<std::uint64_t> keys_;
  std::vector<Box> node_boxes_;
  float cost_when_built_ = 0;
};

}  // namespace throng::detail::physics
