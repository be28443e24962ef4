// The scene file format: values, prefabs, overrides, references, includes and error messages.
#include "scene/components.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace throng::test {
namespace {

using testing::ElementsAre;

using AuthoringTest = SceneTest;

struct Ballad {
  std::vector<std::uint8_t> notes;
};
THRONG_DESCRIBE(Ballad, "game.Ballad", notes);

struct Everything {
  bool flag = false;
  std::uint64_t big = 0;
  double real = 0;
  float reach = 0;
  std::string text;
  std::array<char, 4> code{};
  Quat turn{};
  std::vector<Armour> plates{{}, {}, {}};
  DynamicBuffer<Entity> route;
  Asset<Ballad> tune;
};
THRONG_DESCRIBE(Everything, "game.Everything", flag, big, real, reach, text, code, turn, plates, route, tune);

TEST_F(AuthoringTest, AnyDescribedComponentCanBeWrittenWithNoFurtherCode) {
  ASSERT_NO_FATAL_FAILURE(spawn(R"({"objects": {"b": {}, "a": {"disabled": true, "off": ["game.Armour"], "components": {
    "game.Everything": {"flag": true, "big": 18446744073709551615, "real": 0.1, "reach": "inf", "text": "a\"\u00e9 // b,]",
                        "code": "abc", "turn": [0, 90, 0], "plates": [{"front": -3e2}], "route": ["b", null, "."], "tune": [1, 2]},
    "game.Hostile": {}, "game.Spot": [1, 2, 3], "game.Armour": {}, "Shared<game.Ballad>": {"notes": [7]}}}},
    "resources": {"game.Aim": "b"}})"));
  const auto& all = get<Everything>("a");
  EXPECT_TRUE(all.flag);
  EXPECT_EQ(all.big, ~std::uint64_t{0});
  EXPECT_EQ(all.real, 0.1);
  EXPECT_EQ(all.reach, unlimited);
  EXPECT_EQ(all.text, "a\"\xC3\xA9 // b,]");
  EXPECT_STREQ(all.code.data(), "abc");
  EXPECT_LT(distance_squared(RigidTransform{Vec3(0), all.turn}.transform_point({0, 0, 1}), {1, 0, 0}), 1e-12F);
  ASSERT_EQ(all.plates.size(), 1);
  EXPECT_EQ(all.plates[0].front, -300);
  EXPECT_EQ(all.plates[0].rear, 2);
  EXPECT_THAT(all.route, ElementsAre(copy.find("b"), Entity{}, copy.find("a")));
  EXPECT_THAT(all.tune->notes, ElementsAre(1, 2));
  EXPECT_EQ(get<Spot>("a").value, Vec3(1, 2, 3));
  EXPECT_THAT(get<Shared<Ballad>>("a").value.notes, ElementsAre(7));
  EXPECT_TRUE(world.has<Hostile>(copy.find("a")) && world.has<Disabled>(copy.find("a")));
  EXPECT_FALSE(world.is_on<Armour>(copy.find("a")));
  EXPECT_EQ(world.resource<Aim>().target, copy.find("b"));
  EXPECT_FALSE(copy.find("a/b") || copy.find("c") || copy.find(""));
}

constexpr std::string_view tanks = R"({
  "prefabs": {
    "turret": {"components": {"game.Aim": "flag"}, "children": {"barrel": {"position": [0, 0, 2], "components": {"game.Aim": "turret"}}}},
    "tank": {"components": {"game.Armour": {"front": 5, "rear": 3}, "game.Hostile": {}, "game.Aim": "gun/barrel"},
             "children": {"gun": {"prefab": "turret", "position": [0, 1, 0]}, "flag": {}}},
    "heavy": {"prefab": "tank", "components": {"game.Armour": {"front": 9}}}
  },
  "objects": {
    "flag": {},
    "ours": {"prefab": "heavy", "position": [10, 0, 0], "components": {"game.Hostile": null, "game.Armour": {"rear": 4}},
             "children": {"flag": null, "gun": {"components": {"game.Aim": "theirs/flag"}}}},
    "theirs": {"prefab": "tank"},
    "rider": {"parent": "ours/gun", "position": [0, 1, 0]}
  }
})";

TEST_F(AuthoringTest, PrefabsNestAndEachLayerOverridesTheOneBefore) {
  ASSERT_NO_FATAL_FAILURE(spawn(tanks));
  EXPECT_EQ(get<Armour>("ours").front, 9);
  EXPECT_EQ(get<Armour>("ours").rear, 4);
  EXPECT_EQ(get<Armour>("theirs").front, 5);
  EXPECT_EQ(world.query<Hostile>().single(), copy.find("theirs"));
  EXPECT_FALSE(copy.find("ours/flag"));
  EXPECT_EQ(world.parent_of(copy.find("rider")), copy.find("ours/gun"));
  EXPECT_EQ(get<WorldTransform>("rider").position, Vec3(10, 2, 0));
  EXPECT_EQ(get<WorldTransform>("ours/gun/barrel").position, Vec3(10, 1, 2));
}

TEST_F(AuthoringTest, AReferenceInAPrefabMeansTheSameWhereverThatIsUsed) {
  ASSERT_NO_FATAL_FAILURE(spawn(tanks));
  EXPECT_EQ(get<Aim>("ours").target, copy.find("ours/gun/barrel"));
  EXPECT_EQ(get<Aim>("theirs/gun/barrel").target, copy.find("theirs/gun"));
  EXPECT_EQ(get<Aim>("theirs/gun").target, copy.find("flag"));
  EXPECT_EQ(get<Aim>("ours/gun").target, copy.find("theirs/flag"));

  EXPECT_TRUE(world.has<Prefab>(copy.find("heavy/gun/barrel")));
  const Entity another = world.instantiate(copy.find("heavy"), LocalTransform{{0, 0, 100}});
  update_transforms(world);
  EXPECT_EQ(world.get<WorldTransform>(world.get<Aim>(another).target).position, Vec3(0, 1, 102));
}

TEST_F(AuthoringTest, AnInstanceCanRemoveAChildButNotRedirectItsPrefabsReferencesByAccident) {
  const auto with_instance = [](const std::string& instance) {
    return R"({"prefabs": {"tank": {"position": [1, 0, 0], "off": ["game.Armour"], "components": {"game.Aim": "gun", "game.Armour": {}},
      "children": {"gun": {"components": {"game.Aim": "flag"}}}}},
      "objects": {"gun": {}, "flag": {}, "a": {"prefab": "tank", )" +
           instance + "}}}";
  };
  EXPECT_TRUE(
      fails_with(read(with_instance(R"("children": {"gun": null})")), {"\"gun\" has been removed", "in \"a\""}));
  EXPECT_TRUE(succeeds(
      read(with_instance(R"("children": {"gun": null}, "components": {"game.Aim": "flag", "game.Armour": null})"))));
  ASSERT_NO_FATAL_FAILURE(spawn(
      with_instance(R"("children": {"flag": {}}, "components": {"throng.LocalTransform": {"position": [50, 0, 0]}})")));
  EXPECT_EQ(get<Aim>("a/gun").target, copy.find("flag"));
  EXPECT_EQ(get<WorldTransform>("a").position.x, 50);
}

TEST_F(AuthoringTest, AFileOverridesWhatItIncludes) {
  folder.write("lib/tanks.json", tanks);
  folder.write("lib/more.json",
               R"({"include": "tanks.json", "objects": {"rider": null}, "resources": {"game.Armour": {"front": 7}}})");
  ASSERT_NO_FATAL_FAILURE(
      spawn(R"({"include": ["lib\\more.json", "lib/../lib/tanks.json"], "resources": {"game.Armour": {"rear": 8}},
                                    "prefabs": {"tank": {"components": {"game.Armour": {"front": 6}}}}})"));
  EXPECT_EQ(get<Armour>("theirs").front, 6);
  EXPECT_FALSE(copy.find("rider"));
  EXPECT_EQ(world.resource<Armour>().front, 7);
  EXPECT_EQ(world.resource<Armour>().rear, 8);

  EXPECT_TRUE(succeeds(read(R"({"include": "lib/more.json", "prefabs": {"heavy": null}, "objects": {"ours": null}})")));

  folder.write("other.json", R"({"objects": {"flag": {}}})");
  EXPECT_TRUE(fails_with(read(R"({"include": ["lib/tanks.json", "other.json"]})"),
                         {"other.json:1:14", "also defined at", "tanks.json:9:5"}));
  folder.write("loop.json", R"({"include": "a.json"})");
  EXPECT_TRUE(fails_with(read(R"({"include": "loop.json"})"), {"loop.json:1:2", "include itself"}));
}

TEST_F(AuthoringTest, TheBytesDependOnNeitherThreadsNorOrderNorHowTheFileWasSaved) {
  const auto baked = [&](std::size_t threads, std::string_view text) {
    Scheduler own({.threads = threads});
    EXPECT_TRUE(succeeds(bake_scene(own, folder.write("a.json", text), folder / "a.throng")));
    return text_of_file(folder / "a.throng");
  };
  const std::string clean = baked(
      1, R"({"objects": {"a": {"position": [1, 2, 3]}, "b": {"components": {"game.Aim": "a", "game.Hostile": {}}}}})");
  EXPECT_TRUE(
      clean ==
      baked(4,
            "\xEF\xBB\xBF// a\r\n{\"objects\":\t{/* \" */\"b\": {\"components\": {\"game.Hostile\": true,\r\n"
            "\"game.Aim\": {\"target\": \"/a\"}, /* , */ }}, \"a\": {\"position\": [1.0, 2e0, 3,]}},\r\n} // end"));
  EXPECT_EQ(Scene::load(scheduler, folder / "a.throng").value().entity_count(), 2);
  EXPECT_TRUE(
      fails_with(bake_scene(scheduler, folder / "a.json", folder / "a.json"), {"one of the scene's own files"}));
  EXPECT_TRUE(fails_with(bake_scene(scheduler, folder.write("a.json", "{"), folder / "a.throng"), {"a.json:1:2"}));
  EXPECT_TRUE(clean == text_of_file(folder / "a.throng"));
}

TEST_F(AuthoringTest, AnErrorIsReportedWithItsLocationAndTheNearestName) {
  const auto in_object = [&](const std::string& body) {
    return read("{\"prefabs\": {\"tank\": {\"children\": {\"gun\": {}}}},\n \"objects\": {\"a\": {\n  " + body + "}}}");
  };
  const std::vector<std::array<std::string, 3>> mistakes{
      {R"("postion": [0, 0, 0])", "3:3", R"(nearest is "position")"},
      {R"("whereabouts": [0, 0, 0])", "3:3", "the valid names are"},
      {R"("position": [0, 0])", "3:3", "an array of 3, not an array of 2"},
      {R"("position": [0, "é", 0], "scale": 1)", "3:19", "must be a number, not \"é\""},
      {R"("position": [0, 1e39, 0])", "3:19", "a float can hold"},
      {R"("rotation": [0, 0, 0, 0])", "3:3", "no rotation"},
      {R"("prefab": "tnak")", "3:3", R"(nearest is "tank")"},
      {R"("transform": "moveing")", "3:3", R"(nearest is "moving")"},
      {R"("parent": "a")", "2:14", "own ancestor"},
      {R"("parent": "tank/gun")", "3:3", "part of a prefab"},
      {R"("prefab": "tank", "children": {"gnu": null})", "3:34", R"(nearest is "gun")"},
      {R"("children": {"x/y": {}})", "3:16", "cannot be a name"},
      {R"("components": {"Armor": {}})", "3:18", R"(nearest is "game.Armour")"},
      {R"("components": {"game.Armour": {"fornt": 1}})", "3:34", R"(nearest is "front")"},
      {R"("components": {"game.Armour": {"front": 40000}})", "3:34", "from -32768 to 32767, not 40000"},
      {R"("components": {"game.Armour": {"front": 1.5}})", "3:34", "whole number"},
      {R"("components": {"game.Armour": {"cache": 1}})", "3:34", "derived"},
      {R"("components": {"game.Hostile": null})", "3:18", "write {}"},
      {R"("components": {"game.Aim": "Tank"})", "3:18", R"(nearest is "tank")"},
      {R"("components": {"game.Aim": "tank/gum"})", "3:18", R"("tank" has no "gum"; the nearest is "gun")"},
      {R"("components": {"throng.Parent": {}})", "3:18", R"(write "parent")"},
      {R"("components": {"throng.Model": "absent.glb"})", "3:18", "absent.glb: cannot read it"},
      {R"("components": {"throng.Model": {"mesh": {"indices": [0, 1, 9], "parts": [{}]}}})", "2:14", "the index 9"},
      {R"("components": {"throng.Model": {"shape": "spere"}})", "3:35", "sphere"},
      {R"("components": {"throng.Material": {"colour": "red"}})", "3:38", "#rrggbb"},
      {R"("transform": "none", "scale": 2)", "2:14", "nothing would keep"},
      {R"("off": ["game.Armour"])", "3:11", "has no game.Armour"},
      {R"("scale": 1, "scale": 2)", "3:15", "written twice"},
      {R"("scale": 1 "disabled": true)", "3:23", "not JSON"},
      {R"("position": [,])", "3:16", "not JSON"},
      {R"(/* never)", "3:3", "never ends"},
  };
  for (const auto& [body, location, cause] : mistakes)
    EXPECT_TRUE(fails_with(in_object(body), {"a.json:" + location + ": ", cause})) << body;
  EXPECT_TRUE(fails_with(read(""), {"a.json:1:1", "not JSON"}));
  EXPECT_TRUE(fails_with(read("[]"), {"a scene must be an object"}));
  EXPECT_TRUE(fails_with(read(std::string("\xFF\xFE{\0}\0", 6)), {"UTF-8"}));
  EXPECT_TRUE(fails_with(read(R"({"prefabs": {"a": {}}, "objects": {"a": {}}})"), {"also the name of the prefab"}));
}

TEST_F(AuthoringTest, CyclesAndExplosionsAreRefusedAtOnceAndLongChainsAreNot) {
  EXPECT_TRUE(fails_with(read(R"({"prefabs": {"a": {"children": {"x": {"prefab": "b"}}}, "b": {"prefab": "a"}}})"),
                         {"contain itself"}));
  EXPECT_TRUE(fails_with(read(std::string(100'000, '[')), {"nested more than 256"}));

  std::string doubling = R"({"prefabs": {"p0": {})";
  std::string nesting = doubling;
  std::string chain = R"({"objects": {"o0": {"position": [1, 0, 0]})";
  for (int i = 1; i < 3000; ++i) {
    const std::string use = R"({"prefab": "p)" + std::to_string(i - 1) + "\"}";
    if (i < 40) doubling += fmt::format(R"(, "p{0}": {{"children": {{"l": {1}, "r": {1}}}}})", i, use);
    nesting += ", \"p" + std::to_string(i) + "\": " + use;
    chain += ", \"o" + std::to_string(i) + R"(": {"position": [1, 0, 0], "parent": "o)" + std::to_string(i - 1) + "\"}";
  }
  EXPECT_TRUE(fails_with(read(doubling + "}}"), {"at most 4000000 objects"}));
  EXPECT_TRUE(fails_with(read(nesting + "}}"), {"nested more than 64"}));
  ASSERT_NO_FATAL_FAILURE(spawn(chain + "}}"));
  EXPECT_EQ(get<WorldTransform>("o2999").position.x, 3000);
}

}  // namespace
}  // namespace throng::test
