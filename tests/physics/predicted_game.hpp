// A server and a client with physics, which the tests of prediction and of interpolation share.
#pragma once

#include <throng/net.hpp>

#include "physics/simulation.hpp"

#include <optional>

namespace throng::test {

struct JumpButton {
  Press jump = {};
};
THRONG_DESCRIBE(JumpButton, "test.JumpButton", jump);

inline constexpr std::uint16_t crate_kind = 1;
inline constexpr std::uint16_t hero_kind = 2;

/// A server and one client, by default on a lossless link. The level's entities have different handles on the two
/// sides.
struct PredictedGame {
  explicit PredictedGame(const LinkConditions& conditions = {.round_trip = 0.1}, const ServerOptions& options = {})
      : client(link.client_end(conditions)) {
    protocol.replicate<LocalTransform>().replicate<RigidBody>().replicate<Character>();
    protocol.replicate<Joint>().input<JumpButton>();
    schedule.add_each("jump", [](Character& character, const JumpButton& button) {
      if (button.jump.count > 0 && character.is_grounded()) character.jump = 4;
    });
    add_physics(schedule);
    client_world.spawn_many(7, LocalTransform{});
    floors = build({Shape::box({100, 2, 100})}, {0, -1, 0});
    client_world.spawn(Prefab{}, Collider{}, Replicated{.kind = crate_kind});
    client_world.spawn(Prefab{}, Collider{Shape::capsule(0.4F, 1.8F)}, Replicated{.kind = hero_kind});
    server.emplace(server_world, schedule, protocol, link.server_end(), options);
    client.join(client_world, schedule, protocol);
  }

  void run(int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      link.advance(tick);
      server->update(tick);
      client.update(tick);
    }
  }

  /// Adds a static collider to the level on both sides, and returns the server's entity and the client's.
  std::array<Entity, 2> build(const Collider& collider, Vec3 position) {
    return {server_world.spawn(collider, LocalTransform{position}),
            client_world.spawn(collider, LocalTransform{position})};
  }

  Entity spawn_crate(Vec3 position) {
    return server_world.spawn(Collider{}, RigidBody{}, LocalTransform{.position = position},
                              Replicated{.predicted_by = PredictedBy::all, .kind = crate_kind});
  }

  /// Replicates one of the server's colliders with a kind of its own. Call it before the game runs.
  Entity replicate(Entity entity, PredictedBy predicted_by) {
    ++last_kind;
    server_world.add(entity, Replicated{.predicted_by = predicted_by, .kind = last_kind});
    client_world.spawn(Prefab{}, server_world.get<const Collider>(entity), Replicated{.kind = last_kind});
    return entity;
  }

  Protocol protocol{{.version = "1"}};
  Schedule schedule;
  Scheduler scheduler{{.threads = 1}};
  SimulatedLink link;
  World server_world{scheduler};
  World client_world{scheduler};
  std::array<Entity, 2> floors;
  std::uint16_t last_kind = hero_kind;
  std::optional<Server> server;
  Client client;
};

}  // namespace throng::test
