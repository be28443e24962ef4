// World::hash: a checksum of the simulation's state, with XXH3, for detecting desyncs.
#include <throng/ecs/asset.hpp>
#include <throng/ecs/world.hpp>

#include "core/internal/misuse.hpp"
#include "ecs/internal/field_bytes.hpp"
#include "ecs/reflect/non_entity_values.hpp"
#include "ecs/world_state.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace throng {
namespace detail {
namespace {

class WorldHasher {
 public:
  static constexpr bool is_for_hash = true;

  WorldHasher() { XXH3_64bits_reset(&state_); }

  [[nodiscard]] std::uint64_t digest() {
    flush();
    return XXH3_64bits_digest(&state_);
  }

  void add_bytes(const void* bytes, std::size_t size) {
    if (size > pending_.size() - pending_size_) flush();
    if (size > pending_.size()) {
      XXH3_64bits_update(&state_, bytes, size);
    } else if (size != 0) {
      copy_bytes(&pending_[pending_size_], bytes, size);
      pending_size_ += size;
    }
  }

  void add_next_ids(const EntityTable& table) {
    add_number(table.slots().size());
    add_counted(table.free_ids().as<const Entity>());
  }

  void add_archetype(const Archetype& archetype) {
    add_counted(archetype.entities());
    for (const Column& column : archetype.columns()) {
      const TypeInfo& type = column.type();
      if (role_of(type) != Role::hashed) continue;
      add_values(type, {column.data, type.size * (type.is_shared ? 1 : archetype.size())});
      if (type.switchable) add_counted(std::span(column.off_bits, chunks_in(archetype.size()) * words_per_chunk));
    }
  }

  void add_loose(const NonEntityValues& values) {
    if (role_of(*values.type) != Role::hashed) return;
    add_counted(std::span(values.owner));
    add_number(values.bytes.size() / values.type->size);
    add_values(*values.type, values.bytes);
  }

 private:
  void flush() { XXH3_64bits_update(&state_, pending_.data(), std::exchange(pending_size_, 0)); }

  void add_number(std::uint64_t number) { add_bytes(&number, sizeof number); }

  template <class T>
  void add_counted(std::span<T> values) {
    add_number(values.size());
    add_bytes(values.data(), values.size_bytes());
  }

  void add_values(const TypeInfo& type, std::span<const std::byte> values) {
    if (type.description->is_declared && types_.try_emplace(type.name, &type).first->second != &type) {
      misuse("two types in one world are described as \"{}\". Rename one.", type.name);
    }
    add_counted(std::span(type.name));
    if (!type.is_tag) write_fields(*this, *type.description, values);
  }

  XXH3_state_t state_{};

  /// Buffers small writes, because each XXH3 update has a fixed cost. Buffering does not change the digest.
  std::array<std::byte, 2048> pending_{};
  std::size_t pending_size_ = 0;
  std::map<std::string_view, const TypeInfo*> types_;
};

}  // namespace

AssetHandle make_asset(const Description& type, std::shared_ptr<const void> content) {
  WorldHasher hasher;
  write_fields(hasher, type, {static_cast<const std::byte*>(content.get()), type.size});
  return {std::move(content), std::max<std::uint64_t>(hasher.digest(), 1)};
}

}  // namespace detail

std::uint64_t World::hash() const {
  state_->lock.check_no_systems("hash the world");
  const detail::SuspendedOverlay simulated(*this);
  detail::WorldHasher hasher;
  hasher.add_next_ids(state_->storage.entities());
  for (const detail::QueryState::Match& match : state_->queries.all_archetypes()) {
    if (match.archetype->size() != 0) hasher.add_archetype(*match.archetype);
  }
  for (const detail::NonEntityValues& values : non_entity_values_of(*state_)) hasher.add_loose(values);
  return hasher.digest();
}

std::vector<UnhashedType> World::unhashed_types() const {
  using Reason = UnhashedType::Reason;
  state_->lock.check_no_systems("list the world's types");
  std::map<std::string_view, Reason> reasons;
  const auto consider = [&](const detail::TypeInfo& type) {
    switch (role_of(type)) {
      case detail::Role::hashed: break;
      case detail::Role::unhashed: reasons[type.name] = Reason::unhashed; break;
      case detail::Role::derived: reasons[type.name] = Reason::derived; break;
      case detail::Role::undescribed: reasons[type.name] = Reason::undescribed; break;
    }
  };
  for (const detail::QueryState::Match& match : state_->queries.all_archetypes()) {
    if (match.archetype->size() == 0) continue;
    for (const detail::Column& column : match.archetype->columns()) consider(column.type());
  }
  for (const detail::NonEntityValues& values : non_entity_values_of(*state_)) consider(*values.type);

  std::vector<UnhashedType> types;
  types.reserve(reasons.size());
  for (const auto& [name, reason] : reasons) types.push_back({name, reason});
  return types;
}

}  // namespace throng
