#include "net/checks.hpp"

namespace throng::test {
namespace {

const ProtocolOptions inputs_only{.mode = NetMode::inputs_only};

/// Runs until every client has confirmed a tick that is yet to come, with the hash that the server had then.
testing::AssertionResult keep_step(Rig& rig) {
  std::map<std::uint64_t, std::uint64_t> hashes;
  const auto agrees = [&](const Guest& guest) {
    const ClientStats stats = guest.client.stats();
    return guest.is_playing() && hashes.contains(stats.confirmed_tick) &&
           hashes[stats.confirmed_tick] == stats.confirmed_hash;
  };
  return testing::AssertionResult(rig.run_until([&] {
    hashes[rig.tick()] = rig.world.hash();
    return std::ranges::all_of(rig.guests, agrees);
  }));
}

TEST(InputsOnly, PeersKeepStepOnBadLinksAndNoMispredictionIsADesync) {
  std::uint64_t rollbacks = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Rig rig({.protocol = {.mode = NetMode::inputs_only, .max_predicted_ticks = seed % 4 == 1 ? 3U : 30U},
             .conditions = bad_link(random, seed % 2 == 0),
             .link = {seed},
             .threads = seed % 25 == 0 ? 2U : 1U});
    for (int i = 0; i < 20; ++i) rig.world.spawn(Spot{}, Sheet{}, Drift{random.in_sphere() * 0.01F});
    rig.add();
    for (int tick = 0; tick < 240; ++tick) {
      if (tick == 10 || tick == 90) rig.add();
      if (tick == 200) rig.guests.pop_front();
      for (Guest& guest : rig.guests) fiddle_with(guest.pad(), random);
      rig.run(1);
    }
    ASSERT_TRUE(keep_step(rig)) << "seed " << seed;
    ASSERT_THAT(rig.events_of(ServerEvent::Kind::desync), testing::IsEmpty()) << "seed " << seed;
    for (const Guest& guest : rig.guests) {
      ASSERT_EQ(guest.client.stats().desyncs, 0U);
      rollbacks += guest.client.stats().rollbacks;
    }
  }
  EXPECT_GT(rollbacks, 1000U);
}

TEST(InputsOnly, AClientAloneIsNeverRolledBackOnceItHasJoined) {
  Rig rig({.protocol = inputs_only, .conditions = {.round_trip = 0.2}});
  Guest& guest = rig.join();
  const std::uint64_t rollbacks = guest.client.stats().rollbacks;
  Random random(1);
  for (int tick = 0; tick < 600; ++tick, rig.run(1)) fiddle_with(guest.pad(), random);
  EXPECT_EQ(guest.client.stats().rollbacks, rollbacks);
  EXPECT_GT(guest.world.resource<Time>().tick, rig.tick());
  EXPECT_GT(rig.world.get<Hero>(guest.hero()).jumps, 10U);
}

TEST(InputsOnly, AFlippedBitRaisesOneAlarmAtItsTickAndIsRepaired) {
  for (const std::uint32_t max_predicted_ticks : {0U, 30U}) {
    Rig rig({.protocol = {.mode = NetMode::inputs_only, .max_predicted_ticks = max_predicted_ticks},
             .conditions = {.round_trip = 0.2}});
    const Entity entity = rig.world.spawn(Sheet{});
    Guest& guest = rig.join();
    const Guest& other = rig.join();
    const std::uint64_t tick = guest.world.resource<Time>().tick;
    guest.world.get<Sheet>(entity).large ^= 1U << 20U;
    rig.run(180);

    const std::vector<ServerEvent> alarms = rig.events_of(ServerEvent::Kind::desync);
    ASSERT_EQ(alarms.size(), 1U);
    EXPECT_EQ(alarms[0].client, guest.client.id());
    EXPECT_EQ(alarms[0].tick, tick);
    EXPECT_EQ(guest.client.stats().desyncs, 1U);
    EXPECT_EQ(guest.client.stats().desync_tick, tick);
    EXPECT_EQ(other.client.stats().desyncs, 0U);
    EXPECT_EQ(guest.world.get<Sheet>(entity).large, 0U);
    EXPECT_TRUE(keep_step(rig));
  }
}

TEST(InputsOnly, AChangeOnTheServerReachesEveryClientAsARepair) {
  Rig rig({.protocol = {.mode = NetMode::inputs_only, .ticks_per_hash = 10},
           .conditions = {.round_trip = 0.1, .loss = 0.1F}});
  rig.join();
  rig.join();
  const Entity entity = rig.world.spawn(Sheet{.a = 5});
  EXPECT_TRUE(keep_step(rig));
  for (const Guest& guest : rig.guests) EXPECT_EQ(guest.world.get<Sheet>(entity).a, 5);
}

TEST(InputsOnly, TrafficDoesNotGrowWithTheEntities) {
  std::vector<std::uint64_t> bytes;
  for (const std::size_t count : {10U, 20'000U}) {
    Rig rig({.protocol = inputs_only, .conditions = {.round_trip = 0.05}});
    rig.world.spawn_many(count, Spot{}, Drift{{0.1F, 0, 0}});
    const Guest& guest = rig.join();
    ASSERT_EQ(guest.world.entity_count(), count + 1);
    const std::uint64_t before = rig.server.traffic(1).bytes_sent;
    rig.run(60);
    bytes.push_back(rig.server.traffic(1).bytes_sent - before);
  }
  EXPECT_NEAR(static_cast<double>(bytes[1]), static_cast<double>(bytes[0]), 120);
}

TEST(InputsOnly, AWorldThatCannotBeSavedOrIsTooLargeIsExplained) {
  struct Nameless {
    int value;
  };
  Rig rig({.protocol = inputs_only});
  rig.world.spawn_many(10'000, Sheet{});
  EXPECT_THAT(rig.join({.max_world_bytes = 10'000}).client.reason(), testing::HasSubstr("the server's world"));
  rig.world.spawn(Nameless{});
  EXPECT_THAT(rig.join().client.reason(), testing::HasSubstr("Nameless"));
}

TEST(InputsOnly, AHandleThatNoEntityCanHaveArrivesAsNull) {
  Rig rig({.protocol = inputs_only});
  rig.join().pad().target = std::bit_cast<Entity>(std::uint64_t{1} << 63U | 5U);
  EXPECT_TRUE(keep_step(rig));
  EXPECT_FALSE(rig.world.get<Pad>(hero_of(rig.world, 1)).target);
}

TEST(InputsOnly, ADesyncThatGoesOnIsRepairedEverMoreRarely) {
  Rig rig({.protocol = inputs_only});
  const Entity entity = rig.world.spawn(Sheet{});
  const Guest& guest = rig.join();
  for (int tick = 0; tick < 3600; ++tick, rig.run(1)) ++rig.world.get<Sheet>(entity).a;
  EXPECT_THAT(guest.client.stats().desyncs, testing::AllOf(testing::Ge(5U), testing::Le(8U)));
  rig.run(32 * 60);
  EXPECT_TRUE(keep_step(rig));
}

TEST(InputsOnly, AServerThatGoesOnFromAnEarlierWorldTellsItThatItsClientsHaveLeft) {
  Rig earlier({.protocol = inputs_only});
  earlier.join().pad().walk = Vec3(1);
  earlier.run(30);
  Scheduler scheduler({.threads = 1});
  World world(scheduler);
  ASSERT_TRUE(load_world(world, SavedWorld::read(save_to_bytes(earlier.world)->bytes).value()));
  ASSERT_EQ(world.get<Pad>(hero_of(world, 1)).walk, Vec3(1));

  SimulatedLink link;
  Server server(world, earlier.schedule, earlier.protocol, link.server_end());
  EXPECT_EQ(world.get<Pad>(hero_of(world, 1)).walk, Vec3(0));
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

}  // namespace
}  // namespace throng::test
