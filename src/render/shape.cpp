#include "render/shape.hpp"

#include "render/view.hpp"

namespace throng::detail::render {

float ScaledShape::radius() const {
  if (!is_finite(scale)) return std::numeric_limits<float>::quiet_NaN();
  const Box scaled = box();
  return std::min(shape->radius * largest_of(glm::abs(scale)), glm::length(glm::max(-scaled.min, scaled.max)));
}

Box ScaledShape::box() const { return placed_box(WorldTransform::of({.scale = scale}), shape->box); }

// By Cauchy's formula, the mean silhouette of a convex body is a quarter of its surface.
float ScaledShape::mean_width() const {
  if (shape->levels.empty()) return 0;
  const Geometry& coarsest = *shape->levels.back().geometry;
  const auto corner = [&](std::size_t i) { return coarsest.vertices[coarsest.indices[i]].position * scale; };
  float surface = 0;
  for (std::size_t i = 0; i < coarsest.indices.size(); i += 3)
    surface += glm::length(glm::cross(corner(i + 1) - corner(i), corner(i + 2) - corner(i))) / 2;
  return std::sqrt(surface / 4);
}

ScaledShape ShapeCache::of(const Model& model) {
  Vec3 scale = model.size;
  float height = model.mesh || model.shape == BuiltInShape::box ? 0 : 1;
  if (!model.mesh && model.shape == BuiltInShape::capsule) {
    const float stretch = std::abs(scale.y) / std::min(std::abs(scale.x), std::abs(scale.z));
    if (stretch > 1 && std::isfinite(stretch)) height = stretch;
    scale.y /= height;
  }
  std::shared_ptr<const Shape>& shape = shapes_[{model.mesh.hash(), height}];
  if (shape == nullptr && model.mesh) shape = std::make_shared<Shape>(mesh_shape_of(*model.mesh));
  if (shape == nullptr) shape = std::make_shared<Shape>(height == 0 ? cube_shape_of() : capsule_shape_of(height));
  return {shape, scale};
}

void ShapeCache::drop_unused() {
  std::erase_if(shapes_, [](const auto& entry) { return entry.second.use_count() == 1; });
}

}  // namespace throng::detail::render
