// Writes to standard output and standard error.
#include "cli/console.hpp"

#include <cstdio>
#include <iostream>

namespace app {

void warn(const std::string& message) { std::fprintf(stderr, "throng: %s\n", message.c_str()); }

int fail(int status, const char* message) {
  std::fprintf(stderr, "throng: %s\n", message);
  return status;
}

int print(const std::string& text, int status) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    return fail(exit_bad_input, "cannot write to standard output");
  return status;
}

throng::Result<void> both(const throng::Result<void>& first, const throng::Result<void>& second) {
  if (!first && !second) warn(first.error().message);
  return second ? first : second;
}

int finish(const throng::Result<void>& done, int status) {
  if (!done) return fail(exit_bad_input, done.error().message.c_str());
  return std::cout.flush() ? status : fail(exit_bad_input, "cannot write to standard output");
}

}  // namespace app
