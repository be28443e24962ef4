// Which names are suggested for a misspelt one.
#include "core/internal/nearest_name.hpp"

#include <gtest/gtest.h>

#include <utility>

namespace throng::detail {
namespace {

std::vector<std::string_view> known_names() { return {"x", "gun", "position", "throng.Model", "game.Armour"}; }

TEST(NearestName, ANearMissIsSuggested) {
  for (const auto& [typo, name] : {std::pair{"X", "x"},
                                   {"xx", "x"},
                                   {"gnu", "gun"},
                                   {"psotion", "position"},
                                   {"Armor", "game.Armour"},
                                   {"gameArmour", "game.Armour"},
                                   {"other::model", "throng.Model"}}) {
    EXPECT_EQ(nearest_name_hint(typo, known_names()), "; the nearest is \"" + std::string(name) + '"');
  }
}

TEST(NearestName, AnUnrelatedNameGetsNoSuggestion) {
  for (const std::string_view name : {"", "y", "gap", "velocity", "throng.Mesh"})
    EXPECT_EQ(nearest_name_hint(name, known_names()), "") << name;
  EXPECT_EQ(nearest_name_hint(std::string(100'000, 'x'), known_names()), "");
  EXPECT_EQ(nearest_name_hint("gun", {}), "");
}

TEST(NearestName, TheValidNamesAreListedOnlyIfNoneIsNear) {
  EXPECT_EQ(nearest_or_valid_names_hint("lwo", {"low", "high"}), R"(; the nearest is "low")");
  EXPECT_EQ(nearest_or_valid_names_hint("middle", {"low", "high"}), "; the valid names are low, high");
  EXPECT_EQ(nearest_or_valid_names_hint("middle", {}), "");
}

}  // namespace
}  // namespace throng::detail
