#include "ecs/archetype.hpp"

#include "ecs/values.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace throng::detail {
namespace {

/// Chunks then start on cache lines, so two threads never write to the same one.
std::size_t column_alignment(const Column& column) { return std::max(column.type->alignment, cache_line); }

void free_column(const Column& column, std::size_t capacity) {
  if (column.data == nullptr) return;
  persistent_memory()->deallocate(column.data, capacity * column.stride, column_alignment(column));
}

}  // namespace

Archetype::Archetype(std::uint32_t index, std::span<const TypeInfo* const> types) : index_(index) {
  for (const TypeInfo* type : types) {
    columns_.push_back({.stride = type->size, .type = type, .plain = type->relocate == nullptr});
    if (type->destroy != nullptr) has_destructors_ = true;
  }
  std::ranges::sort(columns_, {},
                    [](const Column& column) { return std::tuple(column.type->is_tag, column.type->name); });
  for (const Column& column : columns_) {
    if (column.type->index >= column_of_type_.size()) column_of_type_.resize(column.type->index + 1);
    column_of_type_[column.type->index] = &column;
    if (!column.type->is_tag) ++data_columns_;
  }
}

Archetype::~Archetype() {
  for (const Column& column : columns_) {
    destroy_values(*column.type, column.data, size());
    free_column(column, entities_.capacity());
  }
}

// One column at a time, so that the peak is the table plus its widest column.
void Archetype::grow(std::size_t rows) {
  constexpr std::size_t fewest_rows = 4;
  const std::size_t old_capacity = entities_.capacity();
  entities_.reserve(std::max(rows, fewest_rows));
  for (Column& column : columns_) {
    void* larger =
        persistent_memory()->allocate(allocation_size(entities_.capacity(), column.stride), column_alignment(column));
    if (column.type->relocate != nullptr) {
      column.type->relocate(larger, column.data, size());
    } else if (!column.type->is_tag && size() != 0) {
      std::memcpy(larger, column.data, size() * column.stride);
    }
    free_column(column, old_capacity);
    column.data = static_cast<std::byte*>(larger);
  }
}

}  // namespace throng::detail
