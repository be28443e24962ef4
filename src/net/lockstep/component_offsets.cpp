// Accumulates, decays and applies the offsets of one component type.
#include "net/lockstep/component_offsets.hpp"

#include "core/internal/assert.hpp"
#include "core/internal/unaligned.hpp"
#include "net/prediction/offset_decay.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace throng::detail::net {
namespace {

/// Each entity with an offset costs about 80 ns in every frame, so the rest of a corrected horde snaps.
constexpr std::size_t max_smoothed_entities = 16'384;

float dot_product(std::span<const float> first, std::span<const float> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0F);
}

void negate(std::span<float> floats) {
  for (float& each : floats) each = -each;
}

/// Scales a direction to the length of another, which makes a linear blend of the two a normalised one (nlerp).
void match_length(std::span<float> direction, std::span<const float> other) {
  const float scale = std::sqrt(dot_product(other, other) / dot_product(direction, direction));
  for (std::size_t i = 0; i < direction.size(); ++i)
    direction[i] = std::isfinite(scale) ? direction[i] * scale : other[i];
}

}  // namespace

ComponentOffsets::ComponentOffsets(const TypeInfo& type, const ValueCodec& codec, std::vector<Direction> axes,
                                   const TypeInfo* required)
    : type_(&type),
      required_(required),
      floats_(codec.floats().begin(), codec.floats().end()),
      directions_(std::move(axes)),
      before_(floats_.size()),
      after_(floats_.size()) {
  for (std::size_t i = 0; i < floats_.size(); ++i) {
    if (floats_[i].starts_quaternion) directions_.push_back({i, 4});
  }
  THRONG_ASSERT(
      std::ranges::all_of(directions_, [&](Direction each) { return each.first + each.count <= floats_.size(); }));
}

void ComponentOffsets::add_correction(Entity entity, const std::byte* old_value, const std::byte* value) {
  THRONG_ASSERT(values_.empty());
  const bool has_offset = entity.index() < row_of_index_.size() && row_of_index_[entity.index()] != no_row;
  if (!has_offset && entities_.size() >= max_smoothed_entities) return;
  read_floats(old_value, before_);
  read_floats(value, after_);
  const std::size_t row = row_for(entity);
  const std::span<float> offset = offset_at(row);

  // A quaternion and its negative are one rotation.
  for (const auto [first, count] : directions_) {
    const std::span<float> before = std::span(before_).subspan(first, count);
    if (!floats_[first].starts_quaternion || dot_product(before, std::span(after_).subspan(first)) >= 0) continue;
    negate(before);
    negate(offset.subspan(first, count));
  }

  bool is_continuous = true;
  for (std::size_t i = 0; i < offset.size(); ++i) {
    // A float that is infinite before and after has no error.
    const float error = before_[i] == after_[i] ? 0 : before_[i] - after_[i];
    is_continuous = is_continuous && std::abs(error) <= floats_[i].teleport_distance;
    offset[i] += error;
  }
  if (!is_continuous || !is_visible(offset)) remove_row(row);
}

void ComponentOffsets::decay(float fraction) {
  THRONG_ASSERT(values_.empty());
  for (float& part : offsets_) part *= fraction;
  for (std::size_t row = entities_.size(); row-- > 0;) {
    if (!is_visible(offset_at(row))) remove_row(row);
  }
}

void ComponentOffsets::drop_missing(const WorldAccess& world) {
  THRONG_ASSERT(values_.empty());
  for (std::size_t row = entities_.size(); row-- > 0;) {
    if (find(world, entities_[row]) == nullptr) remove_row(row);
  }
}

void ComponentOffsets::write_shown_values(const WorldAccess& world) {
  THRONG_ASSERT(values_.empty());
  simulated_.resize(offsets_.size());
  shown_.resize(offsets_.size());
  for (std::size_t row = 0; row < entities_.size(); ++row) {
    std::byte* value = values_.emplace_back(find(world, entities_[row]));
    if (value == nullptr) continue;
    const std::span<float> simulated = floats_at(simulated_, row);
    const std::span<float> shown = floats_at(shown_, row);
    read_floats(value, simulated);
    std::ranges::transform(simulated, offset_at(row), shown.begin(), std::plus());
    for (const auto [first, count] : directions_)
      match_length(shown.subspan(first, count), simulated.subspan(first, count));
    for (std::size_t i = 0; i < shown.size(); ++i) store_unaligned(value + floats_[i].offset, shown[i]);
  }
}

void ComponentOffsets::write_simulated_values() {
  for (std::size_t row = 0; row < values_.size(); ++row) {
    const std::span<const float> simulated = floats_at(simulated_, row);
    const std::span<const float> shown = floats_at(shown_, row);
    for (std::size_t i = 0; values_[row] != nullptr && i < shown.size(); ++i) {
      std::byte* address = values_[row] + floats_[i].offset;
      if (load_unaligned<std::uint32_t>(address) == std::bit_cast<std::uint32_t>(shown[i]))
        store_unaligned(address, simulated[i]);
    }
  }
  values_.clear();
}

std::byte* ComponentOffsets::find(const WorldAccess& world, Entity entity) const {
  if (required_ != nullptr && world.find(entity, *required_, /*writes=*/false) == nullptr) return nullptr;
  return static_cast<std::byte*>(world.find(entity, *type_, /*writes=*/false));
}

std::size_t ComponentOffsets::row_for(Entity entity) {
  if (entity.index() >= row_of_index_.size()) row_of_index_.resize(entity.index() + std::size_t{1}, no_row);
  std::uint32_t& row = row_of_index_[entity.index()];
  if (row != no_row && entities_[row] != entity) remove_row(row);
  if (row == no_row) {
    row = static_cast<std::uint32_t>(entities_.size());
    entities_.push_back(entity);
    offsets_.resize(offsets_.size() + floats_.size());
  }
  return row;
}

void ComponentOffsets::remove_row(std::size_t row) {
  const std::size_t last = entities_.size() - 1;
  row_of_index_[entities_[last].index()] = static_cast<std::uint32_t>(row);
  row_of_index_[entities_[row].index()] = no_row;
  entities_[row] = entities_[last];
  if (row != last) std::ranges::copy(offset_at(last), offset_at(row).begin());
  entities_.pop_back();
  offsets_.resize(last * floats_.size());
}

void ComponentOffsets::read_floats(const std::byte* value, std::span<float> floats) const {
  for (std::size_t i = 0; i < floats.size(); ++i) floats[i] = load_unaligned<float>(value + floats_[i].offset);
}

}  // namespace throng::detail::net
