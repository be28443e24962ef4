// Clients converge on the server's state, whatever changes and however bad the link is.
#include "net/checks.hpp"

namespace throng::test {
namespace {

/// Makes one random change to the values or the structure of the replicated entities.
void change_something(World& world, Random& random) {
  const std::vector<Entity> all = world.query<With<Replicated>, Without<Owner>, Including<Disabled>>().entities();
  const auto any = [&] { return all[random.below(static_cast<std::uint32_t>(all.size()))]; };
  if (all.size() < 40) {
    world.spawn(Spot{random.in_sphere() * 100.0F},
                Replicated{.predicted_by = random.chance(0.1F) ? PredictedBy::all : PredictedBy::nobody,
                           .priority = static_cast<std::uint8_t>(random.below(3))});
    return;
  }
  const Entity entity = any();
  const auto number = static_cast<std::int32_t>(random.bits());
  switch (random.below(14)) {
    case 0: return world.destroy(entity);
    case 1: return world.add(entity, Drift{random.in_sphere() * 0.2F});
    case 2:
      return world.add(entity, Sheet{number, -number / 9, static_cast<std::int8_t>(number), random.bits(),
                                     number * 1e-3, random.uniform(), number > 0});
    case 3: return world.remove<Sheet, Bag>(entity);
    case 4: {
      Bag bag{.label = std::string(random.below(9), 'x')};
      for (std::uint32_t left = random.below(random.chance(0.1F) ? 900 : 6); left > 0; --left)
        bag.items.push_back(random.below(~0U));
      return world.add(entity, std::move(bag));
    }
    case 5: return world.add(entity, Aim{any()});
    case 6: world.add(entity, Lit{}); return world.set_switch<Lit>(entity, random.chance(0.5F));
    case 7: return world.add(entity, Shared<Team>{{static_cast<std::uint8_t>(random.below(3))}});
    case 8: return world.remove<Shared<Team>, Lit, Aim>(entity);
    case 9:
      if (const Entity parent = any(); !world.is_within(parent, entity)) world.set_parent(entity, parent);
      return;
    case 10: return world.set_parent(entity, {});
    case 11: return random.chance(0.3F) ? world.disable(entity) : world.enable(entity);
    case 12:
      world.get<Replicated>(entity).predicted_by = random.chance(0.3F) ? PredictedBy::all : PredictedBy::nobody;
      return;
    default: world.get<Spot>(entity).value = random.in_sphere() * 100.0F;
  }
}

TEST(Replication, TheHashOfTheReplicatedStateSeesEveryChange) {
  Rig rig;
  Random random(1);
  int visible_changes = 0;
  for (int change = 0; change < 400; ++change) {
    const auto text = replicated_text(rig.world);
    const std::uint64_t hash = rig.protocol.hash_of(rig.world);
    change_something(rig.world, random);
    rig.run(1);
    if (replicated_text(rig.world) == text) continue;
    ++visible_changes;
    ASSERT_NE(rig.protocol.hash_of(rig.world), hash);
  }
  EXPECT_GT(visible_changes, 200);
}

TEST(Replication, AnyChangesConvergeOnBadLinks) {
  for (std::uint64_t seed = 0; seed < random_games; ++seed) {
    Random random(seed);
    Rig rig({.server = {.bytes_per_second = seed % 5 == 0 ? 3000U : 32'000U},
             .conditions = bad_link(random, seed % 2 == 0),
             .link = {seed, seed % 3 == 0 ? 576U : 1200U},
             .threads = seed % 25 == 0 ? 2U : 1U});
    rig.add();
    for (int tick = 0; tick < 200; ++tick) {
      if (tick == 70) rig.add();
      for (TestClient& player : rig.players) randomise_input(player.pad(), random);
      for (int change = 0; change < 2; ++change) change_something(rig.world, random);
      rig.run(1);
    }
    rig.world.remove<Drift>(rig.world.query<With<Drift>, Including<Disabled>>());
    for (TestClient& player : rig.players) player.pad() = {};
    ASSERT_TRUE(converges(rig)) << "seed " << seed;
    for (const TestClient& player : rig.players)
      ASSERT_EQ(rig.protocol.hash_of(player.world), rig.protocol.hash_of(rig.world));
  }
}

TEST(Replication, AnEntityFarLargerThanAPacketArrivesAndFollowsChanges) {
  Rig rig({.conditions = {.round_trip = 0.1, .loss = 0.2F}});
  const Entity entity = rig.world.spawn(Bag{}, Replicated{});
  rig.join();
  Random random(1);
  for (int round = 0; round < 2; ++round) {
    for (int item = 0; item < 5000; ++item) rig.world.get<Bag>(entity).items.push_back(random.below(~0U));
    EXPECT_TRUE(converges(rig));
  }
}

TEST(Replication, ACopyStartsFromThePrefabOfItsKind) {
  Rig rig;
  const Entity plain = rig.world.spawn(Spot{}, Replicated{});
  const Entity special = rig.world.spawn(Spot{{1, 2, 3}}, Replicated{.kind = 7});
  TestClient& player = rig.add();
  player.world.spawn(Prefab{}, Replicated{.kind = 7}, Spot{}, Sheet{}, Note{.text = "only here"});
  ASSERT_TRUE(converges(rig));
  EXPECT_EQ(player.world.get<Note>(rig.copy_of(special, player)).text, "only here");
  EXPECT_FALSE(player.world.has<Note>(rig.copy_of(plain, player)));
}

TEST(Replication, AClientIsNotSentAnotherPlayersInput) {
  Rig rig;
  const TestClient& watcher = rig.join();
  rig.join().pad().walk = {1, 2, 3};
  rig.run(60);
  ASSERT_EQ(rig.world.get<Pad>(hero_of(rig.world, 2)).walk, Vec3(1, 2, 3));
  EXPECT_EQ(watcher.world.get<Pad>(hero_of(watcher.world, 2)).walk, Vec3(0));
}

TEST(Replication, WhatStaysTheSameDoesNotCountAsChangedOnAClient) {
  Rig rig;
  rig.world.spawn(Spot{}, Sheet{.a = 3}, Drift{{1, 0, 0}}, Replicated{});
  TestClient& player = rig.join();
  const ChangeMark mark = player.world.mark();
  rig.run(30);
  EXPECT_EQ((player.world.query<Changed<Sheet>>().since(mark).count()), 0U);
  EXPECT_EQ((player.world.query<Changed<Spot>, With<Sheet>>().since(mark).count()), 1U);
}

}  // namespace
}  // namespace throng::test
