#include <throng/jobs.hpp>

#include "support/counting_resource.hpp"
#include "support/misuse.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

namespace throng {
namespace {

TEST(Array, HasTheMannersOfAVector) {
  Array<std::string> words{"b", "a", std::string(100, 'c')};
  std::ranges::sort(words);
  const Array<std::string> copy = words;
  words.resize(50);
  words.resize(4);
  const Array<std::string> moved = std::move(words);
  EXPECT_TRUE(std::ranges::equal(moved, std::vector<std::string>{"a", "b", std::string(100, 'c'), ""}));
  EXPECT_TRUE(std::ranges::equal(copy, moved.span().first(3)));
}

TEST(Array, UsesTheGivenMemoryAndGivesItBack) {
  test::CountingResource memory;
  {
    Array<bool> flags(1000, {.memory = &memory});
    EXPECT_EQ(memory.live_bytes, 1000U);
    EXPECT_EQ(std::ranges::count(flags, false), 1000);
    Array<bool> other;
    other = std::move(flags);
    EXPECT_EQ(memory.live_bytes, 1000U);
  }
  EXPECT_EQ(memory.live_bytes, 0U);
}

TEST(Array, BadIndicesAndSizesAreReported) {
  Array<int> numbers(3);
  EXPECT_TRUE(test::reports([&] { numbers[3] = 0; }, {"index 3", "3 elements"}));
  EXPECT_TRUE(test::reports([&] { numbers.resize(SIZE_MAX); }, {"cannot fit in memory"}));
}

}  // namespace
}  // namespace throng
