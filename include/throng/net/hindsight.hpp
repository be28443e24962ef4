// Lag compensation.
#pragma once

#include <throng/ecs/describe.hpp>
#include <throng/ecs/detail/type_info.hpp>
#include <throng/ecs/entity.hpp>
#include <throng/net/components.hpp>

#include <optional>

namespace throng {

namespace detail::net {
class LagCompensator;
}

/// Lag compensation: a resource with which a system judges a shot by what the shooter saw. A `Server` or a `Client`
/// adds it to its world. In a world that has neither, set a default one.
class Hindsight {
 public:
  /// Returns an entity's replicated component as `client` showed it when it gave this tick's input, rewinding by at
  /// most `ServerOptions::max_hindsight`. Snapshots that the client had not received play no part. Returns nothing if
  /// the client did not show the entity or the component then, as when it had only just become relevant.
  ///
  /// Pass the component's current value as `present`. That is returned if the client predicts the entity, if the client
  /// is a local player or has left, and on every peer but a replication server.
  template <class Component>
  [[nodiscard]] std::optional<Component> seen_by(ClientId client, Entity entity, Component present) const {
    if (compensator_ != nullptr && !rewind(client, entity, detail::type_of<Component>(), &present)) return std::nullopt;
    return present;
  }

 private:
  friend class detail::net::LagCompensator;

  bool rewind(ClientId client, Entity entity, const detail::TypeInfo& type, void* value) const;

  /// Null except during a tick of a replication server.
  const detail::net::LagCompensator* compensator_ = nullptr;
};
THRONG_DETAIL_DECLARE(Hindsight, describe_presentation_only(sizeof(Hindsight), "throng.Hindsight"));

}  // namespace throng
