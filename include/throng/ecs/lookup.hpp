#pragma once

#include <throng/ecs/components.hpp>
#include <throng/ecs/detail/column_data.hpp>
#include <throng/ecs/detail/query_terms.hpp>
#include <throng/ecs/entity.hpp>

#include <type_traits>

namespace throng {

namespace detail {
[[noreturn]] void report_failed_lookup(const LookupTable& table, Entity entity);
}

/// Reaches one component of any entity by its handle, prefabs and disabled entities included: to write as
/// `Lookup<T>`, or only to read as `Lookup<const T>`. It is a small handle, from `World::lookup` or a system's
/// parameter.
///
/// `Filters` are `With`, `WithAny` or `Without`. They hide other entities, and so let systems that write those run
/// alongside.
template <class Component, class... Filters>
class Lookup {
  using Value = detail::Accessed<Component>;
  static_assert((detail::Filter<Filters> && ...), "a Lookup takes one component, and then With, WithAny or Without");
  static_assert(!((detail::TermTraits<Filters>::masks_rows || detail::TermTraits<Filters>::looks_back) || ...),
                "a Lookup cannot filter by switches, Changed or Added: ask a Query whether it contains the entity");

 public:
  Lookup(const detail::LookupTable& table, const detail::Version& now) : table_(&table), now_(&now) {}

  /// False for a dead entity.
  [[nodiscard]] bool has(Entity entity) const { return find(entity).column != nullptr; }

  /// A dead entity or a missing component is misuse.
  [[nodiscard]] Value& get(Entity entity) const { return value_at(require(entity)); }

  /// Null for a dead entity or a missing component.
  [[nodiscard]] Value* try_get(Entity entity) const {
    const Place place = find(entity);
    return place.column != nullptr ? &value_at(place) : nullptr;
  }

  /// False for a dead entity or a missing component.
  [[nodiscard]] bool is_on(Entity entity) const {
    detail::require_switchable<Component>();
    const Place place = find(entity);
    return place.column != nullptr && place.column->is_on(place.row);
  }

  /// A dead entity or a missing component is misuse. Threads may switch different entities at once.
  void set_switch(Entity entity, bool on) const
    requires detail::is_written<Component>
  {
    detail::require_switchable<Component>();
    const Place place = require(entity);
    place.column->set_switch(place.row, on, *now_);
  }

 private:
  struct Place {
    const detail::ColumnData* column = nullptr;
    std::size_t row = 0;
  };

  [[nodiscard]] Place find(Entity entity) const {
    const detail::EntitySlot* slot = detail::find_slot(*table_->slots, entity);
    return slot != nullptr ? Place{table_->columns[slot->archetype], slot->row} : Place{};
  }

  [[nodiscard]] Place require(Entity entity) const {
    const Place place = find(entity);
    if (place.column == nullptr) [[unlikely]]
      detail::report_failed_lookup(*table_, entity);
    return place;
  }

  [[nodiscard]] Value& value_at(Place place) const {
    if constexpr (detail::is_written<Component>) place.column->note_write(place.row, *now_);
    return reinterpret_cast<Value*>(place.column->data)[detail::is_shared<Component> ? 0 : place.row];
  }

  const detail::LookupTable* table_;
  const detail::Version* now_;
};

namespace detail {

template <class Component, class... Filters>
const Signature& lookup_signature_of() {
  return query_signature_of<LookedUp<Component>, Including<Prefab, Disabled>, Filters...>();
}

}  // namespace detail

}  // namespace throng
