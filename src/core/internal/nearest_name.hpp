// "Did you mean" suggestions for error messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace throng::detail {

/// Returns the end of a message about an unknown name: `; the nearest is "x"`, or nothing if no name is a near miss. A
/// near miss needs at most one edit for every three letters, or one in a shorter name that it does not wholly replace.
/// The comparison ignores letter case, and tolerates a missing prefix such as `game.`.
[[nodiscard]] std::string nearest_name_hint(std::string_view unknown, const std::vector<std::string_view>& names);

/// As `nearest_name_hint`, but lists the names if none is near. It is for small, fixed sets, such as a struct's fields.
[[nodiscard]] std::string nearest_or_valid_names_hint(std::string_view unknown,
                                                      const std::vector<std::string_view>& names);

}  // namespace throng::detail
