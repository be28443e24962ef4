#pragma once

#include <throng/ecs/detail/query_core.hpp>
#include <throng/ecs/detail/signature.hpp>

#include "ecs/added_log.hpp"
#include "ecs/archetype_graph.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace throng::detail {

struct WorldState;

/// The archetypes that one signature matches in one world.
struct QueryState : LookupTable {
  struct Match {
    Archetype* archetype;

    /// Where its columns start in `term_columns`.
    std::uint32_t first_column;

    /// Whether some of its rows may not pass.
    bool is_filtered;
  };

  QueryState(WorldState& owner, const Signature& terms);

  /// Narrows a query to one more shared value. It sees only the archetypes that it is offered.
  QueryState(const QueryState& wider, ColumnKey shared_value);

  /// For a query that is not narrowed: takes in the archetypes that were made since the last call.
  void update(const ArchetypeGraph& graph);

  /// Takes in an archetype if it matches, and returns whether it does.
  bool offer(Archetype& archetype);

  /// One for each term. A missing one is null.
  [[nodiscard]] const Column* const* columns_of(const Match& match) const {
    return term_columns.data() + match.first_column;
  }

  [[nodiscard]] bool contains(Entity entity, Version since) const;

  /// The rows that pass, in one chunk of an archetype that matches.
  [[nodiscard]] RowMask passing_rows(const Archetype& archetype, std::size_t chunk, Version since) const;

  /// Both queries must be of one world, and not narrowed.
  [[nodiscard]] bool shares_archetype_with(const QueryState& other) const;
  [[nodiscard]] bool shares_entity_with(const QueryState& other) const;

  /// Much as it would be written in code.
  [[nodiscard]] std::string spelling() const;

  WorldState& world;
  const Signature& signature;

  /// The shared values that `where` asks for.
  std::vector<ColumnKey> wanted_values;

  /// In the order of `Archetype::comes_before`.
  std::vector<Match> matches;
  std::vector<const Column*> term_columns;

  /// For each term, if it tests for `added`.
  std::vector<const AddedLog*> added_logs;

  // These are empty in a narrowed query, of which there may be one for each archetype.
  std::vector<std::uint64_t> matched_bits;
  std::vector<const ColumnData*> lookup_columns;
  std::size_t archetypes_seen = 0;

 private:
  [[nodiscard]] bool has_matched(const Archetype& archetype) const;
};

/// The bits of the rows that a chunk has, in a table of `rows`.
[[nodiscard]] RowMask rows_in_chunk(std::size_t chunk, std::size_t rows);

}  // namespace throng::detail
