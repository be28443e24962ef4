// Recognises an event when a replayed tick sends it again.
//
// Events have no identity, and a correction can change one a little: an explosion is a hand's breadth further on, or a
// late order moves it by a few ticks. So events are paired greedily, in passes from the strictest test to the loosest.
#pragma once

#include "net/protocol/encoded_value.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::net {

struct TickEvent {
  std::uint64_t tick = 0;

  /// Its type is an index into `Schema::events`. It has at least that type's `min_words`.
  EncodedValue value = {};
};

/// Pairs the events that have been shown with the events that were sent, each at most once. It removes the paired ones
/// from `shown`, and returns the indices of the unpaired ones in `sent`, in ascending order.
///
/// Two events of one type can pair if they are at most `max_shift` ticks apart and differ only in floats. If they have
/// the same tick, their entities may differ too, since a rollback can give a new entity another handle.
[[nodiscard]] std::vector<std::size_t> match_events(const Schema& schema, std::vector<TickEvent>& shown,
                                                    std::span<const TickEvent> sent, std::uint64_t max_shift);

}  // namespace throng::detail::net
