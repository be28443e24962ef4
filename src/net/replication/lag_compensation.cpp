// Reconstructs a component as a client showed it, by the same interpolation as on that client.
#include "net/replication/lag_compensation.hpp"

#include "core/internal/assert.hpp"
#include "core/internal/misuse.hpp"
#include "core/internal/per_thread.hpp"
#include "net/replication/snapshot_interpolation.hpp"

#include <algorithm>

namespace throng::detail::net {

void LagCompensator::set_view_lag(ClientId client, std::uint64_t tick, std::uint32_t lag) {
  THRONG_ASSERT(client != 0 && client <= max_client_id);
  view_ticks_[client] = tick - std::min({std::uint64_t{lag}, history_.ticks_kept(), tick});
}

Hindsight LagCompensator::hindsight() const {
  Hindsight hindsight;
  hindsight.compensator_ = this;
  return hindsight;
}

bool LagCompensator::rewind(ClientId client, Entity entity, const TypeInfo& type, void* value) const {
  const std::vector<NetType>& components = entity_codec_.schema().components;
  const auto net_type = std::ranges::find(components, &type, &NetType::type);
  if (net_type == components.end()) misuse("no client has seen {}. Name it with Protocol::replicate.", type.name);
  if (client > max_client_id || !view_ticks_[client]) return true;
  const SnapshotHistory::Location* location = history_.find(entity);
  if (location == nullptr) return false;
  const std::deque<BlockSnapshot>& snapshots = history_.blocks()[location->block].snapshots;
  const Words newest = snapshots.back().record(location->slot);
  if (RecordHeader(newest).is_predicted_by(client)) return true;

  const InterpolatedSample sample = InterpolatedSample::at(snapshots, *view_ticks_[client]);
  const Words record = sample.record(location->slot);

  // Slots are reused, so this one may have held another entity at the view tick.
  if (record.empty() || record_id(record) != record_id(newest)) return false;
  const auto index = static_cast<std::size_t>(net_type - components.begin());
  const std::optional<RecordComponent> component = RecordComponent::find(record, index);
  const Schema& schema = entity_codec_.schema();
  if (!component || !component->codec(schema).decode(component->words, &entity_codec_.id_map(), value)) return false;
  std::vector<float>& scratch = per_thread([] { return std::vector<float>(); });
  if (const std::optional<RecordComponent> next = RecordComponent::find(sample.next_record(location->slot), index))
    component->codec(schema).interpolate(component->words, next->codec(schema), next->words, sample.fraction, value,
                                         scratch);
  return true;
}

}  // namespace throng::detail::net

bool throng::Hindsight::rewind(ClientId client, Entity entity, const detail::TypeInfo& type, void* value) const {
  return compensator_->rewind(client, entity, type, value);
}
