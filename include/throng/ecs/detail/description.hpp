// The compile-time tables behind THRONG_DESCRIBE.
#pragma once

#include <throng/core/math.hpp>
#include <throng/ecs/entity.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

/// Global, so that argument-dependent lookup finds a description both there and in the type's own namespace.
template <class T>
struct ThrongDescribed {};

namespace throng {
template <class T, std::size_t InlineCapacity>
class DynamicBuffer;
}

namespace throng::detail {

enum class ValueKind : std::uint8_t {
  boolean,
  signed_integer,
  unsigned_integer,
  real,
  entity,
  structure,
  array,
  list,
  custom,

  /// Nothing is known of its contents.
  opaque
};

enum class Role : std::uint8_t { hashed, unhashed, derived, undescribed };

struct Description;

struct Field {
  std::string_view name;
  std::size_t offset;
  const Description* type;
  Role role;

  /// How many values it takes in its struct's braces.
  std::size_t initialisers = 1;
};

struct Description {
  ValueKind kind;
  std::size_t size;
  Role role = Role::hashed;

  /// Whether the value's bytes are exactly its hashed contents, with no padding, pointer or omitted field.
  bool dense = true;
  bool holds_entities = false;

  /// Whether it leaves out no field, at any depth, so that values with equal fields are alike in every way.
  bool is_whole = true;

  /// Empty for numbers and arrays. A list has that of its template.
  std::string_view name = {};
  std::span<const Field> fields = {};

  // For an array, whose elements fill its size, and for a list, which keeps them elsewhere.
  const Description* element = nullptr;
  std::span<const std::byte> (*list_bytes)(const void* list) = nullptr;

  /// For a `DynamicBuffer` whose capacity is not the default.
  const std::size_t* inline_capacity = nullptr;

  std::uint64_t (*custom_hash)(const void* value) = nullptr;
  std::vector<std::byte> (*custom_bytes)(const void* value) = nullptr;
};

/// As the compiler spells it.
template <class T>
constexpr std::string_view spelling_of() {
  constexpr std::string_view lead = "T = ";
  std::string_view spelling = __PRETTY_FUNCTION__;
  spelling.remove_prefix(spelling.find(lead) + lead.size());
  return spelling.substr(0, spelling.find(';') != std::string_view::npos ? spelling.find(';') : spelling.size() - 1);
}

template <class T>
concept DescribedStruct = requires { throng_describe(ThrongDescribed<T>{}); };

template <class T>
constexpr Description describe();

template <class T>
inline constexpr Description description_of = describe<std::remove_cv_t<T>>();

/// What a macro said of `T`.
template <class T>
inline constexpr auto declaration_of = throng_describe(ThrongDescribed<T>{});

constexpr Description describe_opaque(std::size_t size, Role role, std::string_view name = {}) {
  return {.kind = ValueKind::opaque, .size = size, .role = role, .dense = false, .is_whole = false, .name = name};
}

template <class T>
inline constexpr Description derived_description = describe_opaque(sizeof(T), Role::derived);

template <class T, Role Marked>
constexpr Field field(std::string_view name, std::size_t offset) {
  if constexpr (Marked == Role::derived) {
    return {name, offset, &derived_description<T>, Marked};
  } else {
    static_assert(description_of<T>.role != Role::undescribed,
                  "a field has a type that Throng does not know: THRONG_DESCRIBE that type first");
    return {name, offset, &description_of<T>, description_of<T>.role > Marked ? description_of<T>.role : Marked,
            sizeof(T) / sizeof(std::remove_all_extents_t<T>)};
  }
}

template <std::size_t FieldCount>
struct StructFields {
  std::string_view name;
  Role role;
  std::array<Field, FieldCount> fields;
};

template <class... Fields>
constexpr auto struct_fields(std::string_view name, Role role, Fields... fields) {
  return StructFields<sizeof...(Fields)>{name, role, {fields...}};
}

template <std::size_t Place>
struct AnyInitialiser {
  template <class T>
  operator T() const;
};

template <class T, std::size_t... Place>
constexpr bool takes_initialisers(std::index_sequence<Place...> /*places*/) {
  return requires { T{AnyInitialiser<Place>{}...}; };
}

constexpr std::size_t sum_over(std::span<const Field> fields, std::size_t (*measure)(const Field&)) {
  std::size_t sum = 0;
  for (const Field& field : fields) sum += measure(field);
  return sum;
}

/// Bytes that no listed field covers are padding only if the struct's braces have no place for one more value.
template <class T>
constexpr bool lists_every_field() {
  constexpr std::span<const Field> fields = declaration_of<T>.fields;
  constexpr std::size_t listed = sum_over(fields, [](const Field& field) { return field.initialisers; });
  constexpr std::size_t most_to_count = 256;
  if constexpr (std::is_empty_v<T> ||
                sum_over(fields, [](const Field& field) { return field.type->size; }) == sizeof(T)) {
    return true;
  } else if constexpr (std::is_aggregate_v<T> && listed <= most_to_count) {
    return !takes_initialisers<T>(std::make_index_sequence<listed + 1>());
  } else {
    return false;
  }
}

constexpr Description describe_struct(std::string_view name, Role role, std::span<const Field> fields, std::size_t size,
                                      bool lists_all) {
  Description structure{
      .kind = ValueKind::structure, .size = size, .role = role, .is_whole = lists_all, .name = name, .fields = fields};
  std::size_t end = 0;
  for (const Field& field : fields) {
    structure.is_whole = structure.is_whole && field.type->is_whole;
    structure.dense = structure.dense && field.type->dense && field.role == Role::hashed && field.offset == end;
    structure.holds_entities = structure.holds_entities || field.type->holds_entities;
    end = field.offset + field.type->size;
  }
  structure.dense = structure.dense && end == size;
  return structure;
}

template <class T, std::uint64_t (*Hash)(const T&), std::vector<std::byte> (*Bytes)(const T&)>
constexpr Description describe_custom(std::string_view name) {
  return {.kind = ValueKind::custom,
          .size = sizeof(T),
          .dense = false,
          .name = name,
          .custom_hash = [](const void* value) { return Hash(*static_cast<const T*>(value)); },
          .custom_bytes = [](const void* value) { return Bytes(*static_cast<const T*>(value)); }};
}

constexpr Description describe_array(const Description& element, std::size_t size) {
  return {.kind = ValueKind::array,
          .size = size,
          .role = element.role,
          .dense = element.dense,
          .holds_entities = element.holds_entities,
          .is_whole = element.is_whole,
          .element = &element};
}

template <class T>
inline constexpr std::size_t default_inline_capacity = sizeof(T) < 64 ? 64 / sizeof(T) : 1;

template <class List>
constexpr Description describe_list(std::string_view name, const std::size_t* inline_capacity = nullptr) {
  const Description& element = description_of<typename List::value_type>;
  return {.kind = ValueKind::list,
          .size = sizeof(List),
          .role = element.role,
          .dense = false,
          .holds_entities = element.holds_entities,
          .is_whole = element.is_whole,
          .name = name,
          .element = &element,
          .list_bytes = [](const void* list) { return std::as_bytes(std::span(*static_cast<const List*>(list))); },
          .inline_capacity = inline_capacity};
}

template <class T>
inline constexpr bool has_elements_in_place = std::is_same_v<T, Quat>;
template <glm::length_t Count, class T>
inline constexpr bool has_elements_in_place<glm::vec<Count, T, glm::packed_highp>> = true;
template <class T, std::size_t Count>
inline constexpr bool has_elements_in_place<std::array<T, Count>> = Count != 0;

template <class T>
inline constexpr bool is_dynamic_buffer = false;
template <class T, std::size_t InlineCapacity>
inline constexpr bool is_dynamic_buffer<DynamicBuffer<T, InlineCapacity>> = true;

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = !std::is_same_v<T, bool>;

constexpr Description named(Description description, std::string_view name) {
  description.name = name;
  return description;
}

template <class T>
constexpr Description describe() {
  if constexpr (std::is_same_v<T, bool>) {
    return {.kind = ValueKind::boolean, .size = sizeof(T)};
  } else if constexpr (std::is_enum_v<T>) {
    return named(describe<std::underlying_type_t<T>>(), spelling_of<T>());
  } else if constexpr (std::is_integral_v<T>) {
    // Plain char is signed on some architectures only.
    constexpr bool is_char = std::is_same_v<T, char>;
    return {.kind = std::is_signed_v<T> && !is_char ? ValueKind::signed_integer : ValueKind::unsigned_integer,
            .size = sizeof(T),
            .name = is_char ? "char" : ""};
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return {.kind = ValueKind::real, .size = sizeof(T)};
  } else if constexpr (std::is_same_v<T, Entity>) {
    return {.kind = ValueKind::entity, .size = sizeof(T), .holds_entities = true, .name = "Entity"};
  } else if constexpr (has_elements_in_place<T>) {
    return named(describe_array(description_of<typename T::value_type>, sizeof(T)),
                 std::is_same_v<T, Quat> ? "Quat" : "");
  } else if constexpr (std::is_bounded_array_v<T>) {
    return describe_array(description_of<std::remove_extent_t<T>>, sizeof(T));
  } else if constexpr (is_vector<T> || std::is_same_v<T, std::string>) {
    return describe_list<T>(is_vector<T> ? "vector" : "string");
  } else if constexpr (is_dynamic_buffer<T>) {
    constexpr bool is_default = T::inline_capacity == default_inline_capacity<typename T::value_type>;
    return describe_list<T>("DynamicBuffer", is_default ? nullptr : &T::inline_capacity);
  } else if constexpr (!DescribedStruct<T>) {
    return describe_opaque(sizeof(T), Role::undescribed);
  } else if constexpr (std::is_same_v<decltype(declaration_of<T>), const Description>) {
    return declaration_of<T>;
  } else {
    return describe_struct(declaration_of<T>.name, declaration_of<T>.role, declaration_of<T>.fields, sizeof(T),
                           lists_every_field<T>());
  }
}

}  // namespace throng::detail
