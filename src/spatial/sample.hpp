#pragma once

#include <throng/core/random.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace throng::detail {

/// The nth of some places below `count` that are scattered, since even steps could fall in with a pattern in the data.
inline std::size_t scattered(std::size_t n, std::size_t count) {
  return Random(0, 0, n).below(static_cast<std::uint32_t>(count));
}

/// A few values that stand for many when a structure is chosen. They affect speed only, never an answer.
class Sample {
 public:
  /// Takes `value_at(i)` at scattered i below `count`. NaNs are left out.
  template <class ValueAt>
  Sample(std::size_t count, const ValueAt& value_at) {
    for (std::size_t draw = 0; draw < std::min(count, values_.size()); ++draw) {
      const float value = value_at(count <= values_.size() ? draw : scattered(draw, count));
      if (!std::isnan(value)) values_[size_++] = value;
    }
    std::sort(values_.begin(), values_.begin() + size_);
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// The value that `percent` of the sample does not exceed.
  [[nodiscard]] float percentile(std::size_t percent) const { return values_[(size_ - 1) * percent / 100]; }

  /// The largest value up to `limit`, which must be at least the smallest.
  [[nodiscard]] float largest_up_to(float limit) const {
    return *(std::upper_bound(values_.begin(), values_.begin() + size_, limit) - 1);
  }

 private:
  std::array<float, 48> values_;
  std::size_t size_ = 0;
};

}  // namespace throng::detail
