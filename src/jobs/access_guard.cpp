#include <throng/jobs/detail/access_guard.hpp>
#include <throng/jobs/detail/buffer.hpp>

#include "core/misuse.hpp"
#include "jobs/hold_list.hpp"

#include <cstddef>
#include <limits>
#include <string>

namespace throng::detail {

std::string AccessGuard::description() const {
  return name_.empty() ? fmt::format("an unnamed {}", kind_) : fmt::format("{} \"{}\"", kind_, name_);
}

void AccessGuard::report_held(const char* action, bool only_reading) const {
  std::string holder = "a job";
  bool holder_writes = true;
  {
    const HoldList holds(*this);
    holder_writes = only_reading || holds.first_reader() == nullptr;
    if (const Hold* hold = holder_writes ? holds.writer() : holds.first_reader()) {
      holder = fmt::format("job \"{}\"", hold->job->name);
    }
  }
  misuse("cannot {} {} while {} holds it for {}. Call complete() on that job's handle first{}.", action, description(),
         holder, holder_writes ? "writing" : "reading",
         holder_writes ? "" : ", or, if you only read, go through a const reference");
}

void report_bad_index(const AccessGuard& container, std::size_t index, std::size_t size) {
  misuse("index {} is past the end of {}, which has {} elements. Check it against size().", index,
         container.description(), size);
}

std::size_t allocation_size(std::size_t count, std::size_t element_size) {
  constexpr auto largest = static_cast<std::size_t>(std::numeric_limits<std::ptrdiff_t>::max());
  if (count > largest / element_size) {
    misuse("{} elements of {} bytes cannot fit in memory. Was the size computed from a negative number?", count,
           element_size);
  }
  return count * element_size;
}

}  // namespace throng::detail
