// Each piece of a body is swept as a core, a little smaller than it, which clears whatever the piece only slides along.
#include "physics/fast_bodies.hpp"

#include "physics/search.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

float inset_of(const Convex& piece) { return std::min(piece.inner_radius() / 2, 0.04F); }

/// One body's way through one step.
class Flight {
 public:
  Flight(const Surroundings& world, const Proxy& proxy, Spare& spare) : world_(world), proxy_(proxy), spare_(spare) {}

  /// The pose with this rotation that has its centre of mass where `pose` has it.
  [[nodiscard]] RigidTransform turned_to(const Quat& rotation, const RigidTransform& pose) const {
    return {pose.transform_point(proxy_.centre) - turned(rotation, proxy_.centre), rotation};
  }

  [[nodiscard]] bool is_clear(const RigidTransform& pose) const {
    const Form form = form_at(pose);
    for (std::uint32_t index = 0; index < form.piece_count(); ++index) {
      const Convex piece = form.piece(index);
      if (first_strike({piece.inset(inset_of(piece)), Vec3(0, 1, 0), false}, 0)) return false;
    }
    return true;
  }

  /// Turns on the spot as far towards a rotation as there is room.
  [[nodiscard]] RigidTransform turned_towards(const Quat& rotation, const RigidTransform& pose) const {
    const auto part_way = [&](float share) { return turned_to(slerp(pose.rotation, rotation, share), pose); };
    if (is_clear(part_way(1))) return part_way(1);
    float clear = 0;
    for (const float more : {0.5F, 0.25F, 0.125F, 0.0625F, 0.03125F})
      clear += is_clear(part_way(clear + more)) ? more : 0;
    return part_way(clear);
  }

  /// Sweeps each piece, turned as it arrives. Where even a core starts inside something, a ball at its centre is the
  /// last defence.
  void cut_short(Arrival& arrival) const {
    const Form arrived = form_at(arrival.pose);
    float earliest = 1;
    float stop = 1;
    Vec3 stopping_normal(0);
    for (std::uint32_t index = 0; index < arrived.piece_count(); ++index) {
      Convex piece = arrived.piece(index);
      const Vec3 start = proxy_.form.piece(index).pose.position;
      const Vec3 move = std::exchange(piece.pose.position, start) - start;
      if (length_squared(move) <= square(piece.inner_radius() / 2)) continue;

      const float inset = inset_of(piece);
      if (const auto strike = first_strike({piece.inset(inset), move, true}, earliest)) {
        // Its speed is kept, so the contact of the next step bounces or stops it as any other.
        earliest = strike->time;
        stop = std::max(earliest - 0.9F * inset / std::max(-dot(move, strike->normal), 1e-9F), earliest / 2);
        stopping_normal = Vec3(0);
      }
      if (const auto strike = first_strike({Convex::ball(start, piece.inner_radius() / 4), move, true}, earliest)) {
        stop = earliest = strike->time;
        stopping_normal = strike->normal;
      }
    }
    if (stop == 1) return;

    // One piece keeps the rotation that it was swept with. Several must each stay near their own way.
    const RigidTransform& before = proxy_.form.pose;
    const Vec3 start = before.transform_point(proxy_.centre);
    const Vec3 centre = start + (arrival.pose.transform_point(proxy_.centre) - start) * stop;
    if (arrived.piece_count() > 1) arrival.pose.rotation = slerp(before.rotation, arrival.pose.rotation, stop);
    arrival.pose.position = centre - turned(arrival.pose.rotation, proxy_.centre);
    arrival.velocity -= stopping_normal * std::min(dot(arrival.velocity, stopping_normal), 0.0F);
  }

 private:
  [[nodiscard]] Form form_at(const RigidTransform& pose) const {
    Form form = proxy_.form;
    form.pose = pose;
    return form;
  }

  [[nodiscard]] std::optional<ProxyStrike> first_strike(const Sweep& sweep, float limit) const {
    const auto is_wall = [&](const Proxy& other) {
      return !other.is_trigger && proxy_.meets(other) && !other.is_part_of(proxy_, world_.lookups) &&
             !std::ranges::binary_search(world_.jointed, EntityPair::ordered(proxy_.entity, other.entity));
    };
    FirstStrike first(limit);
    sweep_through(world_.table, {&world_.table.layer(Group::fixed), 1}, sweep, is_wall, spare_, first);
    return first.result();
  }

  const Surroundings& world_;
  const Proxy& proxy_;
  Spare& spare_;
};

}  // namespace

// A body turns and then moves, unless the turn alone would take it into a wall. Then it moves first.
void stop_at_walls(const Surroundings& world, const Proxy& proxy, float swing, Arrival& arrival, Spare& spare) {
  const Flight flight(world, proxy, spare);
  const RigidTransform& before = proxy.form.pose;
  const Quat rotation = arrival.pose.rotation;
  const bool moves_first = swing > proxy.thickness / 2 && proxy.form.kind != ShapeKind::sphere &&
                           !flight.is_clear(flight.turned_to(rotation, before)) && flight.is_clear(before);
  if (moves_first) arrival.pose = flight.turned_to(before.rotation, arrival.pose);
  flight.cut_short(arrival);
  if (moves_first) arrival.pose = flight.turned_towards(rotation, arrival.pose);
}

}  // namespace throng::detail::physics
