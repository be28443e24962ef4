#include "ecs/playback.hpp"

#include "core/misuse.hpp"
#include "ecs/described_parts.hpp"
#include "ecs/values.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace throng::detail {
namespace {

void drop_values(const CommandRun& run, IndexRange commands) {
  for (std::size_t command = commands.begin; command < commands.end; ++command) {
    for (std::size_t term = 0; term < run.bundle->terms.size(); ++term) {
      destroy_values(*run.bundle->terms[term].type, run.value(command, term));
    }
  }
}

}  // namespace

void Playback::begin(CommandStore& store) {
  store_ = &store;
  newest_spawner_ = nullptr;
  last_used_spawner_ = nullptr;
}

void Playback::play(CommandStream& stream) {
  if (stream.first == nullptr) return;
  const CommandStream playing = std::exchange(stream, {});
  if (playing.spawns != 0) {
    newest_spawner_ = new (store_->allocate<Spawner>(1))
        Spawner{playing.placeholder_generation, 0, store_->allocate<Entity>(playing.spawns), newest_spawner_};
  }
  Spawner* const spawner = newest_spawner_;

  for (const CommandRun* run = playing.first; run != nullptr; run = run->next) {
    if (run->has_values() && places_.size() < run->bundle->terms.size()) places_.resize(run->bundle->terms.size());
    switch (run->kind) {
      case CommandKind::spawn:
      case CommandKind::instantiate: play_spawns(*run, *spawner); break;
      case CommandKind::add: play_adds(*run); break;
      case CommandKind::remove: play_removes(*run); break;
      case CommandKind::destroy: play_destroys(*run); break;
      case CommandKind::fork:
        for (CommandStream& branch : run->branches()) play(branch);
        break;
    }
  }
}

void Playback::drop(CommandStream& stream) {
  for (const CommandRun* run = std::exchange(stream, {}).first; run != nullptr; run = run->next) {
    if (run->has_values()) drop_values(*run, {0, run->count});
    if (run->kind == CommandKind::fork) std::ranges::for_each(run->branches(), drop);
  }
}

/// Spawns in one step each stretch of commands that have the same prefab, or none.
void Playback::play_spawns(const CommandRun& run, Spawner& spawner) {
  for (IndexRange stretch; stretch.end < run.count;) {
    stretch.begin = stretch.end;
    const Entity prefab = run.target(stretch.begin);
    while (stretch.end < run.count && run.target(stretch.end) == prefab) ++stretch.end;

    Entity* const spawned = spawner.entities + spawner.spawned;
    const Storage::Slot* source = storage_.entities().find(resolve(prefab));
    spawner.spawned += static_cast<std::uint32_t>(stretch.size());
    if (run.kind == CommandKind::spawn) {
      std::ranges::copy(storage_.spawn(*run.bundle, stretch.size(), places_.data()), spawned);
    } else if (source != nullptr) {
      std::ranges::copy(storage_.instantiate(*source, *run.bundle, stretch.size(), places_.data()), spawned);
    } else {
      std::fill_n(spawned, stretch.size(), Entity{});
      drop_values(run, stretch);
      continue;
    }
    move_values_in(run, stretch);
  }
}

void Playback::play_adds(const CommandRun& run) {
  for (std::size_t command = 0; command < run.count; ++command) {
    const Entity target = resolve(run.target(command));
    if (const Storage::Slot* slot = storage_.entities().find(target)) {
      storage_.add(target, *slot, *run.bundle, places_.data());
      move_values_in(run, {command, command + 1});
    } else {
      drop_values(run, {command, command + 1});
    }
  }
}

void Playback::play_removes(const CommandRun& run) {
  for (std::size_t command = 0; command < run.count; ++command) {
    const Entity target = resolve(run.target(command));
    if (const Storage::Slot* slot = storage_.entities().find(target)) storage_.remove(target, *slot, *run.bundle);
  }
}

void Playback::play_destroys(const CommandRun& run) {
  const std::span<Entity> targets(&run.target(0), run.count);
  for (Entity& target : targets) target = resolve(target);
  storage_.destroy_each(targets);
}

/// Moves the commands' components to consecutive rows at `places_`.
void Playback::move_values_in(const CommandRun& run, IndexRange commands) {
  const std::span<const Term> terms = run.bundle->terms;
  const std::size_t stride = run.stride();
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const TypeOps type = *terms[term].type;
    if (type.is_tag) continue;
    auto* to = static_cast<std::byte*>(places_[term]);
    std::byte* from = run.value(commands.begin, term);
    for (std::size_t i = 0; i < commands.size(); ++i) relocate_value(type, to + i * type.size, from + i * stride);
  }

  // Only once every component is in place, so that a misuse leaves the storage whole.
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const Description* type = terms[term].type->description;
    if (type == nullptr || !type->holds_entities) continue;
    const auto* values = static_cast<const std::byte*>(places_[term]);
    for (std::size_t i = 0; i < commands.size(); ++i) resolve_inside(*type, values + i * type->size);
  }
}

inline Entity Playback::resolve(Entity entity) {
  if (!is_placeholder(entity)) [[likely]]
    return entity;
  const Spawner*& spawner = last_used_spawner_;
  if (spawner == nullptr || spawner->placeholder_generation != entity.generation()) {
    spawner = newest_spawner_;
    while (spawner != nullptr && spawner->placeholder_generation != entity.generation()) spawner = spawner->previous;
  }
  if (spawner == nullptr || entity.index() >= spawner->spawned) {
    misuse(
        "a command uses a pending entity that no earlier command of this playback spawns. "
        "A PendingEntity lasts only until the next flush: after that, find the entity with a query.");
  }
  return spawner->entities[entity.index()];
}

void Playback::resolve_inside(const Description& type, const std::byte* value) {
  if (!type.holds_entities) return;
  if (type.kind == ValueKind::entity) {
    // The component is not const. Descriptions only offer a const view of lists.
    auto& entity = *const_cast<Entity*>(reinterpret_cast<const Entity*>(value));
    entity = resolve(entity);
    return;
  }
  for_each_part(type, value, [this](const Description& part, const std::byte* at) { resolve_inside(part, at); });
}

}  // namespace throng::detail
