#pragma once

#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <utility>

namespace throng::detail {

/// The batch that a thread is running. Scopes nest when a job waits, or runs a loop of its own.
class JobScope {
 public:
  explicit JobScope(std::string_view name) : outer_(std::exchange(innermost, this)), name_(name) {}
  ~JobScope() {
    if (scratch_ != nullptr) [[unlikely]]
      release_scratch();
    innermost = outer_;
  }
  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;

  /// Null outside any job.
  [[nodiscard]] static JobScope* current() { return innermost; }

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::pmr::memory_resource* scratch();

  /// Marks the jobs scheduled from this batch, which are the only ones that it may wait for. 0 until there is one.
  std::uint64_t family = 0;

 private:
  class Scratch;

  void release_scratch();

  static inline constinit thread_local JobScope* innermost = nullptr;

  JobScope* outer_;
  std::string_view name_;
  Scratch* scratch_ = nullptr;
};

}  // namespace throng::detail
