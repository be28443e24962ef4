#pragma once

#include <atomic>
#include <cstddef>

namespace throng::detail {

inline constexpr std::size_t cache_line = 64;

/// Tells the CPU that this thread is waiting in a loop.
void spin_pause();

/// A lock for sections of a few dozen instructions. Unlocking is a plain store.
class SpinLock {
 public:
  void lock() {
    if (locked_.exchange(true, std::memory_order_acquire)) [[unlikely]]
      lock_contended();
  }
  void unlock() { locked_.store(false, std::memory_order_release); }

 private:
  void lock_contended();

  std::atomic<bool> locked_{false};
};

}  // namespace throng::detail
