#pragma once

#include <hwy/contrib/sort/vqsort.h>

#include <span>

namespace throng::detail {

/// Highway's vectorised quicksort, ascending, on this thread.
template <class Integer>
void vqsort(std::span<Integer> values) {
  thread_local const hwy::Sorter sorter;
  sorter(values.data(), values.size(), hwy::SortAscending());
}

}  // namespace throng::detail
