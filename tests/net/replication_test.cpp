#include "net/checks.hpp"
#include "support/misuse.hpp"

namespace throng::test {
namespace {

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

TEST(Replication, AnyChangesConvergeOnBadLinks) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Rig rig({.server = {.bytes_per_second = seed % 5 == 0 ? 3000U : 32'000U},
             .conditions = bad_link(random, seed % 2 == 0),
             .link = {seed, seed % 3 == 0 ? 576U : 1200U},
             .threads = seed % 25 == 0 ? 2U : 1U});
    rig.add();
    for (int tick = 0; tick < 200; ++tick) {
      if (tick == 70) rig.add();
      for (Guest& guest : rig.guests) fiddle_with(guest.pad(), random);
      for (int change = 0; change < 2; ++change) change_something(rig.world, random);
      rig.run(1);
    }
    rig.world.remove<Drift>(rig.world.query<With<Drift>, Including<Disabled>>());
    for (Guest& guest : rig.guests) guest.pad() = {};
    ASSERT_TRUE(converges(rig)) << "seed " << seed;
    for (const Guest& guest : rig.guests) ASSERT_EQ(rig.protocol.hash_of(guest.world), rig.protocol.hash_of(rig.world));
  }
}

TEST(Replication, TheDigestSeesEveryChange) {
  Rig rig;
  Random random(1);
  for (int change = 0; change < 400; ++change) {
    const auto text = replicated_text(rig.world);
    const std::uint64_t hash = rig.protocol.hash_of(rig.world);
    change_something(rig.world, random);
    rig.run(1);
    if (replicated_text(rig.world) == text) continue;
    ASSERT_NE(rig.protocol.hash_of(rig.world), hash);
  }
}

TEST(Replication, AFieldWhosePacketWasLostArrivesWithTheNextChange) {
  for (const bool goes_back : {false, true}) {
    Rig rig({.conditions = {.round_trip = 0.1}});
    const Entity entity = rig.world.spawn(Sheet{.a = 1, .b = 1}, Replicated{});
    Guest& guest = rig.join();
    guest.tap.meddler = losing(Way::down);
    rig.world.get<Sheet>(entity).a = 2;
    rig.run(12);
    guest.tap.meddler = passing;
    rig.world.get<Sheet>(entity) = {.a = goes_back ? 1 : 2, .b = 2};
    rig.run(30);
    EXPECT_EQ(guest.world.get<Sheet>(rig.copy_of(entity, guest)), rig.world.get<Sheet>(entity));
  }
}

TEST(Replication, AFieldThatGoesBackBeforeItsChangeIsAcknowledgedGoesBackOnTheClient) {
  Rig rig;
  const Entity entity = rig.world.spawn(Sheet{.a = 1}, Replicated{});
  Guest& guest = rig.join();
  guest.tap.meddler = losing(Way::up);
  rig.world.get<Sheet>(entity).a = 2;
  rig.run(30);
  ASSERT_EQ(guest.world.get<Sheet>(rig.copy_of(entity, guest)).a, 2);
  rig.world.get<Sheet>(entity).a = 1;
  rig.run(30);
  EXPECT_EQ(guest.world.get<Sheet>(rig.copy_of(entity, guest)).a, 1);
}

TEST(Replication, AnEntityMovesAfter70000IdleTicksInWhichItCostNothing) {
  Rig rig;
  const Entity entity = rig.world.spawn(Spot{}, Replicated{});
  Guest& guest = rig.join();
  const TrafficStats before = rig.server.traffic(1);
  rig.run(70'000);
  const TrafficStats after = rig.server.traffic(1);
  EXPECT_LT((after.bytes_sent - before.bytes_sent) / (after.packets_sent - before.packets_sent), 80U);
  rig.world.get<Spot>(entity).value.x = 3;
  rig.run(20);
  EXPECT_EQ(guest.world.get<Spot>(rig.copy_of(entity, guest)).value.x, 3);
}

TEST(Replication, BothSidesRoundToTheStep) {
  Rig rig;
  const Entity entity = rig.world.spawn(Spot{{0.51F, -1e30F, NAN}}, Sheet{.rough = 0.51F}, Replicated{});
  const Guest& guest = rig.join();
  for (const auto& [world, own] :
       {std::pair{&std::as_const(rig.world), entity}, {&guest.world, rig.copy_of(entity, guest)}}) {
    EXPECT_EQ(world->get<Spot>(own).value, Vec3(33.0F / 64, -0x1p24F, 0));
    EXPECT_EQ(world->get<Sheet>(own).rough, 0.51F);
  }
}

TEST(Replication, InterpolatedEntitiesMoveEvenlyThroughLossesAndLeapOverLongWays) {
  Rig rig({.conditions = {.round_trip = 0.1}});
  const Entity entity = rig.world.spawn(Spot{}, Drift{{0.25F, 0, 0}}, Replicated{});
  Guest& guest = rig.join();
  rig.run(120);
  const auto shown = [&] { return guest.world.get<const Spot>(rig.copy_of(entity, guest)).value; };
  int packets = 0;
  guest.tap.meddler = [&](Way way, ByteVector& /*bytes*/) { return way == Way::up || ++packets % 4 != 0; };
  for (int tick = 0; tick < 100; ++tick) {
    const float before = shown().x;
    rig.run(1);
    ASSERT_NEAR(shown().x - before, 0.25F, 1e-3F) << tick;
  }
  EXPECT_NEAR(rig.world.get<Spot>(entity).value.x - shown().x, 0.25F * 60 * (0.05F + 0.1F), 1);
  rig.world.get<Spot>(entity).value.y = 100;
  for (int tick = 0; tick < 30; ++tick, rig.run(1)) ASSERT_THAT(shown().y, testing::AnyOf(0, 100));
  EXPECT_EQ(shown().y, 100);
}

TEST(Replication, RotationsAreInterpolatedTheShortWay) {
  Rig rig;
  const Entity entity = rig.world.spawn(Turn{}, Replicated{});
  const Guest& guest = rig.join();
  for (int tick = 1; tick < 60; ++tick) {
    rig.world.get<Turn>(entity).value =
        axis_angle({0, 1, 0}, 0.01F * static_cast<float>(tick)) * (tick % 2 == 0 ? 1.0F : -1.0F);
    const Quat before = guest.world.get<Turn>(rig.copy_of(entity, guest)).value;
    rig.run(1);
    const Quat now = guest.world.get<Turn>(rig.copy_of(entity, guest)).value;
    ASSERT_NEAR(std::abs(glm::dot(before, now)), 1, 2e-5F);
  }
}

TEST(Replication, AClientHasOnlyWhatIsRelevantItsOwnAndWhatAlwaysIs) {
  Rig rig({.conditions = {.round_trip = 0.1, .loss = 0.2F}});
  const auto spawned = rig.world.spawn_many(100, Spot{}, Replicated{});
  const std::vector<Entity> all(spawned.begin(), spawned.end());
  const Entity beacon = rig.world.spawn(Aim{all[7]}, Replicated{.always_relevant = true});
  const Guest& guest = rig.join();
  const Guest& other = rig.join();
  Random random(3);
  for (int round = 0; round < 6; ++round) {
    std::vector<Entity> relevant;
    for (const Entity entity : all) {
      if (random.chance(0.3F)) relevant.push_back(entity);
      rig.world.get<Spot>(entity).value.x += 1;
    }
    rig.server.set_relevant(guest.client.id(), relevant);
    rig.run(60);
    EXPECT_EQ(guest.world.query<With<Replicated>>().count(), relevant.size() + 2);
    EXPECT_EQ(other.world.query<With<Replicated>>().count(), all.size() + 3);
    for (const Entity entity : relevant)
      EXPECT_EQ(guest.world.get<Spot>(rig.copy_of(entity, guest)).value.x, round + 1);
    EXPECT_EQ(guest.world.get<Aim>(rig.copy_of(beacon, guest)).target, rig.copy_of(all[7], guest));
  }
  rig.server.set_all_relevant(guest.client.id());
  EXPECT_TRUE(converges(rig));
}

TEST(Replication, KeepsToItsBudgetAndSharesItByPriority) {
  constexpr std::uint32_t budget = 10'000;
  Rig rig({.server = {.bytes_per_second = budget}, .link = {.mtu = 600}});
  const Entity low = rig.world.spawn_many(1000, Sheet{}, Replicated{.priority = 1}).front();
  const Entity high = rig.world.spawn_many(1000, Sheet{}, Replicated{.priority = 5}).front();
  Guest& guest = rig.join();
  ASSERT_TRUE(converges(rig));
  std::size_t bytes = 0;
  guest.tap.meddler = [&](Way way, ByteVector& datagram) {
    bytes += way == Way::down ? datagram.size() + guest.tap.overhead() : 0;
    return true;
  };
  std::array<std::set<std::int32_t>, 2> seen;
  Random random(1);
  for (int tick = 0; tick < 600; ++tick) {
    rig.world.query<Sheet>().each(
        [&](Sheet& sheet) { sheet = {.a = tick, .b = static_cast<int>(random.below(1000))}; });
    rig.run(1);
    seen[0].insert(guest.world.get<const Sheet>(rig.copy_of(low, guest)).a);
    seen[1].insert(guest.world.get<const Sheet>(rig.copy_of(high, guest)).a);
  }
  EXPECT_NEAR(static_cast<double>(bytes) / 10, budget, 0.03 * budget);
  EXPECT_GE(seen[0].size(), 5U);
  EXPECT_NEAR(static_cast<double>(seen[1].size()) / static_cast<double>(seen[0].size()), 5, 1.5);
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
  Guest& guest = rig.add();
  guest.world.spawn(Prefab{}, Replicated{.kind = 7}, Spot{}, Sheet{}, Note{.text = "only here"});
  ASSERT_TRUE(converges(rig));
  EXPECT_EQ(guest.world.get<Note>(rig.copy_of(special, guest)).text, "only here");
  EXPECT_FALSE(guest.world.has<Note>(rig.copy_of(plain, guest)));
}

TEST(Replication, WhatStaysTheSameDoesNotCountAsChangedOnAClient) {
  Rig rig;
  rig.world.spawn(Spot{}, Sheet{.a = 3}, Drift{{1, 0, 0}}, Replicated{});
  Guest& guest = rig.join();
  const ChangeMark mark = guest.world.mark();
  rig.run(30);
  EXPECT_EQ((guest.world.query<Changed<Sheet>>().since(mark).count()), 0U);
  EXPECT_EQ((guest.world.query<Changed<Spot>, With<Sheet>>().since(mark).count()), 1U);
}

TEST(Replication, AProtocolThatCannotWorkIsMisuse) {
  Scheduler scheduler({.threads = 1});
  const World world(scheduler);
  const auto using_it = [&](const Protocol& protocol) {
    return [&world, protocol] { std::ignore = protocol.hash_of(world); };
  };
  EXPECT_TRUE(reports(using_it(Protocol().replicate<Spot>({{.path = "valeu"}})), {"net.Spot", "valeu"}));
  EXPECT_TRUE(reports(using_it(Protocol().replicate<Spot>({{.step = -1}})), {"net.Spot", "step"}));
  EXPECT_TRUE(reports(using_it(Protocol().replicate<Spot>().replicate<Spot>()), {"net.Spot", "twice"}));
  EXPECT_TRUE(reports(using_it(Protocol().replicate<Sheet>({{.path = "precise", .step = 1}})), {"no 32-bit float"}));
  EXPECT_TRUE(reports(using_it(Protocol().replicate<Children>()), {"replicate Parent"}));
  EXPECT_TRUE(reports(using_it(Protocol().input<Bag>()), {"net.Bag", "no list"}));
  EXPECT_TRUE(reports(using_it(Protocol({.ticks_per_second = 0})), {"ticks a second"}));
}

TEST(Replication, AFloatBesideAListIsInterpolatedToo) {
  Rig rig;
  const Entity entity = rig.world.spawn(Bag{{1, 2, 3}, "name"}, Spot{}, Replicated{});
  const Guest& guest = rig.join();
  for (int tick = 0; tick < 60; ++tick, rig.run(1)) {
    rig.world.get<Spot>(entity).value.x = rig.world.get<Bag>(entity).weight += 1;
    const Entity copy = rig.copy_of(entity, guest);
    ASSERT_EQ(guest.world.get<Bag>(copy).weight, guest.world.get<Spot>(copy).value.x);
    ASSERT_EQ(guest.world.get<Bag>(copy).label, "name");
  }
}

}  // namespace
}  // namespace throng::test
