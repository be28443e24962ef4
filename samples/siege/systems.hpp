// The rules of the siege, with a file for each part. One schedule runs alone, on a server and on every client.
#pragma once

#include "samples/sample.hpp"
#include "samples/siege/components.hpp"

namespace samples::siege {

/// Random numbers are a function of (seed, tick, key, stream).
enum Stream : std::uint8_t { landing, spraying, shooting, strolling, shattering };

inline constexpr throng::Vec3 gravity = {0, -9.81F, 0};

/// The one entity with the terrain. It stands at the origin, so its cells are the world's metres.
using Island = throng::Query<throng::Voxels>;
using ConstIsland = throng::Query<const throng::Voxels>;

// In the order of a tick.

void add_rounds(throng::SystemGroup tick);
void add_players(throng::SystemGroup tick);
void add_bullets(throng::SystemGroup tick);
void add_horde(throng::SystemGroup tick);
void add_blasts(throng::SystemGroup tick);
void add_landing(throng::SystemGroup tick);
void add_batteries(throng::SystemGroup tick);

/// What a bot does with a player at this place.
[[nodiscard]] Gamepad play_by_itself(const Player& player, throng::Vec3 place, throng::Random stroll,
                                     const Raiders& raiders);

/// The generator for that, which changes every few seconds.
[[nodiscard]] throng::Random stroll_of(throng::Entity player, const Campaign& campaign, const throng::Time& time);

void apply(const Gamepad& gamepad, throng::Vec3 place, Controls& controls);

}  // namespace samples::siege
