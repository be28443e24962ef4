// Rolling resistance: the torque that slows a round body as it rolls.
#pragma once

#include "physics/broad_phase/proxy.hpp"

namespace throng::detail::physics {

/// Returns the greatest torque against rolling for each newton of normal force between two colliders, in metres.
inline float rolling_limit_of(const Proxy& a, const Proxy& b) {
  const auto limit_of = [](const Proxy& proxy) { return proxy.has_round_piece ? proxy.min_extent : 0; };
  return std::max(a.rolling_resistance, b.rolling_resistance) * std::max(limit_of(a), limit_of(b));
}

}  // namespace throng::detail::physics
