#include "ecs/watchers.hpp"

namespace throng::detail {
namespace {

bool observers_see(const Archetype* archetype, const TypeInfo& type) {
  return archetype != nullptr && !archetype->is_prefab() && archetype->find(type) != nullptr;
}

}  // namespace

void Watchers::note_leaving(const Archetype& from, IndexRange rows, const Archetype* to) const {
  for (const Column& column : from.columns()) {
    ObservedType* observed = find_observed(column.type());
    if (observed == nullptr || observers_see(to, column.type())) continue;

    // An entity that becomes a prefab keeps its value. If that cannot be copied, its loss is told when it really goes.
    if (!column.type().copyable && to != nullptr && to->find(column.type()) != nullptr) continue;
    for (std::size_t row = rows.begin; row < rows.end; ++row) observed->note_loss(from.entities()[row], column.at(row));
  }
}

void Watchers::note_arrival(const Archetype& to, IndexRange rows, const Archetype* from, Version now) {
  for (const Column& column : to.columns()) {
    const TypeInfo& type = column.type();
    if (type.index >= by_type_.size() || by_type_[type.index].added == nullptr) continue;

    // To queries, an entity that stops being a prefab is new.
    if (from != nullptr && from->find(type) != nullptr && (to.is_prefab() || !from->is_prefab())) continue;
    by_type_[type.index].added->note(to.entities().subspan(rows.begin, rows.size()), now);
  }
  note_observed_arrival(to, rows, from);
}

void Watchers::note_observed_arrival(const Archetype& to, IndexRange rows, const Archetype* from) {
  if (observed_.empty() || to.is_prefab()) return;
  for (const Column& column : to.columns()) {
    ObservedType* observed = find_observed(column.type());
    if (observed == nullptr || observers_see(from, column.type())) continue;
    for (std::size_t row = rows.begin; row < rows.end; ++row) observed->note_gain(to.entities()[row]);
  }
}

const AddedLog& Watchers::added_log(const TypeInfo& type, std::size_t indices, Version now) {
  std::unique_ptr<AddedLog>& log = watch(type).added;
  if (log == nullptr) {
    log = std::make_unique<AddedLog>();
    log->restart(indices, now);
  }
  return *log;
}

ObservedType& Watchers::start_observing(const TypeInfo& type, std::size_t indices, Version now) {
  const AddedLog& added = added_log(type, indices, now);
  std::unique_ptr<ObservedType>& observed = watch(type).observed;
  observed = std::make_unique<ObservedType>(type, added);
  return *observed_.emplace_back(observed.get());
}

void Watchers::forget(ObserverId observer) {
  std::erase_if(observed_, [&](ObservedType* observed) {
    std::erase_if(observed->observers, [&](const Observer& other) { return other.id == observer; });
    if (!observed->observers.empty()) return false;
    by_type_[observed->type().index].observed.reset();
    return true;
  });
}

Watchers::Watch& Watchers::watch(const TypeInfo& type) {
  any_ = true;
  if (type.index >= by_type_.size()) by_type_.resize(type.index + 1);
  return by_type_[type.index];
}

}  // namespace throng::detail
