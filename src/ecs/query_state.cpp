#include "ecs/query_state.hpp"

#include <throng/ecs/terms.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace throng::detail {
namespace {

bool passes_data(const Term& term) { return term.access != Access::none; }

bool accepts(const Signature& signature, const Archetype& archetype) {
  const TypeInfo& prefab = type_of<Prefab>();
  if (archetype.find(prefab) != nullptr && std::ranges::count(signature.terms, &prefab, &Term::type) == 0) return false;
  return std::ranges::all_of(signature.terms, [&](const Term& term) {
    const bool present = archetype.find(*term.type) != nullptr;
    return term.presence == Presence::optional || present == (term.presence == Presence::required);
  });
}

std::string spelling_of_term(const Term& term) {
  const std::string type = fmt::format("{}{}", term.access == Access::read ? "const " : "", term.type->name);
  if (term.presence == Presence::absent) return fmt::format("Without<{}>", type);
  if (term.presence == Presence::optional) return fmt::format("Optional<{}>", type);
  return passes_data(term) ? type : fmt::format("With<{}>", type);
}

}  // namespace

QueryState::QueryState(WorldState& owner, const Signature& terms)
    : world(owner),
      signature(terms),
      columns_per_match(static_cast<std::size_t>(std::ranges::count_if(terms.terms, passes_data))) {}

void QueryState::update(const ArchetypeGraph& graph) {
  matched_bits.resize((graph.size() + 63) / 64);
  for (; archetypes_seen < graph.size(); ++archetypes_seen) {
    const Archetype& archetype = graph[archetypes_seen];
    if (!accepts(signature, archetype)) continue;
    archetypes.push_back(&archetype);
    matched_bits[archetypes_seen / 64] |= std::uint64_t{1} << (archetypes_seen % 64);
    for (const Term& term : signature.terms) {
      if (passes_data(term)) columns.push_back(archetype.find(*term.type));
    }
  }
}

bool QueryState::shares_archetype_with(const QueryState& other) const {
  for (std::size_t word = 0; word < matched_bits.size(); ++word) {
    if ((matched_bits[word] & other.matched_bits[word]) != 0) return true;
  }
  return false;
}

std::string QueryState::spelling() const {
  std::vector<std::string> terms(signature.terms.size());
  std::ranges::transform(signature.terms, terms.begin(), spelling_of_term);
  return fmt::format("Query<{}>", fmt::join(terms, ", "));
}

}  // namespace throng::detail
