#pragma once

#include <atomic>
#include <cstdint>

namespace throng::detail {

struct QueryState;

/// Counts what would be broken by a structural change: queries that iterate, systems that run, another change.
/// It never makes anyone wait. It is there to report misuse.
class StructureLock {
 public:
  void begin_iteration(const QueryState& query) {
    if (holders_.fetch_add(1, std::memory_order_relaxed) == 0) outermost_.store(&query, std::memory_order_relaxed);
  }
  void end_iteration() { holders_.fetch_sub(1, std::memory_order_relaxed); }

  void begin_parallel_loop() { parallel_loops_.fetch_add(1, std::memory_order_relaxed); }
  void end_parallel_loop() { parallel_loops_.fetch_sub(1, std::memory_order_relaxed); }

  void begin_systems() { holders_.fetch_add(systems, std::memory_order_relaxed); }
  void end_systems() { holders_.fetch_sub(systems, std::memory_order_relaxed); }

  /// Components' destructors and observers run during a change. Nothing else holds the lock then, so plain stores will
  /// do.
  void begin_change(const char* action) {
    check_free(action);
    holders_.store(change, std::memory_order_relaxed);
  }
  void end_change() { holders_.store(0, std::memory_order_relaxed); }

  // `action` completes the sentence "cannot ...".
  void check_free(const char* action) const {
    if (holders_.load(std::memory_order_relaxed) != 0) [[unlikely]]
      report(action);
  }
  void check_no_systems(const char* action) const {
    if (holders_.load(std::memory_order_relaxed) >= systems) report(action);
  }

  /// For changes that disturb no row, and so may be made inside a serial loop.
  void check_alone(const char* action) const {
    if (holders_.load(std::memory_order_relaxed) >= change || parallel_loops_.load(std::memory_order_relaxed) != 0)
      report(action);
  }

 private:
  static constexpr std::uint32_t change = 1U << 23U;
  static constexpr std::uint32_t systems = 1U << 24U;

  [[noreturn, gnu::noinline]] void report(const char* action) const;

  std::atomic<std::uint32_t> holders_{0};
  std::atomic<std::uint32_t> parallel_loops_{0};
  std::atomic<const QueryState*> outermost_{nullptr};
};

}  // namespace throng::detail
