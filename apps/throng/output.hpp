#pragma once

#include "run.hpp"

#include <string>

namespace app {

[[nodiscard]] std::string as_text(const RunReport& report);

/// One object on one line. Scripts rely on its keys: add to them, but never rename or remove one.
[[nodiscard]] std::string as_json(const RunReport& report);

}  // namespace app
