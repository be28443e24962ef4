#pragma once

#include "samples/arena/components.hpp"
#include "samples/sample.hpp"

namespace samples::arena {

/// Spawns the enemies and the stand-ins.
void start_arena(throng::World& world);

[[nodiscard]] throng::Schedule arena_frame();

/// What a player at this place does if nobody plays it.
[[nodiscard]] Gamepad play_by_itself(throng::Vec3 position, std::uint64_t key, std::uint64_t tick, const Rules& rules,
                                     const Enemies& enemies);

void apply(const Gamepad& gamepad, throng::Vec3 position, Controls& controls);

}  // namespace samples::arena
