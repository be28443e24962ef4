// Rolling resistance: the torque that slows a round body as it rolls or spins.
#pragma once

#include "physics/broad_phase/proxy.hpp"

#include <algorithm>
#include <cmath>

namespace throng::detail::physics {

/// Returns the greatest torque against rolling for each newton of normal force between two colliders, in metres. It is
/// the geometric mean of their coefficients, times the radius of the round one, or of the smaller if both are round.
inline float rolling_limit_of(const Proxy& a, const Proxy& b) {
  if (a.rolling_radius == 0 && b.rolling_radius == 0) return 0;
  const auto radius_of = [](const Proxy& proxy) { return proxy.rolling_radius > 0 ? proxy.rolling_radius : huge; };
  const float coefficient = a.rolling_resistance == b.rolling_resistance
                                ? a.rolling_resistance
                                : std::sqrt(a.rolling_resistance * b.rolling_resistance);
  return coefficient * std::min(radius_of(a), radius_of(b));
}

}  // namespace throng::detail::physics
