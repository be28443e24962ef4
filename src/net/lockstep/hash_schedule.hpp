// The ticks at which lockstep peers hash their worlds.
#pragma once

#include <throng/ecs/time.hpp>
#include <throng/ecs/world.hpp>

#include "net/protocol/schema.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace throng::detail::net {

/// About a second, in ticks.
[[nodiscard]] inline std::uint64_t longest_cheap_interval(const Schema& schema) {
  return std::bit_ceil<std::uint64_t>(schema.options.ticks_per_second);
}

/// The most ticks from one hashed state to the next.
[[nodiscard]] inline std::uint64_t longest_hash_interval(const Schema& schema) {
  return std::max<std::uint64_t>(longest_cheap_interval(schema), schema.options.ticks_per_hash);
}

/// The interval at which a pass over the whole world, such as a hash or a snapshot, costs little beside the ticks in
/// between. It is a power of two, so two worlds that disagree on their size still share the ticks of the longer one.
[[nodiscard]] inline std::uint64_t cheap_interval(const Schema& schema, const World& world) {
  constexpr std::uint64_t entities_per_tick = 512;
  const std::uint64_t for_size = (world.entity_count() + entities_per_tick - 1) / entities_per_tick;
  return std::min(std::bit_ceil(for_size), longest_cheap_interval(schema));
}

/// Whether the world's present state is one that peers hash.
[[nodiscard]] inline bool is_hash_due(const Schema& schema, const World& world) {
  const std::uint64_t interval = schema.options.ticks_per_hash;
  return world.resource<Time>().tick % (interval != 0 ? interval : cheap_interval(schema, world)) == 0;
}

/// The part of a hash that is sent with a frame.
[[nodiscard]] inline std::uint32_t short_hash(std::uint64_t hash) { return static_cast<std::uint32_t>(hash); }

}  // namespace throng::detail::net
