// Spawns and edits the fuzzer's level.
#include "physics/random_level.hpp"

#include "physics/simulation.hpp"

namespace throng::test {
namespace {

/// A tile that the edits stream in and out. It has a hierarchy, a joint, a body that starts asleep and a ragdoll.
constexpr const char* streamed_tile = R"({"objects": {
  "ground": {"components": {"throng.HeightFieldShape": {"heights": [[0, 0.2, 0], [0.1, 0.4, 0], [0, 0, 0.3]], "cell_size": 2}}},
  "post": {
    "position": [1, 1.5, 1],
    "components": {"throng.Collider": {"shape": {"kind": "cylinder", "size": [0.3, 2, 0.3]}}},
    "children": {"sign": {"position": [0.8, 0.5, 0], "components": {
      "throng.Collider": {"shape": {"size": [1, 0.5, 0.1]}}, "throng.RigidBody": {},
      "throng.Joint": {"kind": "hinge", "other": "post", "anchor": [-0.8, 0, 0], "break_force": 3000}}}}
  },
  "crate": {"position": [3, 0.8, 3], "components": {"throng.Collider": {}, "throng.RigidBody": {"asleep": true}}},
  "doll": {"position": [2, 2, 3], "components": {"throng.RagdollDefinition": {"bones": [
    {"from": [0, 0, 0], "to": [0, 0.6, 0], "radius": 0.15}, {"from": [0, 0, 0], "to": [0, -0.7, 0], "swing_limit": 1}]}}}
}})";

const Scene& tile_scene(Scheduler& scheduler) {
  static const Scene scene = [&] {
    Bakers bakers;
    add_physics_bakers(bakers);
    return Scene::read(scheduler, streamed_tile, "tile.json", {.bakers = &bakers}).value();
  }();
  return scene;
}

class LevelEditor {
 public:
  LevelEditor(World& world, Random random) : world_(world), random_(random) {}

  void populate() {
    VoxelWorld blocks;
    blocks.fill({{-12, -2, -12}, {12, -1, 0}}, Block::cube());
    const Quat turn = axis_angle(Vec3(0, 1, 0), random_.chance(0.3F) ? 0.2F : 0);
    world_.spawn(Voxels{blocks}, Collider{Shape::voxels()}, WorldTransform::of(LocalTransform{.rotation = turn}));
    world_.spawn(HeightField::of({24, 12}).value(), Collider{Shape::height_field()},
                 WorldTransform{.position = {-12, 0, 1}});
    world_.spawn(Collider{grid_mesh(3, 1, [](float x, float z) { return 0.1F * x * z; })},
                 WorldTransform{.position = {4, 0.5F, 4}});
    world_.spawn(Collider{Shape::box({400, 1, 400})}, WorldTransform{.position = {0, -4, 0}});
    world_.set_resource(PhysicsSettings{.sleep_speed = 0.3F, .sleep_time = 0.1F});
    for (int i = 0; i < 26; ++i) spawn_collider();
    for (int i = 0; i < 3; ++i) spawn_character();
    spawn_doll();
  }

  /// Moves the animated bodies, in bursts.
  void animate(std::uint64_t now) {
    if (now / 20 % 3 != 0) return;
    const Vec3 move = Vec3(now / 60 % 2 == 0 ? 0.03F : -0.03F, 0, 0.01F);
    for (const Entity entity : world_.query<With<RigidBody, LocalTransform>>().entities()) {
      if (world_.get<const RigidBody>(entity).kind == BodyKind::animated)
        world_.get<LocalTransform>(entity).position += move;
    }
  }

  void edit() {
    const std::vector<Entity> all = world_.query<With<LocalTransform>, Including<Disabled>>().entities();
    if (all.empty()) return spawn_collider();
    const Entity one = pick(all);
    const Entity other = pick(all);
    switch (random_.below(12)) {
      case 0: return edit_entity(one, other);
      case 1: return edit_collider(one);
      case 2: return edit_motion(one);
      case 3: return edit_joint(one, other);
      case 4: return edit_level();
      default: return;
    }
  }

 private:
  Entity pick(std::span<const Entity> all) { return all[random_.below(static_cast<std::uint32_t>(all.size()))]; }
  Vec3 any_position() { return Vec3(0, 2.5F, 0) + random_.in_sphere() * Vec3(7, 2, 7); }

  Collider any_collider() {
    return {.shape = random_.chance(0.2F) ? Shape{ShapeKind::cylinder, random_size(random_)} : random_shape(random_),
            .restitution = random_.chance(0.2F) ? 0.5F : 0,
            .layers = random_.chance(0.1F) ? 2U : 1U,
            .collides_with = random_.chance(0.1F) ? 1U : all_layers,
            .is_trigger = random_.chance(0.1F),
            .reports_contacts = random_.chance(0.5F),
            .rolling_resistance = random_.chance(0.5F) ? 0.2F : default_rolling_resistance};
  }

  RigidBody any_body() {
    const auto kind = static_cast<BodyKind>(random_.chance(0.8F) ? 0 : 1 + random_.below(2));
    return {.kind = kind, .angular_damping = 5};
  }

  void spawn_collider() {
    const Collider collider = any_collider();
    const Entity entity =
        world_.spawn(collider, LocalTransform{any_position(), random_rotation(random_)}, WorldTransform{});
    if (random_.chance(0.8F)) world_.add(entity, any_body());
  }

  void spawn_character() {
    world_.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, Character{}, LocalTransform{.position = any_position()},
                 WorldTransform{});
  }

  void spawn_doll() {
    const RagdollDefinition doll{
        {{.to = {0, 0.6F, 0}, .radius = 0.15F},
         {.to = {0.2F, -0.5F, 0}, .radius = 0.08F, .lower = -0.5F, .upper = 0.5F, .swing_limit = 1},
         {.parent = 1,
          .from = {0.2F, -0.5F, 0},
          .to = {0.2F, -1, 0},
          .radius = 0.08F,
          .joint = JointKind::hinge,
          .axis = {1, 0, 0},
          .lower = 0,
          .upper = 2}}};
    const Entity entity = spawn_ragdoll(world_, doll, {any_position(), random_rotation(random_)}).value();
    const std::array pose{random_rotation(random_), random_rotation(random_), random_rotation(random_)};
    if (random_.chance(0.3F)) {
      EXPECT_TRUE(drive_ragdoll(world_.get<Ragdoll>(entity), world_.lookup<Joint>(), pose, {.strength = 20}));
    }
  }

  void edit_entity(Entity one, Entity other) {
    switch (random_.below(9)) {
      case 0: return world_.destroy(one);
      case 1: return spawn_collider();
      case 2: return random_.chance(0.5F) ? spawn_character() : spawn_doll();
      case 3: return world_.has<Disabled>(one) ? world_.enable(one) : world_.disable(one);
      case 4: world_.instantiate(one); return;
      case 5: return world_.set_parent(one, {});
      case 6:
        return world_.has<WorldTransform>(one) ? world_.remove<WorldTransform>(one) : world_.add(one, WorldTransform{});
      default:
        if (world_.is_within(other, one)) return;
        world_.set_parent(one, other);
        world_.get<LocalTransform>(one).position = random_.on_sphere() * 1.5F;
    }
  }

  void edit_collider(Entity entity) {
    LocalTransform& transform = world_.get<LocalTransform>(entity);
    switch (random_.below(8)) {
      case 0: return world_.has<RigidBody>(entity) ? world_.remove<RigidBody>(entity) : world_.add(entity, any_body());
      case 1: return world_.remove<Collider>(entity);
      case 2: transform.scale = random_size(random_) * Vec3(random_.chance(0.5F) ? -1 : 1, 1, 1); return;
      case 3: transform.scale.y = transform.scale.y != 0 ? 0 : 1; return;
      case 4:
      case 5: return world_.add(entity, any_collider());
      default: transform.position = any_position();
    }
  }

  void edit_motion(Entity entity) {
    const std::vector<Entity> characters = world_.query<With<Character>>().entities();
    if (!characters.empty() && random_.chance(0.4F)) {
      Character& character = world_.get<Character>(pick(characters));
      character.walk = random_.chance(0.5F) ? random_.in_sphere() * 5.0F : Vec3(0);
      character.jump = random_.chance(0.5F) ? 4 : 0;
    }
    auto* body = world_.try_get<RigidBody>(entity);
    if (body == nullptr) return;
    switch (random_.below(7)) {
      case 0: return body->wake();
      case 1: return body->sleep();
      case 2: return body->teleport();
      case 3: body->kind = static_cast<BodyKind>(random_.below(3)); return;
      case 4: body->velocity = random_.on_sphere() * (random_.chance(0.3F) ? 60.0F : 2.0F); return;
      default: return body->add_impulse_at(random_.in_sphere() * 1000.0F, Vec3(0.2F));
    }
  }

  void edit_joint(Entity one, Entity other) {
    if (random_.chance(0.3F)) return world_.remove<Joint>(one);
    Joint joint{.kind = static_cast<JointKind>(random_.below(6)),
                .other = random_.chance(0.2F) ? Entity() : other,
                .anchor = random_.in_sphere(),
                .axis = random_.on_sphere(),
                .bodies_collide = random_.chance(0.3F)};
    if (random_.chance(0.5F)) std::tie(joint.lower, joint.upper, joint.swing_limit) = std::tuple(-0.5F, 1.0F, 0.8F);
    if (random_.chance(0.2F))
      std::tie(joint.motor_speed, joint.motor_strength, joint.motor_velocity) = std::tuple(1.0F, 500.0F, Vec3(1));
    if (random_.chance(0.2F))
      joint.drive = {.frequency = 2, .target = 0.3F, .target_rotation = random_rotation(random_)};
    if (random_.chance(0.2F)) joint.spring_frequency = 3;
    if (random_.chance(0.4F)) joint.break_force = random_.uniform(1e3F, 5e4F);
    if (random_.chance(0.7F)) return world_.add(one, joint);
    joint.body = one;
    world_.spawn(joint);
  }

  void edit_level() {
    const Vec3 position = any_position() * Vec3(1, 0, 1);
    const bool digs = random_.chance(0.5F);
    const Int2 cell = Int2(position.x, position.z / 2) + Int2(12, 5);
    switch (random_.below(8)) {
      case 0:
        return enter_scene(world_, digs ? "east" : "west", tile_scene(world_.scheduler()), {.position = position});
      case 1: return leave_scene(world_, digs ? "east" : "west");
      case 2: world_.resource<PhysicsSettings>().gravity.y = random_.chance(0.9F) ? -g : -5; return;
      case 3:
      case 4:
        return world_.query<HeightField, Without<LocalTransform>>().each([&](HeightField& field) {
          std::ignore = digs ? field.set_hole(cell, !field.is_hole(cell)) : field.set_height(cell, position.x / 7);
        });
      default:
        return world_.query<Voxels>().each([&](Voxels& voxels) {
          voxels.world.fill_sphere(position * (random_.chance(0.2F) ? 20.0F : 1.0F), 1, digs ? Block() : Block::cube());
        });
    }
  }

  World& world_;
  Random random_;
};

}  // namespace

void populate_random_level(World& world, std::uint64_t seed) { LevelEditor(world, Random(seed)).populate(); }

void edit_random_level(World& world, std::uint64_t seed, std::uint64_t now) {
  LevelEditor editor(world, Random(seed, now + 1));
  editor.animate(now);
  editor.edit();
}

}  // namespace throng::test
