// Optionals, variants, sets, maps and NaN on the network.
#include <throng/ecs.hpp>
#include <throng/net.hpp>

#include "net/encoding/value_codec.hpp"
#include "support/files.hpp"
#include "support/misuse.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <variant>

namespace throng::test::containers {

using detail::net::ValueCodec;
using detail::net::WordVector;
using testing::Pair;

struct Cargo {
  std::optional<std::int64_t> seal;
  std::variant<std::monostate, Vec3, std::string> label;
  std::set<float, std::greater<>> marks;
  std::map<std::set<std::uint8_t>, std::vector<std::optional<float>>> crates;
  std::int32_t weight = 0;
  bool operator==(const Cargo&) const = default;
};
THRONG_DESCRIBE(Cargo, "freight.Cargo", seal, label, marks, crates, weight);

struct Threats {
  std::map<Entity, int> by_enemy;
};
THRONG_DESCRIBE(Threats, "freight.Threats", by_enemy);

struct Order {
  std::variant<std::monostate, Vec2, std::int32_t> goal;
  Press go;
};
THRONG_DESCRIBE(Order, "freight.Order", goal, go);

Cargo random_cargo(Random& random) {
  Cargo cargo;
  cargo.weight = static_cast<int>(random.below(2));
  if (random.chance(0.5F)) cargo.seal = -std::int64_t{random.below(2)};
  if (random.chance(0.3F)) cargo.label = Vec3(static_cast<float>(random.below(2)));
  if (random.chance(0.3F)) cargo.label = std::string(random.below(6), 'x');
  while (random.chance(0.4F)) cargo.marks.insert(static_cast<float>(random.below(4)));
  while (random.chance(0.4F)) {
    auto& list = cargo.crates[{static_cast<std::uint8_t>(random.below(2)), static_cast<std::uint8_t>(random.below(2))}];
    list.push_back(random.chance(0.5F) ? std::optional(0.5F) : std::nullopt);
  }
  return cargo;
}

WordVector words_of(const ValueCodec& codec, const auto& value) {
  WordVector words;
  codec.encode(&value, nullptr, words);
  return words;
}

TEST(ContainerEncoding, AnyValueBecomesAnyOtherAndCountsAsChangedOnlyIfItDiffers) {
  const ValueCodec codec(detail::type_of<Cargo>(), {});
  Random random(1);
  Cargo received;
  for (int round = 0; round < 3000; ++round) {
    const Cargo sent = random.chance(0.2F) ? received : random_cargo(random);
    const ValueCodec::Update expected = sent == received ? ValueCodec::Update::same : ValueCodec::Update::changed;
    ASSERT_EQ(codec.update(words_of(codec, sent), nullptr, &received), expected);
    ASSERT_TRUE(received == sent);
  }
}

TEST(ContainerEncoding, CorruptWordsLeaveAValidValue) {
  const ValueCodec codec(detail::type_of<Cargo>(), {});
  Random random(2);
  Cargo received;
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    WordVector words = words_of(codec, random_cargo(random));
    constexpr std::array<std::uint32_t, 6> damage{0, 1, 3, 0x7F80'0000, 0x7FC0'0000, 0xFFFF'FFFF};
    words[random.below(static_cast<std::uint32_t>(words.size()))] = damage[random.below(6)];
    if (random.chance(0.1F)) words.pop_back();
    refused += codec.decode(words, nullptr, &received) ? 0 : 1;
    codec.sanitise(&received);
    Cargo copy;
    ASSERT_TRUE(codec.decode(words_of(codec, received), nullptr, &copy));
    ASSERT_TRUE(copy == received);
    ASSERT_TRUE(std::ranges::all_of(received.marks, [](float mark) { return std::isfinite(mark); }));
    ASSERT_EQ(std::ranges::adjacent_find(received.marks, std::less_equal()), received.marks.end());
  }
  EXPECT_GT(refused, 500);
}

TEST(ContainerEncoding, FewWordsCannotAskForMuchMemory) {
  using Sparse = std::vector<std::optional<std::array<float, 1000>>>;
  WordVector words(10'000, 0);
  words[0] = 9'999;
  Sparse list;
  EXPECT_FALSE(ValueCodec(detail::type_of<Sparse>(), {}).decode(words, nullptr, &list));
  EXPECT_EQ(list.capacity(), 0);

  std::map<int, Sparse::value_type> map;
  words[0] = 4'000;
  EXPECT_FALSE(ValueCodec(detail::type_of<decltype(map)>(), {}).decode(words, nullptr, &map));
  EXPECT_TRUE(map.empty());
}

TEST(ContainerEncoding, AnInputWithAnUnknownAlternativeGetsTheFirst) {
  Order order{.goal = 5, .go = {}};
  EXPECT_FALSE(ValueCodec(detail::type_of<Order>(), {}).decode(WordVector{3, 1, 1, 2}, nullptr, &order));
  EXPECT_EQ(order.goal.index(), 0);
  EXPECT_EQ(order.go.count, 2);
}

TEST(ContainerEncoding, AStepRoundsValuesButNeverKeys) {
  using Curve = std::map<float, std::variant<int, float>>;
  const std::array options{FieldOptions{.step = 1}};
  Curve curve{{0.1F, 1.2F}, {0.2F, 3}};
  const ValueCodec codec(detail::type_of<Curve>(), options);
  EXPECT_TRUE(codec.decode(words_of(codec, curve), nullptr, &curve));
  EXPECT_EQ(curve, (Curve{{0.1F, 1.0F}, {0.2F, 3}}));
  EXPECT_TRUE(reports([&] { ValueCodec(detail::type_of<std::set<float>>(), options); }, {"no 32-bit float"}));
}

TEST(ContainerEncoding, WhatCannotBeAnInputIsMisuse) {
  Scheduler scheduler({.threads = 1});
  const World world(scheduler);
  EXPECT_TRUE(
      reports([&] { std::ignore = Protocol().input<std::optional<Press>>().hash_of(world); }, {"Press inside"}));
  EXPECT_TRUE(reports([&] { std::ignore = Protocol().input<Threats>().hash_of(world); }, {"no list, set or map"}));
}

class ContainerGame : public testing::Test {
 protected:
  ContainerGame() {
    client.join(copy, schedule, protocol);
    run(60);
  }

  void run(int ticks) {
    for (; ticks > 0; --ticks) {
      link.advance(1.0 / 60);
      server.update(1.0 / 60);
      for (const Received<Cargo>& each : server.messages<Cargo>()) messages.push_back(each.message);
      client.update(1.0 / 60);
    }
  }

  [[nodiscard]] Entity copy_of(Entity entity) const { return client.find(world.get<Replicated>(entity).id); }

  Scheduler scheduler{{.threads = 1}};
  World world{scheduler};
  World copy{scheduler};
  Schedule schedule;
  Protocol protocol = Protocol()
                          .replicate<Cargo>()
                          .replicate<Threats>()
                          .replicate<std::optional<double>>()
                          .input<Order>()
                          .message<Cargo>();
  SimulatedLink link;
  Server server{world, schedule, protocol, link.server_end()};
  Client client{link.client_end({.round_trip = 0.05})};
  std::vector<Cargo> messages;
};

TEST_F(ContainerGame, TheyAreSentAsComponentsMessagesAndInputs) {
  Random random(3);
  const Entity hero = world.spawn(Order{}, Owner{client.id()}, Replicated{});
  const std::span<const Entity> spawned = world.spawn_many(40, Cargo{}, Replicated{});
  const std::vector ships(spawned.begin(), spawned.end());
  std::vector<Cargo> sent;
  for (int round = 0; round < 5; ++round) {
    for (const Entity ship : ships) world.get<Cargo>(ship) = random_cargo(random);
    ASSERT_TRUE(succeeds(client.send(sent.emplace_back(random_cargo(random)))));
    auto& goal = client.input<Order>().goal;
    if (round % 2 == 0) {
      goal = Vec2(1, 2);
    } else {
      goal = round;
    }
    run(40);
    EXPECT_TRUE(world.get<Order>(hero).goal == goal);
    for (const Entity ship : ships) ASSERT_TRUE(copy.get<Cargo>(copy_of(ship)) == world.get<Cargo>(ship));
  }
  EXPECT_TRUE(messages == sent);
}

TEST_F(ContainerGame, EntitiesAsKeysAreTranslatedAndPredictedWithoutCorrections) {
  // The client reuses these handles in reverse, so its keys are in another order.
  std::vector<Entity> spare(5);
  for (Entity& each : spare) each = world.spawn(Order{});
  for (const Entity each : spare) world.destroy(each);
  const Entity a = world.spawn(Replicated{});
  run(30);
  const Entity b = world.spawn(Replicated{});
  const Entity secret = world.spawn(Order{});
  const Entity other_secret = world.spawn(Order{});
  const Entity holder = world.spawn(Threats{{{a, 1}, {b, 2}, {secret, 3}, {other_secret, 4}, {Entity(), 5}}},
                                    Replicated{.predicted_by = PredictedBy::all});
  run(60);
  ASSERT_NE(a < b, copy_of(a) < copy_of(b));
  const std::uint64_t rollbacks = client.stats().rollbacks;
  run(60);
  EXPECT_EQ(client.stats().rollbacks, rollbacks);
  EXPECT_EQ(protocol.hash_of(copy), protocol.hash_of(world));

  const std::map<Entity, int>& threats = copy.get<Threats>(copy_of(holder)).by_enemy;
  const auto is_null = testing::Truly([](Entity key) { return !key; });
  EXPECT_THAT(threats, testing::UnorderedElementsAre(Pair(copy_of(a), 1), Pair(copy_of(b), 2), Pair(is_null, 3),
                                                     Pair(is_null, 4), Pair(Entity(), 5)));
}

TEST_F(ContainerGame, AnotherCpusNanIsNoMisprediction) {
  const auto write_nans = [](World& into, Entity entity, float sign) {
    into.get<Cargo>(entity).label = Vec3(std::copysign(NAN, sign));
    into.get<std::optional<double>>(entity) = std::copysign(double{NAN}, double{sign});
  };
  const Entity entity = world.spawn(Cargo{}, std::optional<double>(), Replicated{.predicted_by = PredictedBy::all});
  write_nans(world, entity, -1);
  run(60);
  const std::uint64_t rollbacks = client.stats().rollbacks;
  write_nans(copy, copy_of(entity), 1);
  run(60);
  EXPECT_EQ(client.stats().rollbacks, rollbacks);
  EXPECT_EQ(protocol.hash_of(copy), protocol.hash_of(world));
}

}  // namespace throng::test::containers
