// Chooses the components to smooth, and turns each rollback into offsets.
#include "net/lockstep/correction_smoothing.hpp"

#include "core/internal/assert.hpp"
#include "ecs/internal/type_registry.hpp"
#include "net/prediction/offset_decay.hpp"

#include <algorithm>
#include <string_view>

namespace throng::detail::net {
namespace {

// This module does not stand on the transform module, so it knows the transforms as a save does: by their described
// names. A program that has none pays nothing.
constexpr std::string_view world_transform_name = "throng.WorldTransform";
constexpr std::string_view local_transform_name = "throng.LocalTransform";

const TypeInfo* find_described_type(std::string_view name) {
  const std::vector<const TypeInfo*> types = registered_types();
  const auto found = std::ranges::find(types, name, &TypeInfo::name);
  return found != types.end() ? *found : nullptr;
}

ComponentOffsets offsets_for(const TypeInfo& type, const ValueCodec& codec) {
  if (type.name != world_transform_name) return {type, codec};
  std::vector<ComponentOffsets::Direction> axes;
  for (const Field& field : type.description->fields) {
    const auto first = std::ranges::find(codec.floats(), field.offset, &ValueCodec::InterpolatedFloat::offset);
    if (field.name.ends_with("_axis") && first != codec.floats().end())
      axes.push_back({static_cast<std::size_t>(first - codec.floats().begin()), 3});
  }

  // Without a local transform an entity is static, and the renderer would cache it with whatever offset it saw first.
  return {type, codec, std::move(axes), find_described_type(local_transform_name)};
}

}  // namespace

CorrectionSmoother::CorrectionSmoother(const Schema& schema, World& world, double smoothing_time)
    : world_(world), smoothing_time_(smoothing_time) {
  if (smoothing_time == 0) return;
  std::vector<const TypeInfo*> named;
  const auto add = [&](const TypeInfo& type, const ValueCodec& codec) {
    if (std::ranges::count(named, &type) != 0) return;
    named.push_back(&type);
    if (codec.floats().empty() || type.is_shared) return;
    components_.push_back(offsets_for(type, codec));
    types_.push_back(&type);
  };
  for (const NetType& each : schema.smoothed) add(*each.type, each.codec);
  if (const TypeInfo* transform = find_described_type(world_transform_name))
    add(*transform, ValueCodec(*transform, {}));
}

void CorrectionSmoother::show_offsets() {
  if (!std::ranges::all_of(components_, &ComponentOffsets::is_empty)) apply(world_);
}

void CorrectionSmoother::decay(double seconds) {
  for (ComponentOffsets& each : components_) {
    if (!each.is_empty()) each.decay(remaining_fraction(seconds, smoothing_time_));
  }
}

void CorrectionSmoother::begin_correction() {
  THRONG_ASSERT(!is_applied());
  if (!before_correction_ && !types_.empty()) before_correction_.emplace(world_, types_);
}

void CorrectionSmoother::on_rewind() {
  if (before_correction_) before_correction_->forget_dead_entities();
  for (ComponentOffsets& each : components_) each.drop_missing(WorldAccess(world_));
}

void CorrectionSmoother::end_correction() {
  THRONG_ASSERT(!is_applied());
  if (!before_correction_) return;
  for (ComponentOffsets& each : components_) {
    before_correction_->for_each_difference(
        each.type(),
        [&](Entity entity, const std::byte* old, const std::byte* value) { each.add_correction(entity, old, value); });
  }
  before_correction_.reset();
}

void CorrectionSmoother::reset() {
  before_correction_.reset();
  for (ComponentOffsets& each : components_) each.decay(0);
}

void CorrectionSmoother::write_shown_values() {
  for (ComponentOffsets& each : components_) each.write_shown_values(WorldAccess(world_));
}

void CorrectionSmoother::write_simulated_values() {
  for (ComponentOffsets& each : components_) each.write_simulated_values();
}

}  // namespace throng::detail::net
