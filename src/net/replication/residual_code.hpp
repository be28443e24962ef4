// The entropy code of one column of a block's residuals.
//
// Rounding to a step leaves noise of a step or two in every residual, for which a Rice code is nearly optimal. A sudden
// change leaves a few large residuals among zeros, for which an exponential Golomb code is far shorter. Each column
// takes whichever suits it.
#pragma once

#include "net/encoding/bit_stream.hpp"
#include "net/encoding/value_codec.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace throng::detail::net {

/// The Rice codes with the smallest parameters are the most common, and have the first numbers. After them, the
/// exponential Golomb codes and the Rice codes alternate.
inline constexpr unsigned small_rice_codes = 4;

/// Writes the number of a code, and then each of at most 255 zigzag-encoded residuals.
inline void write_residuals(BitWriter& out, Words residuals) {
  std::array<std::uint8_t, 33> counts{};
  Word largest = 0;
  for (const Word residual : residuals) {
    ++counts[bit_width_of(residual)];
    largest = std::max(largest, residual);
  }

  // The median bit width is a good parameter for `write_varint`.
  unsigned median = 0;
  for (std::size_t narrower = counts[0] + counts[1] / 2U; 2 * narrower < residuals.size() && median < 32;)
    narrower += counts[++median];
  std::size_t best_size = residuals.size() * (1 + median);
  for (unsigned width = median + 1; width <= bit_width_of(largest); ++width)
    best_size += std::size_t{counts[width]} * (2 * (width - median) - 1);

  bool is_rice = false;
  unsigned raw_bits = median;
  for (unsigned tried = std::max(median, 2U) - 2; tried <= median; ++tried) {
    if ((std::uint64_t{largest} >> tried) + 1 + tried > 32) continue;
    std::size_t size = residuals.size() * (1 + tried);
    for (const Word residual : residuals) size += residual >> tried;
    if (size >= best_size) continue;
    best_size = size;
    is_rice = true;
    raw_bits = tried;
  }

  out.write_varint(
      is_rice && raw_bits < small_rice_codes ? raw_bits : small_rice_codes + 2 * raw_bits + (is_rice ? 1 : 0), 2);
  for (const Word residual : residuals)
    is_rice ? out.write_rice(residual, raw_bits) : out.write_varint(residual, raw_bits);
}

/// The inverse of `write_residuals`, for as many residuals as the span has.
inline void read_residuals(BitReader& in, std::span<Word> residuals) {
  const unsigned code = in.read_bounded(small_rice_codes + 2 * 32, 2);
  const bool is_rice = code < small_rice_codes || (code - small_rice_codes) % 2 != 0;
  const unsigned raw_bits = code < small_rice_codes ? code : (code - small_rice_codes) / 2;
  for (Word& residual : residuals) residual = is_rice ? in.read_rice(raw_bits) : in.read_bounded(~Word{0}, raw_bits);
}

}  // namespace throng::detail::net
