#pragma once

#include "physics/separation.hpp"
#include "physics/solid.hpp"

#include <array>
#include <cstddef>
#include <span>

namespace throng::detail::physics {

/// On the surface of b. That of a lies `gap` back along the normal.
struct ContactPoint {
  Vec3 position;
  float gap;
};

/// Where two convex things, a and b, come within a margin of each other.
class Touch {
 public:
  /// From a to b.
  Vec3 normal{0};

  /// The widest that any direction has. A point's may be wider.
  float gap = infinite;

  [[nodiscard]] std::span<const ContactPoint> points() const { return {points_.data(), count_}; }

  // Each of these replaces the last, and returns whether there are any points.

  bool find(const Convex& a, const Convex& b, float margin);
  bool find(const Solid& a, const Solid& b, float margin);

  /// The part of b that lies straight above a face of a.
  bool find_over_face(const Solid& a, std::size_t face, const Solid& b, float margin);

 private:
  bool find_of_round(const Solid& a, const Solid& b, float margin);
  bool find_by_axes(const Solid& a, const Solid& b, const Gaps& gaps, float margin);
  bool find_over_widest_face(const Solid& a, const Solid& b, const Gaps& gaps, float margin);
  bool find_along_capsules(const Solid& a, const Solid& b, float margin);

  /// `on_core` lies within b by its radius.
  bool set_point(Vec3 direction, Vec3 on_core, float radius, float width, float margin);
  bool swap_sides();

  std::array<ContactPoint, 2 * max_hull_corners> points_;
  std::size_t count_ = 0;
};

inline constexpr std::size_t max_patch_points = 4;

/// What the solver gets of a touch: the deepest point, and those that span the most area with it.
struct Patch {
  Vec3 normal{0};
  std::size_t count = 0;
  std::array<ContactPoint, max_patch_points> points{};

  /// There is at least one point.
  [[nodiscard]] static Patch of(Vec3 normal, std::span<const ContactPoint> points);
};

}  // namespace throng::detail::physics
