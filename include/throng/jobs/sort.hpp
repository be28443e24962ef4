// Every sort here is stable and uses all threads, so its result is that of std::stable_sort.
// It needs spare room: as much as the elements take, and with keys up to 32 bytes more for each.
// The container keeps that for the next sort.
#pragma once

#include <throng/jobs/access.hpp>
#include <throng/jobs/detail/sort.hpp>
#include <throng/jobs/scheduler.hpp>

#include <span>
#include <utility>

namespace throng {

namespace detail {

template <class Container, class Sort>
JobHandle schedule_sort_job(Scheduler& scheduler, const JobOptions& options, Container& container, Sort sort) {
  const auto job = [&scheduler, &container, sort = std::move(sort)](auto& view) {
    FrameMemory& spare = ContainerAccess::staging(container);
    sort(scheduler, std::span(view.data(), view.size()), &spare);
    spare.reset();
  };
  return scheduler.schedule(options, unchecked(job), writes(container));
}

}  // namespace detail

/// Schedules a job that sorts an `Array`, `List` or `CheckedSpan` by `key_of(element)`, from low to high.
/// `key_of` captures nothing, or points to a member. Keys that are numbers are fastest; NaNs go last.
template <detail::WritableContainer Container, class KeyOf>
JobHandle schedule_sort_by_key(Scheduler& scheduler, const JobOptions& options, Container& container, KeyOf key_of) {
  detail::require_no_captures<KeyOf>();
  return detail::schedule_sort_job(scheduler, options, container,
                                   [key = detail::unwrap(std::move(key_of))](Scheduler& on, auto values, auto* memory) {
                                     detail::sort_by_key(on, values, key, memory);
                                   });
}

/// The same, with each element as its own key.
template <detail::WritableContainer Container>
JobHandle schedule_sort(Scheduler& scheduler, const JobOptions& options, Container& container) {
  return schedule_sort_by_key(scheduler, options, container, detail::Itself{});
}

/// The same, in the order of `less(a, b)`, which captures nothing.
template <detail::WritableContainer Container, class Less>
JobHandle schedule_sort(Scheduler& scheduler, const JobOptions& options, Container& container, Less less) {
  detail::require_no_captures<Less>();
  return detail::schedule_sort_job(scheduler, options, container,
                                   [order = detail::unwrap(std::move(less))](Scheduler& on, auto values, auto* memory) {
                                     detail::sort_by_comparison(on, values, order, memory);
                                   });
}

}  // namespace throng
