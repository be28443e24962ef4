// Collects, retracts and delivers presentation events.
#include "net/presentation/event_feed.hpp"

#include <throng/ecs/time.hpp>

#include "ecs/internal/world_access.hpp"

#include <algorithm>
#include <iterator>

namespace throng::detail::net {
namespace {

constexpr double max_shift_seconds = 0.5;

/// A predicted event waits this long for the server's copy, which may need several retransmissions.
constexpr double max_confirmation_seconds = 3;

}  // namespace

void append_tick_events(const Schema& schema, const World& world, const NetIdMap* wire_ids,
                        std::vector<TickEvent>& events) {
  for (std::size_t type = 0; type < schema.events.size(); ++type) {
    const EventQueue* queue = WorldAccess(world).events().find(*schema.events[type].type);
    if (queue == nullptr) continue;
    const std::uint64_t tick = world.resource<Time>().tick - 1;
    for (std::size_t index = queue->first_recent(); index < queue->events().size(); ++index) {
      events.push_back({tick, {type}});
      schema.events[type].codec.encode(queue->events().at(index), wire_ids, events.back().value.words);
    }
  }
}

EventFeed::EventFeed(const Schema& schema)
    : schema_(schema), max_shift_(static_cast<std::uint64_t>(schema.ticks_in(max_shift_seconds)) + 1) {}

void EventFeed::begin_update() {
  for (std::vector<BoxedValue>& events : delivered_) events.clear();
}

void EventFeed::collect(const World& world, const NetIdMap* wire_ids) {
  append_tick_events(schema_, world, wire_ids, current_);
}

void EventFeed::roll_back(std::uint64_t tick) {
  for (; !current_.empty() && current_.back().tick >= tick; current_.pop_back()) {
    if (current_.size() > settled_count_) continue;
    retracted_.push_back(std::move(current_.back()));
    --settled_count_;
  }
}

std::vector<TickEvent> EventFeed::settle(std::uint64_t final_end, const NetIdMap* wire_ids) {
  const std::span<const TickEvent> collected = std::span(current_).subspan(settled_count_);
  for (const std::size_t index : match_events(schema_, retracted_, collected, max_shift_))
    deliver(collected[index], EventTiming::predicted, wire_ids);
  std::erase_if(retracted_, [&](const TickEvent& event) { return event.tick + max_shift_ < final_end; });

  const auto end = std::ranges::lower_bound(current_, final_end, {}, &TickEvent::tick);
  std::vector<TickEvent> final_events(std::make_move_iterator(current_.begin()), std::make_move_iterator(end));
  current_.erase(current_.begin(), end);
  settled_count_ = current_.size();
  return final_events;
}

void EventFeed::end_update(std::uint64_t confirmed_end, const NetIdMap* wire_ids) {
  for (const TickEvent& event : settle(confirmed_end, wire_ids)) deliver(event, EventTiming::confirmed, wire_ids);
}

void EventFeed::end_update(std::vector<TickEvent> from_server, std::uint64_t final_end, const NetIdMap* wire_ids) {
  for (const TickEvent& event : from_server) deliver(event, EventTiming::confirmed, wire_ids);

  // A retracted event has been shown too, so the server's copy of it is not new.
  const auto kept = std::ranges::partition(retracted_, [&](const TickEvent& event) { return event.tick < final_end; });
  std::move(retracted_.begin(), kept.begin(), std::back_inserter(unconfirmed_));
  retracted_.erase(retracted_.begin(), kept.begin());
  std::ranges::move(settle(final_end, wire_ids), std::back_inserter(unconfirmed_));

  // An event that was predicted for too late a tick has been retracted, although that tick may not be final yet.
  std::vector<TickEvent> unpaired;
  for (const std::size_t index : match_events(schema_, unconfirmed_, from_server, max_shift_))
    unpaired.push_back(std::move(from_server[index]));
  for (const std::size_t index : match_events(schema_, retracted_, unpaired, max_shift_))
    deliver(unpaired[index], EventTiming::predicted, wire_ids);
  const auto max_age = static_cast<std::uint64_t>(schema_.ticks_in(max_confirmation_seconds));
  std::erase_if(unconfirmed_, [&](const TickEvent& event) { return event.tick + max_age < final_end; });
}

void EventFeed::deliver(const TickEvent& event, EventTiming timing, const NetIdMap* wire_ids) {
  if (BoxedValue value = decode_value(schema_.events, event.value, wire_ids); value.get() != nullptr)
    delivered_[static_cast<std::size_t>(timing)].push_back(std::move(value));
}

void EventFeed::each(const TypeInfo& type, EventTiming timing, Callback<const void*> visit) const {
  // The lookup reports misuse even when there is no event.
  std::ignore = schema_.index_of_event(type);
  for (const BoxedValue& event : delivered_[static_cast<std::size_t>(timing)]) {
    if (&event.type() == &type) visit(event.get());
  }
}

}  // namespace throng::detail::net
