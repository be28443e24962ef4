#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace throng {

namespace detail {
struct Job;
class JobGraph;
}  // namespace detail

/// Names a scheduled job. Copy it freely, but do not use it after its scheduler is destroyed.
/// The default handle names no job and is always complete.
class JobHandle {
 public:
  constexpr JobHandle() = default;

  /// Works on jobs until this one has finished. It and all that it depends on then give their containers back to
  /// their owners. Completing twice is harmless. A job may complete only those that it scheduled,
  /// and those for which `is_complete` has returned true.
  void complete() const;

  /// Whether the job has finished. Its containers stay held until `complete`, so that a mistake does not depend on
  /// timing. A scheduler of one thread has no workers, so there this call first runs the jobs that are ready.
  [[nodiscard]] bool is_complete() const;

 private:
  friend class detail::JobGraph;
  constexpr JobHandle(detail::Job* job, std::uint64_t sequence) : job_(job), sequence_(sequence) {}

  detail::Job* job_ = nullptr;
  std::uint64_t sequence_ = 0;
};

/// The jobs that must finish before another starts: `{a, b}`, or a vector or span of handles, which is not copied.
class Dependencies {
 public:
  constexpr Dependencies() = default;

  /// Up to six handles, which it copies.
  template <std::same_as<JobHandle>... More>
  constexpr Dependencies(JobHandle first, More... more) : listed_{first, more...}, listed_count_(1 + sizeof...(more)) {
    static_assert(sizeof...(more) < most_listed, "list at most 6 dependencies in braces; pass more as a span");
  }

  /// Any number of handles, which must outlive it.
  template <class Range>
    requires std::is_convertible_v<const Range&, std::span<const JobHandle>>
  constexpr Dependencies(const Range& handles) : viewed_(handles) {}

  /// All of them.
  [[nodiscard]] constexpr std::span<const JobHandle> handles() const {
    return listed_count_ != 0 ? std::span(listed_.data(), listed_count_) : viewed_;
  }

 private:
  static constexpr std::size_t most_listed = 6;

  std::array<JobHandle, most_listed> listed_{};
  std::size_t listed_count_ = 0;
  std::span<const JobHandle> viewed_;
};

}  // namespace throng
