#pragma once

#include <throng/jobs/detail/buffer.hpp>
#include <throng/jobs/scheduler.hpp>

#include <algorithm>
#include <cstddef>
#include <memory_resource>
#include <span>
#include <utility>

namespace throng::detail {

/// A stable, parallel sort by comparison. Pieces are sorted alone, and then merged in rounds.
/// Every round is cut into pieces of equal length too, so that even the last merge uses all threads.
template <class T, class Less>
class MergeSort {
 public:
  MergeSort(std::span<T> values, const Less& less, std::pmr::memory_resource* memory)
      : values_(values), less_(less), spare_(memory), cuts_(memory) {}

  void run(Scheduler& scheduler) {
    const std::size_t count = values_.size();
    const LoopOptions pieces{.count = count, .batch = piece_length};
    spare_.append_moved(values_);
    T* from = spare_.data();
    T* to = values_.data();
    scheduler.run_parallel(pieces,
                           [&](IndexRange piece) { sort_piece(from + piece.begin, to + piece.begin, piece.size()); });

    cuts_.resize_for_overwrite(count / piece_length + 1);
    for (std::size_t width = piece_length; width < count; width *= 2, std::swap(from, to)) {
      // All cuts are found first, because a search reads elements that other pieces will move.
      scheduler.run_parallel({.count = count, .batch = 16 * piece_length}, [&](IndexRange range) {
        for (std::size_t at = range.begin; at < range.end; at += piece_length) {
          cuts_[at / piece_length] = find_cut(from, pair_around(at, width), at);
        }
      });
      keep_cuts_in_order(width);
      scheduler.run_parallel(pieces,
                             [&](IndexRange piece) { merge_piece(from, to, pair_around(piece.begin, width), piece); });
    }
    if (from == values_.data()) return;
    scheduler.run_parallel(
        pieces, [&](IndexRange piece) { std::move(from + piece.begin, from + piece.end, to + piece.begin); });
  }

 private:
  static constexpr std::size_t shortest_run = 8;

  /// An even number of doublings from `shortest_run`, so that a sorted piece ends up where it began.
  static constexpr std::size_t piece_length = shortest_run << 8U;

  /// Two neighbouring sorted runs.
  struct Pair {
    std::size_t begin;
    std::size_t middle;
    std::size_t end;
  };

  static Pair pair_at(std::size_t begin, std::size_t width, std::size_t count) {
    return {begin, std::min(begin + width, count), std::min(begin + 2 * width, count)};
  }

  [[nodiscard]] Pair pair_around(std::size_t place, std::size_t width) const {
    return pair_at(place - place % (2 * width), width, values_.size());
  }

  void insertion_sort(T* first, T* last) const {
    for (T* next = first + 1; next < last; ++next) {
      T value = std::move(*next);
      T* gap = next;
      for (; gap != first && less_(std::as_const(value), std::as_const(gap[-1])); --gap) *gap = std::move(gap[-1]);
      *gap = std::move(value);
    }
  }

  /// Chooses by arithmetic rather than by a branch, which on unsorted data would be mispredicted half of the time.
  void merge(T* left, T* left_end, T* right, T* right_end, T* out) const {
    while (left != left_end && right != right_end) {
      const bool right_first = less_(std::as_const(*right), std::as_const(*left));
      *out++ = std::move(*(right_first ? right : left));
      right += static_cast<std::size_t>(right_first);
      left += static_cast<std::size_t>(!right_first);
    }
    std::move(right, right_end, std::move(left, left_end, out));
  }

  void sort_piece(T* from, T* to, std::size_t count) const {
    for (std::size_t at = 0; at < count; at += shortest_run)
      insertion_sort(from + at, from + std::min(at + shortest_run, count));
    for (std::size_t width = shortest_run; width < piece_length; width *= 2, std::swap(from, to)) {
      for (std::size_t at = 0; at < count; at += 2 * width) {
        const Pair pair = pair_at(at, width, count);
        merge(from + pair.begin, from + pair.middle, from + pair.middle, from + pair.end, to + pair.begin);
      }
    }
  }

  /// Where the merge of a pair stands in its left run once it has written up to `place`.
  [[nodiscard]] std::size_t find_cut(const T* from, Pair pair, std::size_t place) const {
    const std::size_t written = place - pair.begin;
    std::size_t low = written - std::min(written, pair.end - pair.middle);
    std::size_t high = std::min(written, pair.middle - pair.begin);
    while (low < high) {
      const std::size_t taken = low + (high - low) / 2;
      if (less_(from[pair.middle + (written - taken - 1)], from[pair.begin + taken])) {
        high = taken;
      } else {
        low = taken + 1;
      }
    }
    return pair.begin + low;
  }

  /// A comparator that is no strict order, as `<` is not among NaNs, can give cuts that cross.
  /// The order is then unspecified, but no element may be lost.
  void keep_cuts_in_order(std::size_t width) {
    for (std::size_t piece = 1; piece * piece_length < values_.size(); ++piece) {
      if (piece * piece_length % (2 * width) == 0) continue;
      cuts_[piece] = std::clamp(cuts_[piece], cuts_[piece - 1], cuts_[piece - 1] + piece_length);
    }
  }

  void merge_piece(T* from, T* to, Pair pair, IndexRange piece) const {
    const std::size_t left = cuts_[piece.begin / piece_length];
    const std::size_t left_end = piece.end == pair.end ? pair.middle : cuts_[piece.end / piece_length];
    merge(from + left, from + left_end, from + pair.middle + (piece.begin - left),
          from + pair.middle + (piece.end - left_end), to + piece.begin);
  }

  std::span<T> values_;
  const Less& less_;
  Buffer<T> spare_;
  Buffer<std::size_t> cuts_;
};

}  // namespace throng::detail
