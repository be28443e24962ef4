// Every sort here is stable and uses all threads, so its result is that of std::stable_sort.
// It needs spare room: at most as much as the elements take, and with keys up to 32 bytes more for each.
// The container keeps that for the next sort.
#pragma once

#include <throng/jobs/access.hpp>
#include <throng/jobs/detail/sort.hpp>
#include <throng/jobs/scheduler.hpp>

#include <span>
#include <utility>

namespace throng {

namespace detail {

/// Schedules `sort(scheduler, values, order, memory)`.
template <class Container, class Order, class Sort>
JobHandle schedule_sort_job(Scheduler& scheduler, const JobOptions& options, Container& container, Order order,
                            Sort sort) {
  require_no_captures<Order>();
  const auto job = [&scheduler, &container, sort, order = unwrap(std::move(order))](auto& view) {
    FrameMemory& spare = ContainerAccess::staging(container);
    sort(scheduler, std::span(view.data(), view.size()), order, &spare);
    spare.reset();
  };
  return scheduler.schedule(options, unchecked(job), writes(container));
}

}  // namespace detail

/// Schedules a job that sorts an `Array`, `List` or `CheckedSpan` by `key_of(element)`, from low to high.
/// `key_of` captures nothing, or points to a member. Keys that are numbers are fastest; NaNs go last.
template <detail::WritableContainer Container, class KeyOf>
JobHandle schedule_sort_by_key(Scheduler& scheduler, const JobOptions& options, Container& container, KeyOf key_of) {
  return detail::schedule_sort_job(scheduler, options, container, std::move(key_of),
                                   [](auto&&... arguments) { detail::sort_by_key(arguments...); });
}

/// The same, with each element as its own key.
template <detail::WritableContainer Container>
JobHandle schedule_sort(Scheduler& scheduler, const JobOptions& options, Container& container) {
  return schedule_sort_by_key(scheduler, options, container, detail::Itself{});
}

/// The same, in the order of `less(a, b)`, which captures nothing.
template <detail::WritableContainer Container, class Less>
JobHandle schedule_sort(Scheduler& scheduler, const JobOptions& options, Container& container, Less less) {
  return detail::schedule_sort_job(scheduler, options, container, std::move(less),
                                   [](auto&&... arguments) { detail::sort_by_comparison(arguments...); });
}

}  // namespace throng
