#include "ecs/query_cache.hpp"

#include <throng/ecs/components.hpp>
#include <throng/ecs/detail/query_terms.hpp>

#include "ecs/field_bytes.hpp"

#include <mutex>
#include <utility>

namespace throng::detail {

QueryState& QueryCache::get(const Signature& signature) {
  const std::scoped_lock locked(lock_);
  if (signature.index >= by_signature_.size()) by_signature_.resize(signature.index + 1);
  QueryState*& query = by_signature_[signature.index];
  if (query == nullptr) query = &all_.emplace_back(world_, signature);
  return *query;
}

const QueryState& QueryCache::narrowed(const QueryState& query, const TypeInfo& shared_type, const void* value) {
  std::string fields = shared_fields_of(shared_type, value);
  const std::scoped_lock locked(lock_);
  SharedValue& shared = shared_values_[{&shared_type, fields}];
  const auto [entry, added] = shared.queries.try_emplace(&query, query, ColumnKey{&shared_type, std::move(fields)});
  if (added) {
    for (Archetype* archetype : shared.archetypes) entry->second.offer(*archetype);
  }
  return entry->second;
}

const std::vector<QueryState::Match>& QueryCache::everything() {
  return get(query_signature_of<Including<Prefab, Disabled>>()).matches;
}

void QueryCache::match_new_archetypes(const ArchetypeGraph& graph) {
  for (QueryState& query : all_) query.update(graph);
  for (; archetypes_seen_ < graph.size(); ++archetypes_seen_) {
    Archetype& archetype = graph[archetypes_seen_];
    for (const Column& column : archetype.columns()) {
      if (!column.type().is_shared) continue;
      SharedValue& shared = shared_values_[{&column.type(), column.shared_fields()}];
      shared.archetypes.push_back(&archetype);
      for (auto& [wider, query] : shared.queries) query.offer(archetype);
    }
  }
}

}  // namespace throng::detail
