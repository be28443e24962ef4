#pragma once

#include <throng/ecs/entity.hpp>
#include <throng/jobs/detail/buffer.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace throng::detail {

/// Allots entity ids, and knows the archetype and the row of each.
class EntityTable {
 public:
  static constexpr std::uint32_t none = 0xFFFF'FFFF;

  struct Slot {
    /// Of the live entity, or of the next one.
    std::uint32_t generation;

    /// `none` in a free slot.
    std::uint32_t archetype;
    std::uint32_t row;
  };

  /// Null unless the entity is alive.
  [[nodiscard]] const Slot* find(Entity entity) const {
    if (entity.index() >= slots_.size()) return nullptr;
    const Slot& slot = slots_[entity.index()];
    return slot.generation == entity.generation() && slot.archetype != none ? &slot : nullptr;
  }

  void prefetch(Entity entity) const {
    if (entity.index() < slots_.size()) __builtin_prefetch(&slots_[entity.index()]);
  }

  /// Fills `entities` with new ids for consecutive rows. The most recently freed slots are used first.
  void allot(std::span<Entity> entities, std::uint32_t archetype, std::uint32_t first_row) {
    // Freed slots lie scattered. A stack of them, unlike a list through them, can be fetched ahead.
    constexpr std::size_t lookahead = 16;
    std::uint32_t done = 0;
    std::size_t left = free_.size();
    for (; done < entities.size() && left != 0; ++done) {
      const std::uint32_t index = free_[--left];
      if (left >= lookahead) __builtin_prefetch(&slots_[free_[left - lookahead]]);
      entities[done] = {index, slots_[index].generation};
      set_place(entities[done], archetype, first_row + done);
    }
    free_.resize_for_overwrite(left);

    auto index = static_cast<std::uint32_t>(slots_.size());
    slots_.resize_for_overwrite(slots_.size() + entities.size() - done);
    free_.reserve(slots_.size());
    for (; done < entities.size(); ++done, ++index) {
      entities[done] = {index, first_generation_};
      slots_[index] = {first_generation_, archetype, first_row + done};
    }
    live_ += entities.size();
  }

  /// A slot that has used up its generations is never used again, so old handles stay dead.
  void free(Entity entity) {
    Slot& slot = slots_[entity.index()];
    slot.archetype = none;
    if (slot.generation != last_generation) [[likely]] {
      ++slot.generation;
      free_.push_back(entity.index());
    }
    --live_;
  }

  void set_row(Entity entity, std::uint32_t row) { slots_[entity.index()].row = row; }
  void set_place(Entity entity, std::uint32_t archetype, std::uint32_t row) {
    slots_[entity.index()] = {entity.generation(), archetype, row};
  }

  [[nodiscard]] std::size_t live() const { return live_; }
  [[nodiscard]] std::span<const Slot> slots() const { return slots_.span(); }
  [[nodiscard]] std::span<const std::uint32_t> free_indices() const { return free_.span(); }

  /// Lets a test reach the last generation.
  void start_generations_at(std::uint32_t generation) { first_generation_ = generation; }

 private:
  Buffer<Slot> slots_;

  /// It has room for every slot, so destroying never allocates.
  Buffer<std::uint32_t> free_;
  std::uint32_t first_generation_ = 1;
  std::size_t live_ = 0;
};

}  // namespace throng::detail
