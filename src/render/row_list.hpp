#pragma once

#include "render/sift.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

namespace throng::detail::render {

/// The numbers of the rows in a mask. It is made without a branch on any row, since rows in random order would have
/// a loop over each word's bits end at a place that the CPU cannot guess.
class RowList {
 public:
  explicit RowList(const BlockMask& mask) {
    std::size_t size = 0;
    for (std::size_t word = 0; word < mask.size(); ++word) {
      if (mask[word] == 0) continue;
      for (std::size_t shift = 0; shift < 64; shift += 8) {
        const std::size_t byte = mask[word] >> shift & 0xFFU;
        Eight rows = bits_of_bytes.places[byte];
        for (std::uint16_t& row : rows) row += static_cast<std::uint16_t>(64 * word + shift);
        std::memcpy(&rows_[size], rows.data(), sizeof rows);
        size += bits_of_bytes.counts[byte];
      }
    }
    size_ = size;
  }

  [[nodiscard]] std::span<const std::uint16_t> span() const { return {rows_.data(), size_}; }

 private:
  using Eight = std::array<std::uint16_t, 8>;

  struct BitsOfBytes {
    std::array<Eight, 256> places;
    std::array<std::uint8_t, 256> counts;
  };

  static constexpr BitsOfBytes bits_of_bytes = [] {
    BitsOfBytes table{};
    for (unsigned byte = 0; byte < 256; ++byte) {
      for (unsigned bits = byte; bits != 0; bits &= bits - 1)
        table.places[byte][table.counts[byte]++] = static_cast<std::uint16_t>(std::countr_zero(bits));
    }
    return table;
  }();

  std::array<std::uint16_t, block_rows> rows_;
  std::size_t size_;
};

}  // namespace throng::detail::render
