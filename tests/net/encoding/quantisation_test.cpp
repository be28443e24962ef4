// A step rounds what is sent, and nothing that is simulated.
#include "net/checks.hpp"

namespace throng::test {
namespace {

TEST(Quantisation, OnlyAnInterpolatedCopyIsRounded) {
  Rig rig;
  const Entity entity = rig.world.spawn(Spot{{0.51F, -1e30F, NAN}}, Sheet{.rough = 0.51F}, Replicated{});
  const Entity cart = rig.world.spawn(Spot{{0.51F, 0, 0}}, Owner{1}, Replicated{.predicted_by = PredictedBy::owner});
  const TestClient& owner = rig.join();
  const TestClient& other = rig.join();
  EXPECT_EQ(Vec2(rig.world.get<Spot>(entity).value), Vec2(0.51F, -1e30F));
  EXPECT_EQ(owner.world.get<Spot>(rig.copy_of(entity, owner)).value, Vec3(33.0F / 64, -0x1p24F, 0));
  EXPECT_EQ(owner.world.get<Sheet>(rig.copy_of(entity, owner)).rough, 0.51F);
  EXPECT_EQ(owner.world.get<Spot>(rig.copy_of(cart, owner)).value.x, 0.51F);
  EXPECT_EQ(other.world.get<Spot>(rig.copy_of(cart, other)).value.x, 33.0F / 64);
  EXPECT_EQ(rig.protocol.hash_of(other.world), rig.protocol.hash_of(rig.world));
}

TEST(Quantisation, TheServerSimulatesAsWithNoNetworkAndClientsFollow) {
  for (const float speed : {0.01F, 0.4F, 0.5F, 1.4F}) {
    Rig rig({.conditions = {.round_trip = 0.1}});
    const TestClient& player = rig.join();
    const float step = speed / 60;
    const Entity entity = rig.world.spawn(Spot{}, Drift{{step, 0, 0}}, Replicated{});
    float expected = 0;
    for (const std::uint64_t end = rig.tick() + 300; rig.tick() < end; rig.run(1)) {
      ASSERT_EQ(rig.world.get<Spot>(entity).value.x, expected);
      expected += step;
    }
    const float shown = player.world.get<Spot>(rig.copy_of(entity, player)).value.x;
    EXPECT_NEAR(shown, expected - 0.15F * speed, 0.05F * speed + 1.0F / 128) << speed;
  }
}

TEST(Quantisation, ASlowPlayerIsPredictedExactlyEvenAfterACorrection) {
  Rig rig({.conditions = {.round_trip = 0.2}});
  TestClient& player = rig.join({.smoothing_time = 0});
  player.pad().walk = {0.03F, 0, 0};
  rig.world.get<Spot>(hero_of(rig.world, 1)).value.z = 0.333F;
  rig.run(60);
  std::map<std::uint64_t, Vec3> predicted;
  for (int tick = 0; tick < 300; ++tick, rig.run(1)) {
    predicted[player.world.resource<Time>().tick] = spot_in(player.world);
    if (!predicted.contains(rig.tick())) continue;
    ASSERT_EQ(predicted[rig.tick()], spot_in(rig.world));
  }
  EXPECT_GT(spot_in(rig.world).x, 1);
  EXPECT_EQ(player.client.stats().rollbacks, 1U);
}

TEST(Quantisation, APredictionThatDependsOnARoundedEntityIsNotCorrected) {
  Rig rig({.conditions = {.round_trip = 0.1}});
  rig.schedule.add("stop at walls", [](Query<Spot, With<Hero>> heroes, Query<const Spot, With<Sheet>> walls) {
    walls.each([&](const Spot& wall) {
      heroes.each([&](Spot& hero) { hero.value.x = std::min(hero.value.x, wall.value.x); });
    });
  });
  rig.world.spawn(Spot{{0.51F, 0, 0}}, Sheet{}, Replicated{});
  TestClient& player = rig.join();
  player.pad().walk = {1, 0, 1};
  rig.run(300);
  EXPECT_EQ(spot_in(rig.world).x, 0.51F);
  EXPECT_EQ(player.client.stats().rollbacks, 0U);
}

TEST(Quantisation, ACopyMovesEvenlyWhenItsRecordsChangePrecision) {
  Rig rig({.conditions = {.round_trip = 0.1}});
  const TestClient& player = rig.join();
  const Entity cart =
      rig.world.spawn(Spot{{100, 0, 0}}, Drift{{0.1F, 0, 0}}, Owner{1}, Replicated{.predicted_by = PredictedBy::owner});
  rig.run(60);
  rig.world.get<Owner>(cart).client = 0;
  const auto shown = [&] { return player.world.get<const Spot>(rig.copy_of(cart, player)).value.x; };
  ASSERT_TRUE(rig.run_until([&] { return player.world.has<Interpolated>(rig.copy_of(cart, player)); }));
  for (int tick = 0; tick < 30; ++tick) {
    const float before = shown();
    rig.run(1);
    ASSERT_NEAR(shown() - before, 0.1F, 1.0F / 64) << tick;
  }
}

}  // namespace
}  // namespace throng::test
