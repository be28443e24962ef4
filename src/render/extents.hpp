// Where things are, for a pointer and for a camera.
#pragma once

#include <throng/render/stage.hpp>

#include "render/shape.hpp"

#include <optional>
#include <span>

namespace throng::detail::render {

// Both take the world's voxels as well as the runs.
std::optional<Pick> pick_among(const World& world, std::span<const Run> runs, ShapeCache& shapes, const Camera& camera,
                               Vec2 pixel);

/// Of one entity, or without one, of all.
Box bounds_among(const World& world, std::span<const Run> runs, ShapeCache& shapes, std::optional<Entity> only);

}  // namespace throng::detail::render
