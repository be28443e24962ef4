// Quantisation of floats to multiples of a step. A quantised float is sent as a small integer, whose differences
// compress well.
//
// Only what is sent is rounded, and never a world's own state, so a simulation runs as it does with no network. A
// client that predicts an entity is sent its exact floats, and so starts from the server's bits.
#pragma once

#include "core/internal/assert.hpp"
#include "net/encoding/value_codec.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace throng::detail::net {

/// Returns `value / step`, rounded to the nearest integer and clamped to ±2³⁰, in two's complement. NaN becomes 0.
inline Word quantise_float(float value, float step) {
  THRONG_ASSERT(step > 0);
  constexpr double max = 1 << 30;
  const double steps = static_cast<double>(value) / step;

  // Adding 1.5 × 2⁵² rounds a double to an integer, and leaves that integer in the low bits of the mantissa.
  return steps == steps ? static_cast<Word>(std::bit_cast<std::uint64_t>(std::clamp(steps, -max, max) + 0x1.8p52)) : 0;
}

/// The inverse of `quantise_float`. With a step of 0, the word holds the float's own bits.
inline float dequantise_float(Word word, float step) {
  return step == 0 ? std::bit_cast<float>(word)
                   : static_cast<float>(static_cast<std::int32_t>(word) * static_cast<double>(step));
}

}  // namespace throng::detail::net
