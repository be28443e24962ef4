// `ValueView`, `set_field` and `archetypes_of`.
#include <throng/ecs.hpp>

#include "support/files.hpp"

#include <gmock/gmock.h>

namespace throng::test::inspected {

enum class Mood : std::uint8_t { calm, angry = 7 };
THRONG_DESCRIBE_ENUM(Mood, "inspected.Mood", calm, angry);

struct Beast {
  Vec3 position{0};
  std::int8_t legs = 4;
  bool is_asleep = false;
  Mood mood = Mood::calm;
  Colour fur = {};
  std::string name = "rex";
  std::vector<std::uint64_t> meals = {1, 2};
};
THRONG_DESCRIBE(Beast, "inspected.Beast", position, legs, is_asleep, mood, fur, name, meals);

struct Herd {
  float size = 1;
};
THRONG_DESCRIBE(Herd, "inspected.Herd", size);

class Inspection : public testing::Test {
 protected:
  Result<void> set(std::string_view path, std::string_view text) {
    return set_field(world, beast, "inspected.Beast", path, text);
  }

  Scheduler scheduler{{.threads = 1}};
  World world{scheduler};
  Entity beast = world.spawn(Beast{}, Shared{Herd{}});
  Entity other = world.spawn(Beast{}, Shared{Herd{}});
};

TEST_F(Inspection, EveryKindOfFieldIsSetFromTextAndReadBack) {
  const ChangeMark before = world.mark();
  for (const auto& [field, text] :
       {std::pair{"legs", "-128"}, {"is_asleep", "true"}, {"mood", "angry"}, {"name", " a b "}}) {
    ASSERT_TRUE(succeeds(set(field, text)));
    const std::vector<NamedValue> components = components_of(world, beast);
    const auto found = std::ranges::find(components, "inspected.Beast", &NamedValue::name);
    EXPECT_EQ(found->value.field(field).plain_text(), text);
  }
  ASSERT_TRUE(succeeds(set("position.1", " 0.1 ")));
  ASSERT_TRUE(succeeds(set("fur", "#ff8000")));
  ASSERT_TRUE(succeeds(set("meals.1", "18446744073709551615")));

  const Beast& now = world.get<const Beast>(beast);
  EXPECT_EQ(std::tuple(now.position, now.legs, now.is_asleep, now.mood, now.fur, now.name, now.meals[1]),
            std::tuple(Vec3(0, 0.1F, 0), -128, true, Mood::angry, Colour{255, 128, 0}, " a b ", ~std::uint64_t{0}));
  EXPECT_FALSE(world.query<Changed<Beast>>().since(before).empty());
}

TEST_F(Inspection, WrongTextIsRefusedAndChangesNothing) {
  const std::uint64_t hash = world.hash();
  EXPECT_TRUE(fails_with(set("legs", "128"), {"legs", "-128 to 127"}));
  EXPECT_TRUE(fails_with(set("position.0", "nan"), {"finite"}));
  EXPECT_TRUE(fails_with(set("position.0", "1e39"), {"finite"}));
  EXPECT_TRUE(fails_with(set("position.0", "1,5"), {"1,5"}));
  EXPECT_TRUE(fails_with(set("position.3", "1"), {"no part"}));
  EXPECT_TRUE(fails_with(set("position", "1"), {"only a flag"}));
  EXPECT_TRUE(fails_with(set("mod", "calm"), {"nearest", "mood"}));
  EXPECT_TRUE(fails_with(set("temper", "calm"), {"the valid names are", "mood"}));
  EXPECT_TRUE(fails_with(set("mood", "sad"), {"calm, angry"}));
  EXPECT_TRUE(fails_with(set("mood", "angyr"), {R"(the nearest is "angry")"}));
  EXPECT_TRUE(fails_with(set("mood", "9"), {"calm, angry"}));
  EXPECT_TRUE(fails_with(set("legs", "2.0"), {"whole number"}));
  EXPECT_TRUE(fails_with(set("position.0", "inf"), {"finite"}));
  EXPECT_TRUE(fails_with(set_field(world, Entity(9, 1), "inspected.Beast", "legs", "1"), {"dead"}));
  EXPECT_EQ(world.hash(), hash);
}

TEST_F(Inspection, ASharedValueChangesForOneEntityAndSplitsItsArchetype) {
  ASSERT_THAT(archetypes_of(world), testing::ElementsAre(testing::Field(&ArchetypeSummary::entities, 2)));
  EXPECT_GE(archetypes_of(world)[0].bytes, 2 * sizeof(Beast));
  ASSERT_TRUE(succeeds(set_field(world, beast, "Shared<inspected.Herd>", "size", "3")));
  EXPECT_EQ(world.get<Shared<Herd>>(beast).value.size, 3);
  EXPECT_EQ(world.get<Shared<Herd>>(other).value.size, 1);
  EXPECT_THAT(archetypes_of(world), testing::UnorderedElementsAre(testing::Field(&ArchetypeSummary::first, other),
                                                                  testing::Field(&ArchetypeSummary::first, beast)));
}

}  // namespace throng::test::inspected
