#pragma once

#include <throng/jobs/detail/job_descriptor.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace throng::detail {

struct Task;

/// How a pool tells a scheduled job of its progress.
struct TaskEvents {
  /// Before the first batch. It may divide the task anew.
  void (*starting)(Task& task);

  /// On the thread that ends the last batch. It may return a task for that thread to run next.
  Task* (*finished)(Task& task);
};

/// Batches for a worker pool to run: a scheduled job, or a loop on the stack of the thread that waits for it.
struct Task {
  RunBatch run = nullptr;
  void* context = nullptr;
  std::string_view name;

  /// Null for a loop.
  const TaskEvents* events = nullptr;

  std::size_t count = 0;
  std::size_t batch_size = 1;
  std::size_t batches = 0;
  bool batches_may_merge = false;
  std::atomic<std::size_t> unfinished_batches{0};

  /// Divides the indices into batches. A `size` of 0 is chosen from the count. Any size is rounded up to `multiple`.
  void divide(std::size_t index_count, std::size_t size, std::size_t multiple = 1);

  /// The batches from `first` up to `end`, as one.
  [[nodiscard]] Batch batch(std::size_t first, std::size_t end) const {
    return {first, {first * batch_size, end == batches ? count : end * batch_size}};
  }
};

/// The batches of a task from `begin` up to `end`.
struct WorkItem {
  Task* task;
  std::size_t begin;
  std::size_t end;

  static WorkItem all_of(Task& task) { return {&task, 0, task.batches}; }

  /// The thread that starts a task keeps its first batch, so no part that is shared begins there.
  [[nodiscard]] bool is_whole_task() const { return begin == 0; }
};

}  // namespace throng::detail
