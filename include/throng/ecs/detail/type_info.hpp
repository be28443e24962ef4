#pragma once

#include <throng/ecs/detail/description.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

namespace throng::detail {

/// How to handle values of a type without knowing it.
struct TypeOps {
  std::size_t size;
  std::size_t alignment;

  /// Empty and trivial: there is nothing to copy or to destroy.
  bool is_tag;

  /// Null unless the type is described.
  const Description* description = nullptr;

  /// Moves values to uninitialised memory and destroys the originals. Null if `memcpy` does that.
  void (*relocate)(void* to, void* from, std::size_t count) = nullptr;

  /// Fills uninitialised memory with copies of one value. Null if the type cannot be copied.
  void (*fill)(void* to, const void* value, std::size_t count) = nullptr;

  /// Null if there is nothing to do.
  void (*destroy)(void* values, std::size_t count) = nullptr;
};

/// A registered type. There is one for each type in the process, so addresses can be compared.
struct TypeInfo : TypeOps {
  /// Dense, and given in order of first use. It differs between runs, so nothing observable may depend on it.
  std::uint32_t index;

  /// The described name, or else the compiler's.
  std::string_view name;
};

/// `spelling` is the result of `spelling_of`, and `image` is the caller's `&this_image`.
const TypeInfo& register_type(const TypeOps& ops, std::string_view spelling, const void* image);

/// Has a different address in each executable and shared library.
[[gnu::visibility("hidden")]] inline constexpr char this_image = 0;

template <class T>
constexpr const char* spelling_of() {
  return __PRETTY_FUNCTION__;
}

template <class T>
constexpr TypeOps ops_of() {
  constexpr bool plain = std::is_trivially_copyable_v<T>;
  TypeOps ops{.size = sizeof(T), .alignment = alignof(T), .is_tag = plain && std::is_empty_v<T>};
  if constexpr (DescribedStruct<T>) ops.description = &description_of<T>;
  if constexpr (!plain) {
    ops.relocate = [](void* to, void* from, std::size_t count) {
      std::uninitialized_move_n(static_cast<T*>(from), count, static_cast<T*>(to));
      std::destroy_n(static_cast<T*>(from), count);
    };
  }
  if constexpr (std::is_copy_constructible_v<T>) {
    ops.fill = [](void* to, const void* value, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) new (static_cast<T*>(to) + i) T(*static_cast<const T*>(value));
    };
  }
  if constexpr (!std::is_trivially_destructible_v<T>) {
    ops.destroy = [](void* values, std::size_t count) { std::destroy_n(static_cast<T*>(values), count); };
  }
  return ops;
}

template <class T>
const TypeInfo& type_of() {
  static_assert(std::is_object_v<T> && !std::is_const_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T> &&
                    std::is_move_constructible_v<T>,
                "a component or resource must be a movable type, and not a bare pointer, reference or array");
  static const TypeInfo& info = register_type(ops_of<T>(), spelling_of<T>(), &this_image);
  return info;
}

}  // namespace throng::detail
