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
#include <vector>

/// Global, so that argument-dependent lookup finds a description both there and in the type's own namespace.
template <class T>
struct ThrongDescribed {};

namespace throng::detail {

enum class ValueKind : std::uint8_t { boolean, signed_integer, unsigned_integer, real, entity, structure, array, list };

struct Description;

struct Field {
  std::string_view name;
  std::size_t offset;
  const Description* type;
};

struct Description {
  ValueKind kind;
  std::size_t size;

  /// Whether the value's bytes are exactly its contents, with no padding, pointer or omitted field.
  bool dense = true;
  bool holds_entities = false;

  // For a structure.
  std::string_view name = {};
  std::span<const Field> fields = {};

  // For an array, whose elements fill its size, and for a list, which keeps them elsewhere.
  const Description* element = nullptr;
  std::span<const std::byte> (*list_bytes)(const void* list) = nullptr;
};

template <std::size_t FieldCount>
struct StructFields {
  std::string_view name;
  std::array<Field, FieldCount> fields;
};

template <class... Fields>
constexpr auto struct_fields(std::string_view name, Fields... fields) {
  return StructFields<sizeof...(Fields)>{name, {fields...}};
}

template <class T>
concept DescribedStruct = requires { throng_describe(ThrongDescribed<T>{}); };

template <class T>
constexpr Description describe();

template <class T>
inline constexpr Description description_of = describe<std::remove_cv_t<T>>();

template <class T>
inline constexpr auto fields_of = throng_describe(ThrongDescribed<T>{});

constexpr Description describe_struct(std::string_view name, std::span<const Field> fields, std::size_t size) {
  Description structure{.kind = ValueKind::structure, .size = size, .name = name, .fields = fields};
  std::size_t end = 0;
  for (const Field& field : fields) {
    structure.dense = structure.dense && field.type->dense && field.offset == end;
    structure.holds_entities = structure.holds_entities || field.type->holds_entities;
    end = field.offset + field.type->size;
  }
  structure.dense = structure.dense && end == size;
  return structure;
}

constexpr Description describe_array(const Description& element, std::size_t size) {
  return {.kind = ValueKind::array,
          .size = size,
          .dense = element.dense,
          .holds_entities = element.holds_entities,
          .element = &element};
}

template <class List>
constexpr Description describe_list(const Description& element) {
  return {.kind = ValueKind::list,
          .size = sizeof(List),
          .dense = false,
          .holds_entities = element.holds_entities,
          .element = &element,
          .list_bytes = [](const void* list) { return std::as_bytes(std::span(*static_cast<const List*>(list))); }};
}

template <class T>
inline constexpr bool has_elements_in_place =
    std::is_same_v<T, Vec2> || std::is_same_v<T, Vec3> || std::is_same_v<T, Vec4> || std::is_same_v<T, Quat>;
template <class T, std::size_t Count>
inline constexpr bool has_elements_in_place<std::array<T, Count>> = Count != 0;

template <class T>
inline constexpr bool is_list = std::is_same_v<T, std::string>;
template <class T>
inline constexpr bool is_list<std::vector<T>> = !std::is_same_v<T, bool>;

template <class T>
constexpr Description describe() {
  if constexpr (std::is_same_v<T, bool>) {
    return {.kind = ValueKind::boolean, .size = sizeof(T)};
  } else if constexpr (std::is_enum_v<T>) {
    return describe<std::underlying_type_t<T>>();
  } else if constexpr (std::is_integral_v<T>) {
    // Plain char is signed on some architectures only.
    constexpr bool is_signed = std::is_signed_v<T> && !std::is_same_v<T, char>;
    return {.kind = is_signed ? ValueKind::signed_integer : ValueKind::unsigned_integer, .size = sizeof(T)};
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return {.kind = ValueKind::real, .size = sizeof(T)};
  } else if constexpr (std::is_same_v<T, Entity>) {
    return {.kind = ValueKind::entity, .size = sizeof(T), .holds_entities = true};
  } else if constexpr (has_elements_in_place<T>) {
    return describe_array(description_of<typename T::value_type>, sizeof(T));
  } else if constexpr (std::is_bounded_array_v<T>) {
    return describe_array(description_of<std::remove_extent_t<T>>, sizeof(T));
  } else if constexpr (is_list<T>) {
    return describe_list<T>(description_of<typename T::value_type>);
  } else {
    static_assert(DescribedStruct<T>, "a field has a type that Throng does not know: THRONG_DESCRIBE that type first");
    return describe_struct(fields_of<T>.name, fields_of<T>.fields, sizeof(T));
  }
}

}  // namespace throng::detail

// Expands to a comma and a Field for each name. Every scan takes one more name, and the nesting gives 64 scans.
#define THRONG_DETAIL_FIELDS(...) __VA_OPT__(THRONG_DETAIL_SCAN_64(THRONG_DETAIL_FIELD(__VA_ARGS__)))
#define THRONG_DETAIL_FIELD(member, ...)                                                                       \
  ,                                                                                                            \
      ::throng::detail::Field{                                                                                 \
          #member, offsetof(ThrongSelf, member),                                                               \
          &::throng::detail::description_of<decltype(ThrongSelf::member)>} __VA_OPT__(THRONG_DETAIL_NEXT_FIELD \
                                                                                          THRONG_DETAIL_CALL(  \
                                                                                              __VA_ARGS__))
#define THRONG_DETAIL_NEXT_FIELD() THRONG_DETAIL_FIELD
#define THRONG_DETAIL_CALL ()
#define THRONG_DETAIL_SCAN_64(...) \
  THRONG_DETAIL_SCAN_16(THRONG_DETAIL_SCAN_16(THRONG_DETAIL_SCAN_16(THRONG_DETAIL_SCAN_16(__VA_ARGS__))))
#define THRONG_DETAIL_SCAN_16(...) \
  THRONG_DETAIL_SCAN_4(THRONG_DETAIL_SCAN_4(THRONG_DETAIL_SCAN_4(THRONG_DETAIL_SCAN_4(__VA_ARGS__))))
#define THRONG_DETAIL_SCAN_4(...) \
  THRONG_DETAIL_SCAN(THRONG_DETAIL_SCAN(THRONG_DETAIL_SCAN(THRONG_DETAIL_SCAN(__VA_ARGS__))))
#define THRONG_DETAIL_SCAN(...) __VA_ARGS__
