// Pause, game speed and slow players.
#include "net/checks.hpp"
#include "net/strategy_game.hpp"
#include "support/files.hpp"
#include "support/misuse.hpp"

namespace throng::test::strategy {
namespace {

TEST(Pace, APauseStopsEveryPeerInOneTickAndNoClockGoesBack) {
  for (const std::uint32_t predicted : {0U, 5U, 30U}) {
    Party party({.protocol = make_protocol(predicted),
                 .server = {.max_spectators = 1, .players_set_pace = true},
                 .conditions = {.round_trip = 0.2, .jitter = 0.02, .loss = 0.1F},
                 .frames_per_second = 144});
    party.add_host();
    Peer& guest = party.join();
    party.join({.is_spectator = true});
    std::vector<double> times(party.peers.size());
    const auto run_forward = [&](int frames) {
      for (; frames > 0; --frames, party.run_frame()) {
        for (std::size_t i = 0; i < times.size(); ++i) {
          const double now = party.peers[i].shown_time();
          ASSERT_LE(std::exchange(times[i], now), now) << "peer " << i;
        }
      }
    };
    for (int pause = 0; pause < 3; ++pause) {
      const std::uint64_t before = party.tick();
      ASSERT_TRUE(succeeds(guest.client.set_paused(true)));
      run_forward(288);
      EXPECT_LT(party.tick(), before + 60);
      for (const Peer& peer : party.peers) {
        EXPECT_EQ(peer.client.pace(), (GamePace{.is_paused = true, .changed_by = guest.client.id()}));
        EXPECT_NEAR(peer.shown_time(), static_cast<double>(party.tick()) + 1, 0.01);
        EXPECT_EQ(peer.world->hash(), party.world.hash());
      }
      const std::uint64_t rest = party.tick();
      ASSERT_TRUE(succeeds(party.peers[0].client.set_paused(false)));
      run_forward(288);
      EXPECT_GT(party.tick(), rest + 90);
    }
  }
}

TEST(Pace, InputsAreInTimeAsSoonAsTheGameResumes) {
  Party party({.conditions = {.round_trip = 0.2}});
  Peer& guest = party.join();
  ASSERT_TRUE(party.pause_on_one_hash());
  const std::uint64_t rollbacks = guest.client.stats().rollbacks;
  party.server.set_paused(false);
  for (int frame = 0; frame < 120; ++frame, party.run_frame()) guest.client.input<Cursor>().x += 1;
  EXPECT_EQ(guest.client.stats().rollbacks, rollbacks);
}

TEST(Pace, PlayersCanGatherInAGameThatHasNotStarted) {
  Party party({.conditions = {.round_trip = 0.1}});
  party.server.set_paused(true);
  Peer& guest = party.join();
  party.run(20);
  EXPECT_TRUE(guest.is_playing());
  EXPECT_EQ(guest.tick(), 0U);
  EXPECT_EQ(guest.world->hash(), party.world.hash());
  ASSERT_TRUE(succeeds(guest.client.order(Build{7})));
  party.run(1);
  EXPECT_EQ(guest.tick(), 1U);
  EXPECT_THAT(walls_of(party.world), testing::IsEmpty());
  party.server.set_paused(false);
  party.run(1);
  EXPECT_EQ(walls_of(*guest.world), (std::vector<Wall>{{1, 7, 1}}));
}

TEST(Pace, EveryPeerRunsAtTheGameSpeed) {
  Party party({.conditions = {.round_trip = 0.1}});
  party.add_host();
  party.join();
  for (const float speed : {max_game_speed, min_game_speed, 2.0F}) {
    party.server.set_speed(speed);
    party.run(2);
    for (Peer& peer : party.peers) peer.ticks_counted = 0;
    party.run(4);
    for (const Peer& peer : party.peers) {
      EXPECT_EQ(peer.client.pace().speed, speed);
      EXPECT_NEAR(static_cast<double>(peer.ticks_counted), 240 * speed, 2 + 5 * speed);
    }
  }
  EXPECT_TRUE(party.pause_on_one_hash());
  EXPECT_TRUE(reports([&] { party.server.set_speed(0); }, {"game speed"}));
}

TEST(Pace, ARemotePlayerNeedsTheServersLeave) {
  Party party;
  EXPECT_TRUE(fails_with(party.join().client.set_paused(true), {"does not let"}));
  Party open({.server = {.max_spectators = 1, .players_set_pace = true}});
  EXPECT_TRUE(fails_with(open.join({.is_spectator = true}).client.set_speed(2), {"does not let"}));
  Rig replicated;
  EXPECT_TRUE(reports([&] { replicated.server.set_paused(true); }, {"needs lockstep"}));
}

TEST(Pace, TheOthersWaitForASlowPlayerOrGoOnWithoutThem) {
  Party party({.server = {.waits_for_slow_players = true}, .conditions = {.round_trip = 0.1}});
  const Peer& other = party.join();
  Peer& slow = party.join();
  const std::uint64_t start = party.tick();
  slow.is_frozen = true;
  party.run(5);
  EXPECT_THAT(other.client.pace().waiting_for, testing::ElementsAre(slow.client.id()));
  EXPECT_LT(party.tick(), start + 90);

  slow.is_frozen = false;
  party.run(3);
  EXPECT_TRUE(other.client.pace().is_running());
  EXPECT_GT(slow.tick(), party.tick());

  slow.is_frozen = true;
  party.run(3);
  party.server.set_waits_for_slow_players(false);
  party.run(5);
  EXPECT_GT(party.tick(), slow.tick() + 300);
  slow.is_frozen = false;
  party.run(3);
  EXPECT_GT(slow.tick(), party.tick());
  EXPECT_TRUE(party.pause_on_one_hash());
  EXPECT_THAT(party.events_of(ServerEvent::Kind::left), testing::IsEmpty());
}

TEST(Pace, APlayerWhoIsFarBehindSkipsAheadWithASave) {
  Party party({.server = {.timeout = 100}});
  Peer& slow = party.join();
  slow.is_frozen = true;
  party.run(40);
  slow.is_frozen = false;
  slow.ticks_counted = 0;
  ASSERT_TRUE(party.run_until([&] { return slow.tick() > party.tick(); })) << slow.client.reason();
  EXPECT_LT(slow.ticks_counted, 20 * 60U);
  EXPECT_TRUE(party.pause_on_one_hash());
}

TEST(Pace, TheGameRunsWhileItsSpeedChangesInEveryFrame) {
  Party party({.conditions = {.round_trip = 0.1}});
  party.join();
  ASSERT_TRUE(party.pause_on_one_hash());
  const std::uint64_t start = party.tick();
  party.server.set_paused(false);
  for (int frame = 0; frame < 180; ++frame, party.run_frame())
    party.server.set_speed(1 + static_cast<float>(frame) / 90);
  EXPECT_NEAR(static_cast<double>(party.tick() - start), 340, 30);
}

TEST(Pace, APlayerWhoseSaveTakesLongToArriveStillCatchesUp) {
  Party party({.server = {.bulk_bytes_per_second = 8000}, .units = 0});
  Random random(1);
  for (int unit = 0; unit < 12'000; ++unit) party.world.spawn(Keep{random.uniform()});
  party.server.set_speed(max_game_speed);
  const Peer& guest = party.add();
  ASSERT_TRUE(party.run_until([&] { return guest.is_playing(); }));
  ASSERT_GT(party.tick(), guest.tick() + 1800);
  party.server.set_speed(1);
  EXPECT_TRUE(party.run_until([&] { return guest.tick() > party.tick(); }));
  EXPECT_GT(guest.ticks_counted, 30 * 60U);
}

}  // namespace
}  // namespace throng::test::strategy
