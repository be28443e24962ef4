#include "ecs/value_text.hpp"

#include "ecs/described_parts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

namespace throng::detail {
namespace {

/// Little-endian, widened with zeros.
std::uint64_t bits_of(const Description& type, const std::byte* value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, value, type.size);
  return bits;
}

template <class Real>
std::string real_text(Real real, std::uint64_t bits) {
  return std::isnan(real) ? fmt::format("NaN({:#x})", bits) : fmt::to_string(real);
}

std::string parts_text(const Description& type, const std::byte* value) {
  std::vector<std::string> parts;
  for_each_part(type, value, [&](const Description& part, const std::byte* at) {
    const std::string label = type.fields.empty() ? "" : fmt::format("{}: ", type.fields[parts.size()].name);
    parts.push_back(label + value_text(part, at));
  });
  return type.kind == ValueKind::structure ? fmt::format("{{{}}}", fmt::join(parts, ", "))
                                           : fmt::format("[{}]", fmt::join(parts, ", "));
}

}  // namespace

std::string entity_text(Entity entity) {
  if (!entity) return "the null entity";
  if (is_placeholder(entity)) return "a pending entity's placeholder";
  return fmt::format("entity {} (generation {})", entity.index(), entity.generation());
}

std::string in_quotes(std::string_view text) { return fmt::format("{:?}", text); }

bool is_text(const Description& type) { return type.element != nullptr && type.element->name == "char"; }

std::vector<std::string_view> enumerator_names(const Description& type) {
  std::vector<std::string_view> names(type.enumerators.size());
  std::ranges::transform(type.enumerators, names.begin(), &Enumerator::name);
  return names;
}

const Enumerator* enumerator_named(const Description& type, std::string_view name) {
  const auto found = std::ranges::find(type.enumerators, name, &Enumerator::name);
  return found != type.enumerators.end() ? &*found : nullptr;
}

std::string value_text(const Description& type, const std::byte* value) {
  for (const Enumerator& named : type.enumerators) {
    if (named.bits == bits_of(type, value)) return std::string(named.name);
  }
  if (is_colour(type)) {
    const std::span channels(reinterpret_cast<const std::uint8_t*>(value), value[3] == std::byte{255} ? 3 : 4);
    return fmt::format("#{:02x}", fmt::join(channels, ""));
  }
  if (is_text(type)) {
    const std::span<const std::byte> bytes = element_bytes(type, value);
    return in_quotes({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  switch (type.kind) {
    case ValueKind::boolean: return bits_of(type, value) != 0 ? "true" : "false";
    case ValueKind::unsigned_integer: return fmt::to_string(bits_of(type, value));
    case ValueKind::signed_integer: {
      const std::size_t spare_bits = 64 - 8 * type.size;
      return fmt::to_string(static_cast<std::int64_t>(bits_of(type, value) << spare_bits) >> spare_bits);
    }
    case ValueKind::real: {
      const std::uint64_t bits = bits_of(type, value);
      return type.size == sizeof(float) ? real_text(std::bit_cast<float>(static_cast<std::uint32_t>(bits)), bits)
                                        : real_text(std::bit_cast<double>(bits), bits);
    }
    case ValueKind::entity: return entity_text(*reinterpret_cast<const Entity*>(value));
    case ValueKind::custom: return fmt::format("hash {:016x}", type.custom_hash(value));
    case ValueKind::asset:
      return asset_at(value).content != nullptr ? fmt::format("asset {:016x}", asset_at(value).hash()) : "no asset";
    case ValueKind::opaque: return "?";
    default: return parts_text(type, value);
  }
}

}  // namespace throng::detail
