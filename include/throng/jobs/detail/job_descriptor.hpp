// What the scheduling templates hand to the type-erased scheduler.
#pragma once

#include <throng/jobs/options.hpp>

#include <cstddef>
#include <limits>
#include <span>
#include <string_view>

namespace throng::detail {

class AccessGuard;

/// One batch of a parallel job. Its bounds never depend on the number of threads.
struct Batch {
  std::size_t index;
  IndexRange range;
};

using RunBatch = void (*)(void* context, Batch batch);

/// A job's request to hold a container. Arguments that are plain values have no guard.
struct Claim {
  const AccessGuard* guard = nullptr;
  bool writes = false;

  /// The most indices that the container can serve.
  std::size_t count_limit = std::numeric_limits<std::size_t>::max();
};

/// How to handle a job's payload: its callable and its arguments.
struct PayloadType {
  std::size_t size;
  std::size_t alignment;
  void (*move_construct)(void* to, void* from);
  RunBatch run;
  void (*destroy)(void* payload);
};

struct JobDescriptor {
  std::string_view name;
  std::size_t count = 1;
  std::size_t batch = 1;
  std::span<const JobHandle> after = {};
  std::span<const Claim> claims = {};
  const PayloadType* payload_type = nullptr;
  void* payload = nullptr;
};

}  // namespace throng::detail
