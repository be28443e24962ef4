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
  if (query == nullptr) query = &all_.emplace_back(world_, signature, std::vector<ColumnKey>());
  return *query;
}

const QueryState& QueryCache::narrowed(const QueryState& query, const TypeInfo& shared_type, const void* value) {
  std::string fields = shared_fields_of(shared_type, value);
  const std::scoped_lock locked(lock_);
  const QueryState*& known = narrowed_[{&query, &shared_type, fields}];
  if (known == nullptr) {
    std::vector<ColumnKey> wanted = query.wanted_values;
    wanted.push_back({&shared_type, std::move(fields)});
    known = &all_.emplace_back(world_, query.signature, std::move(wanted));
  }
  return *known;
}

const std::vector<QueryState::Match>& QueryCache::everything() {
  return get(query_signature_of<Including<Prefab, Disabled>>()).matches;
}

void QueryCache::match_new_archetypes(const ArchetypeGraph& graph) {
  for (QueryState& query : all_) query.update(graph);
  archetypes_seen_ = graph.size();
}

}  // namespace throng::detail
