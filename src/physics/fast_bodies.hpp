#pragma once

#include "physics/collision.hpp"

namespace throng::detail::physics {

/// Takes a body that has moved fast back to where its way first met something static. The proxy is where it started.
void stop_at_walls(const Surroundings& world, const Proxy& proxy, Arrival& arrival, Spare& spare);

}  // namespace throng::detail::physics
