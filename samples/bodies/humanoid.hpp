// The skeleton of the playground's ragdolls.
#pragma once

#include <throng/physics/ragdoll.hpp>

namespace samples::bodies {

/// Returns eleven bones in a T-pose, 1.8 m tall. The figure stands on the origin and faces +z.
[[nodiscard]] throng::RagdollDefinition humanoid();

}  // namespace samples::bodies
