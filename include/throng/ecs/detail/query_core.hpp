// The type-erased side of a query. Each `columns` array has one element for every term that passes data, and
// receives the address of that component in the first row, or null for a missing optional one.
#pragma once

#include <throng/ecs/rows.hpp>

#include <cstddef>

namespace throng {
class Commands;
}

namespace throng::detail {

struct QueryState;

[[nodiscard]] std::size_t count_matches(const QueryState& query);
[[nodiscard]] bool matches(const QueryState& query, Entity entity);

/// Steps through a query's rows. Structural changes are refused for as long as it lives.
class QueryCursor {
 public:
  explicit QueryCursor(const QueryState& query);
  ~QueryCursor();
  QueryCursor(const QueryCursor&) = delete;
  QueryCursor& operator=(const QueryCursor&) = delete;

  /// Moves on to the next rows, which are never empty. Returns false at the end.
  [[nodiscard]] bool next(void** columns);
  [[nodiscard]] Rows rows() const { return rows_; }

 private:
  const QueryState& query_;
  std::size_t next_match_ = 0;
  Rows rows_;
};

inline constexpr std::size_t max_query_columns = 32;

using VisitRows = void (*)(const void* context, Rows rows, void* const* columns, Commands* commands);

/// Calls `visit` for all of a query's rows, on all threads. If `commands` is not null, each batch gets commands
/// of its own, which play back at this point among the given ones, in row order.
void visit_in_parallel(const QueryState& query, Commands* commands, VisitRows visit, const void* context);

}  // namespace throng::detail
