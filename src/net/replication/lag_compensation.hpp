// Lag compensation: the server judges a client's action against the past state that this client was showing. See Yahn
// W. Bernier, "Latency Compensating Methods in Client/Server In-game Protocol Design and Optimization". The world
// itself is never rewound. A system asks for one component at a time, through `Hindsight`.
//
// A client does not show the true past: packets are lost, blocks wait for bandwidth, and entities become relevant. So
// the server samples only the snapshots that it sent to the client, and that the client's command says had arrived.
#pragma once

#include <throng/net/hindsight.hpp>

#include "net/replication/replication_channel.hpp"
#include "net/replication/snapshot_interpolation.hpp"

#include <array>
#include <cstdint>

namespace throng::detail::net {

/// Reconstructs what each remote client was showing.
class LagCompensator {
 public:
  LagCompensator(const EntityCodec& entity_codec, const SnapshotHistory& history)
      : entity_codec_(entity_codec), history_(history) {}

  /// Call it for each client before `tick` runs. `view` is from the client's command. It is untrusted, and can reach
  /// back no further than the history. The channel must stay valid until `remove_client`.
  void set_view(ClientId client, const ReplicationChannel& channel, std::uint64_t tick, const ClientView& view);

  void remove_client(ClientId client) { viewers_[client] = {}; }

  /// The resource that systems use during the tick. It refers to this object.
  [[nodiscard]] Hindsight hindsight() const;

  /// Overwrites `value` with the component as the client showed it. It leaves `value` as it is if the client predicts
  /// the entity, is a local player or has left. Returns false if the client showed no such component. Systems may call
  /// it in parallel.
  bool rewind(ClientId client, Entity entity, const TypeInfo& type, void* value) const;

 private:
  struct Viewer {
    /// Null unless the id belongs to a remote player.
    const ReplicationChannel* channel = nullptr;

    // The tick that the client was showing, and the earliest that it may claim.
    std::uint64_t tick = 0;
    std::uint64_t oldest_tick = 0;

    ReceivedSnapshots received = {};
  };

  /// Decodes one component of the entity in a slot of a sample. Returns false if the entity lacks it.
  bool decode(const InterpolatedSample& sample, unsigned slot, std::size_t type, void* value) const;

  const EntityCodec& entity_codec_;
  const SnapshotHistory& history_;

  /// Indexed by client id.
  std::array<Viewer, max_client_id + 1> viewers_{};
};

}  // namespace throng::detail::net
