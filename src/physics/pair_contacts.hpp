#pragma once

#include "physics/collision.hpp"

#include <cstdint>
#include <span>

namespace throng::detail::physics {

/// One side of a pair.
struct Party {
  const Proxy& proxy;

  /// Null, and `no_index`, if it stands still.
  const Mover* mover;
  std::uint32_t mover_index;
};

/// Two colliders whose boxes meet.
class Pair {
 public:
  Pair(const Party& owner, const Party& other, float duration);

  /// Appends its contacts and their links to the batch. `old` are those of the last step.
  void add_contacts(std::span<const Contact> old, Collision::Batch& batch) const;

 private:
  [[nodiscard]] bool can_use_again(const Contact& old, std::uint32_t shapes) const;
  void add_again(const Contact& old, Collision::Batch& batch) const;
  void add_fresh(const Patch& patch, std::uint32_t shapes, Collision::Batch& batch) const;
  void add_link(Collision::Batch& batch) const;

  bool owner_is_a_;
  Party a_;
  Party b_;

  /// b, in the space of a.
  RigidTransform relative_;

  /// In this step, b moves so far within a's space, and turning adds up to `swing_`.
  Vec3 move_;
  float swing_;
};

}  // namespace throng::detail::physics
