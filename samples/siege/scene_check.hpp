#pragma once

#include <throng/ecs.hpp>

namespace samples::siege {

/// Why the systems could not run on what a scene brought, or null.
[[nodiscard]] const char* flaw_in(const throng::World& world);

}  // namespace samples::siege
