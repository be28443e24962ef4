#pragma once

#include <tl/expected.hpp>

#include <string>
#include <utility>

namespace throng {

/// Why data from outside the program was refused. The message names the place and the cause.
struct Error {
  /// For people to read. Its wording may change.
  std::string message;
};

/// A value, or the reason why there is none.
template <class T>
using Result = tl::expected<T, Error>;

/// Converts to a failed `Result` of any type.
[[nodiscard]] inline tl::unexpected<Error> failure(std::string message) {
  return tl::unexpected<Error>(Error{std::move(message)});
}

}  // namespace throng
