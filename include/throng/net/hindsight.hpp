#pragma once

#include <throng/ecs/describe.hpp>
#include <throng/ecs/detail/type_info.hpp>
#include <throng/ecs/entity.hpp>
#include <throng/net/components.hpp>

#include <optional>

namespace throng {

namespace detail::net {
class Broadcaster;
}

/// A resource with which a system judges a shot by what the shooter saw. Servers and clients provide it. In a world
/// that has neither, set a default one.
class Hindsight {
 public:
  /// An entity's replicated component as a client showed it when it gave this tick's input, but no longer ago than
  /// `ServerOptions::max_hindsight`. None if it was not there yet. It is `present` for what that client predicts, for
  /// one that has left, and anywhere but on a server that replicates.
  template <class Component>
  [[nodiscard]] std::optional<Component> seen_by(ClientId client, Entity entity, Component present) const {
    if (past_ != nullptr && !recall(client, entity, detail::type_of<Component>(), &present)) return std::nullopt;
    return present;
  }

 private:
  friend class detail::net::Broadcaster;

  bool recall(ClientId client, Entity entity, const detail::TypeInfo& type, void* value) const;

  /// Null outside a server's tick.
  const detail::net::Broadcaster* past_ = nullptr;
};
THRONG_DESCRIBE_DERIVED(Hindsight, "throng.Hindsight");

}  // namespace throng
