// The components, events and resources through which a game's systems see the network.
#pragma once

#include <throng/ecs/describe.hpp>
#include <throng/ecs/detail/interpolated.hpp>
#include <throng/ecs/system_parameters.hpp>

#include <cstdint>

namespace throng {

/// Identifies a client, from 1 to `max_client_id`. 0 means no client. A server gives out all ids before it reuses one.
using ClientId = std::uint16_t;

/// The highest `ClientId`.
inline constexpr ClientId max_client_id = 1023;

/// Says which client controls an entity. Before each tick, that client's input is copied to the entity's input
/// component.
struct Owner {
  /// The owning client, or 0 for none.
  ClientId client = 0;
};
THRONG_DESCRIBE(Owner, "throng.Owner", client);

/// Which clients predict an entity, by simulating it ahead of the server. All other clients interpolate it.
enum class PredictedBy : std::uint8_t { nobody, owner, all };

THRONG_DESCRIBE_ENUM(PredictedBy, "throng.PredictedBy", nobody, owner, all);

/// Marks an entity for replication: the server sends it to clients, with those of its components that the `Protocol`
/// names. Unity calls such an entity a ghost.
struct Replicated {
  /// Which clients predict the entity.
  PredictedBy predicted_by = PredictedBy::nobody;

  /// If this is not 0 and the client has a `Prefab` whose `Replicated` has the same kind, the client's copy is
  /// instantiated from that prefab.
  std::uint16_t kind = 0;

  /// When the changes exceed a client's bandwidth budget, the entity is sent about as often as this weight says,
  /// relative to the others. 0 counts as 1.
  std::uint8_t priority = 1;

  /// Whether the entity is sent even if `Server::set_relevant` leaves it out. A client always gets what it owns.
  bool always_relevant = false;

  /// The network id, which is the same in every world. Throng sets it at the end of the tick of the spawn. It stays 0
  /// in lockstep, and without a network.
  std::uint64_t id = 0;

  /// A key for this entity's random numbers that is the same on every peer. It also works without a network. `self` is
  /// the entity that has this component.
  [[nodiscard]] std::uint64_t random_key(Entity self) const { return id != 0 ? id : self.bits(); }
};
THRONG_DESCRIBE(Replicated, "throng.Replicated", predicted_by, kind, priority, always_relevant, id);

/// An input field for a one-off action, such as a jump. Each press is delivered in exactly one tick, whatever the frame
/// rate, and however late its packet is.
struct Press {
  /// The number of presses in this tick.
  std::uint8_t count = 0;

  /// Records one press.
  void press() { ++count; }

  /// Whether there was a press in this tick.
  explicit operator bool() const { return count != 0; }
};
THRONG_DESCRIBE(Press, "throng.Press", count);

/// An event that the server's systems receive in a client's first tick. In lockstep, every client's systems receive it
/// in the same tick.
struct ClientJoined {
  /// The client that joined.
  ClientId client = 0;
};
THRONG_DESCRIBE(ClientJoined, "throng.ClientJoined", client);

/// Like `ClientJoined`, for a client that has left. Its entities then have the default input. A server that starts on a
/// world that has run before, such as a loaded one, sends this for every client that owns an entity there.
struct ClientLeft {
  /// The client that left.
  ClientId client = 0;
};
THRONG_DESCRIBE(ClientLeft, "throng.ClientLeft", client);

/// An event for a player who has reconnected after `ClientLeft`, and still owns an entity. One who owns none any more
/// gets `ClientJoined` instead, with the same id as before.
struct ClientReturned {
  /// The client that returned.
  ClientId client = 0;
};
THRONG_DESCRIBE(ClientReturned, "throng.ClientReturned", client);

/// A resource that says on which peer a tick runs. In lockstep, the simulation must not depend on `client` or
/// `is_replay`, because they differ between peers.
struct NetRole {
  /// This client's id, or 0 on the server.
  ClientId client = 0;

  /// Whether the tick is being run again after a rollback. For sounds and effects, read `Client::events`.
  bool is_replay = false;

  /// False on a replication client, which only predicts part of the world. True on the server and in lockstep.
  bool has_authority = true;
};
THRONG_DETAIL_DECLARE(NetRole, describe_presentation_only(sizeof(NetRole), "throng.NetRole"));

/// A condition for `run_if` that holds where `NetRole::has_authority` does, and in a world without a network.
inline constexpr auto has_authority = [](OptionalRes<const NetRole> role) { return !role || role->has_authority; };

}  // namespace throng
