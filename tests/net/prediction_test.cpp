#include "net/checks.hpp"
#include "support/misuse.hpp"

namespace throng::test {
namespace {

const Hero& hero_in(const World& world, ClientId client = 1) { return world.get<Hero>(hero_of(world, client)); }
Vec3 spot_in(const World& world, ClientId client = 1) { return world.get<Spot>(hero_of(world, client)).value; }

TEST(Prediction, WithNoLossAndNobodyElseNothingIsEverCorrected) {
  for (const double round_trip : {0.0, 0.03, 0.1, 0.2, 0.3, 0.6}) {
    Rig rig({.conditions = {.round_trip = round_trip}});
    Guest& guest = rig.add();
    Random random(1);
    for (int tick = 0; tick < 900; ++tick, rig.run(1)) fiddle_with(guest.pad(), random);
    guest.pad() = {};
    ASSERT_TRUE(converges(rig));
    EXPECT_GT(hero_in(rig.world).jumps, 20U);
    EXPECT_EQ(guest.client.stats().rollbacks, 0U) << round_trip;
  }
}

TEST(Prediction, AnInputActsInTheNextTickWhateverTheRoundTrip) {
  Rig rig({.conditions = {.round_trip = 0.3}});
  Guest& guest = rig.join();
  guest.pad().walk = {10, 0, 0};
  rig.run(1);
  EXPECT_EQ(spot_in(guest.world).x, 1);
  EXPECT_EQ(spot_in(rig.world).x, 0);
}

TEST(Prediction, AnEntityHasOneRandomKeyInEveryWorld) {
  Rig rig({.conditions = {.round_trip = 0.1}});
  Guest& guest = rig.add();
  guest.world.spawn_many(5, Linked{});
  rig.run(60);
  const auto key_in = [](const World& world) {
    const Entity hero = hero_of(world, 1);
    return world.get<Replicated>(hero).random_key(hero);
  };
  ASSERT_NE(hero_of(guest.world, 1), hero_of(rig.world, 1));
  EXPECT_EQ(key_in(guest.world), key_in(rig.world));
}

TEST(Prediction, TheClockStaysAheadByLittleMoreThanTheWayUpEvenIfItRunsWrongOrTheLinkChanges) {
  for (const double rate : {0.98, 1.0, 1.02}) {
    Rig rig({.conditions = {.round_trip = 0.05}});
    Guest& guest = rig.join();
    for (const double round_trip : {0.3, 0.02, 0.15}) {
      rig.link.set_conditions({.round_trip = round_trip});
      for (int tick = 0; tick < 300; ++tick) {
        rig.step_server();
        guest.client.update(tick_time * rate);
      }
      const double lead = static_cast<double>(guest.world.resource<Time>().tick) - static_cast<double>(rig.tick());
      EXPECT_GE(lead, 30 * round_trip);
      EXPECT_LE(lead, 30 * round_trip + 6);
      EXPECT_NEAR(guest.client.stats().traffic.round_trip, round_trip, 2.5 * tick_time);
    }
  }
}

TEST(Prediction, OnlyItsOwnerControlsAnEntity) {
  Rig rig;
  Guest& first = rig.join();
  Guest& second = rig.join();
  const Entity nobodys = rig.world.spawn(Spot{}, Hero{}, Pad{}, Owner{}, Replicated{});
  first.pad().walk = {1, 0, 0};
  second.pad().walk = {0, 1, 0};
  rig.run(30);
  EXPECT_TRUE(spot_in(rig.world, 1).x > 0 && spot_in(rig.world, 1).y == 0);
  EXPECT_TRUE(spot_in(rig.world, 2).y > 0 && spot_in(rig.world, 2).x == 0);
  EXPECT_EQ(rig.world.get<Spot>(nobodys).value, Vec3(0));

  rig.world.get<Owner>(nobodys).client = 2;
  rig.world.get<Replicated>(nobodys).predicted_by = PredictedBy::owner;
  rig.run(30);
  EXPECT_GT(rig.world.get<Spot>(nobodys).value.y, 0);
  EXPECT_TRUE(first.world.has<Interpolated>(rig.copy_of(nobodys, first)));
  EXPECT_FALSE(second.world.has<Interpolated>(rig.copy_of(nobodys, second)));
}

TEST(Prediction, AnInputThatIsNotFiniteArrivesAsZero) {
  Rig rig;
  const Entity probe = rig.world.spawn(Pad{}, Owner{1});
  rig.join().pad().walk = {NAN, INFINITY, 2};
  rig.run(10);
  EXPECT_EQ(rig.world.get<Pad>(probe).walk, Vec3(0, 0, 2));
}

TEST(Prediction, AMispredictionIsReplayedAndFadesIn) {
  for (const double smoothing_time : {0.0, 0.1}) {
    Rig rig({.conditions = {.round_trip = 0.2}});
    Guest& guest = rig.join({.smoothing_time = smoothing_time});
    rig.run(120);
    guest.pad().walk = {10, 0, 0};
    rig.run(20);
    rig.world.get<Spot>(hero_of(rig.world, 1)).value.z = 6;
    float longest_step = 0;
    for (int tick = 0; tick < 120; ++tick) {
      const Vec3 before = spot_in(guest.world);
      rig.run(1);
      const Vec3 step = spot_in(guest.world) - before;
      ASSERT_EQ(step.x, 1);
      ASSERT_GE(step.z, 0);
      longest_step = std::max(longest_step, step.z);
    }
    EXPECT_EQ(spot_in(guest.world).z, 6);
    EXPECT_NEAR(longest_step, smoothing_time > 0 ? 6 * (1 - std::exp(-tick_time / smoothing_time)) : 6, 0.01);
    EXPECT_EQ(guest.client.stats().rollbacks, 1U);
    EXPECT_EQ(guest.client.stats().corrections, 1U);
    EXPECT_NEAR(static_cast<double>(guest.client.stats().replayed_ticks), 15, 4);
  }
}

TEST(Prediction, ABulletThatLivesTwoTicksAcrossARollbackIsOneBulletAndOneHit) {
  for (int wait = 0; wait < 24; ++wait) {
    Rig rig({.conditions = {.round_trip = 0.2}});
    rig.world.spawn(Spot{}, Sheet{}, Replicated{});
    Guest& guest = rig.join();
    rig.world.get<Hero>(hero_of(rig.world, 1)).jumps = 100;
    std::array<std::set<std::uint64_t>, 2> ids;
    for (int tick = 0; tick < 80; ++tick) {
      if (tick == wait) guest.pad().fire.press();
      rig.run(1);
      for (const World* world : {&rig.world, &guest.world}) {
        const auto shots = world->query<const Replicated, With<Shot>>();
        shots.each([&](const Replicated& shot) { ids[world == &rig.world ? 0 : 1].insert(shot.id); });
        ASSERT_LE(shots.count(), 1U);
        ASSERT_LE(hero_in(*world).hits, 1U);
      }
      ASSERT_EQ(hero_in(guest.world).hits, tick >= wait + 2 ? 1U : 0U);
    }
    EXPECT_EQ(guest.client.stats().rollbacks, 1U);
    EXPECT_EQ(ids[0].size(), 1U);
    EXPECT_EQ(ids[1], ids[0]);
    EXPECT_EQ(hero_in(rig.world).hits, 1U);
  }
}

TEST(Prediction, ASpawnThatTheServerNeverMakesGoesAway) {
  Rig rig({.conditions = {.round_trip = 0.2}});
  Guest& guest = rig.join();
  rig.world.remove<Pad>(hero_of(rig.world, 1));
  guest.pad().fire.press();
  rig.run(1);
  ASSERT_EQ(guest.world.query<With<Shot>>().count(), 1U);
  EXPECT_TRUE(converges(rig));
}

TEST(Prediction, OnePressIsOneJumpAtAnyFrameRateEvenIfItsPacketsAreLost) {
  for (const NetMode mode : {NetMode::replicated, NetMode::inputs_only}) {
    for (const int frames_per_second : {20, 60, 240}) {
      for (const int packets_lost : {0, 1, 30}) {
        Rig rig({.protocol = {.mode = mode}, .conditions = {.round_trip = 0.1}});
        Guest& guest = rig.join();
        int to_lose = 0;
        guest.tap.meddler = [&](Way way, ByteVector& /*bytes*/) { return way == Way::down || --to_lose < 0; };
        for (int slice = 0; slice < 5 * 240; ++slice) {
          rig.step_server(1.0 / 240);
          if (slice % (240 / frames_per_second) != 0) continue;
          if (slice == 2 * 240) {
            guest.pad().jump.press();
            to_lose = packets_lost;
          }
          guest.client.update(1.0 / frames_per_second);
          ASSERT_LE(hero_in(guest.world).jumps, 1U);
        }
        EXPECT_EQ(hero_in(rig.world).jumps, 1U) << frames_per_second << " " << packets_lost;
        EXPECT_EQ(hero_in(guest.world).jumps, 1U);
      }
    }
  }
}

TEST(Prediction, TheServerJudgesAShotByWhatTheShooterSaw) {
  for (const double max_hindsight : {0.6, 0.05}) {
    Rig rig({.server = {.max_hindsight = max_hindsight}, .conditions = {.round_trip = 0.2}});
    Guest& guest = rig.join();
    const Entity target = rig.world.spawn(Spot{{-30, 0, 0}}, Sheet{}, Drift{{0.5F, 0, 0}}, Replicated{});
    ASSERT_TRUE(rig.run_until([&] {
      const Entity seen = rig.copy_of(target, guest);
      return seen && guest.world.get<const Spot>(seen).value.x >= -1;
    }));
    ASSERT_GT(rig.world.get<Spot>(target).value.x, 3);
    guest.pad().fire.press();
    rig.run(3);
    EXPECT_EQ(hero_in(guest.world).hits, 1U);
    rig.run(60);
    EXPECT_EQ(hero_in(rig.world).hits, max_hindsight > 0.5 ? 1U : 0U);
    EXPECT_EQ(hero_in(guest.world).hits, hero_in(rig.world).hits);
  }
}

TEST(Prediction, WhatTheShooterHadNotSeenYetIsNotHit) {
  Rig rig({.conditions = {.round_trip = 0.2}});
  rig.join().pad().fire.press();
  rig.world.spawn(Spot{}, Sheet{}, Replicated{});
  rig.run(60);
  EXPECT_EQ(hero_in(rig.world).hits, 0U);
}

TEST(Prediction, AClientRecoversFromAStallAndFromAnOutage) {
  Rig rig({.conditions = {.round_trip = 0.1}});
  Guest& guest = rig.join();
  for (const int way : {0, 1, 2}) {
    guest.pad().walk = {1, 0, 0};
    guest.is_frozen = way == 2;
    if (way < 2) guest.tap.meddler = losing(static_cast<Way>(way));
    rig.run(7 * 60);
    guest.is_frozen = false;
    guest.tap.meddler = passing;
    guest.pad() = {};
    EXPECT_TRUE(converges(rig)) << way;
    rig.run(180);
    const std::uint64_t rollbacks = guest.client.stats().rollbacks;
    Random random(1);
    for (int tick = 0; tick < 120; ++tick, rig.run(1)) fiddle_with(guest.pad(), random);
    EXPECT_EQ(guest.client.stats().rollbacks, rollbacks) << way;
  }
}

TEST(Prediction, RunningAServersWorldIsMisuse) {
  Rig rig;
  rig.schedule.run(rig.world, 0.1F);
  EXPECT_TRUE(reports([&] { rig.run(1); }, {"Leave running it to the server"}));
}

TEST(Prediction, APressCountsOnceEvenIfTheOwnerGoesAndSoDoesOneOfTheServers) {
  Rig rig({.conditions = {.round_trip = 0.1}});
  rig.join().pad().jump.press();
  const Entity hero = hero_of(rig.world, 1);
  ASSERT_TRUE(rig.run_until([&] { return rig.world.get<Hero>(hero).jumps == 1; }));
  rig.world.get<Owner>(hero).client = 0;
  rig.run(30);
  EXPECT_EQ(rig.world.get<Hero>(hero).jumps, 1U);
  rig.world.get<Pad>(hero).jump.press();
  rig.run(30);
  EXPECT_EQ(rig.world.get<Hero>(hero).jumps, 2U);
}

TEST(Prediction, AnEntityThatIsNoLongerPredictedStaysAndIsInterpolated) {
  Rig rig({.conditions = {.round_trip = 0.1}});
  const Guest& guest = rig.join();
  const Entity cart = rig.world.spawn(Spot{}, Owner{1}, Replicated{.predicted_by = PredictedBy::owner});
  rig.run(60);
  const Entity copy = rig.copy_of(cart, guest);
  rig.world.get<Owner>(cart).client = 0;
  EXPECT_FALSE(rig.run_until([&] { return !guest.world.alive(copy); }, 60));
  EXPECT_TRUE(guest.world.has<Interpolated>(copy));
  EXPECT_TRUE(converges(rig));
}

/// Gives the hero a hit, and returns whether the client learns of that while the bags change in every tick.
bool is_corrected_amid_changes(Rig& rig, const Guest& guest, Random& random, int ticks) {
  const std::uint32_t hits = ++rig.world.get<Hero>(hero_of(rig.world, 1)).hits;
  for (; ticks > 0; --ticks, rig.run(1)) {
    rig.world.query<Bag>().each([&](Bag& bag) {
      for (std::uint32_t& item : bag.items) item = random.below(1U << 30U);
    });
  }
  return hero_in(guest.world).hits == hits;
}

void spawn_predicted_bags(World& world, std::size_t count, std::size_t items) {
  Bag bag;
  bag.items.resize(items);
  world.spawn_many(count, bag, Replicated{.predicted_by = PredictedBy::all});
}

TEST(Prediction, GoesOnWithSeveralEntitiesThatAreTooLargeForAPacket) {
  Rig rig({.conditions = {.round_trip = 0.15}});
  const Guest& guest = rig.join();
  Random random(1);
  for (const int ticks : {40, 43, 60, 60}) {
    spawn_predicted_bags(rig.world, 1, 400);
    EXPECT_TRUE(is_corrected_amid_changes(rig, guest, random, ticks));
  }
}

TEST(Prediction, GoesOnWhenNoSnapshotEverArrivesWhole) {
  Rig rig({.conditions = {.round_trip = 0.1, .loss = 0.2F}});
  const Guest& guest = rig.join();
  spawn_predicted_bags(rig.world, 40, 200);
  Random random(1);
  for (int round = 0; round < 3; ++round) EXPECT_TRUE(is_corrected_amid_changes(rig, guest, random, 240));
}

TEST(Prediction, ControlComesBackSoonAfterTheServerHasPaused) {
  for (int seconds = 1; seconds <= 6; ++seconds) {
    Rig rig({.protocol = {.mode = static_cast<NetMode>(seconds % 2)}, .conditions = {.round_trip = 0.05}});
    Guest& guest = rig.join();
    for (int tick = 0; tick < 60 * seconds; ++tick) {
      rig.link.advance(tick_time);
      guest.client.update(tick_time);
    }
    rig.server.update(seconds);
    rig.run(6);
    guest.pad().jump.press();
    EXPECT_TRUE(rig.run_until([&] { return hero_in(rig.world).jumps == 1; }, 30)) << seconds;
  }
}

}  // namespace
}  // namespace throng::test
