// Finds islands by union-find with path halving, and validates them.
#include "physics/islands/islands.hpp"

#include "core/internal/assert.hpp"

#include <algorithm>

namespace throng::detail::physics {
namespace {

/// Calls `visit(one, other)` with the body indices of each contact, joint and carrier link between two awake bodies.
template <class Visit>
void for_each_island_edge(const Constraints& constraints, std::span<const Activity> activities, const Visit& visit) {
  const auto connects = [&](std::uint32_t body) { return body != no_index && activities[body] != Activity::character; };
  for (const ContactLink& link : constraints.links) {
    if (connects(link.a) && connects(link.b)) visit(link.a, link.b);
  }
  for (const JointLink& link : constraints.joints) {
    if (link.body != no_index && link.other != no_index) visit(link.body, link.other);
  }
  for (const CarrierLink& link : constraints.carried) visit(link.body, link.carrier);
}

/// Returns, for each body, the highest body index in its island.
std::vector<std::uint32_t> flood_fill_islands(const Constraints& constraints, std::span<const Activity> activities) {
  std::vector<std::vector<std::uint32_t>> neighbours(constraints.bodies.size());
  for_each_island_edge(constraints, activities, [&](std::uint32_t one, std::uint32_t other) {
    neighbours[one].push_back(other);
    neighbours[other].push_back(one);
  });
  std::vector<std::uint32_t> islands(neighbours.size(), no_index);
  std::vector<std::uint32_t> stack;
  for (auto seed = static_cast<std::uint32_t>(islands.size()); seed-- > 0;) {
    stack.push_back(seed);
    while (!stack.empty()) {
      const std::uint32_t body = stack.back();
      stack.pop_back();
      if (islands[body] != no_index) continue;
      islands[body] = seed;
      stack.insert(stack.end(), neighbours[body].begin(), neighbours[body].end());
    }
  }
  return islands;
}

}  // namespace

RestingIslands IslandBuilder::find_resting(const Constraints& constraints, std::span<const Activity> activities) {
  THRONG_ASSERT(activities.size() == constraints.bodies.size());
  RestingIslands resting;
  if (std::ranges::find(activities, Activity::resting) == activities.end()) return resting;

  // Every body that is not resting starts in one extra set. That has the highest index, so it always stays a root.
  const auto awake_root = static_cast<std::uint32_t>(activities.size());
  parents_.resize(awake_root + 1, 0);
  for (std::uint32_t body = 0; body <= awake_root; ++body)
    parents_[body] = body < awake_root && activities[body] == Activity::resting ? body : awake_root;
  const auto root_of = [&](std::uint32_t body) {
    while (parents_[body] != body) body = parents_[body] = parents_[parents_[body]];
    return body;
  };
  for_each_island_edge(constraints, activities, [&](std::uint32_t one, std::uint32_t other) {
    THRONG_ASSERT(one < awake_root && other < awake_root);
    const auto [lower, higher] = std::minmax({root_of(one), root_of(other)});
    parents_[lower] = higher;
  });

  for (std::uint32_t body = 0; body < awake_root; ++body) {
    if (root_of(body) == awake_root) continue;
    resting.slots.push_back(constraints.bodies[body].slot);
    resting.islands.push_back(root_of(body));
  }
  if constexpr (assertions_are_on) validate_islands(resting, constraints, activities);
  return resting;
}

void validate_islands(const RestingIslands& resting, const Constraints& constraints,
                      std::span<const Activity> activities) {
  const std::vector<std::uint32_t> islands = flood_fill_islands(constraints, activities);
  std::vector<std::uint8_t> stays_awake(islands.size());
  for (std::size_t body = 0; body < islands.size(); ++body) {
    if (activities[body] != Activity::resting) stays_awake[islands[body]] = 1;
  }

  THRONG_VERIFY(resting.slots.size() == resting.islands.size());
  std::size_t listed = 0;
  for (std::size_t body = 0; body < islands.size(); ++body) {
    if (stays_awake[islands[body]] != 0) continue;
    THRONG_VERIFY(listed < resting.slots.size() && resting.slots[listed] == constraints.bodies[body].slot);
    THRONG_VERIFY(resting.islands[listed] == islands[body]);
    ++listed;
  }
  THRONG_VERIFY(listed == resting.slots.size());
}

}  // namespace throng::detail::physics
