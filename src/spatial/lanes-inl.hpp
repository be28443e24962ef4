// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_SPATIAL_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_SPATIAL_LANES_INL
#undef THRONG_SPATIAL_LANES_INL
#else
#define THRONG_SPATIAL_LANES_INL
#endif

#include "core/highway.hpp"

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Cells and leaves hold few points, so vectors wider than eight would mostly scan padding.
using FloatTag = hn::CappedTag<float, 8>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
constexpr FloatTag floats;
constexpr IntTag ints;
constexpr std::size_t lanes = hn::MaxLanes(floats);

/// The same sum, in the same order, as `length_squared`.
HWY_INLINE Floats length_squared(Floats x, Floats y, Floats z) {
  return hn::Add(hn::Add(hn::Mul(x, x), hn::Mul(y, y)), hn::Mul(z, z));
}

/// One bit for each negative lane.
HWY_INLINE std::uint64_t sign_bits(Ints values) {
  std::array<std::uint8_t, 8> bits;
  hn::StoreMaskBits(ints, hn::Lt(values, hn::Zero(ints)), bits.data());
  return bits[0];
}

}  // namespace throng::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
