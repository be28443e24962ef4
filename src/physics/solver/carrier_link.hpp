// The one-way constraint between a dynamic body and a collider that it carries through the hierarchy.
#pragma once

#include <cstdint>

namespace throng::detail::physics {

/// A kinematic solver body that moves with a dynamic one, and does not act back on it. Both are body indices. Whatever
/// changes the motion of `carrier` within a step changes that of `body` alike.
struct CarrierLink {
  std::uint32_t body;
  std::uint32_t carrier;
};

}  // namespace throng::detail::physics
