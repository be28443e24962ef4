// Determinism under rewinding. A load discards every cache and a restore keeps them, and neither may change a result.
#include <throng/save.hpp>

#include "physics/simulation.hpp"
#include "support/files.hpp"

namespace throng::test {
namespace {

Vec3 random_position(Random& random) { return Vec3(0, 2.5F, 0) + random.in_sphere() * Vec3(7, 2, 7); }

void spawn_random_collider(World& world, Random& random) {
  const Collider collider{.shape = random_shape(random),
                          .restitution = random.chance(0.2F) ? 0.5F : 0,
                          .is_trigger = random.chance(0.1F),
                          .reports_contacts = random.chance(0.5F)};
  const Entity entity = world.spawn(collider, LocalTransform{random_position(random), random_rotation(random)});
  if (random.chance(0.8F))
    world.add(entity,
              RigidBody{.kind = random.chance(0.1F) ? BodyKind::kinematic : BodyKind::dynamic, .angular_damping = 5});
}

void populate(World& world) {
  Random random(1);
  VoxelWorld blocks;
  blocks.fill({{-12, -2, -12}, {12, -1, 12}}, Block::cube());
  world.spawn(Voxels{blocks}, Collider{Shape::voxels()});
  world.spawn(Collider{grid_mesh(3, 1, [](float x, float z) { return 0.1F * x * z; })},
              WorldTransform{.position = {4, 0.5F, 4}});
  world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, Character{.walk = {1, 0, 0}},
              LocalTransform{.position = {-8, 1, 0}});
  world.set_resource(PhysicsSettings{.sleep_speed = 0.3F, .sleep_time = 0.1F});
  for (int i = 0; i < 30; ++i) spawn_random_collider(world, random);
}

/// Makes one of the changes that a game can make between steps, or more often none.
void apply_random_edit(World& world, Random random) {
  const std::vector<Entity> all =
      world.query<With<LocalTransform>, Without<Character>, Including<Disabled>>().entities();
  const Entity one = all[random.below(static_cast<std::uint32_t>(all.size()))];
  const Entity other = all[random.below(static_cast<std::uint32_t>(all.size()))];
  const Vec3 position = random_position(random);
  auto* body = world.try_get<RigidBody>(one);
  switch (random.below(50)) {
    case 0: return world.destroy(one);
    case 1: return spawn_random_collider(world, random);
    case 2: return world.has<Disabled>(one) ? world.enable(one) : world.disable(one);
    case 3: return body != nullptr ? world.remove<RigidBody>(one) : world.add(one, RigidBody{});
    case 4: return world.add(one, Joint{.kind = static_cast<JointKind>(random.below(5)), .other = other});
    case 5: return world.remove<Joint>(one);
    case 6: return world.add(one, Collider{random_shape(random)});
    case 7: world.get<LocalTransform>(one).position = position; return;
    case 8: return body != nullptr ? body->add_impulse(position * 100.0F) : void();
    case 9: return body != nullptr ? body->wake() : void();
    case 10: world.instantiate(one); return;
    case 11:
    case 12:
      return world.query<Voxels>().each([&](Voxels& voxels) {
        voxels.world.fill_sphere(position * Vec3(random.chance(0.2F) ? 20 : 1, 0, 1), 1,
                                 random.chance(0.5F) ? Block() : Block::cube());
      });
    default: return;
  }
}

TEST(PhysicsRewind, VerifyFindsNoDifferenceUnderRandomEdits) {
  Schedule schedule;
  add_physics(schedule);
  const Verification result = verify({.ticks = 300, .threads = 3}, populate, [&](World& world, std::uint64_t now) {
    apply_random_edit(world, Random(2, now));
    schedule.run(world, tick);
  });
  EXPECT_FALSE(result.divergence) << result.divergence->text();
  EXPECT_TRUE(result.uncompared.empty());
}

TEST(PhysicsRewind, RestoringOrLoadingAtEveryStepChangesNoHash) {
  const TemporaryFolder folder;
  const std::string path = folder.write("world.throng", "");
  Simulation reference;
  Simulation restored;
  populate(reference.world);
  populate(restored.world);
  std::size_t most_asleep = 0;
  for (std::uint64_t now = 0; now < 900; ++now) {
    for (Simulation* sim : {&reference, &restored}) {
      apply_random_edit(sim->world, Random(3, now));
      sim->run(1);
    }
    ASSERT_EQ(restored.world.hash(), reference.world.hash()) << now;
    most_asleep = std::max(most_asleep, physics_stats(reference.world).sleeping_bodies);
    if (now % 100 == 99) {
      ASSERT_TRUE(succeeds(save_world(restored.world, path)));
      restored.world = World(restored.scheduler);
      ASSERT_TRUE(succeeds(load_world(restored.world, path)));
    } else {
      restored.world.restore(restored.world.snapshot());
    }
  }
  EXPECT_GT(most_asleep, 10);
  EXPECT_GT(reference.contacts.size(), 50);
  EXPECT_GT(reference.triggers.size(), 4);
}

}  // namespace
}  // namespace throng::test
