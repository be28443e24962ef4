#include "scene/value_parser.hpp"

#include <throng/ecs/asset.hpp>

#include "core/nearest_name.hpp"
#include "ecs/described_parts.hpp"
#include "ecs/type_registry.hpp"
#include "ecs/value_text.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace throng::detail::scene {
namespace {

using Kind = Node::Kind;

void parse_integer(const Node& node, const Description& type, std::byte* value, std::string_view what) {
  if (node.kind == Kind::string && !type.enumerators.empty()) {
    const Enumerator* named = enumerator_named(type, node.text);
    if (named == nullptr) {
      node.refuse("{} has no value {}{}", type.name, quote(node.text),
                  nearest_name_hint(node.text, enumerator_names(type)));
    }
    std::memcpy(value, &named->bits, type.size);
    return;
  }

  // Past this, a number with a point or an exponent has been rounded already.
  const auto* real = std::get_if<double>(&node.number);
  if (node.kind == Kind::number && (real == nullptr || std::abs(*real) < 0x1p53) &&
      save::store_exactly(node.number, type, value))
    return;
  const bool is_signed = type.kind == ValueKind::signed_integer;
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - 8 * std::min<std::size_t>(type.size, 8) + (is_signed ? 1 : 0));
  node.refuse_kind(quote(what), fmt::format("a whole number from {} to {}",
                                            is_signed ? -static_cast<std::int64_t>(most) - 1 : 0, most));
}

void parse_real(const Node& node, const Description& type, std::byte* value, std::string_view what) {
  const bool is_infinite = node.kind == Kind::string && (node.text == "inf" || node.text == "-inf");
  if (node.kind != Kind::number && !is_infinite) node.refuse_kind(quote(what), "a number");
  double real = std::visit([](auto number) { return static_cast<double>(number); }, node.number);
  if (is_infinite) real = std::numeric_limits<double>::infinity() * (node.text == "inf" ? 1 : -1);
  if (type.size == sizeof(float)) real = static_cast<float>(real);
  if (std::isinf(real) != is_infinite || !save::store_exactly(real, type, value))
    node.refuse_kind(quote(what), "a number that a float can hold");
}

/// Empties a list, and gives it new elements. Returns where those of a list or an array are.
std::span<std::byte> make_room(const Node& node, const Description& type, std::byte* value, std::size_t count) {
  if (type.kind == ValueKind::list) {
    if (type.resize_list == nullptr) node.refuse("{} needs a default constructor", described_name(*type.element));
    type.resize_list(value, 0);
    type.resize_list(value, count);
  }

  // The value is not const. Descriptions only offer a const view of lists.
  const std::span<const std::byte> bytes = element_bytes(type, value);
  return {const_cast<std::byte*>(bytes.data()), bytes.size()};
}

}  // namespace

void ValueParser::parse(const Node& node, const Description& type, void* value, std::string_view what) {
  auto* const bytes = static_cast<std::byte*>(value);
  const Loader* loader = recipes_.loader_for(type);
  if (loader != nullptr && node.kind == Kind::string)
    return loader->assign(value, sources_.load_asset(node, *loader).get());
  switch (type.kind) {
    case ValueKind::boolean:
      if (node.kind != Kind::boolean) node.refuse_kind(quote(what), "true or false");
      *static_cast<bool*>(value) = node.is_true();
      return;
    case ValueKind::signed_integer:
    case ValueKind::unsigned_integer: return parse_integer(node, type, bytes, what);
    case ValueKind::real: return parse_real(node, type, bytes, what);
    case ValueKind::entity: *static_cast<Entity*>(value) = parse_reference(node, what); return;
    case ValueKind::array:
    case ValueKind::list: return parse_elements(node, type, bytes, what);
    case ValueKind::asset: *static_cast<AssetHandle*>(value) = parse_asset(node, type, what); return;
    case ValueKind::custom:
      if (node.kind == Kind::object && node.part_count == 0) return;
      node.refuse_kind(quote(what), loader != nullptr ? "a file's name" : "{}, since its type has no loader");
    default: return parse_fields(node, type, bytes, what);
  }
}

Entity ValueParser::parse_reference(const Node& node, std::string_view what) {
  if (node.kind == Kind::null) return {};
  if (node.kind != Kind::string) node.refuse_kind(quote(what), "an object's name, or null");
  if (const std::uint32_t object = outline_.resolve(node, object_, layer_); object != removed_object)
    return entity_of_object(object);
  broken_references_.push_back(&node);
  return {static_cast<std::uint32_t>(broken_references_.size() - 1), last_generation + 1};
}

void ValueParser::refuse_broken_references(std::span<const BoxedValue> values) {
  for (std::size_t i = 0; i < values.size() && !broken_references_.empty(); ++i) {
    replace_entities(values[i].type().description, values[i].get(), 1, [&](Entity entity) {
      if (!is_placeholder(entity)) return entity;
      const Node& reference = *broken_references_.at(entity.index());
      reference.refuse("{} has been removed. Override this reference{}", quote(reference.text),
                       object_ != no_object ? " in " + quote(outline_.path_of(object_)) : "");
    });
  }
  broken_references_.clear();
}

void ValueParser::parse_fields(const Node& node, const Description& type, std::byte* value, std::string_view what) {
  if (node.kind != Kind::object) {
    if (const Field* only = only_field_of(type)) return parse(node, *only->type, value + only->offset, what);
    if (type.fields.empty() && node.kind == Kind::boolean && node.is_true()) return;
    node.refuse_kind(quote(what), type.fields.empty() ? "{}" : "an object with its fields");
  }
  for (const Node& member : node.parts()) {
    const auto field = std::ranges::find(type.fields, member.key, &Field::name);
    if (field == type.fields.end()) {
      std::vector<std::string_view> names;
      for (const Field& other : type.fields) {
        if (other.role != Role::derived) names.push_back(other.name);
      }
      member.refuse("{} has no field {}{}", type.name, quote(member.key), nearest_name_hint(member.key, names));
    }
    if (field->role == Role::derived) member.refuse("{} is derived, so the program works it out", quote(member.key));
    parse(member, *field->type, value + field->offset, member.key);
  }
}

void ValueParser::parse_elements(const Node& node, const Description& type, std::byte* value, std::string_view what) {
  const std::size_t room = type.kind == ValueKind::array ? type.size / type.element->size : 0;
  if (type.name == "Quat") {
    *reinterpret_cast<Quat*>(value) = parse_rotation(node, what);
  } else if (is_colour(type) && node.kind != Kind::array) {
    const std::optional<Colour> colour = node.kind == Kind::string ? Colour::parse(node.text) : std::nullopt;
    if (!colour) node.refuse_kind(quote(what), R"("#rrggbb", "#rrggbbaa" or four numbers up to 255)");
    *reinterpret_cast<Colour*>(value) = *colour;
  } else if (is_text(type)) {
    if (node.kind != Kind::string) node.refuse_kind(quote(what), "a string");
    if (room != 0 && node.text.size() >= room) node.refuse("{} has room for only {} bytes", quote(what), room - 1);
    const std::span<std::byte> letters = make_room(node, type, value, node.text.size());
    std::ranges::fill(std::ranges::copy(std::as_bytes(std::span(node.text)), letters.begin()).out, letters.end(),
                      std::byte{0});
  } else {
    if (node.kind != Kind::array || (room != 0 && node.part_count != room)) {
      node.refuse_kind(quote(what), room != 0 ? fmt::format("an array of {}", room) : "an array");
    }
    const std::span<std::byte> elements = make_room(node, type, value, node.part_count);
    for (std::size_t i = 0; i < node.part_count; ++i)
      parse(node.parts()[i], *type.element, &elements[i * type.element->size], what);
  }
}

Quat ValueParser::parse_rotation(const Node& node, std::string_view what) {
  if (node.kind != Kind::array || (node.part_count != 3 && node.part_count != 4)) {
    node.refuse_kind(quote(what), "three angles in degrees, or a quaternion's x, y, z and w");
  }
  Vec4 numbers(0);
  for (std::size_t i = 0; i < node.part_count; ++i)
    parse(node.parts()[i], description_of<float>, &numbers[static_cast<int>(i)], what);
  const float length = std::sqrt(glm::dot(numbers, numbers));
  if (!std::isfinite(length) || (node.part_count == 4 && length == 0)) node.refuse("{} is no rotation", quote(what));
  if (node.part_count == 4) {
    // One that is of length 1 but for rounding keeps its bits.
    if (std::abs(length - 1) > 1e-6F) numbers /= length;
    return {numbers.w, Vec3(numbers)};
  }
  const auto about = [&](int axis) {
    Vec3 direction(0);
    direction[axis] = 1;
    return axis_angle(direction, std::fmod(numbers[axis], 360.0F) * (pi / 180));
  };
  return about(1) * about(0) * about(2);
}

AssetHandle ValueParser::parse_asset(const Node& node, const Description& type, std::string_view what) {
  if (node.kind == Kind::null) return {};
  const Loader* loader = node.kind == Kind::string ? recipes_.loader_for(*type.content) : nullptr;
  std::shared_ptr<void> content = loader != nullptr ? sources_.load_asset(node, *loader) : nullptr;
  const void* const key = content != nullptr ? content.get() : static_cast<const void*>(&node);
  if (const auto known = assets_.find(key); known != assets_.end()) return known->second;
  if (content == nullptr) {
    content = type.new_content();
    parse(node, *type.content, content.get(), what);
  }
  return assets_[key] = make_asset(*type.content, content);
}

}  // namespace throng::detail::scene
