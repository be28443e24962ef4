#pragma once

#include <throng/ecs/detail/description.hpp>
#include <throng/ecs/entity.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace throng::detail {

/// As messages name it.
[[nodiscard]] std::string entity_text(Entity entity);

/// In double quotes, with quotes, backslashes and control characters escaped.
[[nodiscard]] std::string in_quotes(std::string_view text);

[[nodiscard]] bool is_text(const Description& type);

/// Such as `{current: 3, place: [1, 0, 2.5]}`.
[[nodiscard]] std::string value_text(const Description& type, const std::byte* value);

}  // namespace throng::detail
