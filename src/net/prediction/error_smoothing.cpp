// Accumulates, decays and applies the offsets that hide corrections.
#include "net/prediction/error_smoothing.hpp"

#include "core/internal/assert.hpp"
#include "net/prediction/offset_decay.hpp"

#include <algorithm>

namespace throng::detail::net {

ErrorSmoother::ErrorSmoother(EntityCodec& entity_codec, double decay_seconds)
    : entity_codec_(entity_codec),
      decay_per_tick_(remaining_fraction(1, entity_codec.schema().ticks_in(decay_seconds))) {}

void ErrorSmoother::add_correction(const RecordList& before, const RecordList& after) {
  std::vector<float> delta;
  std::vector<float> corrected;
  for (std::size_t i = 0; i < after.size() && decay_per_tick_ > 0; ++i) {
    const std::uint64_t id = record_id(after[i]);
    const Words old_record = before.find(id);
    for (Words rest = after[i]; !rest.empty();) {
      const RecordComponent component = RecordComponent::take(rest);
      const NetType& net_type = entity_codec_.schema().components[component.type];
      const std::optional<RecordComponent> old = RecordComponent::find(old_record, component.type);
      if (net_type.codec.float_count() == 0 || net_type.type->is_shared || !old ||
          std::ranges::equal(old->words, component.words))
        continue;
      delta.resize(net_type.codec.float_count());
      corrected.resize(net_type.codec.float_count());
      net_type.codec.read_floats(old->words, delta);
      net_type.codec.read_floats(component.words, corrected);
      if (!net_type.codec.subtract_floats(delta, corrected)) {
        offsets_.erase({id, component.type});
        continue;
      }
      std::vector<float>& offset = offsets_[{id, component.type}];
      offset.resize(delta.size());
      std::ranges::transform(offset, delta, offset.begin(), std::plus());
    }
  }
}

void ErrorSmoother::decay() {
  for (auto& [key, offset] : offsets_) {
    for (float& component : offset) component *= decay_per_tick_;
  }
  std::erase_if(offsets_, [](const auto& each) { return !is_visible(each.second); });
}

void ErrorSmoother::apply_offsets() {
  THRONG_ASSERT(simulated_.size() == 0);
  std::vector<float> simulated;
  for (const auto& [key, offset] : offsets_) {
    const auto [id, type] = key;
    const Entity entity = entity_codec_.id_map().find(id);
    if (!entity_codec_.world().has<Replicated>(entity) || entity_codec_.world().has<Interpolated>(entity)) continue;
    if (simulated_.size() == 0 || record_id(simulated_[simulated_.size() - 1]) != id) {
      entity_codec_.append_record(entity, simulated_.words());
      simulated_.end_record();
    }
    const std::optional<RecordComponent> component = RecordComponent::find(simulated_[simulated_.size() - 1], type);
    if (!component) continue;
    const NetType& net_type = entity_codec_.schema().components[type];
    THRONG_ASSERT(offset.size() == net_type.codec.float_count());
    simulated.resize(net_type.codec.float_count());
    net_type.codec.read_floats(component->words, simulated);
    net_type.codec.write_floats(simulated, offset, -1, entity_codec_.writable(entity, *net_type.type));
  }
}

void ErrorSmoother::remove_offsets() {
  for (std::size_t i = 0; i < simulated_.size(); ++i) {
    if (const Entity entity = entity_codec_.id_map().find(record_id(simulated_[i])))
      std::ignore = entity_codec_.apply(entity, simulated_[i]);
  }
  simulated_.clear();
}

}  // namespace throng::detail::net
