#pragma once

#include <throng/jobs/detail/buffer.hpp>

#include <cstddef>
#include <cstdint>

namespace throng::detail::render {

/// Packing reads and writes in bursts, between which the CPU's own prefetching stops. The place may lie outside the
/// array.
inline void prefetch_beyond(const void* place, std::size_t bytes) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(place) + bytes;
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace throng::detail::render
