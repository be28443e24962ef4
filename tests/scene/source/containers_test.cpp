// Optionals, variants, sets, maps and flags in scenes.
#include "scene/components.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <optional>
#include <set>
#include <variant>

namespace throng::test::containers {

using testing::ElementsAre;
using testing::Pair;

enum class Element : std::uint8_t { fire = 1, ice = 2, dark = 8 };
THRONG_DESCRIBE_ENUM(Element, "loot.Element", fire, ice, dark);

enum class Rank : std::uint8_t { low = 1, high = 6 };
THRONG_DESCRIBE_ENUM(Rank, "loot.Rank", low, high);

struct Coins {
  int gold = 0;
  int silver = 0;
  auto operator<=>(const Coins&) const = default;
};
THRONG_DESCRIBE(Coins, "loot.Coins", gold, silver);

struct Chest {
  std::optional<Coins> purse;
  std::optional<std::optional<int>> lock = 1;
  std::variant<std::monostate, Coins, std::string, Entity> prize;
  std::variant<int, int> twin;
  std::set<std::string> tags = {"default"};
  std::map<std::int8_t, std::vector<std::optional<float>>> rolls;
  std::map<Element, int> resists;
  std::map<Entity, int> owners;
  std::map<Coins, std::set<Entity>> prices;
  Element element = Element::fire;
  Rank rank = Rank::low;
};
THRONG_DESCRIBE(Chest, "loot.Chest", purse, lock, prize, twin, tags, rolls, resists, owners, prices, element, rank);

enum class Blade : std::uint8_t { dagger, sword, axe, bow };
THRONG_DESCRIBE_ENUM(Blade, "loot.Blade", dagger, sword, axe, bow);

template <class T>
struct Only {
  T value = {};
};
using Stock = Only<std::map<std::string, int>>;
using Prize = Only<std::variant<int, Coins>>;
THRONG_DESCRIBE(Stock, "loot.Stock", value);
THRONG_DESCRIBE(Prize, "loot.Prize", value);
THRONG_DESCRIBE(Only<std::optional<Coins>>, "loot.Purse", value);
THRONG_DESCRIBE(Only<Asset<Stock>>, "loot.Shop", value);
THRONG_DESCRIBE(Only<Blade>, "loot.Rack", value);

class SceneContainers : public SceneTest {
 protected:
  Result<Scene> read_chest(std::string_view fields) {
    return read(fmt::format(R"({{"objects": {{"b": {{}}, "a": {{"components": {{"loot.Chest": {{)"
                            "\n{}}}}}}}}}}}",
                            fields));
  }
};

TEST_F(SceneContainers, EachIsWrittenAndItsReferencesPointIntoTheCopy) {
  const Result<Scene> scene = read_chest(R"(
    "purse": {"gold": 2}, "lock": [null], "prize": {"Entity": "b"}, "twin": {"int32#1": 4}, "tags": ["y", "x"],
    "rolls": {"10": [], "-2": [null, 0.5]}, "resists": {"fire|dark": 1, "2": 5}, "owners": {"b": 1, ".": 2},
    "prices": [[{"silver": 3}, ["b", null]]], "element": ["dark", "fire | ice"])");
  ASSERT_TRUE(succeeds(scene));
  for (int copies = 0; copies < 2; ++copies) {
    copy = scene->spawn(world);
    const Entity a = copy.find("a");
    const Entity b = copy.find("b");
    const auto& chest = get<Chest>("a");
    EXPECT_EQ(chest.purse, (Coins{2, 0}));
    EXPECT_TRUE(chest.lock.has_value() && !chest.lock->has_value());
    EXPECT_EQ(std::get<Entity>(chest.prize), b);
    EXPECT_EQ(std::get<1>(chest.twin), 4);
    EXPECT_THAT(chest.tags, ElementsAre("x", "y"));
    EXPECT_THAT(chest.rolls, ElementsAre(Pair(-2, ElementsAre(std::nullopt, 0.5F)), Pair(10, ElementsAre())));
    EXPECT_THAT(chest.resists, ElementsAre(Pair(Element::ice, 5), Pair(Element{9}, 1)));
    EXPECT_EQ(chest.owners, (std::map<Entity, int>{{a, 2}, {b, 1}}));
    EXPECT_THAT(chest.prices, ElementsAre(Pair(Coins{0, 3}, ElementsAre(Entity(), b))));
    EXPECT_EQ(chest.element, Element{11});
    world.destroy(std::vector{a, b});
  }
}

TEST_F(SceneContainers, ALayerOverridesTheFieldsOfAnAlternativeAndReplacesAMap) {
  ASSERT_NO_FATAL_FAILURE(spawn(R"({
    "prefabs": {"box": {"children": {"key": {}}, "components": {"loot.Chest": {
      "purse": {"gold": 1}, "prize": {"loot.Coins": {"gold": 5}}, "owners": {"key": 1}, "element": "ice"}}}},
    "objects": {
      "a": {"prefab": "box", "components": {"loot.Chest": {"purse": {"silver": 2}, "prize": {"loot.Coins": {"silver": 6}}}}},
      "b": {"prefab": "box", "children": {"key": null},
            "components": {"loot.Chest": {"purse": null, "prize": null, "owners": {"a": 3}, "element": []}}}}})"));
  EXPECT_EQ(get<Chest>("a").purse, (Coins{1, 2}));
  EXPECT_EQ(std::get<Coins>(get<Chest>("a").prize), (Coins{5, 6}));
  EXPECT_THAT(get<Chest>("a").owners, ElementsAre(Pair(copy.find("a/key"), 1)));
  EXPECT_FALSE(get<Chest>("b").purse);
  EXPECT_EQ(get<Chest>("b").prize.index(), 0);
  EXPECT_THAT(get<Chest>("b").owners, ElementsAre(Pair(copy.find("a"), 3)));
  EXPECT_EQ(get<Chest>("b").element, Element{0});
}

TEST_F(SceneContainers, ErrorsAreReportedWithTheirLocation) {
  for (const auto& [fields, location, cause] : std::vector<std::array<std::string_view, 3>>{
           {R"("tags": ["x", "x"])", "2:15", "twice; the other is at"},
           {R"("tags": {"x": true})", "2:1", "must be an array"},
           {R"("rolls": {"1": [], "01": []})", "2:11", "twice"},
           {R"("rolls": {"200": []})", "2:11", "-128 to 127"},
           {R"("rolls": {"1x": []})", "2:11", "whole number"},
           {R"("owners": {"b": 1, "/b": 2})", "2:12", "twice"},
           {R"("owners": {"bb": 1})", "2:12", R"(the nearest is "b")"},
           {R"("prices": {})", "2:1", "[key, value] pairs"},
           {R"("prices": [[{}]])", "2:12", "a [key, value] pair"},
           {R"("prize": {"Coins": {}})", "2:11", R"(the nearest is "loot.Coins")"},
           {R"("prize": {"Gem": {}})", "2:11", "the valid names are null, loot.Coins, string, Entity"},
           {R"("prize": "sword")", "2:1", "null, loot.Coins, string, Entity"},
           {R"("prize": {"string": "", "Entity": null})", "2:1", "has 2 keys"},
           {R"("twin": null)", "2:1", "int32#0, int32#1"},
           {R"("lock": 3)", "2:1", "inner optional"},
           {R"("element": "fire|ise")", "2:1", R"(the nearest is "ice")"},
           {R"("element": [1])", "2:13", "a flag's name"},
           {R"("rank": "low|high")", "2:1", "not flags"},
           {R"("rank": ["low"])", "2:1", "one of low, high"}}) {
    EXPECT_TRUE(fails_with(read_chest(fields), {location, cause})) << fields;
  }
  EXPECT_TRUE(fails_with(
      read(R"({"prefabs": {"box": {"children": {"key": {}}, "components": {"loot.Chest": {"owners": {"key": 1}}}}},
                                  "objects": {"a": {"prefab": "box", "children": {"key": null}}}})"),
      {R"("key" has been removed)"}));
}

TEST_F(SceneContainers, ConsecutiveValuesAreNotFlags) {
  EXPECT_TRUE(fails_with(read(R"({"objects": {"a": {"components": {"loot.Rack": "sword|axe"}}}})"), {"not flags"}));
  EXPECT_TRUE(fails_with(read(R"({"objects": {"a": {"components": {"loot.Rack": ["sword", "axe"]}}}})"),
                         {"one of", "sword, axe", "not an array of 2"}));
}

TEST_F(SceneContainers, AnOnlyFieldThatIsAnObjectStandsForItsStruct) {
  ASSERT_NO_FATAL_FAILURE(spawn(R"({
    "prefabs": {"box": {"components": {"loot.Stock": {"value": {"value": 5}}}}},
    "objects": {
      "a": {"components": {"loot.Stock": {"nails": 1, "rope": 2}, "loot.Prize": {"loot.Coins": {"gold": 3}},
                           "loot.Purse": {"silver": 4}, "loot.Shop": {"oil": 6}}},
      "b": {"prefab": "box", "components": {"loot.Stock": {}}}}})"));
  EXPECT_THAT(get<Stock>("a").value, ElementsAre(Pair("nails", 1), Pair("rope", 2)));
  EXPECT_EQ(std::get<Coins>(get<Prize>("a").value), (Coins{3, 0}));
  EXPECT_EQ(get<Only<std::optional<Coins>>>("a").value, (Coins{0, 4}));
  EXPECT_THAT(get<Only<Asset<Stock>>>("a").value->value, ElementsAre(Pair("oil", 6)));
  EXPECT_THAT(get<Stock>("b").value, ElementsAre(Pair("value", 5)));
  EXPECT_TRUE(fails_with(read(R"({"objects": {"a": {"components": {"loot.Purse": {"valeu": null}}}}})"),
                         {R"(the nearest is "value")"}));
}

TEST_F(SceneContainers, TheSchemaNamesAlternativesAndFlags) {
  EXPECT_THAT(scene_schema(&bakers),
              testing::AllOf(testing::HasSubstr("\"int32#1\""), testing::HasSubstr("(fire|ice|dark)"),
                             testing::Not(testing::HasSubstr("(low|high)")), testing::HasSubstr("uniqueItems")));
}

using DisabledObjects = SceneTest;

TEST_F(DisabledObjects, TheNearestSettingDecidesUnlessItCameWithAPrefab) {
  ASSERT_NO_FATAL_FAILURE(spawn(R"({
    "prefabs": {"lamp": {"children": {"bulb": {"disabled": false}, "cord": {}}},
                "trap": {"disabled": true, "children": {"bait": {"disabled": false}}}},
    "objects": {
      "room": {"disabled": true, "children": {"chair": {}, "clock": {"disabled": false, "children": {
        "hand": {}, "bell": {"disabled": true, "children": {"clapper": {}}}}}}},
      "guest": {"parent": "room/chair", "disabled": false},
      "light": {"prefab": "lamp", "disabled": true, "children": {"cord": {"disabled": false}}},
      "snare": {"prefab": "trap"}}})"));
  for (const char* path :
       {"room", "room/chair", "room/clock/bell", "room/clock/bell/clapper", "light", "light/bulb", "snare"}) {
    EXPECT_TRUE(world.has<Disabled>(copy.find(path))) << path;
  }
  for (const char* path : {"room/clock", "room/clock/hand", "guest", "light/cord", "snare/bait"}) {
    EXPECT_TRUE(world.alive(copy.find(path)) && !world.has<Disabled>(copy.find(path))) << path;
  }
}

}  // namespace throng::test::containers
