// Software prefetching for the loops whose data another thread has touched.
//
// The stages of a step divide the bodies between the threads in different ways, so a loop often meets cache lines that
// another core holds. To fetch one can take a quarter of a microsecond, and before a write the other copy has to be
// invalidated, which no hardware prefetcher does. Prefetching lets those waits overlap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace throng::detail::physics {

enum class Intent : std::uint8_t { read, write };

/// How many items ahead a loop prefetches. A CPU drops prefetches that come in a long burst, so a loop issues a few
/// for each item.
inline constexpr std::size_t prefetch_distance = 8;

/// Starts to load an object.
template <Intent Purpose, class T>
[[gnu::always_inline]] inline void prefetch(const T& object) {
  constexpr std::size_t line_size = 64;
  for (std::size_t offset = 0; offset < sizeof(T); offset += line_size)
    __builtin_prefetch(reinterpret_cast<const std::byte*>(&object) + offset, static_cast<int>(Purpose));
}

/// Returns the element that a loop at `index` is to prefetch.
template <class Container>
[[gnu::always_inline]] inline const auto& ahead_of(std::size_t index, const Container& values) {
  return values[std::min(index + prefetch_distance, values.size() - 1)];
}

}  // namespace throng::detail::physics
