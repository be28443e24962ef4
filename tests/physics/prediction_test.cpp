// Physics under client-side prediction, where the server and the client each build the level for themselves.
#include <throng/net.hpp>

#include "physics/simulation.hpp"

namespace throng::test {
namespace {

struct JumpButton {
  Press jump = {};
};
THRONG_DESCRIBE(JumpButton, "test.JumpButton", jump);

constexpr std::uint16_t crate_kind = 1;
constexpr std::uint16_t hero_kind = 2;

/// A server and one client on a lossless link. The level's entities have different handles on the two sides.
struct PredictedGame {
  PredictedGame() {
    protocol.replicate<LocalTransform>().replicate<RigidBody>().replicate<Character>();
    protocol.replicate<Joint>().input<JumpButton>();
    schedule.add_each("jump", [](Character& character, const JumpButton& button) {
      if (button.jump.count > 0 && character.is_grounded()) character.jump = 4;
    });
    add_physics(schedule);
    client_world.spawn_many(7, LocalTransform{});
    for (World* world : {&server_world, &client_world})
      world->spawn(Collider{Shape::box({100, 2, 100})}, LocalTransform{.position = {0, -1, 0}});
    client_world.spawn(Prefab{}, Collider{}, Replicated{.kind = crate_kind});
    client_world.spawn(Prefab{}, Collider{Shape::capsule(0.4F, 1.8F)}, Replicated{.kind = hero_kind});
    server.emplace(server_world, schedule, protocol, link.server_end());
    client.join(client_world, schedule, protocol);
  }

  void run(int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      link.advance(tick);
      server->update(tick);
      client.update(tick);
    }
  }

  Entity spawn_crate(Vec3 position) {
    return server_world.spawn(Collider{}, RigidBody{}, LocalTransform{.position = position},
                              Replicated{.predicted_by = PredictedBy::all, .kind = crate_kind});
  }

  Protocol protocol{{.version = "1"}};
  Schedule schedule;
  Scheduler scheduler{{.threads = 1}};
  SimulatedLink link;
  World server_world{scheduler};
  World client_world{scheduler};
  std::optional<Server> server;
  Client client{link.client_end({.round_trip = 0.1})};
};

TEST(PhysicsPrediction, BodiesThatFallAsleepNeedNoCorrections) {
  // A client that is there all along, and one that joins when the bodies already sleep.
  for (const int head_start : {0, 200}) {
    PredictedGame game;
    const Entity bottom = game.spawn_crate({0, 0.6F, 0});
    game.spawn_crate({0.1F, 1.7F, 0});
    game.server_world.add(game.spawn_crate({5, 0.6F, 0}),
                          Joint{.kind = JointKind::ball, .other = game.spawn_crate({6.5F, 0.6F, 0})});
    for (int frame = 0; frame < head_start; ++frame) game.server->update(tick);

    for (int round = 0; round < 2; ++round) {
      game.run(240);
      const auto corrections = game.client.stats().corrections;
      game.run(300);
      EXPECT_EQ(game.client.stats().corrections, corrections);
      EXPECT_EQ(physics_stats(game.server_world).sleeping_bodies, 4);
      EXPECT_EQ(physics_stats(game.client_world).sleeping_bodies, 4);
      game.server_world.get<RigidBody>(bottom).add_impulse({0, 3000, 0});
    }
  }
}

TEST(PhysicsPrediction, ACrateThatTheClientSawFallIsNeverCorrected) {
  PredictedGame game;
  game.run(60);
  game.spawn_crate({0, 5, 0});
  game.run(600);
  EXPECT_EQ(physics_stats(game.client_world).sleeping_bodies, 1);
  EXPECT_EQ(game.client.stats().corrections, 0);
}

TEST(PhysicsPrediction, AJumpSurvivesRollbacks) {
  PredictedGame game;
  game.run(60);
  game.server_world.spawn(Collider{Shape::capsule(0.4F, 1.8F)}, Character{}, LocalTransform{.position = {0, 1, 0}},
                          JumpButton{}, Owner{game.client.id()},
                          Replicated{.predicted_by = PredictedBy::owner, .kind = hero_kind});
  const Entity noise = game.spawn_crate({20, 0.5F, 0});
  game.run(60);
  for (int jump = 0; jump < 11; ++jump) {
    game.client.input<JumpButton>().jump.press();
    std::vector<float> heights;
    for (int frame = 0; frame < 71; ++frame) {
      // The client cannot foresee this, so it rolls back at every snapshot.
      game.server_world.get<LocalTransform>(noise).position.z += 0.01F;
      game.run(1);
      game.client_world.query<const LocalTransform, With<Character>>().each(
          [&](const LocalTransform& transform) { heights.push_back(transform.position.y); });
    }
    const auto top = std::ranges::max_element(heights);
    EXPECT_NEAR(*top - heights.back(), 4 * 4 / (2 * g), 0.02F) << jump;
    EXPECT_TRUE(std::is_sorted(heights.begin(), top)) << jump;
    EXPECT_LT(top - heights.begin(), 28) << jump;
  }
  EXPECT_GT(game.client.stats().rollbacks, 200);
}

}  // namespace
}  // namespace throng::test
