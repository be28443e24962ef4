// Continuous collision against static colliders.
#pragma once

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/narrow_phase/scratch.hpp"

namespace throng::detail::physics {

/// Why a body is swept. Unless it is for its speed, it is swept however little it moves.
enum class SweepReason : std::uint8_t {
  fast,

  /// It is deep in a static collider, which its centre must not enter.
  sunken,

  /// Something that cannot yield presses it or has taken it along, and its contacts may not stop it.
  pushed,

  /// It is pushed, and its pusher is being let into it.
  crushed
};

/// A body that must be swept however little it moves. If it has several reasons, the last of the enumerators holds.
struct PressedBody {
  std::uint32_t body;
  SweepReason reason;
};

/// Moves a dynamic body back along its path to its first impact with a static collider. Returns the normal out of that
/// collider, or 0 if it hit none. The proxy has the pose at the start of the step.
[[nodiscard]] Vec3 clamp_to_static_colliders(const CollisionContext& context, const Proxy& proxy, SweepReason reason,
                                             BodyState& end_state, Scratch& scratch);

}  // namespace throng::detail::physics
