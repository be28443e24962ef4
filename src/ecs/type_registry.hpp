#pragma once

#include <throng/ecs/detail/type_info.hpp>

#include <vector>

namespace throng::detail {

/// Every type that the process has used so far.
[[nodiscard]] std::vector<const TypeInfo*> registered_types();

}  // namespace throng::detail
