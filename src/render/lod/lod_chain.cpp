// The bounds of a scaled model, and the cache of LOD chains.
#include "render/lod/lod_chain.hpp"

#include "render/math.hpp"

#include <limits>

namespace throng::detail::render {

float ScaledLodChain::radius() const {
  if (!is_finite(scale)) return std::numeric_limits<float>::quiet_NaN();
  const Box scaled = box();
  return std::min(chain->radius * max_component(glm::abs(scale)), glm::length(glm::max(-scaled.min, scaled.max)));
}

Box ScaledLodChain::box() const { return transformed_box(WorldTransform::of({.scale = scale}), chain->box); }

// By Cauchy's surface area formula, the mean projected area of a convex body is a quarter of its surface area.
float ScaledLodChain::mean_width() const {
  if (chain->lods.empty()) return 0;
  const Geometry& coarsest = *chain->lods.back().geometry;
  const auto corner = [&](std::size_t i) { return coarsest.vertices[coarsest.indices[i]].position * scale; };
  float surface = 0;
  for (std::size_t i = 0; i < coarsest.indices.size(); i += 3)
    surface += glm::length(glm::cross(corner(i + 1) - corner(i), corner(i + 2) - corner(i))) / 2;
  return std::sqrt(surface / 4);
}

ScaledLodChain LodCache::of(const Model& model) {
  Vec3 scale = model.size;
  BuiltInShape shape = model.mesh ? BuiltInShape::box : model.shape;
  float height = 1;

  // Scaling a capsule along y would stretch its caps, so each ratio of height to width has its own chain.
  if (shape == BuiltInShape::capsule) {
    const float aspect = std::abs(scale.y) / std::min(std::abs(scale.x), std::abs(scale.z));
    if (aspect > 1 && std::isfinite(aspect)) height = aspect;
    scale.y /= height;
  }
  if (shape == BuiltInShape::sphere) shape = BuiltInShape::capsule;
  std::shared_ptr<const LodChain>& chain = chains_[{model.mesh.hash(), shape, height}];
  if (chain == nullptr && model.mesh) chain = std::make_shared<LodChain>(mesh_lods(*model.mesh));
  if (chain == nullptr && shape == BuiltInShape::cylinder) chain = std::make_shared<LodChain>(cylinder_lods());
  if (chain == nullptr)
    chain = std::make_shared<LodChain>(shape == BuiltInShape::box ? cube_lods() : capsule_lods(height));
  return {chain, scale};
}

void LodCache::drop_unused() {
  std::erase_if(chains_, [](const auto& entry) { return entry.second.use_count() == 1; });
}

}  // namespace throng::detail::render
