#pragma once

#include <throng/core/math.hpp>

namespace throng::detail::physics {

/// A constraint that acts as a damped spring, after Erin Catto's soft step. Each solve changes its impulse by
///
///     -share * mass * (velocity + rate * error) - (1 - share) * impulse
struct Softness {
  float rate = 0;
  float share = 1;

  [[nodiscard]] static Softness of(float hertz, float damping_ratio, float substep) {
    const float omega = 2 * pi * hertz;
    const float damping = 2 * damping_ratio + substep * omega;
    const float stiffness = substep * omega * damping;
    return {omega / damping, stiffness / (1 + stiffness)};
  }
};

/// A substep pushes with the springs, moves the bodies, and then relaxes: it takes out the speed that the push left.
enum class Pass : unsigned char { push, relax };

}  // namespace throng::detail::physics
