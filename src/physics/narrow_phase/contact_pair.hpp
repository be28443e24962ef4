// The narrow phase for one pair of colliders: it reuses or recomputes their manifolds, and carries the warm-start
// forces over from the last step.
#pragma once

#include "physics/narrow_phase/pair_geometry.hpp"

#include <algorithm>
#include <array>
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

  [[nodiscard]] static PairSide of(const CollisionContext& context, std::uint32_t slot, std::uint32_t body_index) {
    return {context.table[slot], body_index != no_index ? &context.bodies[body_index] : nullptr, body_index};
  }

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
  ContactPair(const CollisionContext& context, const PairGeometry& geometry)
      : a_(PairSide::of(context, geometry.slot_a, geometry.body_a)),
        b_(PairSide::of(context, geometry.slot_b, geometry.body_b)),
        geometry_(geometry) {}

  /// Makes a single pair. `for_each_contact_pair` is several times quicker for many.
  ContactPair(const CollisionContext& context, std::uint32_t owner, const PairCandidate& other)
      : ContactPair(context, find_pair_geometry(context, {owner, other})) {}

  /// A quick test. If it holds, the pair has no contacts.
  [[nodiscard]] bool is_plainly_apart() const { return geometry_.separation > contact_margin + speculative_distance(); }

  enum class Source : std::uint8_t { computed, reused };

  /// Appends the pair's contacts and their links to the batch. `cached` holds its contacts of the last step.
  Source add_contacts(std::span<const Contact> cached, NarrowPhase::Batch& batch) const;

  /// Appends a frictionless contact that pushes two overcrowded bodies (overcrowding.hpp) away from each other.
  void add_repulsion(NarrowPhase::Batch& batch) const;

  [[nodiscard]] const PairSide& a() const { return a_; }
  [[nodiscard]] const PairSide& b() const { return b_; }

  /// The pose of b in the local space of a.
  [[nodiscard]] const RigidTransform& relative() const { return geometry_.pose; }

  // The predicted translation of b in this step, in the local space of a, how far rotation may add to it, and their
  // sum.
  [[nodiscard]] Vec3 translation() const { return geometry_.translation; }
  [[nodiscard]] float angular_travel() const { return geometry_.angular_travel; }
  [[nodiscard]] float travel() const { return geometry_.travel; }

  /// How far ahead the contacts look, in metres, beyond the contact margin. It is the predicted travel, but no more
  /// than the thinner shape's inner radius. Continuous collision takes over from there.
  [[nodiscard]] float speculative_distance() const {
    return std::min({travel(), a_.proxy.min_extent, b_.proxy.min_extent});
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
  bool reuse(std::span<const Contact> cached, std::uint32_t shapes_checksum, NarrowPhase::Batch& batch) const;
  void follow_round_shape(Contact& contact) const;
  void add_computed(std::uint32_t shapes_checksum, NarrowPhase::Batch& batch) const;
  void add_new(Vec3 normal, std::span<const ContactPoint> points, std::uint32_t shapes_checksum,
               NarrowPhase::Batch& batch) const;
  void add_link(NarrowPhase::Batch& batch) const;

  PairSide a_;
  PairSide b_;
  PairGeometry geometry_;
};

/// Calls `visit(owned, pair)` with the `ContactPair` of each owned pair, in order.
template <class Visit>
void for_each_contact_pair(const CollisionContext& context, std::span<const NarrowPhase::OwnedPair> pairs,
                           const Visit& visit) {
  std::array<PairGeometry, 16> geometries;
  while (!pairs.empty()) {
    const std::span<const NarrowPhase::OwnedPair> these = pairs.first(std::min(pairs.size(), geometries.size()));
    pairs = pairs.subspan(these.size());
    find_pair_geometries(context, these, geometries);
    for (std::size_t i = 0; i < these.size(); ++i) {
      if (i < pairs.size()) prefetch_collider(context, pairs[i].other.slot, pairs[i].other.body);
      visit(these[i], ContactPair(context, geometries[i]));
    }
  }
}

}  // namespace throng::detail::physics
