#pragma once

#include <throng/core/colour.hpp>
#include <throng/core/geometry.hpp>
#include <throng/ecs/describe.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace throng {
namespace detail::render {
class LineBoard;
}

/// Two in a row make a line.
struct LineEnd {
  /// In the world's space. A line blends the colours of its ends.
  Vec3 position{0};
  Colour colour = {};
};

/// Lines beyond this many are dropped until those that wait are taken.
inline constexpr std::size_t max_debug_lines = std::size_t{1} << 21U;

/// Collects lines from any number of threads. It is a handle: copies add to the same lines, and the default one does
/// nothing.
///
/// A `Stage` gives its world one as a resource, which is neither hashed nor saved, and a headless world has none. So a
/// system takes `OptionalRes<const DebugDraw>`, and must do the same to the world whether it is there or not.
class DebugDraw {
 public:
  DebugDraw() = default;

  /// One that keeps its lines.
  [[nodiscard]] static DebugDraw create();

  /// False for the default one.
  explicit operator bool() const { return sink_ != nullptr; }

  /// One straight line.
  void line(Vec3 from, Vec3 to, Colour colour = {}) const;

  /// Faster for many. An odd end is left out.
  void lines(std::span<const LineEnd> ends) const;

  /// A line with a head at `to`.
  void arrow(Vec3 from, Vec3 to, Colour colour = {}) const;

  /// Three short lines through a point.
  void cross(Vec3 centre, float radius, Colour colour = {}) const;

  /// In the plane across the normal.
  void circle(Vec3 centre, Vec3 normal, float radius, Colour colour = {}) const;

  /// Three circles.
  void sphere(Vec3 centre, float radius, Colour colour = {}) const;

  /// The points within `radius` of a segment.
  void capsule(Vec3 from, Vec3 to, float radius, Colour colour = {}) const;

  /// Its twelve edges, along the world's axes or those of the placement.
  void box(const Box& box, Colour colour = {}) const { this->box(box, {}, colour); }
  void box(const Box& box, const RigidTransform& placement, Colour colour) const;

  /// Moves the lines so far to the end of `ends`. Those of different threads come in no fixed order.
  void take(std::vector<LineEnd>& ends) const;

 private:
  friend class detail::render::LineBoard;
  struct Sink;

  /// From now on, all copies drop their lines.
  void close() const;

  std::shared_ptr<Sink> sink_;
};
THRONG_DETAIL_DECLARE(DebugDraw, describe_onlooker(sizeof(DebugDraw), "throng.DebugDraw"));

}  // namespace throng
