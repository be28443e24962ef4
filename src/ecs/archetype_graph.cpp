#include "ecs/archetype_graph.hpp"

#include <throng/ecs/terms.hpp>

#include "core/misuse.hpp"

#include <algorithm>

namespace throng::detail {

ArchetypeGraph::ArchetypeGraph() { archetype_with({}); }

const Transition& ArchetypeGraph::find_transition(Node& node, std::uint32_t key, Change change,
                                                  const Signature& bundle) {
  const auto known = node.transitions.find(key);
  if (known != node.transitions.end()) return known->second;
  return node.transitions.emplace(key, plan(node.archetype, change, bundle)).first->second;
}

Transition ArchetypeGraph::plan(const Archetype& from, Change change, const Signature& bundle) {
  const auto is_kept = [&](const TypeInfo* type) {
    if (change == Change::instantiate && type == &type_of<Prefab>()) return false;
    return std::ranges::count(bundle.terms, type, &Term::type) == 0;
  };
  const std::span<const Term> written = change == Change::remove ? std::span<const Term>() : bundle.terms;

  std::vector<const TypeInfo*> types;
  for (const Column& column : from.columns()) {
    if (!is_kept(column.type)) continue;
    if (change == Change::instantiate && column.type->fill == nullptr) {
      misuse("cannot instantiate an entity whose {} cannot be copied. Pass a new {} as an override.", column.type->name,
             column.type->name);
    }
    types.push_back(column.type);
  }
  for (const Term& term : written) types.push_back(term.type);

  Transition transition;
  transition.to = &archetype_with(types);
  for (const Column& column : from.data_columns()) {
    if (is_kept(column.type)) {
      transition.carried.push_back({&column, transition.to->find(*column.type)});
    } else if (column.type->destroy != nullptr) {
      transition.dropped.push_back(&column);
    }
  }
  for (const Term& term : written) transition.written.push_back(transition.to->find(*term.type));
  return transition;
}

Archetype& ArchetypeGraph::archetype_with(const std::vector<const TypeInfo*>& types) {
  std::vector<std::uint32_t> key(types.size());
  std::ranges::transform(types, key.begin(), &TypeInfo::index);
  std::ranges::sort(key);
  const auto [entry, added] = by_types_.try_emplace(std::move(key), static_cast<std::uint32_t>(nodes_.size()));
  if (added) nodes_.push_back(std::make_unique<Node>(entry->second, types));
  return nodes_[entry->second]->archetype;
}

}  // namespace throng::detail
