// While a job holds a container, its owner may not write to it, move it or destroy it, and may read it only if no job
// writes. Every member function checks that; a non-const one counts as writing. A span, reference or iterator that was
// taken earlier is not checked again.
#pragma once

#include <throng/core/memory.hpp>

#include <memory_resource>
#include <string_view>

namespace throng {

/// For every container's constructor.
struct ContainerOptions {
  /// Shown in messages. It is copied.
  std::string_view name = {};

  /// Where the elements live. It must outlive the container, and jobs that grow the container call it from their
  /// threads. A move takes it along; a copy uses `persistent_memory()`.
  std::pmr::memory_resource* memory = persistent_memory();
};

}  // namespace throng
