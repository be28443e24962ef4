#pragma once

#include <memory_resource>

namespace throng {

/// Memory for the running job, or for the running batch of a parallel one, or for a system. Allocating moves a pointer,
/// and all of it is taken back when that ends. Using it from anywhere else is misuse.
[[nodiscard]] std::pmr::memory_resource* scratch_memory();

}  // namespace throng
