#pragma once

#include "samples/boids/components.hpp"

namespace samples::boids {

[[nodiscard]] throng::Schedule flock_frame();

}  // namespace samples::boids
