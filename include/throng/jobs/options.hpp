#pragma once

#include <throng/core/trace.hpp>
#include <throng/jobs/handle.hpp>

#include <cstddef>
#include <string_view>

namespace throng {

inline constexpr std::size_t max_threads = 1024;

struct SchedulerOptions {
  /// The threads that run jobs, counting the caller, which works while it waits.
  /// 0 means one for each CPU that this process may use. At most `max_threads`.
  std::size_t threads = 0;

  /// Receives a zone for every job. It must outlive the scheduler.
  Tracer* tracer = nullptr;
};

struct JobOptions {
  /// Shown in messages and traces. It is copied.
  std::string_view name = "unnamed";
  Dependencies after = {};
};

struct ParallelOptions {
  std::string_view name = "unnamed";

  /// The job covers the indices from 0 up to this.
  std::size_t count = 0;

  /// How many consecutive indices one thread takes at a time. 0 picks a size from `count` alone.
  std::size_t batch = 0;
  Dependencies after = {};
};

/// As `ParallelOptions`, for a loop that runs at once.
struct LoopOptions {
  std::string_view name = "unnamed";
  std::size_t count = 0;
  std::size_t batch = 0;
};

/// The indices from `begin` up to, but not including, `end`.
struct IndexRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] constexpr std::size_t size() const { return end - begin; }
};

}  // namespace throng
