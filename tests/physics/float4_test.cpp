// The four-lane arithmetic must give the bits of plain scalar code, with SSE2 and without.
#include "physics/float4.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>

namespace throng::detail::physics {
namespace {

constexpr std::array awkward_floats{0.0F,   -0.0F, 1.0F,     -2.5F,     0.1F,
                                    1e-42F, 3e38F, infinity, -infinity, std::numeric_limits<float>::quiet_NaN()};

/// Returns the bits of a number. CPUs differ in the bits of a NaN that they make, so all of those count as one.
std::uint32_t canonical_bits(float value) { return std::isnan(value) ? ~0U : std::bit_cast<std::uint32_t>(value); }

TEST(Float4, EachLaneHasTheBitsOfScalarArithmetic) {
  for (const float a : awkward_floats) {
    for (const float b : awkward_floats) {
      SCOPED_TRACE(testing::Message() << a << ", " << b);
      const Float4 first{a, b, b, a};
      const Float4 second{b, a, b, a};
      for (int lane = 0; lane < 4; ++lane) {
        const float x = first[lane];
        const float y = second[lane];
        EXPECT_EQ(canonical_bits(min4(first, second)[lane]), canonical_bits(x < y ? x : y));
        EXPECT_EQ(canonical_bits(max4(first, second)[lane]), canonical_bits(x > y ? x : y));
        EXPECT_EQ(canonical_bits(abs4(first)[lane]), canonical_bits(std::abs(x)));
        EXPECT_EQ(canonical_bits(sqrt4(first)[lane]), canonical_bits(std::sqrt(x)));
        EXPECT_EQ((lane_bits(first < second) >> lane & 1U) != 0, x < y);
      }
    }
  }
}

TEST(Float4, ProductsAreRoundedBeforeTheyAreAdded) {
  // A fused multiply-add would keep the 2^-24 that rounding the square drops.
  const volatile float just_above_one = 1 + 0x1p-12F;
  const float x = just_above_one;
  EXPECT_EQ(dot(Vec3x4::splat({x, x, 0}), Vec3x4::splat({x, -x, 0}))[0], 0);
  EXPECT_EQ(cross(Vec3x4::splat(Vec3(x)), Vec3x4::splat(Vec3(x)))[0], Vec3(0));
}

TEST(Float4, ShufflesAndSearchesCountLanesFromTheFirst) {
  const std::array rows =
      transpose4(Float4{0, 1, 2, 3}, Float4{4, 5, 6, 7}, Float4{8, 9, 10, 11}, Float4{12, 13, 14, 15});
  EXPECT_EQ(lane_bits(rows[1] == Float4{1, 5, 9, 13}), 0xFU);
  EXPECT_EQ(lane_bits(shuffle4<3, 0, 0, 1>(rows[0]) == Float4{12, 0, 0, 4}), 0xFU);

  LaneArgmax highest(Float4{1, 2, 7, 3});
  highest.add(Float4{0, 7, 7, 1});
  EXPECT_EQ(highest.highest(), 7);
  EXPECT_EQ(highest.index(), 5U);
}

}  // namespace
}  // namespace throng::detail::physics
