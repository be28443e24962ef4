// Questions about one form. Unless they say otherwise, they take and give the world's space.
#pragma once

#include "physics/distance.hpp"
#include "physics/form.hpp"
#include "physics/surface.hpp"
#include "physics/touch.hpp"

#include <optional>
#include <vector>

namespace throng::detail::physics {

/// Appends the patches at which b, which is no surface, comes within a margin of a. They are in a's own space, and
/// so is `pose_of_b`.
void add_patches(const Form& a, const Form& b, const RigidTransform& pose_of_b, float margin, Spare& spare,
                 std::vector<Patch>& patches);

/// Two surfaces never do.
[[nodiscard]] bool overlap(const Form& a, const Form& b, Spare& spare);

struct Sweep {
  Convex piece;
  Vec3 direction;

  /// Whether it passes through the pieces and facets that it overlaps from the start.
  bool ignores_overlaps = false;
};

[[nodiscard]] std::optional<Strike> sweep_at(const Form& obstacle, const Sweep& sweep, float duration, Spare& spare);
[[nodiscard]] std::optional<Strike> ray_at(const Form& obstacle, const Ray& ray, float duration);

/// The time is the distance.
[[nodiscard]] std::optional<Strike> closest_point_of(const Form& form, Vec3 point, float max_distance, Spare& spare);

}  // namespace throng::detail::physics
