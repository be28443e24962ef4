// The playground's terrain, its custom baker, and the systems that steer its platforms and its character.
#include "samples/bodies/playground.hpp"

#include <throng/core.hpp>
#include <throng/voxel/island.hpp>

#include "samples/bodies/humanoid.hpp"
#include "samples/bodies/playground_scene.hpp"
#include "samples/looks.hpp"

namespace samples::bodies {

using namespace throng;

namespace {

/// Builds a walled lawn whose top is at y = 0, with a terrace, a ramp up to the terrace, and a trench.
VoxelWorld terrain() {
  using namespace island_material;
  VoxelWorld blocks;
  blocks.fill({{-17, -3, -15}, {16, 0, 14}}, Block::cube(stone));
  blocks.fill({{-16, 0, -14}, {15, 0, 13}}, Block());
  blocks.fill({{-16, -1, -14}, {15, -1, 13}}, Block::cube(grass));
  blocks.fill({{-16, 0, -14}, {-7, 1, -7}}, Block::cube(sand));
  for (int step = 0; step < 2; ++step) {
    blocks.fill({{-14, 0, -6}, {-9, step, -5 - step}}, Block::cube(sand));
    blocks.fill({{-14, step, -5 - step}, {-9, step, -5 - step}}, Block::ramp(sand, Facing::minus_z));
  }
  blocks.fill({{4, -2, 6}, {9, -1, 13}}, Block());
  return blocks;
}

/// Builds a flat-shaded mesh from a list of triangles, with three corners for each.
Asset<Mesh> flat_shaded_mesh(std::span<const Vec3> corners) {
  Mesh mesh;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const std::span<const Vec3> triangle = corners.subspan(i - i % 3, 3);
    mesh.indices.push_back(static_cast<std::uint32_t>(i));
    mesh.vertices.push_back(
        {.position = corners[i], .normal = Plane::through(triangle[0], triangle[1], triangle[2])->normal});
  }
  mesh.parts = {{.index_count = static_cast<std::uint32_t>(corners.size()), .double_sided = true}};
  return Asset(std::move(mesh));
}

/// An authoring component for a surface of revolution: an outline of (radius, height) points, from the bottom up, that
/// is revolved about y. `bake_lathe` turns it into the object's `Model`.
struct Lathe {
  std::vector<Vec2> outline = {};
  std::uint32_t sides = 16;
};
THRONG_DESCRIBE(Lathe, "playground.Lathe", outline, sides);

void bake_lathe(const Lathe& lathe, Baker& baker) {
  const auto corner = [&](std::size_t level, std::uint32_t side) {
    const trig::SinCos angle =
        trig::sin_cos(2 * pi * static_cast<float>(side % lathe.sides) / static_cast<float>(lathe.sides));
    const Vec2 point = lathe.outline[level];
    return Vec3(point.x * angle.sin, point.y, point.x * angle.cos);
  };
  std::vector<Vec3> corners;
  for (std::size_t level = 0; level + 1 < lathe.outline.size(); ++level) {
    for (std::uint32_t side = 0; side < lathe.sides; ++side) {
      if (lathe.outline[level].x > 0)
        corners.insert(corners.end(), {corner(level, side), corner(level, side + 1), corner(level + 1, side)});
      if (lathe.outline[level + 1].x > 0)
        corners.insert(corners.end(), {corner(level, side + 1), corner(level + 1, side + 1), corner(level + 1, side)});
    }
  }
  baker.add(Model{.mesh = flat_shaded_mesh(corners)});
}

/// Returns the model that looks like a primitive shape.
std::optional<Model> model_of(const Shape& shape) {
  switch (shape.kind) {
    case ShapeKind::box: return Model{.shape = BuiltInShape::box, .size = shape.size};
    case ShapeKind::sphere: return Model{.shape = BuiltInShape::sphere, .size = shape.size};
    case ShapeKind::capsule: return Model{.shape = BuiltInShape::capsule, .size = shape.size};
    case ShapeKind::cylinder: return Model{.shape = BuiltInShape::cylinder, .size = shape.size};
    default: return std::nullopt;
  }
}

/// A baking system that gives each primitive collider a matching `Model`.
void show_colliders(Query<const Collider, With<Material>, Without<Model>> colliders, Commands& commands) {
  colliders.each([&](Entity entity, const Collider& collider) {
    if (const std::optional<Model> model = model_of(collider.shape)) commands.add(entity, *model);
  });
}

/// Drops ragdolls from above one point, so that they land in a heap.
void drop_ragdolls(World& world, Vec3 lowest, std::uint64_t seed) {
  constexpr int count = 16;
  for (int i = 0; i < count; ++i) {
    Random random(seed, 1, static_cast<std::uint64_t>(i));
    const Quat lying = axis_angle({0, 1, 0}, random.uniform(0, 2 * pi)) * axis_angle({1, 0, 0}, 1.4F);
    const Vec3 position = lowest + Vec3(0, 0.6F * static_cast<float>(i), 0) -
                          RigidTransform{Vec3(0), lying}.transform_direction({0, 1, 0});
    const Entity doll = spawn_ragdoll(world, humanoid(), {position, lying}).value();
    const Tint tint{colour_between({240, 90, 140}, {255, 225, 110}, static_cast<float>(i % 4) / 3)};
    for (const Ragdoll::Part& part : std::vector(world.get<const Ragdoll>(doll).parts))
      world.add(part.entity, Shared(model_of(world.get<const Collider>(part.entity).shape).value_or(Model())), tint);
  }
}

/// Returns the velocity toward the route's next waypoint, and advances the route on arrival. `axes` is 1 for each axis
/// to move along, and 0 for the others.
Vec3 follow_route(Route& route, Vec3 position, Vec3 axes, float delta) {
  if (route.points.empty()) return Vec3(0);
  const Vec3 ahead = (route.points[route.next % route.points.size()] - position) * axes;
  if (glm::length(ahead) > 2 * route.speed * delta) return glm::normalize(ahead) * route.speed;
  route.next = static_cast<std::uint32_t>((route.next + 1) % route.points.size());
  route.laps += route.next == 0 ? 1 : 0;
  return Vec3(0);
}

void steer_platform(Route& route, RigidBody& body, const LocalTransform& transform, Res<const Time> time) {
  body.velocity = follow_route(route, transform.position, Vec3(1), time->delta);
}

/// Turns an animated body about y, by writing its transform as an animation would.
void turn_carousel(LocalTransform& transform, const Carousel& carousel, Res<const Time> time) {
  transform.rotation = glm::normalize(axis_angle({0, 1, 0}, carousel.speed * time->delta) * transform.rotation);
}

/// Walks a character along its route. It jumps when a ray at knee height finds a static obstacle.
void steer_walker(Entity self, Route& route, Character& character, const LocalTransform& transform,
                  Res<const Time> time, Res<const ColliderIndex> colliders, Lookup<const RigidBody> bodies) {
  character.walk = follow_route(route, transform.position, {1, 0, 1}, time->delta);
  const Ray ahead{transform.position - Vec3(0, 0.3F, 0), character.walk};
  const ColliderHit hit = colliders->cast(RayCast{ahead, 0.35F, {.exclude = self}});
  if (hit && hit.normal.y < 0.5F && !bodies.has(hit.entity)) character.jump = 7;
}

void count_events(Events<ContactEvent> contacts, Events<TriggerEvent> triggers, Res<Tally> tally) {
  for (const ContactEvent& contact : contacts) tally->knocks += contact.speed > 1 ? 1 : 0;
  for (const TriggerEvent& trigger : triggers) tally->visits += trigger.phase == TouchPhase::began ? 1 : 0;
}

}  // namespace

void Playground::populate(World& world, std::uint64_t seed) const {
  Bakers bakers;
  bakers.add(TransformUse::fixed, bake_lathe);
  add_physics_bakers(bakers);
  bakers.systems().add("show colliders", show_colliders);
  const Result<Scene> scene = Scene::read(world.scheduler(), playground_scene, "playground.json", {.bakers = &bakers});
  if (!scene) report_misuse(scene.error().message);
  const SceneCopy copy = scene->spawn(world);
  world.get<LocalTransform>(copy.find("bouncer")).position += Random(seed).in_sphere();

  world.spawn(Voxels{terrain()}, Collider{Shape::voxels()}, WorldTransform{});
  drop_ragdolls(world, {0, 1.5F, 11}, seed);
  world.set_resource(physics_settings());
  world.set_resource(Tally{});
}

Schedule Playground::schedule() const {
  Schedule frame;
  frame.add_each("steer platforms", steer_platform);
  frame.add_each("turn carousels", turn_carousel);
  add_physics(frame);
  frame.add_each("steer walkers", steer_walker);
  frame.add("count events", count_events);
  add_transform_propagation(frame);
  return frame;
}

std::vector<Stat> Playground::stats(const World& world) const {
  std::uint64_t laps = 0;
  world.query<const Route, With<Character>>().each([&](const Route& route) { laps += route.laps; });
  std::vector<Stat> all = PhysicsSample::stats(world);
  all.insert(all.end(),
             {{"knocks", world.resource<Tally>().knocks}, {"visits", world.resource<Tally>().visits}, {"laps", laps}});
  return all;
}

Camera Playground::set_up_stage(Stage& /*stage*/, const World& /*world*/) const {
  return {.eye = {9, 17, 27}, .target = {0, -1, 1}};
}

}  // namespace samples::bodies
