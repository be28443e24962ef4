// What the samples' looks have in common.
#pragma once

#include <throng/render/stage.hpp>

#include <algorithm>
#include <cstdint>

namespace samples {

/// `share` is kept between 0 and 1, and NaN counts as 0.
inline throng::Colour colour_between(throng::Colour from, throng::Colour to, float share) {
  const float kept = share > 0 ? std::min(share, 1.0F) : 0;
  const auto mixed = [kept](float a, float b) { return static_cast<std::uint8_t>(a + (b - a) * kept); };
  return {mixed(from.r, to.r), mixed(from.g, to.g), mixed(from.b, to.b)};
}

/// A square whose top is at `centre`.
inline void add_floor(throng::Stage& stage, throng::Vec3 centre, float side, throng::Colour colour) {
  stage.add_scenery({.model = {.size = {side, 1, side}}, .material = {.colour = colour, .casts_shadows = false}},
                    {.position = centre - throng::Vec3(0, 0.5F, 0)});
}

}  // namespace samples
