// Carries the events that `Protocol::event` names from a replication server to its clients' event feeds.
//
// An event goes to each client to which any replicated entity in it is relevant, and to all clients if it names none.
// The entities that are not relevant arrive as null. Events are reliable messages, and share the budget of the events
// of an `EventRelay`. docs/network-format.md has their format.
#pragma once

#include "net/presentation/event_matching.hpp"
#include "net/replication/replication_channel.hpp"

#include <bitset>
#include <cstdint>
#include <map>
#include <vector>

namespace throng::detail::net {

/// The server's side. An event is sent at once, unless it names an entity that no snapshot has had yet. Such an event
/// waits until the game has had the chance to make that entity relevant.
class PresentationOutbox {
 public:
  using Channels = std::map<ClientId, ReplicationChannel>;

  PresentationOutbox(const EntityCodec& entity_codec, const SnapshotHistory& history)
      : entity_codec_(entity_codec), history_(history) {}

  /// Takes the events of the tick that the world has just run. Call it before that tick's snapshot.
  void send_new(Channels& channels);

  /// Call it after each snapshot.
  void send_waiting(Channels& channels);

 private:
  /// A replicated entity in an event.
  struct NamedEntity {
    Entity entity;
    std::uint64_t id;

    /// Whether it was alive, but in no snapshot yet, when the event was sent.
    bool is_new;

    /// The clients to which it has been relevant since the event.
    std::bitset<max_client_id + 1> relevant_to = {};
  };

  struct Outgoing {
    /// Its entities are encoded as the server's handles.
    TickEvent event;

    /// Sorted by handle.
    std::vector<NamedEntity> entities = {};
  };

  [[nodiscard]] std::vector<NamedEntity> entities_in(const EncodedValue& event) const;
  void note_relevance(Outgoing& outgoing, const Channels& channels) const;

  /// Encodes an event with network ids, and with null for each entity that is hidden from `client`. With 0, nothing is
  /// hidden. Fails if the event is too large.
  [[nodiscard]] Result<EncodedValue> encode_for(ClientId client, const Outgoing& outgoing) const;

  void send(const Outgoing& outgoing, Channels& channels) const;

  const EntityCodec& entity_codec_;
  const SnapshotHistory& history_;
  std::vector<Outgoing> waiting_;
};

/// The client's side. It holds each event until the client shows its tick.
class PresentationInbox {
 public:
  explicit PresentationInbox(const Schema& schema) : schema_(schema) {}

  /// Reads an event message, whose `EventKind` has been read. The reader fails if the event is malformed.
  void receive(BitReader& in);

  /// Removes and returns the events of ticks up to `last_tick`, sorted by tick. An event about a new entity waits a
  /// little longer if the client has no copy of that yet.
  [[nodiscard]] std::vector<TickEvent> take_due(std::uint64_t last_tick, const NetIdMap& id_map);

 private:
  struct Incoming {
    EncodedValue value;

    /// The id of the entity to wait for, or 0.
    std::uint64_t new_id;
  };

  const Schema& schema_;

  /// By tick, and then in the order of arrival.
  std::multimap<std::uint64_t, Incoming> waiting_;
};

}  // namespace throng::detail::net
