// An arm hangs from a fixed shoulder and bends its elbow, and a lamp that is too heavy tears its rope.
// prints: the elbow is bent by 1.5, and 1 joint has broken
#include <throng/physics.hpp>

#include <array>
#include <cstdio>

using namespace throng;

int main() {
  Scheduler scheduler;
  World world(scheduler);
  Schedule frame;
  add_physics(frame);

  const Entity lamp = world.spawn(Collider{Shape::sphere(0.3F)}, RigidBody{}, LocalTransform{.position = {5, 2, 0}});
  world.add(lamp, Joint{.kind = JointKind::distance, .other_anchor = {5, 4, 0}, .upper = 2.5F, .break_force = 2000});

  const Bone torso{.from = {0, 0, 0}, .to = {0, 0.5F, 0}, .radius = 0.15F};
  const Bone upper_arm{.parent = 0, .from = {0.2F, 0.5F, 0}, .to = {0.5F, 0.5F, 0}, .swing_limit = 1.3F};
  const Bone forearm{.parent = 1,
                     .from = {0.5F, 0.5F, 0},
                     .to = {0.8F, 0.5F, 0},
                     .joint = JointKind::hinge,
                     .axis = {0, 1, 0},
                     .lower = 0,
                     .upper = 2.4F};
  const Result<Entity> doll = spawn_ragdoll(world, {{torso, upper_arm, forearm}}, {.position = {0, 2, 0}});
  if (!doll) return 1;

  const Ragdoll ragdoll = world.get<Ragdoll>(*doll);
  world.get<RigidBody>(ragdoll.parts[0].entity).kind = BodyKind::kinematic;
  const Quat straight{1, Vec3(0)};
  const std::array pose{straight, straight, axis_angle({0, 1, 0}, 1.5F)};
  if (!drive_ragdoll(ragdoll, world.lookup<Joint>(), pose, {.strength = 50})) return 1;

  std::size_t broken = 0;
  for (int tick = 0; tick < 120; ++tick) {
    frame.run(world, 1.0F / 60);
    broken += world.events<JointBreakEvent>().size();
  }
  std::printf("the elbow is bent by %.1f, and %zu joint has broken\n",
              static_cast<double>(world.get<Joint>(ragdoll.parts[2].entity).position), broken);
}
