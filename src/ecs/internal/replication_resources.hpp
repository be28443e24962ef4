// The resources through which replication and the physics work together, since neither module stands on the other.
// Replication creates them, so a world without it has none.
#pragma once

#include <throng/ecs/describe.hpp>
#include <throng/ecs/detail/type_info.hpp>
#include <throng/ecs/entity.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace throng::detail {

/// An event that a server passes on to each client that interpolates any of its subjects, and predicts none.
struct RelayedEvent {
  /// Each arrives as the client's copy, or as null if the client has none.
  std::array<Entity, 3> entities = {};

  /// The rest of the event, which the network does not interpret. On a client it may hold anything.
  std::array<std::uint32_t, 10> words = {};

  // The rest is not sent.

  std::array<bool, 3> is_subject = {};

  /// An event that `ends` what one with the same entities began is sent to every client that was sent that one, even if
  /// there is no bandwidth for it.
  enum class Phase : std::uint8_t { none, begins, ends };
  Phase phase = Phase::none;
};

/// A client cannot work out what happens to an interpolated entity, because it has only blends of the server's states.
/// So the server's systems relay such events, and the client's receive each once, when it shows the event's tick.
struct EventRelay {
  /// It is `none` between ticks, so a world that has left its network behaves as if it never had one.
  enum class Side : std::uint8_t { none, server, client };
  Side side = Side::none;

  /// A server's systems append to this, and a client's empty it.
  std::vector<RelayedEvent> events = {};

  /// On a client, the server's tick that the interpolated entities show. It can stall, skip and step back.
  std::uint64_t view_tick = 0;
};
THRONG_DESCRIBE_DERIVED(EventRelay, "throng.EventRelay");

/// Tells a client which entities it cannot predict bit for bit, and by how much they may be off before it corrects
/// them. Both lists are empty until a system fills them.
struct PredictionTolerances {
  /// The greatest error of each float in one described field.
  struct Tolerance {
    const TypeInfo* type;
    std::string_view field;
    float max_error;
  };

  /// The tolerances hold for an entity of which any of these components is replicated.
  std::vector<const TypeInfo*> inexact_types = {};
  std::vector<Tolerance> tolerances = {};
};
THRONG_DESCRIBE_DERIVED(PredictionTolerances, "throng.PredictionTolerances");

}  // namespace throng::detail
