// Lays out the scenes. All randomness is seeded, so every run and every engine gets the same bodies.
#include "scenes.hpp"

#include <throng/core/random.hpp>
#include <throng/core/trig.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace bench::physics {
namespace {

using namespace throng;

constexpr std::uint32_t level_size = 100'000;
constexpr std::uint32_t query_count = 10'000;

std::uint32_t add_shape(Scene& scene, SceneShape shape) {
  scene.shapes.push_back(std::move(shape));
  return static_cast<std::uint32_t>(scene.shapes.size() - 1);
}

std::uint32_t add_body(Scene& scene, std::uint32_t shape, Motion motion, const RigidTransform& pose) {
  scene.bodies.push_back({shape, motion, pose});
  return static_cast<std::uint32_t>(scene.bodies.size() - 1);
}

/// Returns point `index` of a unit lattice whose layers have `columns` x `rows` points. The first layer is at y = 0,
/// and each is centred on the y axis.
Vec3 lattice_point(std::uint32_t index, std::uint32_t columns, std::uint32_t rows) {
  const glm::uvec3 cell(index % columns, index / (columns * rows), index / columns % rows);
  return Vec3(cell) - 0.5F * Vec3(glm::uvec3(columns - 1, 0, rows - 1));
}

Quat random_rotation(Random& random) {
  const Vec3 axis = random.on_sphere();
  return axis_angle(axis, random.uniform(0, 2 * pi));
}

Vec3 random_vector(Random& random, float low, float high) {
  return {random.uniform(low, high), random.uniform(low, high), random.uniform(low, high)};
}

/// Returns a hull with 16 corners on a sphere.
SceneShape random_hull(Random& random, float radius) {
  std::vector<Vec3> points(16);
  for (Vec3& point : points) point = random.on_sphere() * radius;
  return {*Shape::hull(points), points};
}

/// Adds a static square floor whose top is at y = 0.
void add_floor(Scene& scene, float side) {
  add_body(scene, add_shape(scene, {Shape::box({side, 2, side})}), Motion::fixed, {{0, -1, 0}});
}

/// Returns the point `height` metres above the wavy ground, at the x and z of `point`.
Vec3 above_waves(Vec3 point, float height) {
  return {point.x, height + 2 * trig::sin(0.2F * point.x) * trig::cos(0.17F * point.z), point.z};
}

/// Adds the wavy ground as a mesh of `cells` x `cells` squares, each of two triangles.
void add_waves(Scene& scene, std::uint32_t cells, float cell_size) {
  const std::uint32_t side = cells + 1;
  SceneShape mesh;
  for (std::uint32_t i = 0; i < side * side; ++i) {
    mesh.points.push_back(above_waves(cell_size * lattice_point(i, side, side), 0));
    if (i % side < cells && i / side < cells)
      mesh.indices.insert(mesh.indices.end(), {i, i + side, i + 1, i + 1, i + side, i + side + 1});
  }
  mesh.shape = *Shape::mesh(mesh.points, mesh.indices);
  add_body(scene, add_shape(scene, std::move(mesh)), Motion::fixed, {});
}

void add_fine_waves(Scene& scene) { add_waves(scene, 400, 0.5F); }

/// 1,240 boxes of 2 m in 15 square layers, each half a metre above the one below, as in the sample of this name.
Scene pyramid() {
  constexpr std::uint32_t layers = 15;
  Scene scene;
  add_floor(scene, 400);
  const std::uint32_t box = add_shape(scene, {Shape::box(Vec3(2))});
  for (std::uint32_t layer = 0; layer < layers; ++layer) {
    const std::uint32_t side = layers - layer;
    const Vec3 centre(0, 1 + 2.5F * static_cast<float>(layer), 0);
    for (std::uint32_t i = 0; i < side * side; ++i)
      add_body(scene, box, Motion::awake, {centre + 2.0F * lattice_point(i, side, side)});
  }
  return scene;
}

/// A jittered grid of alternating boxes and spheres, as in the sample of this name.
Scene pile() {
  constexpr std::uint32_t side = 32;
  constexpr std::uint32_t layers = 10;
  Scene scene;
  add_floor(scene, 1000);
  const std::uint32_t box = add_shape(scene, {Shape::box(Vec3(1))});
  const std::uint32_t sphere = add_shape(scene, {Shape::sphere(0.5F)});
  for (std::uint32_t i = 0; i < side * side * layers; ++i) {
    const bool is_box = (i % side + i / side % side + i / (side * side)) % 2 == 0;
    const Vec3 position = Vec3(0, 1, 0) + 1.3F * lattice_point(i, side, side) + 0.05F * Random(1, 0, i).in_sphere();
    add_body(scene, is_box ? box : sphere, Motion::awake, {position});
  }
  return scene;
}

/// Adds 1,764 boxes, spheres, capsules and hulls of 1 to 2.5 m above the wavy ground.
void add_debris(Scene& scene) {
  constexpr std::uint32_t side = 42;
  constexpr std::uint32_t sizes = 8;
  Random random(2);
  const auto first_shape = static_cast<std::uint32_t>(scene.shapes.size());
  for (std::uint32_t i = 0; i < sizes; ++i) {
    const float size = 1 + 1.5F * static_cast<float>(i) / (sizes - 1);
    add_shape(scene, {Shape::box(size * Vec3(1, 0.6F, 0.8F))});
    add_shape(scene, {Shape::sphere(size / 2)});
    add_shape(scene, {Shape::capsule(size / 4, size)});
    add_shape(scene, random_hull(random, size / 2));
  }
  for (std::uint32_t i = 0; i < side * side; ++i) {
    const std::uint32_t shape = first_shape + random.below(4 * sizes);
    add_body(scene, shape, Motion::awake,
             {above_waves(3.8F * lattice_point(i, side, side), random.uniform(2.5F, 4)), random_rotation(random)});
  }
}

Scene terrain() {
  Scene scene;
  add_waves(scene, 100, 3);
  add_debris(scene);
  return scene;
}

Scene fine() {
  Scene scene;
  add_fine_waves(scene);
  add_debris(scene);
  return scene;
}

/// 16 x 16 x 10 hulls of radius 0.6 m.
Scene hull_pile() {
  constexpr std::uint32_t hulls = 8;
  Scene scene;
  Random random(3);
  for (std::uint32_t i = 0; i < hulls; ++i) add_shape(scene, random_hull(random, 0.6F));
  add_floor(scene, 400);
  for (std::uint32_t i = 0; i < 16 * 16 * 10; ++i) {
    add_body(scene, i % hulls, Motion::awake,
             {Vec3(0, 1, 0) + 1.25F * lattice_point(i, 16, 16), random_rotation(random)});
  }
  return scene;
}

/// 70 x 70 spheres, 1 m apart, that hang from their static top row by 9,591 ball joints.
Scene joint_grid() {
  constexpr std::uint32_t side = 70;
  Scene scene;
  const std::uint32_t sphere = add_shape(scene, {Shape::sphere(0.4F)});
  for (std::uint32_t i = 0; i < side * side; ++i) {
    const Vec3 position(glm::uvec3(i % side, side - i / side, 0));
    add_body(scene, sphere, i < side ? Motion::fixed : Motion::awake, {position});
    if (i < side) continue;
    scene.joints.push_back({.body = i, .other = i - side, .anchor = position + Vec3(0, 0.5F, 0)});
    if (i % side != 0) scene.joints.push_back({.body = i, .other = i - 1, .anchor = position - Vec3(0.5F, 0, 0)});
  }
  return scene;
}

/// 500 chains of 20 hinged capsules of 0.5 m, which are fixed at one end and released level.
Scene chains() {
  constexpr std::uint32_t links = 20;
  Scene scene;
  const std::uint32_t link = add_shape(scene, {Shape::capsule(0.1F, 0.5F)});
  for (std::uint32_t i = 0; i < 500 * links; ++i) {
    const Vec3 position = Vec3(0, 12, 0) + Vec3(0.5F, 0, 1) * lattice_point(i, links, 500);
    add_body(scene, link, Motion::awake, {position, axis_angle({0, 0, 1}, pi / 2)});
    scene.joints.push_back({.kind = JointKind::hinge,
                            .body = i,
                            .other = i % links == 0 ? no_body : i - 1,
                            .anchor = position - Vec3(0.25F, 0, 0)});
  }
  return scene;
}

/// One capsule of a ragdoll in a T pose, with the pelvis at the origin. It is jointed to its parent at `from`.
struct Bone {
  std::uint32_t parent;
  Vec3 from;
  Vec3 to;
  float radius;

  /// The axis of an elbow or a knee. The other bones have ball joints.
  Vec3 hinge{0};
};

/// 500 ragdolls of 11 capsules fall on a mesh of 1 m cells.
Scene ragdolls() {
  const std::array<Bone, 11> bones{{{no_body, {0, -0.12F, 0}, {0, 0.18F, 0}, 0.13F},
                                    {0, {0, 0.18F, 0}, {0, 0.56F, 0}, 0.15F},
                                    {1, {0, 0.56F, 0}, {0, 0.84F, 0}, 0.1F},
                                    {1, {0.17F, 0.48F, 0}, {0.47F, 0.48F, 0}, 0.055F},
                                    {3, {0.47F, 0.48F, 0}, {0.82F, 0.48F, 0}, 0.05F, {0, -1, 0}},
                                    {1, {-0.17F, 0.48F, 0}, {-0.47F, 0.48F, 0}, 0.055F},
                                    {5, {-0.47F, 0.48F, 0}, {-0.82F, 0.48F, 0}, 0.05F, {0, 1, 0}},
                                    {0, {0.1F, -0.08F, 0}, {0.1F, -0.52F, 0}, 0.08F},
                                    {7, {0.1F, -0.52F, 0}, {0.1F, -0.98F, 0}, 0.06F, {1, 0, 0}},
                                    {0, {-0.1F, -0.08F, 0}, {-0.1F, -0.52F, 0}, 0.08F},
                                    {9, {-0.1F, -0.52F, 0}, {-0.1F, -0.98F, 0}, 0.06F, {1, 0, 0}}}};
  Scene scene;
  for (const Bone& bone : bones) add_shape(scene, {Shape::capsule(bone.radius, glm::distance(bone.from, bone.to))});
  add_waves(scene, 100, 1);
  Random random(4);
  for (std::uint32_t doll = 0; doll < 500; ++doll) {
    const RigidTransform pose{above_waves(3.0F * lattice_point(doll, 25, 20), random.uniform(1.5F, 3)),
                              random_rotation(random)};
    const auto pelvis = static_cast<std::uint32_t>(scene.bodies.size());
    for (std::uint32_t shape = 0; const Bone& bone : bones) {
      const bool is_level = bone.from.y == bone.to.y;
      const RigidTransform local{(bone.from + bone.to) / 2.0F, axis_angle({0, 0, 1}, is_level ? pi / 2 : 0)};
      const std::uint32_t body = add_body(scene, shape++, Motion::awake, pose * local);
      if (bone.parent == no_body) continue;
      SceneJoint& joint = scene.joints.emplace_back(
          SceneJoint{.body = body, .other = pelvis + bone.parent, .anchor = pose.transform_point(bone.from)});
      if (bone.hinge == Vec3(0)) continue;
      joint.kind = JointKind::hinge;
      joint.axis = pose.transform_direction(bone.hinge);
      joint.max_angle = 2.4F;
    }
  }
  return scene;
}

/// 1,000 characters on the fine mesh, far enough apart that they never meet.
Scene characters() {
  Scene scene;
  add_fine_waves(scene);
  scene.first_target = 1;
  const std::uint32_t capsule = add_shape(scene, {Shape::capsule(0.4F, 1.8F)});
  for (std::uint32_t i = 0; i < 1000; ++i)
    add_body(scene, capsule, Motion::character, {above_waves(5.8F * lattice_point(i, 32, 32), 1)});
  return scene;
}

/// 1,000 awake boxes rest on a floor, beside 100,000 more that have the given motion.
Scene boxes_beside(Motion motion) {
  Scene scene;
  add_floor(scene, 1000);
  const std::uint32_t box = add_shape(scene, {Shape::box(Vec3(1))});
  for (std::uint32_t i = 0; i < 1000; ++i)
    add_body(scene, box, Motion::awake, {Vec3(0, 0.5F, -285) + 2.0F * lattice_point(i, 40, 25)});
  scene.first_target = static_cast<std::uint32_t>(scene.bodies.size());
  for (std::uint32_t i = 0; i < level_size; ++i)
    add_body(scene, box, motion, {Vec3(0, 0.5F, 0) + 2.0F * lattice_point(i, 400, 250)});
  return scene;
}

Scene level() { return boxes_beside(Motion::fixed); }
Scene sleepers() { return boxes_beside(Motion::asleep); }

/// 100,000 turned boxes of 1 to 2.5 m on a jittered lattice of 5 m. Queries start in the gaps between them.
Scene turned_boxes() {
  constexpr std::uint32_t sizes = 64;
  Scene scene;
  Random random(5);
  for (std::uint32_t i = 0; i < sizes; ++i) add_shape(scene, {Shape::box(random_vector(random, 1, 2.5F))});
  for (std::uint32_t i = 0; i < level_size; ++i) {
    const std::uint32_t shape = random.below(sizes);
    add_body(scene, shape, Motion::fixed,
             {5.0F * lattice_point(i, 50, 50) + random.in_sphere(), random_rotation(random)});
  }
  for (std::uint32_t i = 0; i < query_count; ++i) {
    const Vec3 gap = 5.0F * lattice_point(random.below(level_size), 50, 50) + 2.5F;
    scene.queries.push_back({gap + 0.6F * random.in_sphere(), random.on_sphere()});
  }
  return scene;
}

/// The same boxes, with queries that are centred anywhere among them.
Scene turned_boxes_to_overlap() {
  Scene scene = turned_boxes();
  Random random(6);
  for (Ray& query : scene.queries) query.origin += random_vector(random, -2.5F, 2.5F);
  return scene;
}

/// The fine mesh, with queries that start from `lowest` to `highest` metres above it and point below the horizon.
Scene queries_over_fine_mesh(float lowest, float highest) {
  Scene scene;
  add_fine_waves(scene);
  Random random(7);
  for (std::uint32_t i = 0; i < query_count; ++i) {
    const Vec3 point = random_vector(random, -90, 90);
    Ray query{above_waves(point, random.uniform(lowest, highest)), random.on_sphere()};
    query.direction.y = -std::abs(query.direction.y);
    scene.queries.push_back(query);
  }
  return scene;
}

Scene fine_mesh() { return queries_over_fine_mesh(1, 10); }
Scene fine_mesh_to_overlap() { return queries_over_fine_mesh(0, 3); }

constexpr std::array recipes{
    SceneRecipe{"pyramid", pyramid, Work::step, 500, {}, true},
    SceneRecipe{"pile", pile, Work::step, 180},
    SceneRecipe{"terrain", terrain, Work::step, 300},
    SceneRecipe{"fine", fine, Work::step, 200},
    SceneRecipe{"hull-pile", hull_pile, Work::step, 180},
    SceneRecipe{"joint-grid", joint_grid, Work::step, 120},
    SceneRecipe{"chains", chains, Work::step, 120},
    SceneRecipe{"ragdolls", ragdolls, Work::step, 120},
    SceneRecipe{"characters", characters, Work::walk, 200},
    SceneRecipe{"level", level, Work::step, 200, {}, true},
    SceneRecipe{"rollback", level, Work::rollback, 60, "level"},
    SceneRecipe{"churn", level, Work::replace_static, 200, "level"},
    SceneRecipe{"add-static", level, Work::add_static, 200, "level"},
    SceneRecipe{"move-static", level, Work::move_static, 200, "level"},
    SceneRecipe{"remove-static", level, Work::remove_static, 200, "level"},
    SceneRecipe{"sleepers", sleepers, Work::step, 200, {}, true},
    SceneRecipe{"wake", sleepers, Work::wake_sleeper, 80, "sleepers"},
    SceneRecipe{"rollback-sleepers", sleepers, Work::rollback, 30, "sleepers"},
    SceneRecipe{"rays", turned_boxes, Work::rays, 20},
    SceneRecipe{"sweeps", turned_boxes, Work::sweeps, 20},
    SceneRecipe{"overlaps", turned_boxes_to_overlap, Work::overlaps, 20},
    SceneRecipe{"mesh-rays", fine_mesh, Work::rays, 20},
    SceneRecipe{"mesh-sweeps", fine_mesh, Work::sweeps, 20},
    SceneRecipe{"mesh-overlaps", fine_mesh_to_overlap, Work::overlaps, 20},
};

}  // namespace

Scene SceneRecipe::build() const {
  Scene scene = layout();
  scene.work = work;
  return scene;
}

std::span<const SceneRecipe> scene_recipes() { return recipes; }

const SceneRecipe* find_scene(std::string_view name) {
  const auto* found = std::ranges::find(recipes, name, &SceneRecipe::name);
  return found != recipes.end() ? found : nullptr;
}

}  // namespace bench::physics
