// Buffers keep their memory from step to step, but give it back once a peak has passed.
#pragma once

#include <cstddef>
#include <vector>

namespace throng::detail::physics {

/// Whether a buffer holds far more memory than `used` elements need. The slack is wide enough that a buffer whose use
/// merely fluctuates never reallocates.
template <class T>
[[nodiscard]] bool has_excess_capacity(const std::vector<T>& buffer, std::size_t used) {
  constexpr std::size_t spare_bytes = 8192;
  return buffer.capacity() > 4 * used + spare_bytes / sizeof(T);
}

template <class T>
void release_excess_capacity(std::vector<T>& buffer) {
  if (has_excess_capacity(buffer, buffer.size())) buffer.shrink_to_fit();
}

}  // namespace throng::detail::physics
