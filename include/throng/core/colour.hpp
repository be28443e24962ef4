#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace throng {

/// In sRGB, with straight alpha.
struct Colour {
  /// From 0 to 255. An alpha of 255 is opaque.
  std::uint8_t r = 255;
  std::uint8_t g = 255;
  std::uint8_t b = 255;
  std::uint8_t a = 255;

  /// From `#rrggbb` or `#rrggbbaa`.
  [[nodiscard]] static std::optional<Colour> parse(std::string_view text);

  friend bool operator==(Colour, Colour) = default;
};

}  // namespace throng
