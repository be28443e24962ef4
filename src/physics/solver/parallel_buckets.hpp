// A stable counting sort with no serial pass over the items.
#pragma once

#include <throng/jobs/scheduler.hpp>

#include "core/internal/assert.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace throng::detail::physics {

/// Sorts the indices below some count into buckets. Each batch of indices is sorted by itself, and the reader of a
/// bucket joins its pieces, so different buckets can be read in parallel too.
class ParallelBuckets {
 public:
  /// Puts each index into bucket `bucket_of(index)`, which is called once for each, in parallel.
  template <class BucketOf>
  void fill(Scheduler& scheduler, std::string_view name, std::size_t count, std::size_t bucket_count,
            const BucketOf& bucket_of) {
    const std::size_t batch_size = std::max(min_batch_size, (count + max_batches - 1) / max_batches);
    batch_count_ = (count + batch_size - 1) / batch_size;
    if (batches_.size() < batch_count_) batches_.resize(batch_count_);
    scheduler.run_parallel({.name = name, .count = batch_count_, .batch = 1}, [&](IndexRange range) {
      Batch& batch = batches_[range.begin];
      const std::size_t first = range.begin * batch_size;
      batch.buckets.resize(std::min(batch_size, count - first));
      for (std::size_t i = 0; i < batch.buckets.size(); ++i) batch.buckets[i] = bucket_of(first + i);
      batch.sort(static_cast<std::uint32_t>(first), bucket_count);
    });
  }

  [[nodiscard]] std::uint32_t size_of(std::size_t bucket) const {
    std::size_t size = 0;
    for (const Batch& batch : used_batches()) size += batch.piece(bucket).size();
    return static_cast<std::uint32_t>(size);
  }

  /// Replaces `indices` with those in a bucket, in increasing order.
  void copy(std::size_t bucket, std::vector<std::uint32_t>& indices) const {
    indices.clear();
    for (const Batch& batch : used_batches()) {
      const std::span<const std::uint32_t> piece = batch.piece(bucket);
      indices.insert(indices.end(), piece.begin(), piece.end());
    }
  }

 private:
  static constexpr std::size_t min_batch_size = 512;
  static constexpr std::size_t max_batches = 64;

  struct alignas(64) Batch {
    /// The bucket of each index, the sorted indices, and the end of each bucket among them.
    std::vector<std::uint32_t> buckets;
    std::vector<std::uint32_t> indices;
    std::vector<std::uint32_t> ends;

    void sort(std::uint32_t first_index, std::size_t bucket_count) {
      ends.assign(bucket_count, 0);
      for (const std::uint32_t bucket : buckets) {
        THRONG_ASSERT(bucket < bucket_count);
        ++ends[bucket];
      }
      for (std::uint32_t start = 0; std::uint32_t& end : ends) start += std::exchange(end, start);
      indices.resize(buckets.size());
      for (std::uint32_t index = first_index; const std::uint32_t bucket : buckets) indices[ends[bucket]++] = index++;
    }

    [[nodiscard]] std::span<const std::uint32_t> piece(std::size_t bucket) const {
      const std::uint32_t start = bucket > 0 ? ends[bucket - 1] : 0;
      return std::span(indices).subspan(start, ends[bucket] - start);
    }
  };

  [[nodiscard]] std::span<const Batch> used_batches() const { return std::span(batches_).first(batch_count_); }

  /// This list only grows, and its first `batch_count_` batches are in use.
  std::vector<Batch> batches_;
  std::size_t batch_count_ = 0;
};

}  // namespace throng::detail::physics
