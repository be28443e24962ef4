// The narrow phase for one pair of colliders: it reuses or recomputes their manifolds, and carries the warm-start
// forces over from the last step.
#pragma once

#include "physics/narrow_phase/narrow_phase.hpp"

#include <cstdint>
#include <span>

namespace throng::detail::physics {

/// Shapes that come this close, in metres, have hit.
inline constexpr float hit_distance = 0.001F;

inline bool is_round(ShapeKind kind) { return kind == ShapeKind::sphere || kind == ShapeKind::capsule; }

/// One of the two colliders of a pair.
struct PairSide {
  const Proxy& proxy;

  /// Its solver body and body index. They are null and `no_index` for a static or sleeping collider.
  const SolverBody* body;
  std::uint32_t body_index;

  /// Whether contacts move it in this step.
  [[nodiscard]] bool is_movable() const { return body != nullptr && proxy.motion_type == MotionType::dynamic; }
};

/// Returns the least separation of a manifold that has points, in metres.
[[nodiscard]] inline float least_gap(std::span<const ContactPoint> points) {
  float least = infinity;
  for (const ContactPoint& point : points) least = std::min(least, point.gap);
  return least;
}

/// Two colliders whose bounds overlap. The larger is *a*, and the smaller is *b*.
class ContactPair {
 public:
  ContactPair(const CollisionContext& context, std::uint32_t owner, const PairCandidate& other);

  enum class Source : std::uint8_t { computed, reused };

  /// Appends the pair's contacts and their links to the batch. `cached` holds its contacts of the last step.
  Source add_contacts(std::span<const Contact> cached, NarrowPhase::Batch& batch) const;

  /// Appends a frictionless contact that pushes two overcrowded bodies (overcrowding.hpp) away from each other.
  void add_repulsion(NarrowPhase::Batch& batch) const;

  [[nodiscard]] const PairSide& a() const { return a_; }
  [[nodiscard]] const PairSide& b() const { return b_; }

  /// The pose of b in the local space of a.
  [[nodiscard]] const RigidTransform& relative() const { return relative_; }

  // The predicted translation of b in this step, in the local space of a, how far rotation may add to it, and their
  // sum.
  [[nodiscard]] Vec3 translation() const { return translation_; }
  [[nodiscard]] float angular_travel() const { return angular_travel_; }
  [[nodiscard]] float travel() const { return travel_; }

  /// How far ahead the contacts look, in metres, beyond the contact margin. It is the predicted travel, but no more
  /// than the thinner shape's inner radius. Continuous collision takes over from there.
  [[nodiscard]] float speculative_distance() const {
    return std::min({travel_, a_.proxy.min_extent, b_.proxy.min_extent});
  }

  /// What is taken off each separation, in metres, so that bodies stay outside a character's skin.
  [[nodiscard]] float skin() const {
    return a_.proxy.motion_type == MotionType::character || b_.proxy.motion_type == MotionType::character ? skin_width
                                                                                                          : 0;
  }

 private:
  [[nodiscard]] Vec3 arbitrary_direction() const;
  [[nodiscard]] Contact& add_empty(Vec3 normal, NarrowPhase::Batch& batch) const;
  [[nodiscard]] bool may_reuse() const;
  [[nodiscard]] bool can_reuse(std::span<const Contact> cached, std::uint32_t shapes_checksum) const;
  void add_reused(const Contact& cached, NarrowPhase::Batch& batch) const;
  void follow_round_shape(Contact& contact) const;
  void add_new(const ReducedManifold& manifold, std::uint32_t shapes_checksum, NarrowPhase::Batch& batch) const;
  void add_link(NarrowPhase::Batch& batch) const;

  bool owner_is_a_;
  PairSide a_;
  PairSide b_;
  RigidTransform relative_;
  Vec3 translation_;
  float angular_travel_;
  float travel_;
};

}  // namespace throng::detail::physics
