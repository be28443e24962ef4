#include "net/directory.hpp"

#include <throng/ecs/components.hpp>
#include <throng/ecs/time.hpp>
#include <throng/net/components.hpp>

namespace throng::detail::net {

void Directory::add(Entity entity, std::uint64_t id) {
  if (entity.index() >= names_.size()) names_.resize(std::size_t{entity.index()} + 1);
  names_[entity.index()] = {entity, id};
  entities_[id] = entity;
}

Entity Directory::find(std::uint64_t id) const {
  const auto found = entities_.find(id);
  return found != entities_.end() && id_of(found->second) == id ? found->second : Entity();
}

void Directory::read_again() {
  names_.clear();
  world_.query<const Replicated, Including<Disabled>>().each(
      [&](Entity entity, const Replicated& replicated) { add(entity, replicated.id); });
}

std::span<const Entity> Directory::name_newcomers() {
  const auto all = world_.query<const Replicated, Including<Disabled>>();
  newcomers_.clear();
  all.each([&](Entity entity, const Replicated& replicated) {
    if (!knows(entity) || names_[entity.index()].id != replicated.id) newcomers_.push_back(entity);
  });

  const std::uint64_t tick = world_.resource<Time>().tick;
  std::unordered_map<std::uint64_t, std::uint64_t> counts;
  for (const Entity entity : newcomers_) {
    std::uint64_t& id = world_.get<Replicated>(entity).id;
    if (knows(entity)) {
      // The component was overwritten.
      id = names_[entity.index()].id;
      continue;
    }
    // One from a save keeps its id. A copy of a live one does not.
    const Owner* owner = world_.try_get<const Owner>(entity);
    const std::uint64_t first = tick << 36U | std::uint64_t{owner != nullptr ? owner->client & 0x3FFU : 0U} << 26U |
                                std::uint64_t{world_.get<const Replicated>(entity).kind & 0xFFFU} << 14U;
    while (id == 0 || find(id)) id = first + ++counts[first];
    add(entity, id);
  }
  if (entities_.size() > 2 * all.count() + 64)
    std::erase_if(entities_, [&](const auto& entry) { return id_of(entry.second) != entry.first; });
  return newcomers_;
}

}  // namespace throng::detail::net
