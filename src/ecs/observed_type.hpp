#pragma once

#include <throng/ecs/observer.hpp>

#include "ecs/value_list.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail {

class Storage;

/// The observers of one component, what they have been told, and what they are yet to be told.
/// It describes the world outside, so snapshots leave it alone.
class ObservedType {
 public:
  explicit ObservedType(const TypeInfo& type) : last_values_(type) {}

  [[nodiscard]] const TypeInfo& type() const { return last_values_.type(); }

  void note_gain(Entity entity) { gains_.push_back(entity); }

  /// The value is about to be destroyed. If it cannot be copied, it is moved from.
  void note_loss(Entity entity, void* value);

  /// After a restore: forgets each loss whose entity has the component again.
  void cancel_undone_losses(const Storage& storage);

  void tell(Observed what, const World& world, Entity entity, const void* value);
  void tell_losses(const World& world);
  void tell_gains(const World& world, const Storage& storage);

  /// Records that the observers know of the entity.
  void set_known(Entity entity);
  [[nodiscard]] bool is_known(Entity entity) const {
    return entity.index() < known_.size() && known_[entity.index()] == entity.generation();
  }

  void shrink_to_fit();

  std::vector<Observer> observers;

 private:
  /// Null for a prefab, which observers never see.
  [[nodiscard]] const void* visible_value(const Storage& storage, Entity entity) const;

  /// By index, the generation of the entity that the observers know, or 0.
  std::vector<std::uint32_t> known_;
  std::vector<Entity> gains_;

  /// One that was cancelled is null.
  std::vector<Entity> losses_;
  ValueList last_values_;
};

}  // namespace throng::detail
