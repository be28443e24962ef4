// Reading, navigating and editing described values in memory.
#include "ecs/internal/value_cursor.hpp"

#include "core/internal/fault.hpp"
#include "core/internal/nearest_name.hpp"
#include "ecs/internal/described_parts.hpp"
#include "ecs/internal/type_name.hpp"
#include "ecs/internal/value_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace throng::detail {
namespace {

auto lacks_default_constructor(const Description& type) {
  return failure(fmt::format("{} needs a default constructor", described_name(type)));
}

std::optional<double> real_in(const Literal& literal) {
  if (const auto* number = std::get_if<std::uint64_t>(&literal)) return static_cast<double>(*number);
  if (const auto* number = std::get_if<std::int64_t>(&literal)) return static_cast<double>(*number);
  return std::holds_alternative<double>(literal) ? std::optional(std::get<double>(literal)) : std::nullopt;
}

void set_integer(const LiveCursor& value, Literal literal, RefuseLiteral refuse) {
  const bool is_signed = value.kind() == ValueKind::signed_integer;
  const std::uint64_t max = ~0ULL >> (64 - 8 * std::min<std::size_t>(value.type().size, 8) + (is_signed ? 1 : 0));
  const std::int64_t min = is_signed ? -static_cast<std::int64_t>(max) - 1 : 0;

  // From 2^53 on, a number with a point or an exponent has been rounded already.
  if (const auto* real = std::get_if<double>(&literal); real && std::abs(*real) < 0x1p53 && std::trunc(*real) == *real)
    literal = static_cast<std::int64_t>(*real);
  if (const auto* number = std::get_if<std::uint64_t>(&literal); number && *number <= max) return value.set(*number);
  const auto* number = std::get_if<std::int64_t>(&literal);
  if (number != nullptr && *number >= min && std::cmp_less_equal(*number, max)) return value.set(*number);
  refuse(fmt::format("a whole number from {} to {}", min, max), "");
}

void set_enum(const LiveCursor& value, const std::string_view* text, RefuseLiteral refuse) {
  const Description& type = value.type();
  const auto fail = [&](std::string_view hint) {
    const std::string_view several = is_flag_enum(type) ? ", or several joined by |" : "";
    refuse(fmt::format("one of {}{}", fmt::join(enumerator_names(type), ", "), several), hint);
  };
  if (text == nullptr) return fail("");
  const std::vector<std::string_view> names = split_flag_names(*text);
  if (names.size() > 1 && !is_flag_enum(type)) return fail(fmt::format("; the values of {} are not flags", type.name));
  std::uint64_t bits = 0;
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(type.enumerators, name, &Enumerator::name);
    if (found == type.enumerators.end()) return fail(nearest_name_hint(name, enumerator_names(type)));
    bits |= found->bits;
  }
  value.set(bits);
}

void set_text(const LiveCursor& value, std::string_view text, RefuseLiteral refuse) {
  if (value.kind() == ValueKind::list) value.type().resize_list(value.writable_data(), text.size());
  const std::span<std::byte> characters(const_cast<std::byte*>(value.bytes().data()), value.bytes().size());
  if (value.kind() == ValueKind::array && text.size() >= characters.size())
    return refuse(fmt::format("a string of at most {} bytes", characters.size() - 1), "");
  std::ranges::fill(characters, std::byte{0});
  std::ranges::copy(std::as_bytes(std::span(text)), characters.begin());
}

}  // namespace

std::uint64_t ValueCursor::bits() const {
  THRONG_ASSERT(kind() <= ValueKind::real);
  const Bytes value = bytes();
  std::uint64_t widened = 0;
  std::memcpy(&widened, value.data(), std::min(value.size(), sizeof widened));
  return widened;
}

double ValueCursor::real() const {
  THRONG_ASSERT(kind() == ValueKind::real);
  return bytes().size() == sizeof(float) ? double{std::bit_cast<float>(static_cast<std::uint32_t>(bits()))}
                                         : std::bit_cast<double>(bits());
}

Entity ValueCursor::entity() const {
  THRONG_ASSERT(kind() == ValueKind::entity);
  return ByteReader(bytes()).read<Entity>();
}

std::int64_t sign_extended(std::uint64_t bits, std::size_t size) {
  THRONG_ASSERT(size != 0);
  const std::size_t unused_bits = 64 - 8 * std::min(size, sizeof bits);
  return static_cast<std::int64_t>(bits << unused_bits) >> unused_bits;
}

ValueHint LiveCursor::hint() const {
  if (is_colour(*type_)) return ValueHint::colour;
  if (is_text(*type_)) return ValueHint::text;
  return is_monostate(*type_) ? ValueHint::monostate : ValueHint::none;
}

Bytes LiveCursor::bytes() const { return element_bytes(*type_, value_); }

std::optional<ContentDigest> LiveCursor::digest() const {
  if (kind() == ValueKind::custom) return ContentDigest{type_->custom_hash(value_)};
  THRONG_ASSERT(kind() == ValueKind::asset);
  if (asset_at(value_).content == nullptr) return std::nullopt;
  return ContentDigest{asset_at(value_).hash()};
}

void LiveCursor::visit_parts(PartVisitor visit) const {
  if (kind() == ValueKind::structure) {
    for (const Field& listed : type_->fields) visit(listed.name, field(listed));
  } else if (kind() == ValueKind::variant) {
    visit(alternative_names(*type_)[alternative()], held());
  } else if (kind() != ValueKind::optional || alternative() != 0) {
    for_each_part(*type_, value_,
                  [&](const Description& part, const std::byte* at) { visit({}, LiveCursor(part, at)); });
  }
}

std::size_t LiveCursor::size() const {
  if (type_->element != nullptr) return hint() == ValueHint::none ? bytes().size() / type_->element->size : 0;
  if (type_->variant_ops != nullptr) return held().hint() == ValueHint::monostate ? 0 : 1;
  return type_->map_ops != nullptr ? type_->map_ops->size(value_) : 0;
}

LiveCursor LiveCursor::element(std::size_t index) const {
  THRONG_ASSERT(type_->element != nullptr && index < bytes().size() / type_->element->size);
  return {*type_->element, &bytes()[index * type_->element->size]};
}

std::size_t LiveCursor::alternative() const { return held_alternative(*type_, value_).index; }

LiveCursor LiveCursor::held() const {
  const HeldAlternative current = held_alternative(*type_, value_);
  return {*current.type, current.value};
}

LiveCursor LiveCursor::at_path(std::string_view path) const {
  LiveCursor cursor = *this;
  while (!path.empty()) {
    const std::string_view step = path.substr(0, path.find('.'));
    cursor = cursor.child(step);
    path.remove_prefix(std::min(step.size() + 1, path.size()));
  }
  return cursor;
}

LiveCursor LiveCursor::child(std::string_view step) const {
  if (kind() == ValueKind::set) fault("an element of a set can only be replaced whole, since it is a key");
  if (kind() == ValueKind::map) return {*type_->mapped, entry_named(step).value};
  const bool has_alternatives = type_->variant_ops != nullptr;
  if (const auto index = parse_number<std::size_t>(step); index && *index < size()) {
    return has_alternatives ? held() : element(*index);
  }
  if (has_alternatives) {
    fault("it has no part {}; {}", in_quotes(step), size() == 0 ? "it holds nothing" : "what it holds is part 0");
  }
  std::vector<std::string_view> names;
  for (const Field& listed : type_->fields) {
    if (listed.name == step) return field(listed);
    names.push_back(listed.name);
  }
  fault("it has no part {}{}", in_quotes(step), nearest_or_valid_names_hint(step, names));
}

MapEntry LiveCursor::entry_named(std::string_view step) const {
  const MapEntries entries = entries_of(*type_, value_);
  if (step.starts_with('#')) {
    const auto index = parse_number<std::size_t>(step.substr(1));
    if (index && *index < entries.size()) return entries[*index];
  }
  std::vector<std::string> keys;
  for (const MapEntry& entry : entries) {
    keys.push_back(LiveCursor(*type_->key, entry.key).plain_text());
    if (keys.back() == step) return entry;
  }
  fault("it has no key {}{}", in_quotes(step), nearest_name_hint(step, {keys.begin(), keys.end()}));
}

std::string LiveCursor::plain_text() const {
  if (hint() != ValueHint::text) return value_text(*this);
  const std::string_view text = as_text(bytes());
  return std::string(kind() == ValueKind::array ? text.substr(0, text.find('\0')) : text);
}

void LiveCursor::set_literal(const Literal& literal, RefuseLiteral refuse) const {
  const auto* text = std::get_if<std::string_view>(&literal);
  if (hint() == ValueHint::text) return text != nullptr ? set_text(*this, *text, refuse) : refuse("a string", "");
  if (hint() == ValueHint::colour) {
    const std::optional<Colour> colour = text != nullptr ? Colour::parse(*text) : std::nullopt;
    return colour ? set(*colour) : refuse(R"("#rrggbb" or "#rrggbbaa")", "");
  }
  THRONG_ASSERT(kind() <= ValueKind::real);
  const std::optional<double> real = real_in(literal);
  if (kind() == ValueKind::boolean && std::holds_alternative<bool>(literal)) return set(std::get<bool>(literal));
  if (!enumerators().empty() && !real) return set_enum(*this, text, refuse);
  if (kind() == ValueKind::boolean) return refuse("true or false", "");
  if (kind() != ValueKind::real) return set_integer(*this, literal, refuse);
  if (!real) return refuse("a number", "");
  if (type_->size == sizeof(double)) return set(*real);
  const auto rounded = static_cast<float>(*real);
  return std::isinf(rounded) == std::isinf(*real) ? set(rounded) : refuse("a number that a float can hold", "");
}

Result<void> LiveCursor::reset_list(std::size_t count) const {
  THRONG_ASSERT(kind() == ValueKind::list);
  if (type_->resize_list == nullptr) return lacks_default_constructor(*type_->element);
  type_->resize_list(writable_data(), 0);
  type_->resize_list(writable_data(), count);
  return {};
}

Result<LiveCursor> LiveCursor::select_alternative(std::size_t index) const {
  THRONG_ASSERT(type_->variant_ops != nullptr && index < type_->alternatives.size());
  const VariantOps& ops = *type_->variant_ops;
  if (ops.index(value_) != index) {
    if (ops.emplace[index] == nullptr) return lacks_default_constructor(*type_->alternatives[index]);
    ops.emplace[index](writable_data());
  }
  return held();
}

}  // namespace throng::detail
