// Lockstep with rollback (NetMode::inputs_only), and the detection and repair of desyncs.
#include "net/checks.hpp"

namespace throng::test {
namespace {

const ProtocolOptions inputs_only{.mode = NetMode::inputs_only};

/// Runs until every client has confirmed a tick from now on, with the same hash as the server had at that tick.
testing::AssertionResult stay_in_sync(Rig& rig) {
  std::map<std::uint64_t, std::uint64_t> hashes;
  const auto agrees = [&](const TestClient& player) {
    const ClientStats stats = player.client.stats();
    return player.is_playing() && hashes.contains(stats.confirmed_tick) &&
           hashes[stats.confirmed_tick] == stats.confirmed_hash;
  };
  return testing::AssertionResult(rig.run_until([&] {
    hashes[rig.tick()] = rig.world.hash();
    return std::ranges::all_of(rig.players, agrees);
  }));
}

TEST(Lockstep, PeersStayInSyncOnBadLinksAndNoMispredictionIsADesync) {
  std::uint64_t rollbacks = 0;
  for (std::uint64_t seed = 0; seed < random_games; ++seed) {
    Random random(seed);
    Rig rig({.protocol = {.mode = NetMode::inputs_only, .max_predicted_ticks = seed % 4 == 1 ? 3U : 30U},
             .conditions = bad_link(random, seed % 2 == 0),
             .link = {seed},
             .threads = seed % 25 == 0 ? 2U : 1U});
    for (int i = 0; i < 20; ++i) rig.world.spawn(Spot{}, Sheet{}, Drift{random.in_sphere() * 0.01F});
    rig.add();
    for (int tick = 0; tick < 240; ++tick) {
      if (tick == 10 || tick == 90) rig.add();
      if (tick == 200) rig.players.pop_front();
      for (TestClient& player : rig.players) randomise_input(player.pad(), random);
      rig.run(1);
    }
    ASSERT_TRUE(stay_in_sync(rig)) << "seed " << seed;
    ASSERT_THAT(rig.events_of(ServerEvent::Kind::desync), testing::IsEmpty()) << "seed " << seed;
    for (const TestClient& player : rig.players) {
      ASSERT_EQ(player.client.stats().desyncs, 0U);
      rollbacks += player.client.stats().rollbacks;
    }
  }
  EXPECT_GT(rollbacks, 10 * random_games);
}

TEST(Lockstep, AFlippedBitIsOneDesyncAtItsTickAndIsRepaired) {
  for (const std::uint32_t max_predicted_ticks : {0U, 30U}) {
    Rig rig({.protocol = {.mode = NetMode::inputs_only, .max_predicted_ticks = max_predicted_ticks},
             .conditions = {.round_trip = 0.2}});
    const Entity entity = rig.world.spawn(Sheet{});
    TestClient& player = rig.join();
    const TestClient& other = rig.join();
    const std::uint64_t tick = player.world.resource<Time>().tick;
    player.world.get<Sheet>(entity).large ^= 1U << 20U;
    rig.run(180);

    const std::vector<ServerEvent> desyncs = rig.events_of(ServerEvent::Kind::desync);
    ASSERT_EQ(desyncs.size(), 1U);
    EXPECT_EQ(desyncs[0].client, player.client.id());
    EXPECT_EQ(desyncs[0].tick, tick);
    EXPECT_EQ(player.client.stats().desyncs, 1U);
    EXPECT_EQ(player.client.stats().desync_tick, tick);
    EXPECT_EQ(other.client.stats().desyncs, 0U);
    EXPECT_EQ(player.world.get<Sheet>(entity).large, 0U);
    EXPECT_TRUE(stay_in_sync(rig));
  }
}

TEST(Lockstep, RepairsOfAPersistentDesyncBackOff) {
  Rig rig({.protocol = inputs_only});
  const Entity entity = rig.world.spawn(Sheet{});
  const TestClient& player = rig.join();
  for (int tick = 0; tick < 3600; ++tick, rig.run(1)) ++rig.world.get<Sheet>(entity).a;
  EXPECT_THAT(player.client.stats().desyncs, testing::AllOf(testing::Ge(5U), testing::Le(8U)));
  rig.run(32 * 60);
  EXPECT_TRUE(stay_in_sync(rig));
}

TEST(Lockstep, AServerOnALoadedWorldSendsClientLeftForItsEarlierOwners) {
  Rig earlier({.protocol = inputs_only});
  earlier.join().pad().walk = Vec3(1);
  earlier.run(30);
  Scheduler scheduler({.threads = 1});
  World world(scheduler);
  ASSERT_TRUE(load_world(world, SavedWorld::read(save_to_bytes(earlier.world)->bytes).value()));
  ASSERT_EQ(world.get<Pad>(hero_of(world, 1)).walk, Vec3(1));

  SimulatedLink link;
  Server server(world, earlier.schedule, earlier.protocol, link.server_end());
  EXPECT_EQ(world.hash(), earlier.world.hash());
  World other(scheduler);
  Client client(link.client_end());
  client.join(other, earlier.schedule, earlier.protocol);
  for (int tick = 0; tick < 60; ++tick) {
    link.advance(tick_time);
    client.update(tick_time);
    server.update(tick_time);
  }
  EXPECT_EQ(client.id(), 2);
  EXPECT_EQ(client.stats().desyncs, 0U);
  EXPECT_EQ(other.query<With<Hero>>().single(), hero_of(other, 2));
}

TEST(Lockstep, AClientAloneIsNeverRolledBackOnceItHasJoined) {
  Rig rig({.protocol = inputs_only, .conditions = {.round_trip = 0.2}});
  TestClient& player = rig.join();
  const std::uint64_t rollbacks = player.client.stats().rollbacks;
  Random random(1);
  for (int tick = 0; tick < 600; ++tick, rig.run(1)) randomise_input(player.pad(), random);
  EXPECT_EQ(player.client.stats().rollbacks, rollbacks);
  EXPECT_GT(player.world.resource<Time>().tick, rig.tick());
  EXPECT_GT(rig.world.get<Hero>(player.hero()).jumps, 10U);
}

TEST(Lockstep, AChangeOnTheServerReachesEveryClientAsARepair) {
  Rig rig({.protocol = {.mode = NetMode::inputs_only, .ticks_per_hash = 10},
           .conditions = {.round_trip = 0.1, .loss = 0.1F}});
  rig.join();
  rig.join();
  const Entity entity = rig.world.spawn(Sheet{.a = 5});
  EXPECT_TRUE(stay_in_sync(rig));
  for (const TestClient& player : rig.players) EXPECT_EQ(player.world.get<Sheet>(entity).a, 5);
}

TEST(Lockstep, TrafficDoesNotGrowWithTheEntities) {
  std::vector<std::uint64_t> bytes;
  for (const std::size_t count : {10U, 20'000U}) {
    Rig rig({.protocol = inputs_only, .conditions = {.round_trip = 0.05}});
    rig.world.spawn_many(count, Spot{}, Drift{{0.1F, 0, 0}});
    const TestClient& player = rig.join();
    ASSERT_EQ(player.world.entity_count(), count + 1);
    const std::uint64_t before = rig.server.traffic(1).bytes_sent;
    rig.run(60);
    bytes.push_back(rig.server.traffic(1).bytes_sent - before);
  }
  EXPECT_LE(bytes[1], bytes[0] + 120);
}

TEST(Lockstep, AWorldThatCannotBeSavedOrIsTooLargeIsExplained) {
  struct Nameless {
    int value;
  };
  Rig rig({.protocol = inputs_only});
  rig.world.spawn_many(10'000, Sheet{});
  EXPECT_THAT(rig.join({.max_world_bytes = 10'000}).client.reason(), testing::HasSubstr("the server's world"));
  rig.world.spawn(Nameless{});
  EXPECT_THAT(rig.join().client.reason(), testing::HasSubstr("Nameless"));
}

TEST(Lockstep, AHandleThatNoEntityCanHaveArrivesAsNull) {
  Rig rig({.protocol = inputs_only});
  rig.join().pad() = {.walk = Vec3(1), .target = std::bit_cast<Entity>(std::uint64_t{1} << 63U | 5U)};
  rig.run(30);
  EXPECT_TRUE(stay_in_sync(rig));
  ASSERT_EQ(rig.world.get<Pad>(hero_of(rig.world, 1)).walk, Vec3(1));
  EXPECT_FALSE(rig.world.get<Pad>(hero_of(rig.world, 1)).target);
}

}  // namespace
}  // namespace throng::test
