#pragma once

#include <throng/core/detail/spin_lock.hpp>

#include "jobs/task.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

namespace throng::detail {

/// One thread's work. The owner takes the newest item, which is warm in its cache; thieves take the oldest.
///
/// An uncontended lock costs what the fence in a lock-free deque does. In return any thread may push,
/// and a thief may take many items at once or pick one by its task.
class alignas(cache_line) WorkQueue {
 public:
  /// A hint that costs no lock.
  [[nodiscard]] bool looks_empty() const { return size_.load(std::memory_order_relaxed) == 0; }

  void push(std::span<const WorkItem> items) {
    const std::scoped_lock locked(lock_);
    for (const WorkItem& item : items) append(item);
  }

  /// An item pushed this way is the oldest until it is taken, so `take_oldest_of` can always find it.
  bool push_if_empty(const WorkItem& item) {
    const std::scoped_lock locked(lock_);
    if (!looks_empty()) return false;
    append(item);
    return true;
  }

  /// Returns an item without a task if there is none.
  WorkItem take_newest() {
    const std::scoped_lock locked(lock_);
    if (looks_empty()) return {};
    set_size(size() - 1);
    return at(size());
  }

  /// Takes the oldest item, but only if it belongs to `task`.
  WorkItem take_oldest_of(const Task* task) {
    const std::scoped_lock locked(lock_);
    return !looks_empty() && at(0).task == task ? remove_oldest() : WorkItem{};
  }

  /// Moves up to half of the items, oldest first, into `loot`. Returns how many.
  std::size_t steal(std::span<WorkItem> loot) {
    const std::scoped_lock locked(lock_);
    const std::size_t count = std::min(loot.size(), (size() + 1) / 2);
    for (WorkItem& item : loot.first(count)) item = remove_oldest();
    return count;
  }

  /// Whether there is an item to take: any, or with `only` set, one of that task.
  bool offers(const Task* only) {
    const std::scoped_lock locked(lock_);
    return !looks_empty() && (only == nullptr || at(0).task == only);
  }

 private:
  [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_relaxed); }
  void set_size(std::size_t size) { size_.store(size, std::memory_order_relaxed); }
  WorkItem& at(std::size_t age) { return ring_[(oldest_ + age) & (capacity_ - 1)]; }

  void append(const WorkItem& item) {
    if (size() == capacity_) [[unlikely]] grow();
    at(size()) = item;
    set_size(size() + 1);
  }

  WorkItem remove_oldest() {
    const WorkItem item = at(0);
    ++oldest_;
    set_size(size() - 1);
    return item;
  }

  void grow() {
    std::vector<WorkItem> larger(2 * capacity_);
    for (std::size_t age = 0; age < capacity_; ++age) larger[age] = at(age);
    ring_.swap(larger);
    capacity_ *= 2;
    oldest_ = 0;
  }

  SpinLock lock_;
  std::atomic<std::size_t> size_{0};
  std::size_t oldest_ = 0;
  std::size_t capacity_ = 256;  // a power of two
  std::vector<WorkItem> ring_ = std::vector<WorkItem>(capacity_);
};

}  // namespace throng::detail
