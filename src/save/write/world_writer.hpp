// Writes a whole world as a save.
//
// The world writer walks the archetypes, resources, systems and events in an order that is the same in every run. It
// hands their values to the value writer, which packs them, and that hands bytes to the block writer. The directory is
// built up along the way and written last, so the file is streamed and never held in memory.
#pragma once

#include <throng/save/save.hpp>

#include "save/write/block_writer.hpp"

#include <cstdint>

namespace throng::detail::save {

/// Whose locals, cursors and last runs a save holds.
enum class SavedSystems : std::uint8_t { all, simulation };

/// Streams the file to `sink`. It may fail after part of the file has been written.
[[nodiscard]] Result<SaveReport> write_world(const World& world, const SaveOptions& options, SavedSystems systems,
                                             ByteSink sink);

}  // namespace throng::detail::save
