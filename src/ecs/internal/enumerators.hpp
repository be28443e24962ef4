// Converts between the values of described enums and their names. A value is given as its bytes, zero-extended.
#pragma once

#include <throng/ecs/detail/description.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace throng::detail {

class ValueCursor;

/// The bit patterns of an enum's values. No declaration says that an enum holds flags, so that is inferred from these.
/// An enumerator with every bit set, such as `all = ~0` or `invalid = -1`, is ignored.
struct EnumBits {
  /// `size` is the size of the enum in bytes.
  [[nodiscard]] static EnumBits of(std::span<const Enumerator> enumerators, std::size_t size);

  /// Whether every enumerator is 0, a single bit or an OR of those. This also holds for {0, 1, 2, 3}.
  [[nodiscard]] bool may_be_flags() const { return used_bits == single_bits; }

  /// Whether the enum may hold flags and its values are not consecutive, as in {1, 2, 4}.
  [[nodiscard]] bool is_flags() const { return may_be_flags() && has_gaps; }

  /// The bits that are enumerators by themselves.
  std::uint64_t single_bits = 0;

  /// The bits that any enumerator has set.
  std::uint64_t used_bits = 0;

  /// Whether some number between 0 and the highest value has no enumerator.
  bool has_gaps = false;
};

/// Whether the type is a described enum for which `EnumBits::is_flags` holds.
[[nodiscard]] bool is_flag_enum(const Description& type);

/// The names of all the enumerators, in the order of the description.
[[nodiscard]] std::vector<std::string_view> enumerator_names(const Description& type);

struct EnumValueNames {
  /// The first enumerator that equals the value, or else, in a flag enum, the single flags that are set.
  std::vector<std::string_view> names;

  /// The bits that `names` does not account for.
  std::uint64_t unnamed_bits = 0;
};

/// Names a bool or an integer. There are no names unless it is a described enum.
[[nodiscard]] EnumValueNames name_enum_value(const ValueCursor& value);

/// Splits text such as `fire | ice` into its names, without the blanks around them.
[[nodiscard]] std::vector<std::string_view> split_flag_names(std::string_view text);

}  // namespace throng::detail
