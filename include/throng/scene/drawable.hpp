// The components that say how entities look. The render module draws them, and a server just carries them as data.
#pragma once

#include <throng/asset/mesh.hpp>
#include <throng/core/colour.hpp>
#include <throng/core/math.hpp>
#include <throng/ecs/asset.hpp>
#include <throng/ecs/describe.hpp>

#include <cstdint>

namespace throng {

/// Primitive shapes. Each is centred on the origin, and fills a box of `Model::size`. The axis of a capsule or a
/// cylinder is y, and the radius of a capsule's ends is half of its smaller width.
enum class BuiltInShape : std::uint8_t { box, sphere, capsule, cylinder };
THRONG_DESCRIBE_ENUM(BuiltInShape, "throng.BuiltInShape", box, sphere, capsule, cylinder);

/// The geometry of an entity, in its local space. Add it as `Shared<Model>`, which groups the entities that can be
/// drawn by instancing. In a scene, write a plain `Model`: baking makes it shared.
struct Model {
  /// The primitive to draw if there is no mesh.
  BuiltInShape shape = BuiltInShape::box;

  /// A mesh to draw instead of the primitive.
  Asset<Mesh> mesh = {};

  /// The extents of the primitive, or the scale of the mesh. Each size is a separate model, so for many sizes scale the
  /// entities' transforms instead.
  Vec3 size{1};
};
THRONG_DESCRIBE(Model, "throng.Model", shape, mesh, size);

/// How a model or a voxel volume is shaded. Add it as `Shared<Material>`.
struct Material {
  /// The base colour, which multiplies that of a mesh or of voxels. With an alpha below 255, a model is transparent and
  /// casts no shadow.
  Colour colour = {};

  /// Whether the entity casts shadows, and whether shadows fall on it.
  bool casts_shadows = true;
  bool receives_shadows = true;

  /// Whether to ignore lighting, and draw the plain colour.
  bool unlit = false;

  friend bool operator==(const Material&, const Material&) = default;
};
THRONG_DESCRIBE(Material, "throng.Material", colour, casts_shadows, receives_shadows, unlit);

/// A model and a material together. `Stage::add` uses it to draw entities that have only a position.
struct Look {
  /// These mean the same as `Shared<Model>` and `Shared<Material>` on an entity.
  Model model = {};
  Material material = {};
};
THRONG_DESCRIBE(Look, "throng.Look", model, material);

/// A per-instance colour, which multiplies the material's. Its alpha is used only if the material is transparent.
struct Tint {
  /// The default, white, changes nothing.
  Colour colour = {};
};
THRONG_DESCRIBE(Tint, "throng.Tint", colour);

/// A resource with the sun, the ambient light, the sky and the fog.
struct Lighting {
  /// The direction towards the sun. It need not be normalised.
  Vec3 sun_direction{0.5F, 0.8F, 0.35F};

  /// The sun's light on a surface that faces it. It is added to the ambient light.
  Colour sun{140, 132, 118};

  /// Hemisphere lighting: the ambient light on surfaces that face up, and on those that face down.
  Colour ambient_above{142, 150, 168};
  Colour ambient_below{104, 98, 94};

  /// The background is a gradient from `horizon` up to `sky`.
  Colour sky{92, 146, 214};
  Colour horizon{206, 222, 236};

  /// Between these depths, in metres, surfaces fade to the colour of the horizon.
  float fog_start = 0;
  float fog_end = unlimited;

  /// Shadows are drawn within this distance of the camera's target. With 0, it follows the camera's distance from that.
  float shadow_radius = 0;
};
THRONG_DESCRIBE_UNHASHED(Lighting, "throng.Lighting", sun_direction, sun, ambient_above, ambient_below, sky, horizon,
                         fog_start, fog_end, shadow_radius);

}  // namespace throng
