#pragma once

#include <throng/render/frame.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace throng::detail::render {

inline constexpr std::size_t most_levels = 4;

struct Level {
  std::shared_ptr<const Geometry> geometry;

  /// How far it strays from the true surface.
  float error = 0;
};

/// A model at every level of detail, from the finest on. A mesh that is not sound has none.
struct Shape {
  std::vector<Level> levels = {};
  Box box = {};

  /// About the origin.
  float radius = 0;
  Colour mean_colour = {};
  bool has_transparent_part = false;
  std::string problem = {};
};

/// Each is one metre wide. A capsule of height 1 is a sphere.
Shape cube_shape_of();
Shape capsule_shape_of(float height);
Shape mesh_shape_of(const Mesh& mesh);

struct ScaledShape {
  std::shared_ptr<const Shape> shape;
  Vec3 scale;

  /// About the origin. NaN if the scale is not finite.
  [[nodiscard]] float radius() const;
  [[nodiscard]] Box box() const;

  /// The side of a square that covers as much of a picture, on average.
  [[nodiscard]] float mean_width() const;
};

/// Makes each shape once.
class ShapeCache {
 public:
  [[nodiscard]] ScaledShape of(const Model& model);

  /// Forgets the shapes that nothing else holds.
  void drop_unused();

 private:
  /// By the hash of a mesh, or by the height of a capsule, which is 0 for the box.
  std::map<std::pair<std::uint64_t, float>, std::shared_ptr<const Shape>> shapes_;
};

}  // namespace throng::detail::render
