// Exit statuses, and the printing of results and messages. Results go to standard output, and messages to standard
// error.
#pragma once

#include <throng/core/error.hpp>

#include <string>

namespace app {

inline constexpr int exit_bad_input = 1;
inline constexpr int exit_failed_check = 1;
inline constexpr int exit_wrong_usage = 2;

/// Prints one line on standard error, after the program's name.
void warn(const std::string& message);

/// Prints an error message, and returns `status`. It allocates no memory.
int fail(int status, const char* message);

/// Prints a result, and returns `status`, or `exit_bad_input` if it could not be written.
int print(const std::string& text, int status = 0);

/// For two steps of which the second runs even if the first has failed. Returns the later failure, if there is one, and
/// prints any other.
[[nodiscard]] throng::Result<void> both(const throng::Result<void>& first, const throng::Result<void>& second);

/// Reports the error if there is one. Otherwise it flushes `std::cout` and returns `status`.
int finish(const throng::Result<void>& done, int status = 0);

}  // namespace app
