// Detects overcrowded bodies, and chooses their pairs. Both depend only on the bodies, and not on the shape of a BVH.
#include "physics/broad_phase/overcrowding.hpp"

#include "physics/broad_phase/packet_query.hpp"
#include "physics/checksum.hpp"
#include "physics/query/convex_cast.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace throng::detail::physics {
namespace {

/// How many centres must lie inside a body. At that density it overlaps about 25 others.
constexpr int min_centres_inside = 3;

/// The most pairs that a body has across the border of a crowd.
constexpr std::size_t max_bordering_pairs = 8;

/// Whether a body is so much larger than another that it may well carry many of those.
bool dwarfs(const SolverBody& one, const SolverBody& other) { return one.radius > 2 * other.radius; }

bool contains_point(const Proxy& proxy, Vec3 point, std::vector<std::uint32_t>& stack) {
  const Box at_point{point, point};
  if (!proxy.bounds.overlaps(at_point)) return false;
  bool is_inside = false;
  proxy.shape.for_pieces_in(at_point, stack, [&](std::uint32_t /*index*/, const ConvexShape& piece) {
    is_inside = is_inside || cast_ray(piece, {point, Vec3(0, 1, 0)}, 0).has_value();
  });
  return is_inside;
}

/// Sorts the pairs by the body that `member` selects and then by `rank(pair)`, and keeps the first few of each body,
/// and any others for which `is_exempt(pair)`.
template <class Rank, class IsExempt>
void keep_best_pairs(std::vector<BodyIndexPair>& pairs, std::uint32_t BodyIndexPair::* member, const Rank& rank,
                     const IsExempt& is_exempt) {
  std::vector<std::tuple<std::uint32_t, float, BodyIndexPair>> ranked;
  ranked.reserve(pairs.size());
  for (const BodyIndexPair& pair : pairs) ranked.emplace_back(pair.*member, rank(pair), pair);
  std::ranges::sort(ranked);
  pairs.clear();
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    const auto& [body, pair_rank, pair] = ranked[i];
    if (i < max_bordering_pairs || std::get<0>(ranked[i - max_bordering_pairs]) != body || is_exempt(pair))
      pairs.push_back(pair);
  }
}

/// Returns a hash of the grid cell that holds a body's centre. A cell is 16 to 32 radii wide, so bodies of very
/// different sizes are in different grids. `shift` moves the grid, by a fraction of a cell.
std::uint64_t crowd_cell_of(const SolverBody& body, Vec3 shift) {
  constexpr std::uint32_t exponent_bits = 0x7F80'0000;
  const float side = 32 * std::bit_cast<float>(std::bit_cast<std::uint32_t>(body.radius) & exponent_bits);
  return Checksum::of(side, glm::floor(body.centre / side + shift));
}

}  // namespace

bool is_overcrowded(const CollisionContext& context, std::uint32_t body, std::vector<std::uint32_t>& stack) {
  const BroadPhaseLayer& awake = context.table.layer(ProxyGroup::awake);
  const SolverBody& self = context.bodies[body];
  const Proxy& proxy = context.table[self.slot];
  if (proxy.motion_type != MotionType::dynamic || proxy.is_trigger) return false;

  // Both counts only grow, so the answer does not depend on the order of the visits. A negative reach ends them.
  int neighbours = 0;
  int centres_inside = 0;
  float reach = length(awake.boxes[body].size());
  awake.bvh.query_nearest(awake.boxes[body].centre(), reach, [&](std::uint32_t item) {
    const SolverBody& other = context.bodies[item];
    const Proxy& other_proxy = context.table[other.slot];
    if (item == body || other_proxy.motion_type != MotionType::dynamic || dwarfs(self, other) ||
        !awake.boxes[item].overlaps(awake.boxes[body]) || !bounding_spheres_overlap(self, other, context.duration) ||
        !should_collide(context, proxy, other_proxy))
      return;
    ++neighbours;
    if (centres_inside < min_centres_inside && contains_point(proxy, other_proxy.shape.piece(0).pose.position, stack))
      ++centres_inside;
    if (neighbours > max_uncrowded_neighbours && centres_inside == min_centres_inside) reach = -1;
  });
  return reach < 0;
}

std::vector<BodyIndexPair> choose_overcrowded_pairs(const CollisionContext& context,
                                                    std::span<const std::uint32_t> overcrowded,
                                                    std::vector<BodyIndexPair> bordering) {
  const std::span<const SolverBody> bodies = context.bodies;
  std::vector<BodyIndexPair> pairs = std::move(bordering);
  std::erase_if(pairs, [&](const BodyIndexPair& pair) {
    return !should_collide(context, context.table[bodies[pair.first].slot], context.table[bodies[pair.second].slot]);
  });

  // A body at the border keeps the nearest of the crowd, and a body in the crowd keeps the largest around it. Pairs
  // with kinematic bodies and characters all stay, as those with static colliders do.
  const auto is_immovable = [&](const BodyIndexPair& pair) { return bodies[pair.first].inverse_mass == 0; };
  keep_best_pairs(
      pairs, &BodyIndexPair::first,
      [&](const BodyIndexPair& pair) {
        return distance_squared(bodies[pair.first].centre, bodies[pair.second].centre);
      },
      [&](const BodyIndexPair& pair) { return is_immovable(pair) || dwarfs(bodies[pair.first], bodies[pair.second]); });
  keep_best_pairs(
      pairs, &BodyIndexPair::second,
      [&](const BodyIndexPair& pair) { return is_immovable(pair) ? infinity : -bodies[pair.first].radius; },
      is_immovable);

  // Shuffle the bodies of each cell, and pair each with the next. The positions seed the shuffle and shift the grid, so
  // that both change in every step.
  std::uint64_t seed = 0;
  for (const std::uint32_t body : overcrowded) seed = Checksum::of(seed, bodies[body].centre);
  const Vec3 shift = Vec3(glm::uvec3(seed & 0xFFU, seed >> 8U & 0xFFU, seed >> 16U & 0xFFU)) / 256.0F;
  std::vector<std::tuple<std::uint64_t, std::uint64_t, std::uint32_t>> shuffled;
  shuffled.reserve(overcrowded.size());
  for (std::uint32_t i = 0; i < overcrowded.size(); ++i)
    shuffled.emplace_back(crowd_cell_of(bodies[overcrowded[i]], shift), Checksum::of(i, seed), overcrowded[i]);
  std::ranges::sort(shuffled);
  for (std::size_t i = 1; i < shuffled.size(); ++i) {
    if (std::get<0>(shuffled[i - 1]) == std::get<0>(shuffled[i]))
      pairs.push_back({std::get<2>(shuffled[i - 1]), std::get<2>(shuffled[i])});
  }
  return pairs;
}

}  // namespace throng::detail::physics
