// Ragdolls in scene files.
#pragma once

#include <throng/scene/bakers.hpp>

namespace throng::detail::physics {

/// Adds the baker that replaces a `RagdollDefinition` with a `Ragdoll`, and with a child entity for each of its parts.
void add_ragdoll_baker(Bakers& bakers);

}  // namespace throng::detail::physics
