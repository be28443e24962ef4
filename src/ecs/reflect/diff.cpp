// The diff of two worlds. It covers exactly what `World::hash` covers.
#include <throng/ecs/diff.hpp>

#include "ecs/internal/field_bytes.hpp"
#include "ecs/internal/value_diff.hpp"
#include "ecs/reflect/non_entity_values.hpp"
#include "ecs/world_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

namespace throng {
namespace detail {
namespace {

/// The bytes that a value adds to a hash.
struct HashedBytes : ByteString {
  static constexpr bool is_for_hash = true;

  explicit HashedBytes(const LiveCursor& value) {
    write_fields(*this, value.type(), {value.data(), value.type().size});
  }
};

/// Whether two values of one type have equal hashed fields. All NaNs are equal.
bool hash_equally(const LiveCursor& first, const LiveCursor& second) {
  const Description& type = first.type();
  if (type.dense && std::memcmp(first.data(), second.data(), type.size) == 0) return true;
  return HashedBytes(first).text == HashedBytes(second).text;
}

/// The hashed parts of a value in memory, as a node for `diff_values`.
struct LiveNode {
  LiveCursor value;

  /// An element of a set shows in the path, so its text only says that it is there.
  bool is_in_set = false;

  [[nodiscard]] std::string text() const { return is_in_set ? "present" : value_text(value); }

  [[nodiscard]] DiffStep step_against(const LiveNode& other) const {
    const Description& type = value.type();
    THRONG_ASSERT(type.kind == other.value.kind() && type.size == other.value.type().size);
    if (hash_equally(value, other.value)) return DiffStep::stop;
    if (type.kind == ValueKind::structure) return DiffStep::by_key;
    if (type.element != nullptr && !is_text(type)) return DiffStep::by_index;

    // Equal entries can differ in order if the comparator reads something that is not hashed.
    if (type.map_ops != nullptr) return DiffStep::by_key_and_order;
    if (type.variant_ops != nullptr && value.alternative() == other.value.alternative()) return DiffStep::by_held_value;
    return DiffStep::report;
  }

  /// The channels of a colour count as elements here.
  [[nodiscard]] std::size_t size() const { return value.bytes().size() / value.type().element->size; }

  [[nodiscard]] LiveNode element(std::size_t index) const {
    return {value.type().variant_ops != nullptr ? value.held() : value.element(index)};
  }

  [[nodiscard]] std::vector<KeyedPart<LiveNode>> keyed_parts() const {
    const Description& type = value.type();
    std::vector<KeyedPart<LiveNode>> parts;
    for (const Field& field : type.fields) {
      const std::string name(field.name);
      if (field.role == Role::hashed) parts.push_back({name, name, {value.field(field)}});
    }
    if (type.map_ops == nullptr) return parts;
    for (const MapEntry& entry : entries_of(type, value.data())) {
      const LiveCursor key(*type.key, entry.key);
      const LiveNode node = type.mapped != nullptr ? LiveNode{{*type.mapped, entry.value}} : LiveNode{key, true};
      parts.push_back({HashedBytes(key).text, "[" + value_text(key) + "]", node});
    }
    return parts;
  }
};

/// Consecutive events, as a sequence for `diff_elements`.
struct EventSequence {
  const NonEntityValues& events;

  [[nodiscard]] std::size_t size() const { return events.bytes.size() / events.type->size; }
  [[nodiscard]] LiveNode element(std::size_t index) const {
    return {{*events.type->description, &events.bytes[index * events.type->size]}};
  }
};

/// Each entity with its row in its archetype, in query order.
std::vector<std::pair<Entity, std::size_t>> rows_in_query_order(WorldState& world) {
  std::vector<std::pair<Entity, std::size_t>> rows;
  for (const QueryState::Match& match : world.queries.all_archetypes()) {
    for (std::size_t row = 0; row < match.archetype->size(); ++row)
      rows.emplace_back(match.archetype->entities()[row], row);
  }
  return rows;
}

/// The handle that a spawn would get after `ahead` other spawns.
Entity upcoming_id(const EntityTable& table, std::size_t ahead) {
  const std::span<const Entity> free = table.free_ids().as<const Entity>();
  return ahead < free.size() ? free[free.size() - 1 - ahead]
                             : Entity(static_cast<std::uint32_t>(table.slots().size() + ahead - free.size()), 1);
}

/// The live entity with this index, or null.
Entity entity_at_index(const WorldState& world, std::uint32_t index) {
  const std::span<const EntitySlot> slots = world.storage.entities().slots();
  return index < slots.size() && slots[index].archetype != EntitySlot::unused ? Entity(index, slots[index].generation)
                                                                              : Entity{};
}

class WorldDiff {
 public:
  WorldDiff(WorldState& first, WorldState& second, const DiffOptions& options)
      : first_(first), second_(second), list_(options) {}

  std::vector<Difference> run() && {
    const std::size_t indices =
        std::max(first_.storage.entities().slots().size(), second_.storage.entities().slots().size());
    for (std::uint32_t index = 0; index < indices && !list_.is_full(); ++index) compare_index(index);
    compare_non_entity_values();

    // Most other differences change the order and the ids too, so these are reported only by themselves.
    if (list_.empty() && !list_.is_full()) compare_order();
    if (list_.empty()) compare_upcoming_ids();
    return std::move(list_).take();
  }

 private:
  void compare_index(std::uint32_t index) {
    const Entity first = entity_at_index(first_, index);
    const Entity second = entity_at_index(second_, index);
    list_.set_owner(first);
    if (first && first == second)
      return compare_components(*first_.storage.entities().find(first), *second_.storage.entities().find(second));
    if (first) list_.add_one_sided("", true, "alive");
    list_.set_owner(second);
    if (second) list_.add_one_sided("", false, "alive");
  }

  void compare_components(EntitySlot first, EntitySlot second) {
    const Archetype& first_archetype = first_.storage.archetypes()[first.archetype];
    const Archetype& second_archetype = second_.storage.archetypes()[second.archetype];
    for (const Column& column : first_archetype.columns()) {
      const TypeInfo& type = column.type();
      if (role_of(type) != Role::hashed) continue;
      list_.set_component(type.name);
      const Column* other = second_archetype.find(type);
      if (other == nullptr) {
        list_.add_one_sided("", true, "present");
        continue;
      }
      if (type.switchable) list_.compare_switches(column.is_on(first.row), other->is_on(second.row));
      if (!type.is_tag) compare_values(type, column.at(first.row), other->at(second.row));
    }
    for (const Column& column : second_archetype.columns()) {
      list_.set_component(column.type().name);
      if (role_of(column.type()) == Role::hashed && first_archetype.find(column.type()) == nullptr)
        list_.add_one_sided("", false, "present");
    }
  }

  void compare_values(const TypeInfo& type, const void* first, const void* second) {
    THRONG_ASSERT(type.description != nullptr);
    diff_values(LiveNode{{*type.description, first}}, LiveNode{{*type.description, second}}, "", list_);
  }

  /// Compares resources, locals and events.
  void compare_non_entity_values() {
    const std::vector<NonEntityValues> first = non_entity_values_of(first_);
    const std::vector<NonEntityValues> second = non_entity_values_of(second_);
    std::map<std::tuple<std::string_view, std::string_view, std::uint32_t>,
             std::pair<const NonEntityValues*, const NonEntityValues*>>
        pairs;
    for (const NonEntityValues& values : first)
      pairs[{values.owner, values.type->name, values.type->index}].first = &values;
    for (const NonEntityValues& values : second)
      pairs[{values.owner, values.type->name, values.type->index}].second = &values;

    for (const auto& [key, pair] : pairs) {
      const auto [in_first, in_second] = pair;
      const NonEntityValues& either = in_first != nullptr ? *in_first : *in_second;
      if (role_of(*either.type) != Role::hashed) continue;
      list_.set_owner(either.owner);
      list_.set_component(either.type->name);
      if (in_first == nullptr || in_second == nullptr) {
        list_.add_one_sided("", in_first != nullptr, "present");
      } else if (either.is_list) {
        diff_elements(EventSequence{*in_first}, EventSequence{*in_second}, "", list_);
      } else {
        compare_values(*either.type, in_first->bytes.data(), in_second->bytes.data());
      }
    }
  }

  /// Reports the first entity whose position in queries differs. Both worlds have the same entities.
  void compare_order() {
    const auto first = rows_in_query_order(first_);
    const auto second = rows_in_query_order(second_);
    THRONG_ASSERT(first.size() == second.size());
    const auto differing = std::ranges::mismatch(first, second).in1;
    if (differing == first.end()) return;
    const auto position_in = [&](const auto& rows) {
      const auto found = std::ranges::find(rows, differing->first, &std::pair<Entity, std::size_t>::first);
      THRONG_ASSERT(found != rows.end());
      return fmt::format("number {} in queries, in row {}", found - rows.begin(), found->second);
    };
    list_.set_owner(differing->first);
    list_.add("(order)", position_in(first), position_in(second));
  }

  /// Reports the first future spawn that would get different handles.
  void compare_upcoming_ids() {
    const EntityTable& first = first_.storage.entities();
    const EntityTable& second = second_.storage.entities();
    list_.set_owner("the ids that come next");
    for (std::size_t ahead = 0; ahead <= std::max(first.free_ids().size(), second.free_ids().size()); ++ahead) {
      if (upcoming_id(first, ahead) == upcoming_id(second, ahead)) continue;
      return list_.add(fmt::format("[{}]", ahead), entity_text(upcoming_id(first, ahead)),
                       entity_text(upcoming_id(second, ahead)));
    }
  }

  WorldState& first_;
  WorldState& second_;
  DiffList list_;
};

}  // namespace
}  // namespace detail

std::string Difference::text() const {
  std::string location = owner;
  for (const std::string& part : {component, field}) {
    if (!part.empty()) location += ", " + part;
  }
  return fmt::format("{}: {} against {}", location, first, second);
}

std::vector<Difference> diff(const World& first, const World& second, const DiffOptions& options) {
  for (const World* world : {&first, &second}) detail::WorldState::of(*world).lock.check_no_systems("compare worlds");
  const detail::SuspendedOverlay first_simulated(first);
  const detail::SuspendedOverlay second_simulated(second);
  return detail::WorldDiff(detail::WorldState::of(first), detail::WorldState::of(second), options).run();
}

}  // namespace throng
