#pragma once

#include <throng/render/detail/source.hpp>
#include <throng/render/frame.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace throng::detail::render {

inline void copy_strided(StridedSpan<Vec3> from, std::size_t first, std::span<Vec3> to) {
  if (from.is_contiguous()) {
    std::copy_n(&from[first], to.size(), to.data());
  } else {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] = from[first + i];
  }
}

/// The run must have some.
inline void copy_tints(const Run& run, std::size_t first, std::span<Colour> to) {
  if (run.source != nullptr) return run.source->tint(run, first, to);
  const Tint* tints = static_cast<const Tint*>(run.tinters) + first;
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = tints[i].colour;
}

inline Vec3 position_in(const Run& run, std::size_t row) {
  return run.transforms != nullptr ? run.transforms[row].position : run.positions[row];
}

inline WorldTransform transform_in(const Run& run, std::size_t row) {
  if (run.transforms != nullptr) return run.transforms[row];
  return run.directions.empty() ? WorldTransform{.position = run.positions[row]}
                                : facing(run.positions[row], run.directions[row]);
}

/// For entities that have none.
inline constexpr Material plain_material{};

}  // namespace throng::detail::render
