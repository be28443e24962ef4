#pragma once

#include <throng/ecs/detail/type_info.hpp>

#include <string>
#include <vector>

namespace throng::detail {

/// Every type that the program describes, or uses in a world.
[[nodiscard]] std::vector<const TypeInfo*> registered_types();

/// Such as `game.Health`, `float32[3]` or `vector<Entity>`.
[[nodiscard]] std::string described_name(const Description& type);

}  // namespace throng::detail
