#include "physics/fast_bodies.hpp"

#include "physics/search.hpp"

#include <algorithm>

namespace throng::detail::physics {

// Two things are swept for each piece. A core, a little smaller than it, clears whatever the piece only slides along.
// Where even the core starts inside something, a ball at its centre is the last defence.
void stop_at_walls(const Surroundings& world, const Proxy& proxy, Arrival& arrival, Spare& spare) {
  constexpr float most_inset = 0.04F;
  const auto is_wall = [&](const Proxy& other) {
    return !other.is_trigger && proxy.meets(other) &&
           !std::ranges::binary_search(world.jointed, EntityPair::ordered(proxy.entity, other.entity));
  };
  Form arrived = proxy.form;
  arrived.pose = arrival.pose;
  float earliest = 1;
  float stop = 1;
  Vec3 stopping_normal(0);
  for (std::uint32_t index = 0; index < arrived.piece_count(); ++index) {
    Convex piece = arrived.piece(index);
    const Vec3 start = proxy.form.piece(index).pose.position;
    const Vec3 move = piece.pose.position - start;
    const float half_thickness = piece.inner_radius() / 2;
    if (length_squared(move) <= square(half_thickness)) continue;

    piece.pose.position = start;
    const auto sweep = [&](const Convex& core) {
      FirstStrike first(earliest);
      sweep_through(world.table, {&world.table.layer(Group::fixed), 1}, {core, move, true}, is_wall, spare, first);
      return first.result();
    };
    const float inset = std::min(half_thickness, most_inset);
    if (const auto strike = sweep(piece.inset(inset))) {
      // Its speed is kept, so the contact of the next step bounces or stops it as any other.
      earliest = strike->time;
      stop = std::max(earliest - 0.9F * inset / std::max(-dot(move, strike->normal), 1e-9F), earliest / 2);
      stopping_normal = Vec3(0);
    }
    if (const auto strike = sweep(Convex::ball(start, half_thickness / 2))) {
      stop = earliest = strike->time;
      stopping_normal = strike->normal;
    }
  }
  if (stop == 1) return;

  // One piece keeps the rotation that it was swept with. Several must each stay near their own way.
  const RigidTransform& before = proxy.form.pose;
  const Vec3 start = before.transform_point(proxy.centre);
  const Vec3 centre = start + (arrival.pose.transform_point(proxy.centre) - start) * stop;
  if (arrived.piece_count() > 1) arrival.pose.rotation = slerp(before.rotation, arrival.pose.rotation, stop);
  arrival.pose.position = centre - turned(arrival.pose.rotation, proxy.centre);
  arrival.velocity -= stopping_normal * std::min(dot(arrival.velocity, stopping_normal), 0.0F);
}

}  // namespace throng::detail::physics
