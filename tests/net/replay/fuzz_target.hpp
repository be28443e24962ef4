// The fuzz target for replay files. Both libFuzzer and the unit tests run it.
#pragma once

#include <throng/net/protocol.hpp>

#include <cstdint>
#include <string_view>

namespace throng::test {

/// The strategy game, with so few hashes that a changed input or order is played on for a while.
[[nodiscard]] Protocol fuzzed_replay_protocol();

/// Repairs the checksums of arbitrary bytes, and then opens, plays and seeks in them as a replay of the strategy game.
/// Returns the number of steps that succeeded.
std::uint64_t fuzz_replay(std::string_view bytes);

}  // namespace throng::test
