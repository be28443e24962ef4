// Saves that other peers load.
#pragma once

#include <throng/save/save.hpp>

namespace throng::detail::save {

/// Like `save_to_bytes`, but with the state of the simulation systems only, as ecs/internal/main_schedule.hpp defines
/// them. So a peer can load the save whatever presentation either has, and that state need not be described.
[[nodiscard]] Result<SavedBytes> save_simulation(const World& world, const SaveOptions& options);

}  // namespace throng::detail::save
