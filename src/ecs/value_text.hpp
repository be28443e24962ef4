#pragma once

#include <throng/ecs/detail/description.hpp>
#include <throng/ecs/entity.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace throng::detail {

/// As messages name it.
[[nodiscard]] std::string entity_text(Entity entity);

/// In double quotes, with quotes, backslashes and control characters escaped.
[[nodiscard]] std::string in_quotes(std::string_view text);

[[nodiscard]] bool is_text(const Description& type);
[[nodiscard]] inline bool is_colour(const Description& type) {
  return type.kind == ValueKind::array && type.name == "Colour";
}

[[nodiscard]] std::vector<std::string_view> enumerator_names(const Description& type);

/// Null if there is none.
[[nodiscard]] const Enumerator* enumerator_named(const Description& type, std::string_view name);

/// Such as `{current: 3, place: [1, 0, 2.5]}`.
[[nodiscard]] std::string value_text(const Description& type, const std::byte* value);

}  // namespace throng::detail
