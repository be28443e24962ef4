// Keeps the number of pairs linear when many bodies lie inside each other, as when they are spawned at one point.
//
// A dynamic body is *overcrowded* if it has many neighbours, and the centres of several lie inside it. That cannot
// happen to bodies that only touch, so a platform under a thousand crates keeps all of its contacts.
//
// Two overcrowded bodies do not collide. Instead each is paired with two others from the same crowd, at random, and
// pushed away from them. On average that is away from the middle, so the crowd expands at a steady speed until its
// bodies have room for ordinary contacts. Pushing only neighbours apart would spread it no faster than diffusion.
// deep_contacts.hpp keeps the pushes gentle, in this crowd and in one too small to count as overcrowded.
#pragma once

#include "physics/broad_phase/broad_phase.hpp"

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// A body is not overcrowded unless more than this many awake bodies pass the broad phase's tests with it.
inline constexpr std::int32_t max_uncrowded_neighbours = 40;

struct BodyIndexPair {
  std::uint32_t first;
  std::uint32_t second;

  friend auto operator<=>(const BodyIndexPair&, const BodyIndexPair&) = default;
};

/// Whether an awake body is overcrowded. It stops as soon as it knows, so its time does not grow with the crowd.
/// `stack` is scratch memory.
[[nodiscard]] bool is_overcrowded(const CollisionContext& context, std::uint32_t body,
                                  std::vector<std::uint32_t>& stack);

/// Returns all the pairs of awake bodies that have an overcrowded body, each once. `overcrowded` is sorted. `bordering`
/// has each candidate pair whose second body is overcrowded and whose first is not.
[[nodiscard]] std::vector<BodyIndexPair> choose_overcrowded_pairs(const CollisionContext& context,
                                                                  std::span<const std::uint32_t> overcrowded,
                                                                  std::vector<BodyIndexPair> bordering);

}  // namespace throng::detail::physics
