// Sets one field of a component from the text that a user typed into a tool.
#include <throng/ecs/inspect.hpp>

#include "core/internal/fault.hpp"
#include "ecs/internal/described_parts.hpp"
#include "ecs/internal/type_name.hpp"
#include "ecs/internal/value_text.hpp"
#include "ecs/world_state.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace throng {
namespace detail {
namespace {

void set_from_text(const LiveCursor& value, std::string_view text);

/// Reads the digits straight into a `Real`, so that they are rounded only once.
template <class Real>
double finite_number(std::string_view word) {
  const std::optional<Real> real = parse_number<Real>(word);
  if (!real || !std::isfinite(*real)) fault("it takes a finite number, not {}", in_quotes(word));
  return double{*real};
}

/// Typed text has no quotes to tell a string from a number, so the type of the value decides which it is.
Literal literal_of_word(std::string_view word, const LiveCursor& value) {
  if (value.hint() != ValueHint::none) return word;
  if (!value.enumerators().empty()) return word == "0" && is_flag_enum(value.type()) ? Literal(std::uint64_t{0}) : word;
  if (value.kind() == ValueKind::real)
    return value.type().size == sizeof(float) ? finite_number<float>(word) : finite_number<double>(word);
  if (word == "true" || word == "false") return word == "true";
  if (const auto number = parse_number<std::uint64_t>(word)) return *number;
  const auto negative = parse_number<std::int64_t>(word);
  return negative && value.kind() == ValueKind::signed_integer ? Literal(*negative) : word;
}

/// The text names an alternative. For an optional it may instead be the value to hold.
void set_alternative(const LiveCursor& value, std::string_view text) {
  const std::vector<std::string> names = alternative_names(value.type());
  const auto select = [&](std::size_t index) { or_fault(value.select_alternative(index)); };
  if (const auto named = std::ranges::find(names, without_blanks(text)); named != names.end()) {
    return select(static_cast<std::size_t>(named - names.begin()));
  }
  if (value.kind() == ValueKind::variant) fault("it takes one of {}, not {}", fmt::join(names, ", "), in_quotes(text));
  const std::size_t before = value.alternative();
  select(1);
  const Result<void> result = catch_fault([&] { set_from_text(value.at_path("0"), text); });
  if (!result) select(before);
  or_fault(result);
}

void set_from_text(const LiveCursor& value, std::string_view text) {
  if (value.kind() == ValueKind::optional || value.kind() == ValueKind::variant) return set_alternative(value, text);
  if (value.kind() > ValueKind::real && value.hint() != ValueHint::text && value.hint() != ValueHint::colour)
    fault("only a flag, a number, a choice, text, a colour or an alternative can be set");
  const std::string_view word = value.hint() == ValueHint::text ? text : without_blanks(text);

  // An enum's value that no enumerator names is shown as a number, and typing that again leaves it as it is.
  if (!value.enumerators().empty() && word == value_text(value)) return;
  value.set_literal(literal_of_word(word, value), [&](std::string_view expected, std::string_view hint) {
    fault("it takes {}, not {}{}", expected, in_quotes(word), hint);
  });
}

/// An element of a set is a key, and cannot change in place. So a new one is inserted, and the old one erased.
void replace_set_element(const LiveCursor& set, std::string_view step, std::string_view text) {
  const Description& type = set.type();
  const void* const old = set.entry_named(step).key;
  if (ValueView(old, type.key).plain_text() == text) return;
  if (type.map_ops->new_key == nullptr) fault("{} needs a default constructor", described_name(*type.key));
  const std::shared_ptr<void> key = type.map_ops->new_key();
  set_from_text({*type.key, key.get()}, text);
  const MapOps::Inserted inserted = type.map_ops->insert(set.writable_data(), key.get());
  if (inserted.key == old) return;
  if (!inserted.is_new) fault("the set has {} already", in_quotes(text));
  edit_keys(type, set.writable_data(), [&](const std::byte* each) { return each != old; });
}

void set_at_path(const LiveCursor& component, std::string_view path, std::string_view text) {
  // Without a dot, `npos + 1` is 0.
  const std::string_view last_step = path.substr(path.rfind('.') + 1);
  const LiveCursor parent = component.at_path(path.substr(0, path.size() - last_step.size()));
  if (parent.kind() == ValueKind::set && !last_step.empty()) return replace_set_element(parent, last_step, text);
  set_from_text(parent.at_path(last_step), text);
}

void set_field_of(WorldState& world, Entity entity, std::string_view component, std::string_view path,
                  std::string_view text) {
  const StructuralChange change(world, "set a field");
  const EntitySlot* slot = world.storage.entities().find(entity);
  if (slot == nullptr) fault("{} is dead", entity_text(entity));
  const std::span<Column> columns = world.storage.archetypes()[slot->archetype].columns();
  const auto column = std::ranges::find(columns, component, [](const Column& each) { return each.type().name; });
  if (column == columns.end()) fault("{} has no such component", entity_text(entity));

  const TypeInfo& type = column->type();
  if (type.description == nullptr) fault("its type is not described");
  if (&type == &type_of<Parent>() || &type == &type_of<Children>()) fault("only set_parent changes it");
  if (!type.is_shared) return set_at_path({*type.description, world.storage.find(entity, type, true)}, path, text);

  // Other entities keep the old shared value, so this one moves to the archetype of an edited copy.
  const BoxedValue copy(type, column->at(slot->row));
  set_at_path({*type.description, copy.get()}, path, text);
  const Term term{&type};
  void* address = copy.get();
  world.storage.add(entity, *slot, register_signature({&term, 1}), &address);
}

}  // namespace
}  // namespace detail

Result<void> set_field(World& world, Entity entity, std::string_view component, std::string_view path,
                       std::string_view text) {
  return detail::catch_fault(
             [&] { detail::set_field_of(detail::WorldState::of(world), entity, component, path, text); })
      .map_error([&](const Error& error) {
        return Error{fmt::format("{}{}{}: {}", component, path.empty() ? "" : ".", path, error.message)};
      });
}

}  // namespace throng
