// Binary search in any contiguous range that is sorted, from a job or anywhere else.
#pragma once

#include <throng/jobs/detail/sort_keys.hpp>

#include <cstddef>
#include <iterator>
#include <optional>

namespace throng {

/// How many elements `goes_before(element)` accepts. All of those must come before the rest.
/// It serves a range sorted by a comparator: `[&](const T& element) { return less(element, wanted); }`.
template <class Range, class GoesBefore>
[[nodiscard]] std::size_t partition_index(const Range& sorted, const GoesBefore& goes_before) {
  // The number of steps depends only on the size, and each is a conditional move, so nothing is mispredicted.
  const auto* elements = std::data(sorted);
  std::size_t first = 0;
  std::size_t left = std::size(sorted);
  for (; left > 1; left -= left / 2) first += goes_before(elements[first + left / 2 - 1]) ? left / 2 : 0;
  return first + (left == 1 && goes_before(elements[first]) ? 1 : 0);
}

/// The index of the first element whose key is not below `key`, or the size. `key_of` is as for the sort.
template <class Range, class Key, class KeyOf = detail::Itself>
[[nodiscard]] std::size_t lower_bound_index(const Range& sorted, const Key& key, const KeyOf& key_of = {}) {
  return partition_index(sorted,
                         [&](const auto& element) { return detail::key_less(detail::key_from(key_of, element), key); });
}

/// The index of the first element with this key, if there is one.
template <class Range, class Key, class KeyOf = detail::Itself>
[[nodiscard]] std::optional<std::size_t> find_sorted(const Range& sorted, const Key& key, const KeyOf& key_of = {}) {
  const std::size_t index = lower_bound_index(sorted, key, key_of);
  const bool found =
      index < std::size(sorted) && !detail::key_less(key, detail::key_from(key_of, std::data(sorted)[index]));
  return found ? std::optional(index) : std::nullopt;
}

}  // namespace throng
