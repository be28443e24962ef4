// Chooses who hears each presentation event, and when.
#include "net/replication/presentation_relay.hpp"

#include "ecs/internal/described_parts.hpp"
#include "net/presentation/event_feed.hpp"
#include "net/replication/event_relay.hpp"

#include <algorithm>
#include <utility>

namespace throng::detail::net {
namespace {

/// The longest that a client holds an event back for an entity whose snapshot is late.
constexpr double max_entity_wait_seconds = 0.25;

}  // namespace

std::vector<PresentationOutbox::NamedEntity> PresentationOutbox::entities_in(const EncodedValue& event) const {
  const std::vector<NetType>& types = entity_codec_.schema().events;
  std::vector<NamedEntity> entities;
  const BoxedValue value = decode_value(types, event, nullptr);
  if (value.get() == nullptr) return entities;
  types[event.type].codec.edit_entities(value.get(), [&](const Entity& entity) {
    if (const std::uint64_t id = entity_codec_.id_map().id_even_if_dead(entity); id != 0)
      entities.push_back({entity, id, history_.find(entity) == nullptr && entity_codec_.world().alive(entity)});
  });
  std::ranges::sort(entities, {}, &NamedEntity::entity);
  return entities;
}

void PresentationOutbox::note_relevance(Outgoing& outgoing, const Channels& channels) const {
  for (NamedEntity& named : outgoing.entities) {
    // An entity that lives only between two snapshots is relevant to its owner alone.
    const std::uint64_t owner = history_.find(named.entity) == nullptr ? NetIdMap::first_owner(named.id) : 0;
    for (const auto& [client, channel] : channels) {
      if (!channel.relevant || client == owner || !channel.record_of(named.entity, history_).empty())
        named.relevant_to[client] = true;
    }
  }
}

Result<EncodedValue> PresentationOutbox::encode_for(ClientId client, const Outgoing& outgoing) const {
  const std::vector<NetType>& types = entity_codec_.schema().events;
  const std::size_t type = outgoing.event.value.type;
  const BoxedValue value = decode_value(types, outgoing.event.value, nullptr);
  if (value.get() == nullptr) return failure("a custom field of the event cannot be read back");
  std::uint32_t hidden = 0;
  types[type].codec.edit_entities(value.get(), [&](Entity& entity) {
    const auto named = std::ranges::lower_bound(outgoing.entities, entity, {}, &NamedEntity::entity);
    if (client != 0 && named != outgoing.entities.end() && named->entity == entity && !named->relevant_to[client])
      entity = numbered_null(++hidden);
  });
  return encode_value(types, type, value.get(), &entity_codec_.id_map());
}

void PresentationOutbox::send(const Outgoing& outgoing, Channels& channels) const {
  const Result<EncodedValue> whole = encode_for(0, outgoing);
  if (!whole) return;
  for (auto& entry : channels) {
    const ClientId client = entry.first;
    ReplicationChannel& channel = entry.second;
    const auto is_relevant = [&](const NamedEntity& named) { return named.relevant_to[client]; };
    const bool knows_all = std::ranges::all_of(outgoing.entities, is_relevant);
    if (!channel.has_room_for_event() || (!knows_all && std::ranges::none_of(outgoing.entities, is_relevant))) continue;
    const Result<EncodedValue> value = knows_all ? whole : encode_for(client, outgoing);
    if (!value) continue;

    const auto awaited = std::ranges::find_if(outgoing.entities, [&](const NamedEntity& named) {
      return named.is_new && !channel.record_of(named.entity, history_).empty();
    });
    BitWriter message = begin_event_message(EventKind::presentation);
    write_tick(message, outgoing.event.tick);
    message.write_bool(awaited != outgoing.entities.end());
    if (awaited != outgoing.entities.end()) message.write_low_bits(awaited->id, 64);
    write_value(message, *value);
    channel.send_event(message.bytes());
  }
}

void PresentationOutbox::send_new(Channels& channels) {
  const auto has_room = [&] {
    return std::ranges::any_of(channels, [](const auto& entry) { return entry.second.has_room_for_event(); });
  };
  if (channels.empty()) waiting_.clear();
  std::vector<TickEvent> events;
  if (has_room()) append_tick_events(entity_codec_.schema(), entity_codec_.world(), nullptr, events);
  for (std::size_t i = 0; i < events.size() && has_room(); ++i) {
    Outgoing outgoing{std::move(events[i])};
    outgoing.entities = entities_in(outgoing.event.value);
    note_relevance(outgoing, channels);
    if (std::ranges::none_of(outgoing.entities, &NamedEntity::is_new)) {
      send(outgoing, channels);
    } else if (waiting_.size() < max_held_events) {
      waiting_.push_back(std::move(outgoing));
    }
  }
}

void PresentationOutbox::send_waiting(Channels& channels) {
  for (Outgoing& outgoing : waiting_) note_relevance(outgoing, channels);

  // The game cannot call `set_relevant` between a tick and the snapshot that follows it at once.
  std::erase_if(waiting_, [&](const Outgoing& outgoing) {
    if (history_.tick() <= outgoing.event.tick + 1) return false;
    send(outgoing, channels);
    return true;
  });
}

void PresentationInbox::receive(BitReader& in) {
  const std::uint64_t tick = read_tick(in);
  const std::uint64_t new_id = in.read_bool() ? in.read_bits(64) : 0;
  if (!in.require(in.bits_left() <= 8 * max_message_bytes)) return;
  EncodedValue value = read_value(in, schema_.events);
  if (in.has_failed() || !in.require(decode_value(schema_.events, value, nullptr).get() != nullptr)) return;
  if (waiting_.size() == max_held_events) waiting_.erase(waiting_.begin());
  waiting_.emplace(tick, Incoming{std::move(value), new_id});
}

std::vector<TickEvent> PresentationInbox::take_due(std::uint64_t last_tick, const NetIdMap& id_map) {
  const auto max_wait =
      static_cast<std::uint64_t>(schema_.ticks_in(max_entity_wait_seconds)) + schema_.options.ticks_per_snapshot;
  std::vector<TickEvent> due;
  for (auto each = waiting_.begin(); each != waiting_.end() && each->first <= last_tick;) {
    auto& [tick, event] = *each;
    if (event.new_id != 0 && !id_map.find_even_if_dead(event.new_id) && last_tick - tick < max_wait) {
      ++each;
    } else {
      due.push_back({tick, std::move(event.value)});
      each = waiting_.erase(each);
    }
  }
  return due;
}

}  // namespace throng::detail::net
