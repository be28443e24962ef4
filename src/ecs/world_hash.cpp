#include "ecs/world_hash.hpp"

#include "core/misuse.hpp"
#include "ecs/described_parts.hpp"
#include "ecs/world_state.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <map>
#include <string_view>
#include <vector>

namespace throng::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are hashed as they lie in memory");

/// Feeds XXH3 with fields only: never padding, an address or a run-time index.
class Hasher {
 public:
  Hasher() { XXH3_64bits_reset(&state_); }

  [[nodiscard]] std::uint64_t digest() const { return XXH3_64bits_digest(&state_); }

  void add_number(std::uint64_t number) { add_bytes(&number, sizeof number); }

  void add_text(std::string_view text) {
    add_number(text.size());
    add_bytes(text.data(), text.size());
  }

  void add_entities(std::span<const Entity> entities) {
    add_number(entities.size());
    add_bytes(entities.data(), entities.size_bytes());
  }

  /// Adds nothing for a type without a description.
  void add_named_values(const TypeInfo& type, const void* values, std::size_t count) {
    if (type.description == nullptr) return;
    if (types_.try_emplace(type.name, &type).first->second != &type) {
      misuse("two types in one world are described as \"{}\". Give each a name of its own.", type.name);
    }
    add_text(type.name);
    if (!type.is_tag) add_values(*type.description, {static_cast<const std::byte*>(values), count * type.size});
  }

 private:
  void add_bytes(const void* bytes, std::size_t size) {
    if (size != 0) XXH3_64bits_update(&state_, bytes, size);
  }

  void add_values(const Description& type, std::span<const std::byte> values) {
    if (type.dense && !type.holds_entities) {
      add_bytes(values.data(), values.size());
      return;
    }
    for (std::size_t at = 0; at < values.size(); at += type.size) add_value(type, &values[at]);
  }

  void add_value(const Description& type, const std::byte* value) {
    if (type.kind == ValueKind::entity) {
      // A placeholder that was stored outside a command is never alive, and its bits depend on timing.
      const Entity entity = *reinterpret_cast<const Entity*>(value);
      add_number(is_placeholder(entity) ? ~std::uint64_t{0} : entity.bits());
    } else if (type.element != nullptr) {
      const std::span<const std::byte> elements = element_bytes(type, value);
      if (type.kind == ValueKind::list) add_number(elements.size() / type.element->size);
      add_values(*type.element, elements);
    } else {
      for (const Field& field : type.fields) add_values(*field.type, {value + field.offset, field.type->size});
    }
  }

  XXH3_state_t state_{};
  std::map<std::string_view, const TypeInfo*> types_;
};

void add_free_slots(Hasher& hasher, const EntityTable& table) {
  hasher.add_number(table.slots().size());
  for (const std::uint32_t index : table.free_indices()) {
    hasher.add_number(Entity(index, table.slots()[index].generation).bits());
  }
}

void add_archetypes(Hasher& hasher, const ArchetypeGraph& archetypes) {
  for (std::size_t index = 0; index < archetypes.size(); ++index) {
    const Archetype& archetype = archetypes[index];
    if (archetype.size() == 0) continue;
    hasher.add_entities(archetype.entities());
    for (const Column& column : archetype.columns()) {
      hasher.add_named_values(*column.type, column.data, archetype.size());
    }
  }
}

void add_resources(Hasher& hasher, const std::vector<BoxedValue>& resources) {
  std::vector<const BoxedValue*> by_name;
  for (const BoxedValue& resource : resources) {
    if (resource.get() != nullptr && resource.type().description != nullptr) by_name.push_back(&resource);
  }
  std::ranges::sort(by_name, {}, [](const BoxedValue* resource) { return resource->type().name; });
  for (const BoxedValue* resource : by_name) hasher.add_named_values(resource->type(), resource->get(), 1);
}

}  // namespace

std::uint64_t hash_world(const WorldState& world) {
  Hasher hasher;
  add_free_slots(hasher, world.storage.entities());
  add_archetypes(hasher, world.storage.archetypes());
  add_resources(hasher, world.resources);
  for (const auto& [name, system] : world.systems) {
    for (const BoxedValue& local : system.locals) {
      if (local.type().description == nullptr) continue;
      hasher.add_text(name);
      hasher.add_named_values(local.type(), local.get(), 1);
    }
  }
  return hasher.digest();
}

}  // namespace throng::detail
