#include "ecs/playback.hpp"

#include "core/misuse.hpp"
#include "ecs/described_parts.hpp"
#include "ecs/values.hpp"

#include <algorithm>
#include <utility>

namespace throng::detail {
namespace {

bool spawns(const Command& command) {
  return command.kind == CommandKind::spawn || command.kind == CommandKind::instantiate;
}

void drop_values(const Command& command) {
  if (!spawns(command) && command.kind != CommandKind::add) return;
  std::byte* cursor = command.values;
  for (const Term& term : command.bundle->terms) destroy_values(*term.type, next_value(cursor, *term.type));
}

}  // namespace

void Playback::begin() {
  spawners_.clear();
  spawned_.clear();
  last_spawner_ = 0;
}

void Playback::play(CommandStream& stream) {
  // Targets are scattered, so the slot of each is fetched this many commands ahead.
  constexpr std::size_t lookahead = 8;

  const CommandStream playing = std::exchange(stream, {});
  std::size_t next_spawn = spawned_.size();
  if (playing.spawns != 0) {
    spawners_.push_back({playing.placeholder_generation, playing.spawns, next_spawn});
    spawned_.resize(next_spawn + playing.spawns, Entity(0, playing.placeholder_generation));
  }
  for (CommandBlock* block = playing.first; block != nullptr; block = block->next) {
    const std::span<const Command> commands = block->commands();
    for (std::size_t i = 0; i < commands.size(); ++i) {
      if (i + lookahead < commands.size()) storage_.entities().prefetch(commands[i + lookahead].target);
      if (commands[i].kind == CommandKind::fork) {
        for (CommandStream& branch : branches_of(commands[i])) play(branch);
      } else if (const Entity spawned = apply(commands[i]); spawns(commands[i])) {
        spawned_[next_spawn++] = spawned;
      }
    }
  }
}

void Playback::drop(CommandStream& stream) {
  for (CommandBlock* block = std::exchange(stream, {}).first; block != nullptr; block = block->next) {
    for (const Command& command : block->commands()) {
      drop_values(command);
      for (CommandStream& branch : branches_of(command)) drop(branch);
    }
  }
}

Entity Playback::apply(const Command& command) {
  const Entity target = resolve(command.target);
  const Storage::Slot* slot = storage_.entities().find(target);
  if (slot == nullptr && command.kind != CommandKind::spawn) {
    drop_values(command);
    return {};
  }
  if (command.kind == CommandKind::destroy) {
    storage_.destroy(target, *slot);
    return {};
  }
  const Signature& bundle = *command.bundle;
  if (command.kind == CommandKind::remove) {
    storage_.remove(target, *slot, bundle);
    return {};
  }

  // Before the storage changes, so that a misuse leaves it whole.
  std::byte* cursor = command.values;
  for (const Term& term : bundle.terms) {
    const std::byte* value = next_value(cursor, *term.type);
    if (term.type->description != nullptr) resolve_inside(*term.type->description, value);
  }
  if (places_.size() < bundle.terms.size()) places_.resize(bundle.terms.size());
  Entity spawned;
  if (command.kind == CommandKind::add) {
    storage_.add(target, *slot, bundle, places_.data());
  } else if (command.kind == CommandKind::spawn) {
    spawned = storage_.spawn(bundle, 1, places_.data()).front();
  } else {
    spawned = storage_.instantiate(*slot, bundle, 1, places_.data()).front();
  }
  move_values_in(command);
  return spawned;
}

void Playback::move_values_in(const Command& command) {
  std::byte* cursor = command.values;
  void* const* place = places_.data();
  for (const Term& term : command.bundle->terms) {
    std::byte* value = next_value(cursor, *term.type);
    if (!term.type->is_tag) relocate_value(*term.type, *place, value);
    ++place;
  }
}

Entity Playback::resolve(Entity entity) {
  if (!is_placeholder(entity)) [[likely]] return entity;
  const auto made_it = [&](const Spawner& spawner) {
    return spawner.placeholder_generation == entity.generation() && entity.index() < spawner.spawns;
  };
  if (last_spawner_ >= spawners_.size() || !made_it(spawners_[last_spawner_])) {
    last_spawner_ = static_cast<std::size_t>(std::ranges::find_if(spawners_, made_it) - spawners_.begin());
  }
  if (last_spawner_ < spawners_.size()) entity = spawned_[spawners_[last_spawner_].first + entity.index()];
  if (is_placeholder(entity)) {
    misuse(
        "a command uses a pending entity that no earlier command of this playback spawns. "
        "A PendingEntity lasts only until the next flush: after that, find the entity with a query.");
  }
  return entity;
}

void Playback::resolve_inside(const Description& type, const std::byte* value) {
  if (!type.holds_entities) return;
  if (type.kind == ValueKind::entity) {
    // The value belongs to the command, and is not const. Descriptions only offer a const view of lists.
    auto& entity = *const_cast<Entity*>(reinterpret_cast<const Entity*>(value));
    entity = resolve(entity);
    return;
  }
  for_each_part(type, value, [this](const Description& part, const std::byte* at) { resolve_inside(part, at); });
}

}  // namespace throng::detail
