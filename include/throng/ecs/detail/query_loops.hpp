// The inner loops of queries. `Extra` is empty, or the `Commands` of a parallel batch.
#pragma once

#include <throng/ecs/detail/query_terms.hpp>
#include <throng/ecs/rows.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace throng::detail {

enum class Step : std::uint8_t { by_entity, by_chunk };

template <class Columns, class Indices = std::make_index_sequence<Columns::size>>
struct QueryLoops;

template <class... Columns, std::size_t... Index>
struct QueryLoops<TypeList<Columns...>, std::index_sequence<Index...>> {
  template <Step By, class Callable, class... Extra>
  static void run(Callable& callable, Rows rows, [[maybe_unused]] void* const* columns, Extra&... extra) {
    if constexpr (By == Step::by_entity) {
      by_entity(callable, rows, Columns(columns[Index])..., extra...);
    } else {
      by_chunk(callable, rows, Columns(columns[Index])..., extra...);
    }
  }

  template <class Callable, class... Extra>
  static void by_entity(Callable& callable, Rows rows, Columns... columns, Extra&... extra) {
    const std::size_t count = rows.size();
    if constexpr (requires { callable(columns.at(0)..., extra...); }) {
      for (std::size_t row = 0; row < count; ++row) callable(columns.at(row)..., extra...);
    } else {
      static_assert(
          requires { callable(Entity{}, columns.at(0)..., extra...); },
          "the callable must take an optional Entity, then the query's components in order: "
          "T& for T, const T& for const T, and T* for Optional<T>");
      const Entity* entities = rows.entities.data();
      for (std::size_t row = 0; row < count; ++row) callable(entities[row], columns.at(row)..., extra...);
    }
  }

  template <class Callable, class... Extra>
  static void by_chunk(Callable& callable, Rows rows, Columns... columns, Extra&... extra) {
    if constexpr (requires { callable(columns.all(0)..., extra...); }) {
      callable(columns.all(rows.size())..., extra...);
    } else {
      static_assert(
          requires { callable(rows, columns.all(0)..., extra...); },
          "the callable must take an optional Rows, then a std::span of each of the query's components");
      callable(rows, columns.all(rows.size())..., extra...);
    }
  }
};

}  // namespace throng::detail
