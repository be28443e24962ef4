// A quick BVH builder, for trees that are rebuilt often.
//
// The boxes are sorted by the Morton codes of their centres, and a range is split where its codes first differ. See
// Tero Karras, "Maximizing Parallelism in the Construction of BVHs, Octrees, and k-d Trees" (2012), for the binary
// form.
#pragma once

#include "physics/broad_phase/bvh.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace throng::detail::physics {

/// Replaces `nodes` with a tree over `boxes`, but leaves their bounds to a refit. `keys` is scratch memory.
void build_linear_bvh(std::span<const Box> boxes, std::vector<std::uint64_t>& keys, std::vector<Bvh::Node>& nodes);

}  // namespace throng::detail::physics
