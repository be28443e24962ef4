// The SIMD kernel of pair geometry. Highway compiles this file once for each SIMD target.
#include "physics/narrow_phase/pair_geometry.hpp"

#include "core/internal/assert.hpp"
#include "core/internal/highway.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/narrow_phase/pair_geometry.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "physics/solver/body_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {
namespace {

using physics::CollisionContext;
using physics::no_index;
using physics::PairGeometry;
using physics::Proxy;
using physics::SolverBody;
using physics::TransformedShape;
using OwnedPair = physics::NarrowPhase::OwnedPair;

static_assert(offsetof(SolverBody, angular_travel) == offsetof(SolverBody, angular_velocity) + sizeof(Vec3));

/// One side of the pair in each lane.
struct SideLanes {
  std::array<const TransformedShape*, lanes> shapes;
  std::array<const SolverBody*, lanes> bodies;
  std::array<std::uint32_t, lanes> body_indices;
  std::array<std::int32_t, lanes> kinds;
  std::array<float, lanes> max_extents;

  HWY_INLINE void set(std::size_t lane, const CollisionContext& context, std::uint32_t slot, std::uint32_t body) {
    static constexpr SolverBody motionless{.sqrt_inverse_inertia = {Vec3(0), Vec3(0), Vec3(0)}};
    const Proxy& proxy = context.table[slot];
    shapes[lane] = &proxy.shape;
    bodies[lane] = body != no_index ? &context.bodies[body] : &motionless;
    body_indices[lane] = body;
    kinds[lane] = static_cast<std::int32_t>(proxy.shape.kind);
    max_extents[lane] = proxy.max_extent;
  }

  [[nodiscard]] HWY_INLINE Quads of_shapes(std::size_t offset) const {
    return gather([&](std::size_t lane) { return floats_in(*shapes[lane], offset); });
  }
  [[nodiscard]] HWY_INLINE Quads of_bodies(std::size_t offset) const {
    return gather([&](std::size_t lane) { return floats_in(*bodies[lane], offset); });
  }
  [[nodiscard]] HWY_INLINE Vectors positions() const {
    return of_shapes(offsetof(TransformedShape, pose.position)).xyz;
  }
  [[nodiscard]] HWY_INLINE Quads rotations() const { return of_shapes(offsetof(TransformedShape, pose.rotation)); }
  [[nodiscard]] HWY_INLINE Flags is(ShapeKind kind) const {
    return hn::RebindMask(floats, load(kinds.data()) == splat(static_cast<std::int32_t>(kind)));
  }
  [[nodiscard]] HWY_INLINE Flags has_no_body() const {
    return hn::RebindMask(floats, load(body_indices.data()) == splat(no_index));
  }
};

/// Decides which side of a pair is a. It selects with masks, since a branch would be unpredictable.
HWY_INLINE void choose_sides(const CollisionContext& context, const OwnedPair& pair, PairGeometry& result) {
  const std::uint32_t owner_slot = context.bodies[pair.owner].slot;
  const bool owner_is_a = context.table[owner_slot].max_extent >= context.table[pair.other.slot].max_extent;
  const std::uint32_t mask = static_cast<std::uint32_t>(owner_is_a) - 1;
  const std::uint32_t slots = (owner_slot ^ pair.other.slot) & mask;
  const std::uint32_t bodies = (pair.owner ^ pair.other.body) & mask;
  result.slot_a = owner_slot ^ slots;
  result.slot_b = pair.other.slot ^ slots;
  result.body_a = pair.owner ^ bodies;
  result.body_b = pair.other.body ^ bodies;
  result.owner_is_a = owner_is_a;
}

/// Returns the normal from each a to the bounding sphere of b about `centre`, and their separation.
HWY_INLINE Quads separate(const SideLanes& a, const SideLanes& b, const Vectors& centre) {
  const Flags is_box = a.is(ShapeKind::box);
  const Flags is_sphere = a.is(ShapeKind::sphere);
  const Vectors half = a.of_shapes(offsetof(TransformedShape, size)).xyz * hn::IfThenElseZero(is_box, splat(0.5F));
  const Vectors outside = centre - Vectors{lane_min(lane_max(centre.x, hn::Neg(half.x)), half.x),
                                           lane_min(lane_max(centre.y, hn::Neg(half.y)), half.y),
                                           lane_min(lane_max(centre.z, hn::Neg(half.z)), half.z)};
  const Floats distance = hn::Sqrt(length_squared(outside));
  const Floats radii = hn::IfThenElseZero(is_sphere, load(a.max_extents.data())) + load(b.max_extents.data());
  const Flags is_known = hn::And(hn::Or(is_box, is_sphere), distance > splat(physics::touching_distance));
  return {{outside.x / distance, outside.y / distance, outside.z / distance},
          hn::IfThenElse(is_known, distance - radii, splat(-physics::infinity))};
}

/// Fills in the floats of up to `lanes` results whose sides are chosen. Spare lanes repeat the last.
HWY_INLINE void find_slice(const CollisionContext& context, std::span<PairGeometry> slice) {
  SideLanes a;
  SideLanes b;
  std::array<PairGeometry*, lanes> results;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    results[lane] = &slice[std::min(lane, slice.size() - 1)];
    a.set(lane, context, results[lane]->slot_a, results[lane]->body_a);
    b.set(lane, context, results[lane]->slot_b, results[lane]->body_b);
  }
  const auto write = [&](std::size_t offset, const Quads& values) HWY_ATTR {
    scatter(values, [&](std::size_t lane) { return floats_in(*results[lane], offset); });
  };

  const Quads frame = a.rotations();
  const Quads to_local{frame.xyz * splat(-1.0F), frame.w};
  const Quads rotation = b.rotations();
  const Vectors world_position = b.positions();
  const Vectors position = rotated(to_local, world_position - a.positions());
  write(offsetof(PairGeometry, pose.position), {position, hn::Zero(floats)});
  write(offsetof(PairGeometry, pose.rotation),
        {rotation.xyz * frame.w - frame.xyz * rotation.w + cross(rotation.xyz, frame.xyz),
         dot(frame.xyz, rotation.xyz) + frame.w * rotation.w});
  write(offsetof(PairGeometry, normal), separate(a, b, position));

  const Vectors own_centre = b.of_bodies(offsetof(SolverBody, centre)).xyz;
  const Vectors centre{hn::IfThenElse(b.has_no_body(), world_position.x, own_centre.x),
                       hn::IfThenElse(b.has_no_body(), world_position.y, own_centre.y),
                       hn::IfThenElse(b.has_no_body(), world_position.z, own_centre.z)};
  const Quads spin = a.of_bodies(offsetof(SolverBody, angular_velocity));
  const Vectors velocity = b.of_bodies(offsetof(SolverBody, velocity)).xyz -
                           a.of_bodies(offsetof(SolverBody, velocity)).xyz -
                           cross(spin.xyz, centre - a.of_bodies(offsetof(SolverBody, centre)).xyz);
  const Vectors translation = velocity * splat(context.duration);
  const Floats angular_travel = b.of_bodies(offsetof(SolverBody, angular_velocity)).w +
                                spin.w * (load(b.max_extents.data()) / load(a.max_extents.data()));
  write(offsetof(PairGeometry, translation), {rotated(to_local, translation), angular_travel});

  std::array<float, lanes> travels;
  hn::StoreU(hn::Sqrt(length_squared(translation)) + angular_travel, floats, travels.data());
  for (std::size_t lane = 0; lane < lanes; ++lane) results[lane]->travel = travels[lane];
}

void find_geometries(const CollisionContext& context, std::span<const OwnedPair> pairs,
                     std::span<PairGeometry> results) {
  for (std::size_t i = 0; i < pairs.size(); ++i) choose_sides(context, pairs[i], results[i]);
  for (std::size_t first = 0; first < pairs.size(); first += lanes)
    find_slice(context, results.subspan(first, std::min(lanes, pairs.size() - first)));
}

}  // namespace
}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::detail {

HWY_EXPORT(find_geometries);

void physics::find_pair_geometries(const CollisionContext& context, std::span<const NarrowPhase::OwnedPair> pairs,
                                   std::span<PairGeometry> results) {
  THRONG_ASSERT(results.size() >= pairs.size());
  HWY_DYNAMIC_DISPATCH(find_geometries)(context, pairs, results);
}

physics::PairGeometry physics::find_pair_geometry(const CollisionContext& context, const NarrowPhase::OwnedPair& pair) {
  PairGeometry result;
  N_SCALAR::find_geometries(context, {&pair, 1}, {&result, 1});
  return result;
}

}  // namespace throng::detail
#endif
