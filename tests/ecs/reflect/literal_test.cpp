// The limits of the literals that each kind of leaf value takes.
#include <throng/ecs.hpp>

#include "ecs/internal/value_cursor.hpp"

#include <gtest/gtest.h>

#include <array>
#include <limits>

namespace throng::test::leaves {

/// The value that the literal gives a `T`, or else what was expected, in which case the value must not have changed.
template <class T>
std::string parsed(const detail::Literal& literal) {
  T value{};
  const detail::LiveCursor cursor(detail::description_of<T>, &value);
  std::string expected;
  cursor.set_literal(literal, [&](std::string_view words, std::string_view) { expected = words; });
  if (expected.empty()) return cursor.plain_text();
  EXPECT_TRUE(value == T{});
  return expected;
}

TEST(Literals, AnIntegerMustBeExactAndInRange) {
  EXPECT_EQ(parsed<std::int8_t>(std::int64_t{-128}), "-128");
  EXPECT_EQ(parsed<std::int8_t>(127.0), "127");
  for (const detail::Literal& wrong : {detail::Literal(std::int64_t{-129}), {std::uint64_t{128}}, {0.5}, {true}, {}})
    EXPECT_EQ(parsed<std::int8_t>(wrong), "a whole number from -128 to 127");
  EXPECT_EQ(parsed<std::int64_t>(std::numeric_limits<std::int64_t>::min()), "-9223372036854775808");
  EXPECT_EQ(parsed<std::uint64_t>(~std::uint64_t{0}), "18446744073709551615");
  EXPECT_EQ(parsed<std::uint64_t>(std::int64_t{-1}), "a whole number from 0 to 18446744073709551615");
  EXPECT_EQ(parsed<std::uint64_t>(0x1p53), "a whole number from 0 to 18446744073709551615");
}

TEST(Literals, ARealIsRoundedButMustNotOverflow) {
  EXPECT_EQ(parsed<float>(std::uint64_t{16'777'217}), "16777216");
  EXPECT_EQ(parsed<float>(-std::numeric_limits<double>::infinity()), "-inf");
  EXPECT_EQ(parsed<float>(1e39), "a number that a float can hold");
  EXPECT_EQ(parsed<double>(1e39), "1e+39");
  EXPECT_EQ(parsed<double>(std::string_view("1")), "a number");
}

TEST(Literals, BoolsTextAndColoursTakeOnlyTheirOwnLiterals) {
  using Label = std::array<char, 4>;
  EXPECT_EQ(parsed<bool>(true), "true");
  EXPECT_EQ(parsed<bool>(std::uint64_t{1}), "true or false");
  EXPECT_EQ(parsed<Label>(std::string_view("one")), "one");
  EXPECT_EQ(parsed<Label>(std::string_view("four")), "a string of at most 3 bytes");
  EXPECT_EQ(parsed<std::string>(1.0), "a string");
  EXPECT_EQ(parsed<Colour>(std::string_view("#10203040")), "#10203040");
  EXPECT_EQ(parsed<Colour>(std::string_view("red")), R"("#rrggbb" or "#rrggbbaa")");
}

}  // namespace throng::test::leaves
