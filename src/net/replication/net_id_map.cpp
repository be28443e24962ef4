// Assigns network ids.
#include "net/replication/net_id_map.hpp"

#include <throng/ecs/components.hpp>
#include <throng/ecs/time.hpp>
#include <throng/net/components.hpp>

#include "core/internal/assert.hpp"

namespace throng::detail::net {

void NetIdMap::add(Entity entity, std::uint64_t id) {
  THRONG_ASSERT(static_cast<bool>(entity));
  if (entity.index() >= entries_.size()) {
    entries_.resize(std::size_t{entity.index()} + 1);
    replaced_entries_.resize(entries_.size());
  }
  if (!has_entry(entity)) replaced_entries_[entity.index()] = entries_[entity.index()];
  entries_[entity.index()] = {entity, id};
  entities_[id] = entity;
}

Entity NetIdMap::find(std::uint64_t id) const {
  const auto found = entities_.find(id);
  return found != entities_.end() && id_of(found->second) == id ? found->second : Entity();
}

Entity NetIdMap::find_even_if_dead(std::uint64_t id) const {
  const auto found = id != 0 ? entities_.find(id) : entities_.end();
  return found != entities_.end() && !world_.alive(found->second) ? found->second : find(id);
}

std::uint64_t NetIdMap::id_even_if_dead(Entity entity) const {
  if (!entity || entity.index() >= entries_.size()) return 0;
  const Entry& entry = (has_entry(entity) ? entries_ : replaced_entries_)[entity.index()];
  return entry.entity == entity ? entry.id : 0;
}

void NetIdMap::rebuild() {
  entries_.clear();
  replaced_entries_.clear();
  world_.query<const Replicated, Including<Disabled>>().each(
      [&](Entity entity, const Replicated& replicated) { add(entity, replicated.id); });
}

std::span<const Entity> NetIdMap::assign_new_ids() {
  const auto all = world_.query<const Replicated, Including<Disabled>>();
  new_entities_.clear();
  all.each([&](Entity entity, const Replicated& replicated) {
    if (!has_entry(entity) || entries_[entity.index()].id != replicated.id) new_entities_.push_back(entity);
  });

  const std::uint64_t tick = world_.resource<Time>().tick;
  std::unordered_map<std::uint64_t, std::uint64_t> counts;
  for (const Entity entity : new_entities_) {
    std::uint64_t& id = world_.get<Replicated>(entity).id;
    if (has_entry(entity)) {
      // The user has overwritten the component. Restore its id.
      id = entries_[entity.index()].id;
      continue;
    }

    // An entity that was loaded from a save keeps its id. A copy of a live entity gets a new one.
    const Owner* owner = world_.try_get<const Owner>(entity);
    const std::uint64_t first = tick << 36U | std::uint64_t{owner != nullptr ? owner->client & 0x3FFU : 0U} << 26U |
                                std::uint64_t{world_.get<const Replicated>(entity).kind & 0xFFFU} << 14U;
    while (id == 0 || find(id)) id = first + ++counts[first];
    add(entity, id);
  }

  // Prune destroyed entities once they outnumber the live ones.
  if (entities_.size() > 2 * all.count() + 64)
    std::erase_if(entities_, [&](const auto& entry) { return id_of(entry.second) != entry.first; });
  return new_entities_;
}

}  // namespace throng::detail::net
