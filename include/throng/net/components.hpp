// What a game's systems see of the network.
#pragma once

#include <throng/ecs/describe.hpp>
#include <throng/ecs/system_parameters.hpp>

#include <cstdint>

namespace throng {

/// From 1 to `max_client_id`. 0 is nobody. A server goes through all of them before it gives one out again.
using ClientId = std::uint16_t;

/// The greatest `ClientId`.
inline constexpr ClientId max_client_id = 1023;

/// Before each tick, the entity's input component is set to this client's input, and to nobody else's.
struct Owner {
  /// 0 for nobody.
  ClientId client = 0;
};
THRONG_DESCRIBE(Owner, "throng.Owner", client);

/// Which clients simulate an entity ahead of the server. The others show it a little in the past.
enum class PredictedBy : std::uint8_t { nobody, owner, all };
THRONG_DESCRIBE_ENUM(PredictedBy, "throng.PredictedBy", nobody, owner, all);

/// The server sends this entity to its clients, with those of its components that the `Protocol` names.
struct Replicated {
  /// The others interpolate it.
  PredictedBy predicted_by = PredictedBy::nobody;

  /// If the client has a `Prefab` with a `Replicated` of this kind, other than 0, its copy starts from that.
  std::uint16_t kind = 0;

  /// When not all that has changed fits a client's budget, an entity is sent about in proportion to this.
  std::uint8_t priority = 1;

  /// Whether it is sent even if `Server::set_relevant` leaves it out. A client always gets what it owns.
  bool always_relevant = false;

  /// The same in every world. It is 0 until the tick of the spawn has ended, and wherever no state travels.
  std::uint64_t id = 0;

  /// For the random numbers of the entity that has this component, with or without a network.
  [[nodiscard]] std::uint64_t random_key(Entity self) const { return id != 0 ? id : self.bits(); }
};
THRONG_DESCRIBE(Replicated, "throng.Replicated", predicted_by, kind, priority, always_relevant, id);

/// A client puts this on the entities that it does not predict. What its systems do to them is undone after each tick,
/// so they can save their time with `Without<Interpolated>`.
struct Interpolated {};
THRONG_DESCRIBE(Interpolated, "throng.Interpolated");

/// A field of an input for what happens once, such as a jump. Each press comes in exactly one tick, whatever the frame
/// rate, and however late its packet is.
struct Press {
  /// In this tick.
  std::uint8_t count = 0;

  /// Call it once for each press.
  void press() { ++count; }

  /// Whether there was any in this tick.
  explicit operator bool() const { return count != 0; }
};
THRONG_DESCRIBE(Press, "throng.Press", count);

/// An event that arrives before a tick, on the server. If only inputs travel, it arrives in the same tick on every
/// client.
struct ClientJoined {
  /// Who has come.
  ClientId client = 0;
};
THRONG_DESCRIBE(ClientJoined, "throng.ClientJoined", client);

/// The same when a client has left, whose input is then idle. To a server that starts on a world that has run before,
/// such as a loaded one, every client that owns anything in it has left.
struct ClientLeft {
  /// Who has gone.
  ClientId client = 0;
};
THRONG_DESCRIBE(ClientLeft, "throng.ClientLeft", client);

/// A resource that says where a tick runs. If only inputs travel, the simulation may depend on `has_authority` alone.
struct NetRole {
  /// 0 on the server.
  ClientId client = 0;

  /// Whether this client has run this tick before, and so has already played its sounds.
  bool is_replay = false;

  /// False on a client that is sent the state, and so only predicts a part of it.
  bool has_authority = true;
};
THRONG_DESCRIBE_DERIVED(NetRole, "throng.NetRole");

/// For `run_if`. It also holds in a world that has no network.
inline constexpr auto has_authority = [](OptionalRes<const NetRole> role) { return !role || role->has_authority; };

}  // namespace throng
