#pragma once

#include <throng/ecs/world.hpp>

#include <string_view>

namespace throng::test {

/// Five entities that have all the game's kinds of data between them.
void spawn_one_of_each(World& world);

/// Aborts if any bytes can do harm behind the encryption. Returns how many entities the client that met them has.
///
/// After a first byte of 0 or 1, which is a `NetMode`, they are changes to the packets of a short game. After any
/// other, they are payloads, each behind its size, that go straight to all the decoders.
std::size_t fuzz_net(std::string_view bytes);

}  // namespace throng::test
