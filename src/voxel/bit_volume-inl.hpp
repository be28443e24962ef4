// Highway includes this once for each SIMD target, hence the toggle in place of an include guard.
#if defined(THRONG_VOXEL_BIT_VOLUME_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_VOXEL_BIT_VOLUME_INL
#undef THRONG_VOXEL_BIT_VOLUME_INL
#else
#define THRONG_VOXEL_BIT_VOLUME_INL
#endif

#include "core/highway.hpp"
#include "voxel/sheet.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <array>

HWY_BEFORE_NAMESPACE();
namespace throng::detail::voxel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Several rows that are neighbours along z.
using RowTag = hn::CappedTag<Row, 8>;
using Rows = hn::Vec<RowTag>;
constexpr RowTag row_tag;
constexpr std::size_t row_lanes = hn::MaxLanes(row_tag);

HWY_INLINE Rows load(const Row* rows) { return hn::LoadU(row_tag, rows); }
HWY_INLINE void store(Rows values, Row* rows) { hn::StoreU(values, row_tag, rows); }

/// A bit for each cell of a chunk: row `32 * y + z` has the cells along x.
class BitVolume {
 public:
  [[nodiscard]] HWY_INLINE Row* sheet(int y) { return &rows_[at(y) * side]; }
  [[nodiscard]] HWY_INLINE const Row* sheet(int y) const { return &rows_[at(y) * side]; }

  /// The bits of the cells one further along an axis. Those past the chunk's end mean nothing.
  template <int Axis>
  [[nodiscard]] HWY_INLINE Rows next(int y, std::size_t z) const {
    if constexpr (Axis == 0) return hn::ShiftRight<1>(load(sheet(y) + z));
    return load(sheet(y) + z + (Axis == 1 ? side : 1));
  }

  /// A bit for each row of a sheet that is not empty.
  [[nodiscard]] HWY_INLINE Row used_rows(int y) const {
    Row used = 0;
    for (std::size_t z = 0; z < side; z += row_lanes) {
      std::array<std::uint8_t, 8> bits;
      hn::StoreMaskBits(row_tag, hn::Ne(load(sheet(y) + z), hn::Zero(row_tag)), bits.data());
      used |= Row{bits[0]} << z;
    }
    return used;
  }

  /// Takes the sheets of `source` from `low` to `high`, and swaps x with y. The source may be this.
  HWY_NOINLINE void transpose(const BitVolume& source, int low, int high) {
    for (std::size_t z = 0; z < side; z += row_lanes) {
      std::array<Rows, side> square;
      for (int y = 0; y < chunk_side; ++y)
        square[at(y)] = y >= low && y <= high ? load(source.sheet(y) + z) : hn::Zero(row_tag);
      swap_corners<16>(square, 0x0000'FFFF);
      swap_corners<8>(square, 0x00FF'00FF);
      swap_corners<4>(square, 0x0F0F'0F0F);
      swap_corners<2>(square, 0x3333'3333);
      swap_corners<1>(square, 0x5555'5555);
      for (int x = 0; x < chunk_side; ++x) store(square[at(x)], sheet(x) + z);
    }
  }

 private:
  /// In every square of twice `Size` bits a side, swaps the two quarters that are off the diagonal.
  template <int Size>
  static HWY_INLINE void swap_corners(std::array<Rows, side>& square, Row low_halves) {
#pragma GCC unroll 16
    for (std::size_t pair = 0; pair < side / 2; ++pair) {
      Rows& upper = square[pair / Size * 2 * Size + pair % Size];
      Rows& lower = (&upper)[Size];
      const Rows flips = (hn::ShiftRight<Size>(upper) ^ lower) & hn::Set(row_tag, low_halves);
      upper = upper ^ hn::ShiftLeft<Size>(flips);
      lower = lower ^ flips;
    }
  }

  /// With one more sheet, so that `next` can be read anywhere.
  alignas(64) std::array<Row, (side + 1) * side> rows_{};
};

}  // namespace throng::detail::voxel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
