// A barrel stands on terrain until a pit is dug under it, and an animated lift raises a character.
// prints: the barrel is at -2.5 m, and the rider at 3.0 m
#include <throng/physics.hpp>

#include <cstdio>
#include <vector>

using namespace throng;

int main() {
  Scheduler scheduler;
  World world(scheduler);
  Schedule frame;
  add_physics(frame);

  const Result<HeightField> flat = HeightField::of({64, 64}, {}, {.cell_size = 2});
  if (!flat) return 1;
  const Entity ground = world.spawn(*flat, Collider{Shape::height_field()});
  const Entity barrel =
      world.spawn(Collider{Shape::cylinder(0.3F, 1)}, RigidBody{}, LocalTransform{.position = {21, 0.5F, 21}});

  const std::vector<float> pit(4, -3);
  if (!world.get<HeightField>(ground).set_heights({10, 10}, {2, 2}, pit)) return 1;

  const Entity lift = world.spawn(Collider{Shape::box({3, 0.2F, 3})}, RigidBody{.kind = BodyKind::animated},
                                  LocalTransform{.position = {5, 0, 5}});
  const Entity rider =
      world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, Character{}, LocalTransform{.position = {5, 1.01F, 5}});
  for (int tick = 0; tick < 240; ++tick) {
    world.get<LocalTransform>(lift).position.y += 0.5F / 60;
    frame.run(world, 1.0F / 60);
  }

  const auto height_of = [&](Entity entity) {
    return static_cast<double>(world.get<LocalTransform>(entity).position.y);
  };
  std::printf("the barrel is at %.1f m, and the rider at %.1f m\n", height_of(barrel), height_of(rider));
}
