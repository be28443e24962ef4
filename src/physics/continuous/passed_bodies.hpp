// A pusher may pass right through the body that it crushes. Their contact would then keep that body on the far side,
// and hold open any joint that is *threaded* through the pusher to a body on the near side. So the crush lasts for as
// long as the body lies close behind the pusher, and two bodies with a threaded joint share it. Its direction brings
// them back through the pusher.
#pragma once

#include "physics/broad_phase/broad_phase.hpp"
#include "physics/crush.hpp"

#include <span>
#include <vector>

namespace throng::detail::physics {

/// Returns the sorted crushes of the awake bodies that a pusher has passed, or whose joints are threaded through it.
/// `crushes` holds those of the last step.
[[nodiscard]] std::vector<Crush> find_passed_bodies(const CollisionContext& context, std::span<const Crush> crushes);

}  // namespace throng::detail::physics
