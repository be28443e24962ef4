#pragma once

#include <cstdint>
#include <utility>

namespace throng::detail {

/// The batch that a thread is running. Scopes nest when a job waits, or runs a loop of its own.
class JobScope {
 public:
  JobScope() : outer_(std::exchange(innermost, this)) {}
  ~JobScope() { innermost = outer_; }
  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;

  /// Null outside any job.
  [[nodiscard]] static JobScope* current() { return innermost; }

  /// Marks the jobs scheduled from this batch, which are the only ones that it may wait for. 0 until there is one.
  std::uint64_t family = 0;

 private:
  static inline constinit thread_local JobScope* innermost = nullptr;

  JobScope* outer_;
};

}  // namespace throng::detail
