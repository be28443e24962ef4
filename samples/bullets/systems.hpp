#pragma once

#include "samples/bullets/components.hpp"

namespace samples::bullets {

/// Spawns both populations in bulk, with the bullets already spread along their flights.
void start_storm(throng::World& world);

[[nodiscard]] throng::Schedule storm_frame(bool swept);

}  // namespace samples::bullets
