#pragma once

#include <cstdint>

namespace throng::detail {

struct WorldState;

[[nodiscard]] std::uint64_t hash_world(const WorldState& world);

}  // namespace throng::detail
