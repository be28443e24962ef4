// The offsets that hide the corrections of one component type in lockstep.
#pragma once

#include <throng/ecs/entity.hpp>
#include <throng/jobs/options.hpp>

#include "ecs/internal/world_access.hpp"
#include "net/encoding/value_codec.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::net {

/// A sparse set of the entities whose component is shown with an offset. Each operation costs in proportion to those.
class ComponentOffsets {
 public:
  /// Consecutive smoothed floats whose length an offset must not change: a quaternion, or an axis of a matrix.
  struct Direction {
    std::size_t first;
    std::size_t count;
  };

  /// The codec says which floats are smoothed. Only entities that also have `required` are, unless that is null.
  ComponentOffsets(const TypeInfo& type, const ValueCodec& codec, std::vector<Direction> axes = {},
                   const TypeInfo* required = nullptr);

  [[nodiscard]] const TypeInfo& type() const { return *type_; }
  [[nodiscard]] bool is_empty() const { return entities_.empty(); }

  /// Grows an entity's offset so that what is shown stays put. A teleport clears the offset instead.
  void add_correction(Entity entity, const std::byte* old_value, const std::byte* value);

  /// Multiplies the offsets by a fraction, and drops those that have become too small to see.
  void decay(float fraction);

  /// Drops the offsets of the entities that are dead, or are no longer smoothed.
  void drop_missing(const WorldAccess& world);

  /// Adds the offsets to the world's components, without counting as a write.
  void write_shown_values(const WorldAccess& world);

  /// Undoes `write_shown_values` bit for bit. A float that the game has overwritten since keeps the game's value.
  void write_simulated_values();

 private:
  static constexpr std::uint32_t no_row = 0xFFFF'FFFF;

  /// Returns the entity's component, or null if it is not to be smoothed.
  [[nodiscard]] std::byte* find(const WorldAccess& world, Entity entity) const;

  [[nodiscard]] std::span<float> offset_at(std::size_t row) { return floats_at(offsets_, row); }
  [[nodiscard]] std::span<float> floats_at(std::vector<float>& table, std::size_t row) const {
    return std::span(table).subspan(row * floats_.size(), floats_.size());
  }

  /// Returns the entity's row, after adding one with no offset if need be.
  [[nodiscard]] std::size_t row_for(Entity entity);
  void remove_row(std::size_t row);
  void read_floats(const std::byte* value, std::span<float> floats) const;

  const TypeInfo* type_;
  const TypeInfo* required_;
  std::vector<ValueCodec::InterpolatedFloat> floats_;

  /// The type's axes and quaternions.
  std::vector<Direction> directions_;

  // The entity of each row, its offset, which is the shown floats minus the simulated ones, and each entity index's
  // row.
  std::vector<Entity> entities_;
  std::vector<float> offsets_;
  std::vector<std::uint32_t> row_of_index_;

  // While the offsets are in the world, each row's component or null, and both versions of its floats.
  std::vector<std::byte*> values_;
  std::vector<float> simulated_;
  std::vector<float> shown_;

  // Scratch for the floats of one correction.
  std::vector<float> before_;
  std::vector<float> after_;
};

}  // namespace throng::detail::net
