// Encodes, sends and delivers relayed events.
#include "net/replication/event_relay.hpp"

#include <algorithm>

namespace throng::detail::net {

void WireEvent::write(BitWriter& out) const {
  const auto write_unless_zero = [&](std::uint64_t number, unsigned bits) {
    out.write_bool(number != 0);
    if (number != 0) out.write_low_bits(number, bits);
  };
  write_tick(out, tick);
  for (const std::uint64_t id : ids) write_unless_zero(id, 64);
  for (const std::uint32_t word : words) write_unless_zero(word, 32);
}

WireEvent WireEvent::read(BitReader& in) {
  WireEvent event{read_tick(in)};
  for (std::uint64_t& id : event.ids) id = in.read_bool() ? in.read_bits(64) : 0;
  for (std::uint32_t& word : event.words) word = in.read_bool() ? static_cast<std::uint32_t>(in.read_bits(32)) : 0;
  return event;
}

void EventOutbox::collect(World& world, std::uint64_t tick) {
  std::vector<RelayedEvent>& events = world.resource<EventRelay>().events;
  for (const RelayedEvent& event : events) pending_.push_back({tick, event});
  events.clear();
}

void EventOutbox::send(const World& world, const SnapshotHistory& history,
                       std::map<ClientId, ReplicationChannel>& channels) {
  if (channels.empty()) pending_.clear();
  std::erase_if(pending_, [&](const Pending& pending) {
    const auto& entities = pending.event.entities;
    const auto is_new = [&](Entity entity) { return history.find(entity) == nullptr && world.has<Replicated>(entity); };
    if (history.tick() <= pending.tick && std::ranges::any_of(entities, is_new)) return false;

    for (auto& [client, channel] : channels) send_to(client, channel, pending, history);
    return true;
  });
}

void EventOutbox::send_to(ClientId client, ReplicationChannel& channel, const Pending& pending,
                          const SnapshotHistory& history) {
  const RelayedEvent& relayed = pending.event;
  const bool is_owed =
      relayed.phase == RelayedEvent::Phase::ends && channel.begun_events().erase(relayed.entities) != 0;
  if (!is_owed && !channel.has_room_for_event()) return;

  WireEvent event{pending.tick, {}, relayed.words};
  bool is_interpolated = false;
  for (std::size_t i = 0; i < relayed.entities.size(); ++i) {
    const Words record = channel.record_of(relayed.entities[i], history);
    if (record.empty()) continue;
    event.ids[i] = record_id(record);
    if (!relayed.is_subject[i]) continue;
    if (RecordHeader(record).is_predicted_by(client)) return;
    is_interpolated = true;
  }
  if (!is_interpolated) return;
  BitWriter message = begin_event_message(EventKind::relayed);
  event.write(message);
  channel.send_event(message.bytes());
  if (relayed.phase == RelayedEvent::Phase::begins) channel.begun_events().insert(relayed.entities);
}

void EventInbox::receive(BitReader& in) {
  const WireEvent event = WireEvent::read(in);
  if (in.has_failed()) return;
  if (waiting_.size() == max_held_events) waiting_.pop_front();
  waiting_.push_back(event);
}

void EventInbox::deliver(std::uint64_t tick, std::uint64_t view_tick, bool is_replay, const NetIdMap& id_map,
                         EventRelay& relay) {
  // An event may come before the snapshot that spawns its entity, and that snapshot may never come.
  const auto is_due = [&](const WireEvent& event) {
    const auto is_missing = [&](std::uint64_t id) { return id != 0 && !id_map.find_even_if_dead(id); };
    return event.tick <= view_tick &&
           (view_tick - event.tick > ticks_kept_ || std::ranges::none_of(event.ids, is_missing));
  };
  if (!is_replay) {
    delivered_.erase(delivered_.begin(), delivered_.lower_bound(tick - std::min(tick, ticks_kept_ + 1)));
    std::deque<WireEvent> later;
    for (const WireEvent& event : waiting_) {
      if (is_due(event)) {
        delivered_.emplace(tick, event);
      } else {
        later.push_back(event);
      }
    }
    waiting_ = std::move(later);
  }

  // A client whose systems never take the events must not pile them up.
  relay.view_tick = view_tick;
  if (relay.events.size() > max_held_events) relay.events.clear();
  for (auto [each, end] = delivered_.equal_range(tick); each != end; ++each) {
    RelayedEvent& event = relay.events.emplace_back(RelayedEvent{.words = each->second.words});
    std::ranges::transform(each->second.ids, event.entities.begin(),
                           [&](std::uint64_t id) { return id_map.find_even_if_dead(id); });
  }
}

}  // namespace throng::detail::net
