// A blast digs a crater, throws some of its blocks as rigid bodies, and hurts and pushes all that is near.
#include "samples/siege/systems.hpp"

#include <algorithm>
#include <cmath>

namespace samples::siege {
namespace {

using namespace throng;

/// A blast is felt this many times as far as it digs.
constexpr float felt_radii = 2;

/// In m/s, at the centre.
constexpr float blast_speed = 14;

/// The velocity that it gives to something at this place: outward, and always up.
Vec3 kick_of(const Blast& blast, Vec3 place) {
  const Vec3 away = (place - blast.centre) / (felt_radii * blast.charge.radius);
  return Vec3(away.x, std::max(1 - glm::length(away), 0.0F), away.z) * blast_speed;
}

void set_off_on_contact(Events<ContactEvent> contacts, Lookup<Lifetime, With<Charge>> grenades) {
  for (const ContactEvent& contact : contacts) {
    for (const Entity entity : {contact.first, contact.second}) {
      if (Lifetime* fuse = grenades.try_get(entity)) fuse->seconds = 0;
    }
  }
}

void age(Entity self, Lifetime& lifetime, const LocalTransform& transform, const Charge* charge, Res<const Time> time,
         Commands& commands) {
  lifetime.seconds -= time->delta;
  if (lifetime.seconds > 0) return;
  commands.destroy(self);
  if (charge != nullptr) commands.send(Blast{transform.position, *charge});
}

void hurt_raiders(Events<Blast> blasts, Lookup<Raider> states, Res<const Raiders> raiders) {
  std::vector<Entity> near;
  for (const Blast& blast : blasts) {
    raiders->all_within(blast.centre, felt_radii * blast.charge.radius, near);
    for (const Entity entity : near) {
      if (Raider* raider = states.try_get(entity)) raider->health -= blast.charge.damage;
    }
  }
}

void push_bodies(Events<Blast> blasts, Lookup<RigidBody> bodies, Lookup<Character> characters,
                 Lookup<const LocalTransform> transforms, Res<const ColliderIndex> colliders) {
  std::vector<Entity> near;
  for (const Blast& blast : blasts) {
    colliders->all_overlapping({Shape::sphere(felt_radii * blast.charge.radius), {blast.centre}}, near);
    for (const Entity entity : near) {
      const LocalTransform* transform = transforms.try_get(entity);
      const Vec3 kick = transform != nullptr ? kick_of(blast, transform->position) : Vec3(0);
      if (RigidBody* body = bodies.try_get(entity)) body->velocity += kick;
      if (Character* character = characters.try_get(entity)) character->velocity += kick / 2.0F;
    }
  }
}

void dig(Events<Blast> blasts, Island island, Res<const Arms> arms, Res<Campaign> campaign, Res<const Time> time,
         Commands& commands) {
  const BlockTable default_looks;
  Random random(campaign->seed, time->tick, 0, shattering);
  for (const Blast& blast : blasts) {
    Voxels& terrain = island.only();
    const BlockTable& looks = terrain.table ? *terrain.table : default_looks;
    const float radius = blast.charge.radius;

    // Each piece is a block from well inside the crater. About half of the tries find air.
    for (int tries = static_cast<int>(2 * radius) * arms->debris_per_metre; tries > 0; --tries) {
      const Int3 cell = cell_of(blast.centre + random.in_sphere() * (radius - 1));
      const Block block = terrain.world.get(cell);
      if (!block) continue;
      terrain.world.set(cell, Block());
      const RigidBody body{.velocity = kick_of(blast, centre_of(cell)), .angular_velocity = random.in_sphere() * 8.0F};
      commands.instantiate(arms->debris, LocalTransform{.position = centre_of(cell)}, body,
                           Tint{looks.material(block).colour});
    }
    terrain.world.fill_sphere(blast.centre, radius, Block());
    ++campaign->blasts;
  }
}

}  // namespace

void add_blasts(SystemGroup tick) {
  tick.add("set off grenades", set_off_on_contact).add_each("age", age).flush();
  tick.add("hurt raiders", hurt_raiders).add("push bodies", push_bodies).add("dig", dig);
}

}  // namespace samples::siege
