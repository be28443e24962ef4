#pragma once

#include <throng/ecs/detail/description.hpp>

#include <cstddef>

/// Gives a struct a lasting name and lists its fields, so that it takes part in `World::hash`
/// and playback can mend the pending entities inside it:
///
///     THRONG_DESCRIBE(Health, "game.Health", current, maximum);
///
/// Put it right after the struct, in the struct's namespace or the global one. List up to 64 public fields. Each may
/// be a number, a bool, an enum, an `Entity`, a vector or `Quat`, a `std::string`, a described struct, or an array or
/// `std::vector` of those.
// clang-format off
#define THRONG_DESCRIBE(Type, name, ...)                                                    \
  _Pragma("GCC diagnostic push")                                                            \
  _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"")                                  \
  [[maybe_unused]] constexpr auto throng_describe(::ThrongDescribed<Type>) {                \
    using ThrongSelf [[maybe_unused]] = Type;                                               \
    return ::throng::detail::struct_fields(name THRONG_DETAIL_FIELDS(__VA_ARGS__));         \
  }                                                                                         \
  _Pragma("GCC diagnostic pop")                                                             \
  static_assert(::throng::detail::DescribedStruct<Type>,                                    \
                "put THRONG_DESCRIBE right after the struct, in its namespace or the global one")
// clang-format on
