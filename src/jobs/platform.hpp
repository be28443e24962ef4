// What the scheduler needs from the operating system beyond the standard library.
#pragma once

#include <cstddef>

namespace throng::detail {

/// The CPUs that the calling thread may run on; at least 1.
[[nodiscard]] std::size_t usable_cpus();

/// For debuggers and profilers. At most 15 characters.
void name_this_thread(const char* name);

/// Lets every ordinary thread take the CPU from this one at once. Only Linux and Windows are asked.
void give_this_thread_only_idle_time();

}  // namespace throng::detail
