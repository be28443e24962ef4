// `<throng/net/components.hpp>` provides this tag. It is defined below the network so that the physics can see it too.
#pragma once

#include <throng/ecs/describe.hpp>

namespace throng {

/// A tag that a client adds to the replicated entities that it does not predict. Whatever its systems do to their
/// replicated components is undone after each tick, so systems can skip them with `Without<Interpolated>`.
struct Interpolated {};

THRONG_DESCRIBE(Interpolated, "throng.Interpolated");

}  // namespace throng
