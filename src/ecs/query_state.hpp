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

  QueryState(WorldState& owner, const Signature& terms, std::vector<ColumnKey> shared_values);

  /// Takes in the archetypes that were made since the last call.
  void update(const ArchetypeGraph& graph);

  /// One for each term. A missing one is null.
  [[nodiscard]] const Column* const* columns_of(const Match& match) const {
    return term_columns.data() + match.first_column;
  }

  [[nodiscard]] bool has_matched(std::uint32_t archetype) const {
    return ((matched_bits[archetype / 64] >> (archetype % 64)) & 1U) != 0;
  }
  [[nodiscard]] bool contains(Entity entity, Version since) const;

  /// The rows that pass, in one chunk of an archetype that matches.
  [[nodiscard]] RowMask passing_rows(const Archetype& archetype, std::size_t chunk, Version since) const;

  /// Both queries must be of one world.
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

  std::vector<std::uint64_t> matched_bits;
  std::vector<const ColumnData*> lookup_columns;
  std::size_t archetypes_seen = 0;
};

/// The bits of the rows that a chunk has, in a table of `rows`.
[[nodiscard]] RowMask rows_in_chunk(std::size_t chunk, std::size_t rows);

}  // namespace throng::detail
