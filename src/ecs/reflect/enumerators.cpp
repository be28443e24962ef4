// Names for the values of described enums, and the test for flag enums.
#include "ecs/internal/enumerators.hpp"

#include "ecs/internal/value_cursor.hpp"
#include "ecs/internal/value_text.hpp"

#include <algorithm>
#include <bit>

namespace throng::detail {

EnumBits EnumBits::of(std::span<const Enumerator> enumerators, std::size_t size) {
  const std::uint64_t every_bit = size < sizeof(std::uint64_t) ? (std::uint64_t{1} << (8 * size)) - 1 : ~0ULL;
  std::vector<std::uint64_t> values(enumerators.size());
  std::ranges::transform(enumerators, values.begin(), &Enumerator::bits);
  std::ranges::sort(values);
  EnumBits bits;
  std::uint64_t previous = 0;
  for (const std::uint64_t value : values) {
    if (value == every_bit) continue;
    if (std::has_single_bit(value)) bits.single_bits |= value;
    bits.used_bits |= value;
    bits.has_gaps = bits.has_gaps || value - previous > 1;
    previous = value;
  }
  return bits;
}

bool is_flag_enum(const Description& type) { return EnumBits::of(type.enumerators, type.size).is_flags(); }

std::vector<std::string_view> enumerator_names(const Description& type) {
  std::vector<std::string_view> names(type.enumerators.size());
  std::ranges::transform(type.enumerators, names.begin(), &Enumerator::name);
  return names;
}

EnumValueNames name_enum_value(const ValueCursor& value) {
  const std::span<const Enumerator> enumerators = value.enumerators();
  EnumValueNames named{{}, value.bits()};
  const auto exact = std::ranges::find(enumerators, named.unnamed_bits, &Enumerator::bits);
  if (exact != enumerators.end()) return {{exact->name}};
  if (enumerators.empty() || !EnumBits::of(enumerators, value.bytes().size()).is_flags()) return named;
  for (const Enumerator& flag : enumerators) {
    if (!std::has_single_bit(flag.bits) || (named.unnamed_bits & flag.bits) == 0) continue;
    named.names.push_back(flag.name);
    named.unnamed_bits &= ~flag.bits;
  }
  return named;
}

std::vector<std::string_view> split_flag_names(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find('|', begin), text.size());
    names.push_back(without_blanks(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return names;
}

}  // namespace throng::detail
