// The feed from which sounds and effects read the simulation's events, each once.
//
// A rollback runs ticks again, and they send their events again. So the feed keeps the events that it has delivered for
// ticks that are not final. A rollback retracts them, and an event that is then sent is delivered only if it matches no
// retracted one. That is how a partner's shot, which first appears in a replayed tick, is still heard.
#pragma once

#include <throng/ecs/detail/erased_callable.hpp>
#include <throng/net/client.hpp>

#include "net/presentation/event_matching.hpp"

#include <cstdint>
#include <vector>

namespace throng::detail::net {

/// In each update, call `begin_update` first and `end_update` last.
class EventFeed {
 public:
  explicit EventFeed(const Schema& schema);

  /// Discards the events that the last update delivered.
  void begin_update();

  /// Takes the events of the tick that the world has just run, whether for the first time or again.
  void collect(const World& world, const NetIdMap* wire_ids);

  /// Retracts the events of `tick` and later. Call it when the world goes back to that tick.
  void roll_back(std::uint64_t tick);

  /// Delivers the new events, on a peer that simulates everything. The last run of each tick before `confirmed_end`
  /// was the true one.
  void end_update(std::uint64_t confirmed_end, const NetIdMap* wire_ids);

  /// Delivers the new events, on a client that only predicts a part of the world. `from_server` has the true events
  /// that are due, sorted by tick. No rollback will return to a tick before `final_end`.
  void end_update(std::vector<TickEvent> from_server, std::uint64_t final_end, const NetIdMap* wire_ids);

  /// Visits the events of one type that the last update delivered. A type that is not in the protocol is misuse.
  void each(const TypeInfo& type, EventTiming timing, Callback<const void*> visit) const;

 private:
  /// Delivers the collected events that match no retracted one. Returns the events before `final_end`, and forgets
  /// them.
  [[nodiscard]] std::vector<TickEvent> settle(std::uint64_t final_end, const NetIdMap* wire_ids);

  void deliver(const TickEvent& event, EventTiming timing, const NetIdMap* wire_ids);

  const Schema& schema_;

  /// How many ticks a correction may move an event by, for it still to count as the same.
  std::uint64_t max_shift_;

  /// The events of the ticks that are not final, sorted by tick. The first `settled_count_` have been delivered.
  std::vector<TickEvent> current_;
  std::size_t settled_count_ = 0;

  /// Delivered events whose ticks were rolled back, and which have not been sent again since.
  std::vector<TickEvent> retracted_;

  /// With replication, the delivered events of final ticks that have not come from the server yet.
  std::vector<TickEvent> unconfirmed_;

  /// What this update has delivered, for each `EventTiming`.
  std::array<std::vector<BoxedValue>, 2> delivered_;
};

/// Appends the protocol's events of the tick that the world has just run.
void append_tick_events(const Schema& schema, const World& world, const NetIdMap* wire_ids,
                        std::vector<TickEvent>& events);

}  // namespace throng::detail::net
