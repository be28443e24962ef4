// The reflection cursor: paths, edits, the text notation, and the rarer steps of a diff.
#include <throng/ecs.hpp>

#include "core/internal/fault.hpp"
#include "ecs/internal/value_text.hpp"
#include "support/files.hpp"

#include <gmock/gmock.h>

#include <map>
#include <optional>
#include <set>
#include <variant>

namespace throng::test::cursors {

using detail::LiveCursor;

struct Locked {
  explicit Locked(int number) : code(number) {}
  int code;
};
THRONG_DESCRIBE(Locked, "cursors.Locked", code);

struct Chest {
  std::array<char, 4> label = {'a', 'b', 0, 0};
  std::map<std::string, std::vector<std::int8_t>> stock = {{"arrows", {-1, 2}}};
  std::variant<std::monostate, int, Locked> lock = 7;
  std::optional<std::optional<Colour>> paint = std::optional<Colour>();
  std::vector<Locked> spares = {Locked(1)};
  int cache = 0;
};
THRONG_DESCRIBE(Chest, "cursors.Chest", label, stock, lock, paint, spares, derived(cache));

class Cursor : public testing::Test {
 protected:
  [[nodiscard]] Result<LiveCursor> find(std::string_view path) const {
    return detail::catch_fault([&] { return root.at_path(path); });
  }

  Chest chest;
  LiveCursor root{detail::description_of<Chest>, &chest};
};

TEST_F(Cursor, PrintsEveryPart) {
  EXPECT_EQ(value_text(root), R"({label: "ab\x00\x00", stock: {"arrows": [-1, 2]}, lock: int32(7), paint: [null], )"
                              R"(spares: [{code: 1}], cache: ?})");
}

TEST_F(Cursor, FollowsAPath) {
  EXPECT_EQ(value_text(root.at_path("stock.arrows.0")), "-1");
  EXPECT_EQ(value_text(root.at_path("stock.#0.1")), "2");
  EXPECT_EQ(value_text(root.at_path("lock.0")), "7");
  EXPECT_EQ(root.at_path("label").plain_text(), "ab");
  EXPECT_EQ(root.at_path("").data(), root.data());
  EXPECT_TRUE(fails_with(find("label.0"), {"no part"}));
  EXPECT_TRUE(fails_with(find("stock.arrows.2"), {"no part"}));
  EXPECT_TRUE(fails_with(find("paint.0.0"), {"holds nothing"}));
}

TEST_F(Cursor, AnEditThatFailsChangesNothing) {
  const std::string before = value_text(root);
  root.at_path("label").set_literal(std::string_view("four"), [](std::string_view, std::string_view) {});
  EXPECT_TRUE(fails_with(root.at_path("lock").select_alternative(2), {"cursors.Locked needs a default constructor"}));
  EXPECT_TRUE(fails_with(root.at_path("spares").reset_list(0), {"cursors.Locked needs a default constructor"}));
  EXPECT_EQ(value_text(root), before);
}

TEST_F(Cursor, SelectingTheHeldAlternativeKeepsItsValue) {
  const LiveCursor lock = root.at_path("lock");
  EXPECT_EQ(value_text(lock.select_alternative(1).value()), "7");
  ASSERT_TRUE(succeeds(lock.select_alternative(0)));
  EXPECT_EQ(value_text(lock), "null");
  EXPECT_EQ(value_text(lock.select_alternative(1).value()), "0");
}

/// Its order depends on a field that is not hashed.
struct Ranked {
  int rank;
  int id;
  auto operator<=>(const Ranked&) const = default;
};
THRONG_DESCRIBE(Ranked, "cursors.Ranked", unhashed(rank), id);

TEST(DiffSteps, EqualEntriesInAnotherOrderAndTheElementsOfEventsAreReported) {
  Scheduler scheduler({.threads = 1});
  World first(scheduler);
  World second(scheduler);
  first.spawn(std::set<Ranked>{{0, 1}, {1, 2}});
  second.spawn(std::set<Ranked>{{1, 1}, {0, 2}});
  first.send(Ranked{0, 1});
  second.send(Ranked{0, 2});
  second.send(Ranked{0, 3});
  std::vector<std::string> texts;
  std::ranges::transform(diff(first, second, {.max_differences = 3}), std::back_inserter(texts), &Difference::text);
  EXPECT_THAT(texts, testing::ElementsAre("entity 0 (generation 1), set<cursors.Ranked>: one order against another",
                                          "events, cursors.Ranked: 1 long against 2 long",
                                          "events, cursors.Ranked, [0].id: 1 against 2"));
}

}  // namespace throng::test::cursors
