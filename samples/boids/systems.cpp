// The rules of the boids, after Craig Reynolds: separation, alignment and cohesion, and flight from predators.
#include "samples/boids/systems.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace samples::boids {
namespace {

using namespace throng;

/// Of length 1, unless the vector is too short to have a direction.
Vec3 direction_of(Vec3 vector) { return vector / std::max(std::sqrt(length_squared(vector)), 1e-6F); }

Vec3 at_speed(Vec3 velocity, float slowest, float fastest) {
  return direction_of(velocity) * std::clamp(std::sqrt(length_squared(velocity)), slowest, fastest);
}

/// The neighbours come in a fixed order, so the sums are the same on any number of threads.
Flocking follow(const Body& self, std::span<const Body> boids, std::span<const std::uint32_t> neighbours,
                const Rules& rules) {
  const float crowding_per_square_metre = 1 / (rules.elbow_room * rules.elbow_room);
  Vec3 offsets{0};
  Vec3 velocities{0};
  Vec3 pressure{0};
  for (const std::uint32_t neighbour : neighbours) {
    const Vec3 offset = boids[neighbour].position - self.position;
    offsets += offset;
    velocities += boids[neighbour].velocity;
    pressure -= offset * std::max(1 - length_squared(offset) * crowding_per_square_metre, 0.0F);
  }
  const auto count = static_cast<float>(neighbours.size());
  return {.acceleration = pressure * (rules.separation / rules.elbow_room) +
                          (velocities / count - self.velocity) * rules.alignment +
                          direction_of(offsets) * rules.cohesion,
          .neighbours = static_cast<std::uint32_t>(neighbours.size())};
}

void look(Query<const Position, const Velocity, With<Boid>> boids, Res<Sightings> seen, Scheduler& scheduler) {
  seen->boids.clear();
  boids.each([&](const Position& at, const Velocity& velocity) { seen->boids.push_back({at.value, velocity.value}); });
  seen->boid_index.build(scheduler, field(seen->boids, &Body::position));
}

// Each list is used while it is still in the cache, and none is stored.
void flock(Res<const Rules> rules, Res<Sightings> seen, Scheduler& scheduler) {
  const std::span<const Body> boids = seen->boids;
  seen->flocking.assign(boids.size(), {});
  const auto visit = [&](std::size_t boid, std::span<const std::uint32_t> neighbours) {
    seen->flocking[boid] = follow(boids[boid], boids, neighbours, *rules);
  };
  seen->boid_index.all_within(scheduler, field(boids, &Body::position), rules->sight, visit, {.exclude_self = true});
}

void watch(Res<const Rules> rules, Res<const Predators> predators, Res<Sightings> seen, Scheduler& scheduler) {
  seen->threats.resize(seen->boids.size());
  predators->points().nearest_within(scheduler, field(seen->boids, &Body::position), rules->alarm_distance,
                                     seen->threats);
}

void steer(Query<const Position, Velocity, Boid> boids, Res<const Rules> rules, Res<const Sightings> seen,
           Res<const Predators> predators, Res<const Time> time) {
  boids.par_each_chunk([&](Rows rows, std::span<const Position> positions, std::span<Velocity> velocities,
                           std::span<Boid> states) {
    const std::span flocking = rows.of(seen->flocking);
    const std::span threats = rows.of(seen->threats);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const Vec3 at = positions[i].value;
      states[i] = {.neighbours = flocking[i].neighbours, .fleeing = threats[i] != no_hit};
      Vec3 acceleration = flocking[i].acceleration;
      if (states[i].fleeing) acceleration += direction_of(at - predators->positions()[threats[i]]) * rules->flight;
      if (length_squared(at) > rules->home_radius * rules->home_radius)
        acceleration -= direction_of(at) * rules->homing;
      velocities[i].value = at_speed(velocities[i].value + acceleration * time->delta, rules->slowest, rules->fastest);
    }
  });
}

// There are few predators, so each asks by itself.
constexpr auto hunt = [](const Position& at, Velocity& velocity, With<Predator>, Res<const Rules> rules,
                         Res<const Sightings> seen, Res<const Time> time) {
  const std::uint32_t prey = seen->boid_index.nearest(at.value);
  if (prey == no_hit) return;
  const Vec3 acceleration = direction_of(seen->boids[prey].position - at.value) * rules->pursuit;
  velocity.value = at_speed(velocity.value + acceleration * time->delta, rules->slowest, rules->predator_speed);
};

constexpr auto move = [](Position& position, const Velocity& velocity, Res<const Time> time) {
  position.value += velocity.value * time->delta;
};

}  // namespace

Schedule flock_frame() {
  Schedule frame;
  frame.add("index predators", keep_indexed<Predators, &Position::value, With<Predator>>);
  frame.add("look", look).add("flock", flock).add("watch", watch).add("steer", steer);
  frame.add_each("hunt", hunt).add_each("move", move);
  return frame;
}

}  // namespace samples::boids
