#pragma once

#include <throng/core/colour.hpp>
#include <throng/core/error.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace throng {

/// A picture in memory.
struct Image {
  /// In pixels.
  int width = 0;
  int height = 0;

  /// Row by row, from the top left.
  std::vector<Colour> pixels = {};

  /// From the bytes of a PNG or JPEG file of at most `max_texture_side` pixels a side.
  [[nodiscard]] static Result<Image> read(std::span<const std::byte> bytes);

  /// A failure leaves the old file whole.
  [[nodiscard]] Result<void> save_png(const std::string& path) const;

  /// The place is not checked.
  [[nodiscard]] Colour at(int x, int y) const {
    return pixels[static_cast<std::size_t>(y) * static_cast<std::size_t>(width) + static_cast<std::size_t>(x)];
  }

  friend bool operator==(const Image&, const Image&) = default;
};

}  // namespace throng
