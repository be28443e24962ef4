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

inline constexpr std::size_t cache_line = 64;

/// Starts to load the `Bytes` bytes that begin at `first`.
template <Intent Purpose, std::size_t Bytes>
[[gnu::always_inline]] inline void prefetch_bytes(const void* first) {
#pragma GCC unroll 32
  for (std::size_t offset = 0; offset < Bytes; offset += cache_line)
    __builtin_prefetch(static_cast<const std::byte*>(first) + offset, static_cast<int>(Purpose));
}

/// Starts to load an object.
template <Intent Purpose, class T>
[[gnu::always_inline]] inline void prefetch(const T& object) {
  prefetch_bytes<Purpose, sizeof(T)>(&object);
}

/// Returns the element that a loop at `index` is to prefetch.
template <class Container>
[[gnu::always_inline]] inline const auto& ahead_of(std::size_t index, const Container& values) {
  return values[std::min(index + prefetch_distance, values.size() - 1)];
}

}  // namespace throng::detail::physics
