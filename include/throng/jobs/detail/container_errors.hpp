// The misuse that containers report, out of line. `container` is null for a view inside a job.
#pragma once

#include <cstddef>
#include <string_view>

namespace throng::detail {

class AccessGuard;

[[noreturn]] void report_bad_index(const AccessGuard* container, std::size_t index, std::size_t size);
[[noreturn]] void report_empty(const AccessGuard* container, const char* action);
[[noreturn]] void report_missing_key(const AccessGuard* container);
[[noreturn]] void report_too_many_entries(std::size_t most);
[[noreturn]] void report_short_container(std::string_view job, std::size_t count, const AccessGuard& container,
                                         std::size_t size);

/// `count * element_size`. A product that no machine could hold is misuse.
[[nodiscard]] std::size_t allocation_size(std::size_t count, std::size_t element_size);

inline std::size_t checked_index(std::size_t index, std::size_t size, const AccessGuard* container) {
  if (index >= size) [[unlikely]]
    report_bad_index(container, index, size);
  return index;
}

}  // namespace throng::detail
