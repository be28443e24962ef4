#pragma once

#include <throng/ecs/detail/type_info.hpp>
#include <throng/ecs/entity.hpp>
#include <throng/jobs/detail/buffer.hpp>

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
    if (first + count > entities_.capacity()) [[unlikely]] grow(first + count);
    entities_.resize_for_overwrite(first + count);
    return static_cast<std::uint32_t>(first);
  }

  /// Removes a row whose components have been destroyed or moved out, by moving the last row into it.
  /// Returns the entity that moved, or null if the row was the last.
  Entity close_row(std::size_t row);

 private:
  void grow(std::size_t rows);

  Buffer<Entity> entities_;
  std::vector<const Column*> column_of_type_;
  std::vector<Column> columns_;
  std::size_t data_columns_ = 0;
  std::uint32_t index_;
};

}  // namespace throng::detail
