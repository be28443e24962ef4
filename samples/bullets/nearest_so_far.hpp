#pragma once

#include <throng/spatial.hpp>

#include <cmath>
#include <cstdint>

namespace samples::bullets {

inline bool is_finite(throng::Vec3 point) {
  return std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z);
}

inline bool can_match(throng::Vec3 query, float radius) { return radius >= 0 && is_finite(query); }

/// The baselines' rule for the winner, which is the library's: the least distance, then the lowest index.
class NearestSoFar {
 public:
  NearestSoFar(throng::Vec3 query, float radius) : query_(query), distance_squared_(radius * radius) {}

  void offer(throng::Vec3 target, std::uint32_t index) {
    const float distance_squared = throng::distance_squared(query_, target);
    if (distance_squared <= distance_squared_) [[unlikely]] {
      if ((distance_squared == distance_squared_ && index > index_) || !is_finite(target)) return;
      distance_squared_ = distance_squared;
      index_ = index;
    }
  }

  [[nodiscard]] std::uint32_t index() const { return index_; }

 private:
  throng::Vec3 query_;
  float distance_squared_;
  std::uint32_t index_ = throng::no_hit;
};

}  // namespace samples::bullets
