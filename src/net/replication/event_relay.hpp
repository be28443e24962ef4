// Carries the events of an `EventRelay` from a server to the clients that interpolate their entities, as reliable
// messages. docs/network-format.md has their format.
#pragma once

#include "ecs/internal/replication_resources.hpp"
#include "net/protocol/wire_format.hpp"
#include "net/replication/replication_channel.hpp"

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>

namespace throng::detail::net {

/// The first bit of an event message says whether it holds a `WireEvent` or a presentation event.
enum class EventKind : std::uint8_t { relayed, presentation };

inline BitWriter begin_event_message(EventKind kind) {
  BitWriter out = begin_message(MessageType::event);
  out.write_bits(static_cast<std::uint8_t>(kind), 1);
  return out;
}
inline EventKind read_event_kind(BitReader& in) { return static_cast<EventKind>(in.read_bits(1)); }

/// A client holds at most this many events of each kind that it has not delivered, and drops the oldest.
inline constexpr std::size_t max_held_events = 4096;

/// A `RelayedEvent` with the network ids of its entities, and the server's tick that sent it.
struct WireEvent {
  std::uint64_t tick = 0;
  std::array<std::uint64_t, 3> ids = {};
  decltype(RelayedEvent::words) words = {};

  void write(BitWriter& out) const;
  [[nodiscard]] static WireEvent read(BitReader& in);
};

/// The server's side. An event is sent at once, unless one of its entities has yet to appear in a snapshot.
class EventOutbox {
 public:
  /// Takes the events that the tick `tick` has left in the world.
  void collect(World& world, std::uint64_t tick);

  /// Sends the events for which clients can have every replicated entity, as of the history's last snapshot.
  void send(const World& world, const SnapshotHistory& history, std::map<ClientId, ReplicationChannel>& channels);

 private:
  struct Pending {
    std::uint64_t tick;
    RelayedEvent event;
  };

  static void send_to(ClientId client, ReplicationChannel& channel, const Pending& pending,
                      const SnapshotHistory& history);

  std::vector<Pending> pending_;
};

/// The client's side. An event is delivered in one new tick, and again whenever that tick is replayed.
class EventInbox {
 public:
  /// `ticks_kept` is the length of the longest rollback.
  explicit EventInbox(std::uint64_t ticks_kept) : ticks_kept_(ticks_kept) {}

  /// Reads an event message, whose `EventKind` has been read.
  void receive(BitReader& in);

  /// Fills the relay for the client's tick `tick`, in which the interpolated entities show `view_tick`.
  void deliver(std::uint64_t tick, std::uint64_t view_tick, bool is_replay, const NetIdMap& id_map, EventRelay& relay);

 private:
  std::uint64_t ticks_kept_;

  /// The events that have not been delivered, in the order of their arrival.
  std::deque<WireEvent> waiting_;

  /// The recent events, by the client's tick in which they were delivered.
  std::multimap<std::uint64_t, WireEvent> delivered_;
};

}  // namespace throng::detail::net
