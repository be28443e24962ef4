#include "render/extents.hpp"

#include <throng/scene/voxels.hpp>

#include "render/runs.hpp"
#include "render/view.hpp"

#include <numbers>

namespace throng::detail::render {
namespace {

/// In pixels.
constexpr float least_picked_radius = 4;

/// With the same times.
Ray within(const WorldTransform& transform, const Ray& ray) {
  const WorldTransform inverse = transform.inverse();
  return {inverse.transform_direction(ray.origin - transform.position), inverse.transform_direction(ray.direction)};
}

/// Möller and Trumbore's test. Infinite for a miss.
float hit_triangle(const Ray& ray, Vec3 a, Vec3 b, Vec3 c, bool double_sided) {
  const Vec3 across = glm::cross(ray.direction, c - a);
  const Vec3 upward = glm::cross(ray.origin - a, b - a);
  const float facing_ray = glm::dot(b - a, across);
  const float u = glm::dot(ray.origin - a, across) / facing_ray;
  const float v = glm::dot(ray.direction, upward) / facing_ray;
  const float time = glm::dot(c - a, upward) / facing_ray;
  constexpr float slack = 1e-5F;
  const bool hits = (double_sided || facing_ray > 0) && u >= -slack && v >= -slack && u + v <= 1 + slack && time > 0;
  return hits ? time : std::numeric_limits<float>::infinity();
}

float hit_geometry(const Ray& ray, const Geometry& geometry) {
  float nearest = std::numeric_limits<float>::infinity();
  const auto corner = [&](std::size_t i) { return geometry.vertices[geometry.indices[i]].position; };
  for (const Geometry::Part& part : geometry.parts) {
    for (std::size_t i = part.first_index; i < part.first_index + part.index_count; i += 3)
      nearest = std::min(nearest, hit_triangle(ray, corner(i), corner(i + 1), corner(i + 2), part.double_sided));
  }
  return nearest;
}

class Picker {
 public:
  Picker(const Camera& camera, Vec2 pixel)
      : ray_(camera.ray_through(pixel)), reach_per_metre_(least_picked_radius / camera.focal_length()) {}

  void offer(const Run& run, const ScaledShape& look) {
    const float look_radius = look.radius();
    for (std::size_t row = 0; row < run.size(); ++row) {
      const float radius = look_radius * (run.transforms != nullptr ? longest_axis(run.transforms[row]) : 1);
      const Vec3 offset = position_in(run, row) - ray_.origin;
      const float time = glm::dot(offset, ray_.direction);
      const float miss = glm::length(offset - ray_.direction * time);
      const float reach = time * reach_per_metre_;
      const float sheared_radius = radius * std::numbers::sqrt3_v<float>;
      if (radius < reach) {
        // Of two small things, the nearer to the pointer wins.
        if (radius > 0 && miss <= reach && time - radius < solid_time_)
          near_misses_.push_back({miss / time, time - radius, run.entities[row]});
      } else if (miss <= sheared_radius && time - sheared_radius < solid_time_) {
        const Ray local = within(transform_in(run, row) * WorldTransform::of({.scale = look.scale}), ray_);
        offer_solid(hit_geometry(local, *look.shape->levels.front().geometry), run.entities[row], {});
      }
    }
  }

  void offer(Entity entity, const Voxels& voxels, const WorldTransform& transform) {
    if (const BlockHit hit = voxels.world.cast(within(transform, ray_))) offer_solid(hit.time, entity, hit);
  }

  [[nodiscard]] std::optional<Pick> result() {
    std::erase_if(near_misses_, [&](const NearMiss& each) { return each.time >= solid_time_; });
    if (near_misses_.empty()) return solid_;
    const NearMiss best = std::ranges::min(near_misses_, {}, &NearMiss::angle);
    return Pick{best.entity, ray_.at(best.time)};
  }

 private:
  struct NearMiss {
    float angle;
    float time;
    Entity entity;
  };

  void offer_solid(float time, Entity entity, BlockHit block) {
    if (!(time < solid_time_)) return;
    solid_time_ = time;
    solid_ = {entity, ray_.at(time), block};
  }

  Ray ray_;
  float reach_per_metre_;
  float solid_time_ = std::numeric_limits<float>::infinity();
  std::optional<Pick> solid_;
  std::vector<NearMiss> near_misses_;
};

}  // namespace

std::optional<Pick> pick_among(const World& world, std::span<const Run> runs, ShapeCache& shapes, const Camera& camera,
                               Vec2 pixel) {
  Picker picker(camera, pixel);
  world.query<const Voxels, const WorldTransform>().each(
      [&](Entity entity, const Voxels& voxels, const WorldTransform& placed) { picker.offer(entity, voxels, placed); });
  for (const Run& run : runs) {
    const ScaledShape look = shapes.of(*run.model);
    if (!look.shape->levels.empty()) picker.offer(run, look);
  }
  return picker.result();
}

Box bounds_among(const World& world, std::span<const Run> runs, ShapeCache& shapes, std::optional<Entity> only) {
  Box all;
  const auto add = [&](const WorldTransform& transform, const Box& own) {
    const Box placed = placed_box(transform, own);
    if (is_finite(placed.min) && is_finite(placed.max)) all.add(placed);
  };
  world.query<const Voxels, const WorldTransform>().each(
      [&](Entity entity, const Voxels& voxels, const WorldTransform& placed) {
        if (only.value_or(entity) != entity || voxels.world.block_count() == 0) return;
        const CellBox cells = voxels.world.bounds();
        add(placed, {Vec3(cells.min), Vec3(cells.max) + 1.0F});
      });
  for (const Run& run : runs) {
    const ScaledShape look = shapes.of(*run.model);
    if (look.shape->levels.empty()) continue;
    const Box own = look.box();
    for (std::size_t row = 0; row < run.size(); ++row) {
      const Entity entity = run.entities[row];
      if (entity && only.value_or(entity) == entity) add(transform_in(run, row), own);
    }
  }
  return all;
}

}  // namespace throng::detail::render
