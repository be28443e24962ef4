#pragma once

#include <throng/ecs/detail/type_info.hpp>
#include <throng/ecs/entity.hpp>
#include <throng/jobs/detail/buffer.hpp>

#include "ecs/values.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail {

/// One component of all the entities of an archetype, in one contiguous block.
/// A tag has a column too, so that it has addresses, but nothing ever touches that memory.
struct Column {
  std::byte* data = nullptr;
  std::size_t stride = 0;
  const TypeInfo* type = nullptr;

  /// Whether bytes can simply be copied. Kept here so that moving a row does not look at `type`.
  bool plain = false;

  void relocate(void* to, void* from) const {
    if (plain) [[likely]] {
      copy_bytes(to, from, stride);
    } else {
      type->relocate(to, from, 1);
    }
  }

  [[nodiscard]] std::byte* at(std::size_t row) const { return data + row * stride; }
};

/// The entities that have exactly one set of components, as a table with no holes.
class Archetype {
 public:
  Archetype(std::uint32_t index, std::span<const TypeInfo* const> types);
  ~Archetype();
  Archetype(const Archetype&) = delete;
  Archetype& operator=(const Archetype&) = delete;

  /// Its place in the order in which its world made archetypes.
  [[nodiscard]] std::uint32_t index() const { return index_; }
  [[nodiscard]] std::size_t size() const { return entities_.size(); }
  [[nodiscard]] std::span<Entity> entities() { return entities_.span(); }
  [[nodiscard]] std::span<const Entity> entities() const { return entities_.span(); }

  /// Ordered by name, with the tags last. A column's address never changes, though its data moves.
  [[nodiscard]] std::span<const Column> columns() const { return columns_; }
  [[nodiscard]] std::span<const Column> data_columns() const { return columns().first(data_columns_); }

  /// Null if the archetype lacks the type.
  [[nodiscard]] const Column* find(const TypeInfo& type) const {
    return type.index < column_of_type_.size() ? column_of_type_[type.index] : nullptr;
  }

  /// Adds rows whose entities and components are uninitialised, and returns the first.
  std::uint32_t append_rows(std::size_t count) {
    const std::size_t first = size();
    if (first + count > entities_.capacity()) [[unlikely]]
      grow(first + count);
    entities_.resize_for_overwrite(first + count);
    return static_cast<std::uint32_t>(first);
  }

  void prefetch_row(std::size_t row) const {
    __builtin_prefetch(&entities_[row]);
    for (const Column& column : data_columns()) __builtin_prefetch(column.at(row));
  }

  /// Destroys a row's components, and leaves the row.
  void destroy_row(std::size_t row) const {
    if (!has_destructors_) return;
    for (const Column& column : data_columns()) destroy_values(*column.type, column.at(row));
  }

  /// Removes a row whose components have been destroyed or moved out, by moving the last row into it.
  /// Returns the entity that moved, or null if the row was the last.
  Entity close_row(std::size_t row) {
    const std::size_t last = size() - 1;
    Entity moved;
    if (row != last) {
      for (const Column& column : data_columns()) column.relocate(column.at(row), column.at(last));
      moved = entities_[row] = entities_[last];
    }
    entities_.resize_for_overwrite(last);
    return moved;
  }

 private:
  void grow(std::size_t rows);

  Buffer<Entity> entities_;
  std::vector<const Column*> column_of_type_;
  std::vector<Column> columns_;
  std::size_t data_columns_ = 0;
  bool has_destructors_ = false;
  std::uint32_t index_;
};

}  // namespace throng::detail
