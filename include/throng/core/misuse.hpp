#pragma once

#include <string_view>

namespace throng {

/// Receives a mistake in the calling program, such as a race or a dead entity, on the thread that made it.
/// The refused call cannot go on: the process aborts when the handler returns. A handler may throw instead,
/// but an exception that leaves a job, a system, a parallel loop or a destructor ends the process.
using MisuseHandler = void (*)(std::string_view message);

/// Replaces the handler for the whole process and returns the previous one.
/// A null handler stands for the default, which prints the message to standard error.
MisuseHandler set_misuse_handler(MisuseHandler handler);

/// Calls the handler, then aborts.
[[noreturn]] void report_misuse(std::string_view message);

}  // namespace throng
