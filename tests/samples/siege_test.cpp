// The siege's rules, saves, multiplayer and scene validation.
#include "samples/siege/siege.hpp"

#include "samples/match_stats.hpp"
#include "samples/siege/flow_field.hpp"
#include "samples/siege/systems.hpp"
#include "samples/solo_game.hpp"
#include "support/files.hpp"

#include <gtest/gtest.h>

namespace samples::siege {
namespace {

using namespace throng;

/// One player on the island, who stands still unless a test says otherwise.
class SiegeTest : public testing::Test {
 protected:
  void run(int ticks, const Gamepad& gamepad = {}) {
    for (; ticks > 0; --ticks) solo->step(gamepad);
  }

  [[nodiscard]] Vec3 player() const { return sample.place_of(world, SoloGame::player_id).value(); }
  [[nodiscard]] VoxelWorld& terrain() { return world.query<Voxels>().only().world; }
  [[nodiscard]] double stat(const std::string& name) const { return by_name(sample.stats(world)).at(name); }

  Entity add_raider(Vec3 place, const Raider& raider) {
    return world.instantiate(world.resource<Horde>().raider, Position{place}, raider);
  }

  void SetUp() override { run(60); }

  const Siege sample{{.raiders = 0, .bullets = 0, .players = 1}};
  Scheduler scheduler{{.threads = 2}};
  Simulation game{sample, scheduler, 1};
  World& world = game.world;
  std::optional<SoloGame> solo{std::in_place, sample, game};
};

TEST_F(SiegeTest, RaidersFromEveryShoreReachThePlayerOverTheGround) {
  Random random(3);
  for (int i = 0; i < 12; ++i) add_raider(on_ground(random.on_circle()) * 230.0F, {.speed = 12, .damage = 1});
  for (int second = 0; second < 60 && stat("kills") < 12; ++second) {
    run(60);
    world.query<const Position, IsRaider>().each([&](const Position& at) {
      EXPECT_FALSE(terrain().get(cell_of(at.value + Vec3(0, 1.2F, 0))));
      EXPECT_TRUE(at.value.y < 1 || terrain().cast({at.value, {0, -1, 0}}, 4));
    });
  }
  EXPECT_EQ(world.query<const Player>().only().health, 100 - 12);
}

TEST_F(SiegeTest, ABulletHitsAlongItsWholePathButNotThroughAWall) {
  const Vec3 sea(-300, 0.7F, 0.5F);
  const Entity raider = add_raider(sea, {.speed = 0, .health = 5});
  const auto shoot = [&] {
    world.instantiate(world.resource<Storm>().bullet, Position{sea - Vec3(6, 0, 0)}, Velocity{{900, 0, 0}});
    run(1);
    EXPECT_TRUE(world.query<IsBullet>().empty());
    return world.get<Raider>(raider).health;
  };
  EXPECT_EQ(shoot(), 4);
  terrain().set(cell_of(sea - Vec3(3, 0, 0)), Block::cube());
  EXPECT_EQ(shoot(), 4);
}

TEST_F(SiegeTest, AGrenadeDigsWhereItWasAimedAndThrowsDebrisThatGoesAway) {
  const VoxelWorld before = terrain();
  const Vec3 target = sample.aim_point(world, {player() + Vec3(0, 99, 20), {0, -1, 0}}).value();
  const Entity raider = add_raider(target, {.speed = 0, .health = 20});
  run(1, {.aim_at = target, .throws = true});
  run(110);
  EXPECT_EQ(stat("blasts"), 1);
  EXPECT_FALSE(world.alive(raider));
  EXPECT_GT(before.block_count() - terrain().block_count(), 40);
  EXPECT_FALSE(terrain().get(cell_of(target - Vec3(0, 2, 0))));
  EXPECT_GT(stat("bodies"), 4);
  run(300);
  EXPECT_EQ(stat("bodies"), 0);
}

TEST_F(SiegeTest, APlayerWalksOutOfACraterAndSurvivesExtremeInput) {
  const Vec3 start = player();
  terrain().fill_sphere(start, 3.5F, Block());
  run(60);
  EXPECT_LT(player().y, start.y - 1.5F);
  run(240, {.walk = {0, 1}});
  EXPECT_GT(player().z, start.z + 15);

  run(5, {.walk = Vec2(3e38F), .aim_at = Vec3(-3e38F), .fires = true, .throws = true});
  EXPECT_LT(glm::distance(player(), start), 50);
  world.query<const Velocity>().each([](const Velocity& velocity) { EXPECT_LT(glm::length(velocity.value), 100); });
}

TEST_F(SiegeTest, AFallCostsALifeAndTheLastStartsANewRoundOnAWholeIsland) {
  const VoxelWorld whole = terrain();
  world.resource<Round>().lives = 2;
  terrain().fill_sphere({50, 0, 0}, 5, Block());
  for (const int round : {1, 2}) {
    add_raider(player(), {.damage = 100});
    run(3);
    EXPECT_EQ(stat("round"), round);
    EXPECT_EQ(world.query<With<Player>>().empty(), round == 1);
    EXPECT_EQ(terrain() == whole, round == 2);
    run(300);
    EXPECT_EQ(world.query<const Player>().only().health, 100);
  }
}

TEST_F(SiegeTest, AWatcherGetsThePlayerOfAClientWhoLeaves) {
  solo->step(std::nullopt);
  const auto owner_after = [&](auto... events) {
    (world.send(events), ...);
    solo->step(std::nullopt);
    return world.query<const Owner, With<Player>>().only().client;
  };
  EXPECT_EQ(owner_after(ClientJoined{1}, ClientJoined{2}, ClientJoined{3}), 1);
  EXPECT_EQ(owner_after(ClientLeft{1}, ClientLeft{2}), 3);
  EXPECT_EQ(owner_after(ClientLeft{3}), 0);
}

TEST_F(SiegeTest, TheWatchersOfAnEarlierServerGetNoPlayer) {
  world.send(ClientJoined{2});
  run(1);
  solo.reset();
  Match match(sample, game, 1, std::vector(1, LinkConditions{}));
  match.step_server();
  const std::vector<Entity> owned = world.query<With<Owner>>().entities();
  ASSERT_EQ(owned.size(), 1U);
  EXPECT_EQ(world.get<Owner>(owned[0]).client, 3);
}

TEST_F(SiegeTest, APlayerCanNeitherOutrunTheHordeNorFallForEver) {
  world.resource<Rules>().player_speed = 60;
  for (const Vec2 way : {Vec2(1, 1), Vec2(-1, -1)}) {
    world.query<LocalTransform, With<Player>>().only().position = on_ground(way * 190.0F) + Vec3(0, 2, 0);
    run(60, {.walk = way});
    EXPECT_NEAR(std::abs(player().x), 197, 1);
    const double kills = stat("kills");
    add_raider(on_ground(way * 180.0F), {.speed = 12, .damage = 1});
    run(240);
    EXPECT_EQ(stat("kills"), kills + 1);
  }
  world.query<LocalTransform, With<Player>>().only().position.y = -50;
  run(240);
  EXPECT_EQ(stat("lives"), 7);
}

TEST(SiegeGame, ALocalPlayerTakesTheFirstPlayerEvenIfItIsDead) {
  const Siege sample({.raiders = 0, .bullets = 0});
  Scheduler scheduler({.threads = 1});
  Simulation game(sample, scheduler, 1);
  SoloGame solo(sample, game);
  solo.step(std::nullopt);
  const Entity first = std::ranges::min(game.world.query<With<Player>>().entities());
  game.world.get<Player>(first).health = 0;
  solo.step(std::nullopt);
  ASSERT_TRUE(game.world.has<Disabled>(first));
  solo.step(Gamepad());
  EXPECT_EQ(game.world.get<Owner>(first).client, SoloGame::player_id);
  solo.step(std::nullopt);
  EXPECT_EQ(game.world.get<Owner>(first).client, 0);
}

TEST(SiegeRoutes, TheyGoRoundAHillThatIsSlowerToClimb) {
  for (const int height : {1, 40}) {
    VoxelWorld blocks;
    blocks.fill({{0, 0, -10}, {3, height - 1, 10}}, Block::cube());
    HeightMap ground;
    ground.update(blocks, {{-40, 0, -40}, {40, 99, 40}});
    Scheduler scheduler({.threads = 1});
    Routes routes;
    const Vec3 goal(21, 0, 1);
    scheduler.schedule({}, unchecked([&] { routes.find(ground, 40, {&goal, 1}); })).complete();

    Vec3 at(-60, 0, 1);
    float highest = 0;
    for (int step = 0; step < 200; ++step, at += routes.direction_at(at)) highest = std::max(highest, ground.under(at));
    EXPECT_LT(glm::distance(at, goal), 2);
    EXPECT_EQ(highest, height == 1 ? 1 : 0);
  }
}

TEST(SiegeGame, ItGoesOnFromASaveAsIfItHadNeverStopped) {
  const Siege sample({.raiders = 1500, .bullets = 3000});
  Scheduler scheduler({.threads = 3});
  Simulation first(sample, scheduler, 5);
  for (int tick = 0; tick < 610; ++tick) first.step();
  ASSERT_GT(by_name(sample.stats(first.world))["bodies"], 0);

  Scheduler alone({.threads = 1});
  Simulation second(sample, alone);
  ASSERT_TRUE(test::succeeds(load_world(second.world, SavedWorld::read(save_to_bytes(first.world)->bytes).value())));
  for (int tick = 0; tick < 120; ++tick) {
    first.step();
    second.step();
    ASSERT_EQ(first.world.hash(), second.world.hash()) << "tick " << tick;
  }
}

class SiegePredicting : public testing::TestWithParam<std::uint32_t> {};
INSTANTIATE_TEST_SUITE_P(Ticks, SiegePredicting, testing::Values(0, 2));

TEST_P(SiegePredicting, FourClientsPlayAndAFifthWatchesOnABadLink) {
  const Siege sample({.raiders = 300, .bullets = 300, .predicted_ticks = GetParam()});
  Scheduler scheduler({.threads = 1});
  Simulation game(sample, scheduler, 1);
  game.world.resource<Horde>().nearest = 20;
  game.world.resource<Horde>().furthest = 50;
  Match match(sample, game, 1, std::vector(5, LinkConditions{.round_trip = 0.1, .loss = 0.1F}));
  for (int frame = 0; frame < 150; ++frame) {
    match.step_server();
    match.step_clients();
  }
  EXPECT_GT(by_name(sample.stats(game.world))["blasts"], 0);
  for (ClientId client = 1; client <= 5; ++client)
    EXPECT_EQ(sample.place_of(game.world, client).has_value(), client <= 4);
  auto stats = by_name(match.finish());
  EXPECT_EQ(stats["converged"], 1);
  EXPECT_EQ(stats["desyncs"], 0);
  EXPECT_EQ(stats["rollbacks"] > 0, GetParam() > 0);
}

TEST(SiegeGame, ASceneThatItCannotRunIsRefusedWithTheReason) {
  const test::TemporaryFolder folder;
  const std::array<std::pair<const char*, const char*>, 10> edits{{
      {R"("resources": {"siege.Arms": null})", "needs the resources"},
      {R"("resources": {"siege.Horde": {"sapper": "bullet"}})", "raider and sapper"},
      {R"("resources": {"siege.Rules": {"reach": 501}})", "reach"},
      {R"("prefabs": {"grenade": {"components": {"siege.Charge": {"radius": "inf"}}}})", "radius"},
      {R"("prefabs": {"player": {"components": {"siege.Controls": null}}})", "siege.Controls"},
      {R"("prefabs": {"debris": {"children": {"a": {"components": {"throng.Voxels": {}}}}}})", "cannot have voxels"},
      {R"("objects": {"island": {"components": {"siege.Lifetime": 5}}})", "only prefabs"},
      {R"("objects": {"island": {"parent": "sea", "position": [0, 1, 0]}})", "have a parent"},
      {R"("objects": {"island": null})", "one object with voxels"},
      {R"("objects": {"island": {"position": [0, 1, 0]}})", "not moved"},
  }};
  for (const auto& [edit, reason] : edits) {
    const std::string text = R"({"include": ")" SIEGE_SCENE R"(", )" + std::string(edit) + "}";
    Siege sample({.scene = folder.write("edited.json", text)});
    EXPECT_TRUE(test::fails_with(sample.prepare(), {"edited.json", reason}));
  }
}

}  // namespace
}  // namespace samples::siege
