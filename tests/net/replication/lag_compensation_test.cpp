// Hits are judged against what the shooter saw.
#include "net/checks.hpp"

namespace throng::test {
namespace {

TEST(LagCompensation, TheServerJudgesAShotByWhatTheShooterSaw) {
  for (const double max_hindsight : {0.6, 0.05}) {
    Rig rig({.server = {.max_hindsight = max_hindsight}, .conditions = {.round_trip = 0.2}});
    TestClient& player = rig.join();
    const Entity target = rig.world.spawn(Spot{{-30, 0, 0}}, Sheet{}, Drift{{0.5F, 0, 0}}, Replicated{});
    ASSERT_TRUE(rig.run_until([&] {
      const Entity seen = rig.copy_of(target, player);
      return seen && player.world.get<const Spot>(seen).value.x >= -1;
    }));
    ASSERT_GT(rig.world.get<Spot>(target).value.x, 3);
    player.pad().fire.press();
    rig.run(3);
    EXPECT_EQ(hero_in(player.world).hits, 1U);
    rig.run(60);
    EXPECT_EQ(hero_in(rig.world).hits, max_hindsight > 0.5 ? 1U : 0U);
    EXPECT_EQ(hero_in(player.world).hits, hero_in(rig.world).hits);
  }
}

TEST(LagCompensation, WhatTheShooterHadNotSeenYetIsNotHit) {
  Rig rig({.conditions = {.round_trip = 0.2}});
  TestClient& player = rig.join();
  player.pad().fire.press();
  rig.world.spawn(Spot{}, Sheet{}, Replicated{});
  rig.run(60);
  EXPECT_EQ(hero_in(rig.world).hits, 0U);

  // The same shot hits now that the client shows the target.
  player.pad().fire.press();
  rig.run(60);
  EXPECT_EQ(hero_in(rig.world).hits, 1U);
}

/// What a player sees of the targets, by the tick of the next input and then by network id.
using Sightings = std::map<std::uint64_t, std::map<std::uint64_t, Vec3>>;

/// Adds a system that notes what `Hindsight` says of client 1 in each tick of the server.
void record_hindsight(Rig& rig, Sightings& sightings) {
  rig.schedule.add("look back", unchecked([&sightings](Query<const Spot, const Replicated, With<Sheet>> targets,
                                                       Res<const Hindsight> hindsight, Res<const NetRole> role,
                                                       Res<const Time> time) {
                     if (role->client != 0) return;
                     std::map<std::uint64_t, Vec3>& seen = sightings[time->tick];
                     targets.each([&](Entity target, const Spot& now, const Replicated& replicated) {
                       if (const std::optional<Spot> then = hindsight->seen_by(1, target, now))
                         seen[replicated.id] = then->value;
                     });
                   }));
}

/// Turns the targets, spawns some, and changes which are relevant. A few are too large for a packet.
void stir_targets(Rig& rig, Random& random) {
  std::vector<Entity> targets = rig.world.query<With<Sheet>>().entities();
  for (const Entity target : targets) {
    if (random.chance(0.05F)) rig.world.get<Drift>(target).step = random.chance(0.5F) ? Vec3(0) : random.in_sphere();
    if (Bag* bag = rig.world.try_get<Bag>(target); bag != nullptr && random.chance(0.05F))
      std::ranges::generate(bag->items, [&] { return random.below(~0U); });
  }
  if (targets.size() < 20 || random.chance(0.05F)) {
    const auto priority = static_cast<std::uint8_t>(random.below(4));
    const Entity target = rig.world.spawn(Spot{}, Sheet{}, Drift{}, Replicated{.priority = priority});
    Bag bag;
    bag.items.resize(300);
    if (targets.size() == 10) rig.world.add(target, std::move(bag));
  }
  if (!random.chance(0.1F)) return;
  std::erase_if(targets, [&](Entity /*target*/) { return random.chance(0.3F); });
  rig.server.set_relevant(1, targets);
}

TEST(LagCompensation, GivesExactlyWhatTheClientShowedWhateverItMissed) {
  for (std::uint64_t seed = 0; seed < random_games / 2; ++seed) {
    Sightings judged;
    Random random(seed);
    Rig rig({.server = {.bytes_per_second = seed % 3 == 0 ? 3000U : 32'000U, .max_hindsight = 3},
             .conditions = {.round_trip = random.uniform(0.1F, 0.3F), .jitter = seed % 2 == 0 ? 0.03 : 0},
             .link = {seed}});
    record_hindsight(rig, judged);
    TestClient& player = rig.join();
    rig.run(60);

    // Only snapshots are lost, singly and in bursts, so that every command is in time.
    bool is_cut_off = false;
    player.transport.filter = [&](Direction direction, ByteVector& /*bytes*/) {
      return direction == Direction::up || (!is_cut_off && random.chance(0.8F));
    };
    Sightings shown;
    for (int tick = 0; tick < 240; ++tick) {
      is_cut_off = tick % 60 >= 45;
      stir_targets(rig, random);
      rig.run(1);
      std::map<std::uint64_t, Vec3>& seen = shown[player.world.resource<Time>().tick];
      seen.clear();
      player.world.query<const Spot, const Replicated, With<Sheet>>().each(
          [&](const Spot& spot, const Replicated& replicated) { seen[replicated.id] = spot.value; });
    }
    is_cut_off = false;
    rig.run(60);
    std::size_t compared = 0;
    for (const auto& [tick, seen] : shown) {
      ASSERT_TRUE(judged.at(tick) == seen) << "seed " << seed << ", tick " << tick;
      compared += seen.size();
    }
    EXPECT_GT(compared, 1000U);
  }
}

TEST(LagCompensation, MissingSnapshotsBuysNoMoreThanTheLimit) {
  Sightings judged;
  Rig rig({.server = {.max_hindsight = 0.25}});
  record_hindsight(rig, judged);
  const Entity target = rig.world.spawn(Spot{}, Sheet{}, Drift{{1, 0, 0}}, Replicated{});
  TestClient& player = rig.join();
  player.transport.filter = dropping(Direction::down);
  for (int tick = 0; tick < 120; ++tick) {
    const float present = rig.world.get<Spot>(target).value.x;
    rig.run(1);
    ASSERT_GE(judged.rbegin()->second.at(rig.world.get<Replicated>(target).id).x, present - 15 - 3) << tick;
  }
}

TEST(LagCompensation, APredictedTargetCountsOnlyOnceTheClientHasIt) {
  Sightings judged;
  Rig rig({.conditions = {.round_trip = 0.2}});
  record_hindsight(rig, judged);
  const TestClient& player = rig.join();
  rig.server.set_relevant(1, {});
  const Entity target = rig.world.spawn(Spot{}, Sheet{}, Replicated{.predicted_by = PredictedBy::all});
  rig.run(30);
  rig.server.set_all_relevant(1);
  ASSERT_TRUE(rig.run_until([&] { return static_cast<bool>(rig.copy_of(target, player)); }));
  const std::uint64_t first_shown = player.world.resource<Time>().tick;
  rig.run(60);
  for (const auto& [tick, seen] : judged) ASSERT_EQ(seen.size(), tick >= first_shown ? 1U : 0U) << tick;
}

TEST(LagCompensation, ALocalPlayerSeesThePresent) {
  Sightings judged;
  Rig rig;
  record_hindsight(rig, judged);
  const Result<Client> host = rig.server.add_local_player();
  ASSERT_EQ(host->id(), 1);
  rig.join();
  const Entity target = rig.world.spawn(Spot{}, Sheet{}, Drift{{0.01F, 0, 0}}, Replicated{});
  rig.run(30);
  EXPECT_EQ(judged.rbegin()->second.at(rig.world.get<Replicated>(target).id), rig.world.get<Spot>(target).value);
}

}  // namespace
}  // namespace throng::test
