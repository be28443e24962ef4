#pragma once

#include <throng/ecs/detail/query_core.hpp>
#include <throng/ecs/detail/signature.hpp>

#include "ecs/archetype_graph.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace throng::detail {

struct WorldState;

/// The archetypes that one signature matches in one world.
struct QueryState {
  QueryState(WorldState& owner, const Signature& terms);

  /// Takes in the archetypes that were made since the last call.
  void update(const ArchetypeGraph& graph);

  /// Writes the addresses of the components in one row of the `match`th archetype.
  void locate(std::size_t match, std::size_t row, void** places) const {
    const Column* const* column = columns.data() + match * columns_per_match;
    for (std::size_t i = 0; i < columns_per_match; ++i) places[i] = column[i] != nullptr ? column[i]->at(row) : nullptr;
  }

  [[nodiscard]] bool matches(std::uint32_t archetype) const {
    return ((matched_bits[archetype / 64] >> (archetype % 64)) & 1U) != 0;
  }

  /// Both queries must be of one world.
  [[nodiscard]] bool shares_archetype_with(const QueryState& other) const;

  /// As it would be written in code.
  [[nodiscard]] std::string spelling() const;

  WorldState& world;
  const Signature& signature;

  /// In the order in which they were made.
  std::vector<const Archetype*> archetypes;

  /// For each archetype, the column of each term that passes data. A missing optional one is null.
  std::vector<const Column*> columns;
  std::size_t columns_per_match = 0;

  std::vector<std::uint64_t> matched_bits;
  std::size_t archetypes_seen = 0;
};

}  // namespace throng::detail
