#pragma once

#include "physics/collision.hpp"

namespace throng::detail::physics {

/// Takes a body that has moved fast back to where its way first met something static. The proxy is where it started.
/// `swing` is how far its turning alone may have moved a point of it.
void stop_at_walls(const Surroundings& world, const Proxy& proxy, float swing, Arrival& arrival, Spare& spare);

}  // namespace throng::detail::physics
