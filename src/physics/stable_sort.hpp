// A stable sort. Clang 19 reports a deprecation inside that of libstdc++ 12.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

namespace throng::detail::physics {

/// Sorts by `key_of(value)`, and keeps values with equal keys in their order.
template <class T, class KeyOf>
void stable_sort_by(std::vector<T>& values, const KeyOf& key_of) {
  if (std::ranges::is_sorted(values, {}, key_of)) return;
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t index) { return std::pair(std::invoke(key_of, values[index]), index); });
  std::vector<T> sorted(values.size());
  std::ranges::transform(order, sorted.begin(), [&](std::size_t index) { return values[index]; });
  values = std::move(sorted);
}

}  // namespace throng::detail::physics
