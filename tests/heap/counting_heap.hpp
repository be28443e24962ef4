// A program that links counting_heap.cpp has every operator new counted.
#pragma once

#include <cstddef>

namespace throng::test {

struct HeapUse {
  std::size_t allocations;

  /// What was asked for, whether or not it was ever touched.
  std::size_t live_bytes;
  std::size_t peak_bytes;
};

[[nodiscard]] HeapUse heap_use();

}  // namespace throng::test
