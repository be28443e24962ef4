#pragma once

#include <throng/core/math.hpp>

#include <glm/common.hpp>

#include <limits>

namespace throng::detail {

/// The default holds nothing.
struct Box {
  Vec3 low{std::numeric_limits<float>::infinity()};
  Vec3 high{-std::numeric_limits<float>::infinity()};

  void add(const Box& other) {
    low = glm::min(low, other.low);
    high = glm::max(high, other.high);
  }
  void add(Vec3 point) { add({point, point}); }
};

}  // namespace throng::detail
