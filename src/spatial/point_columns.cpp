#include "spatial/point_columns.hpp"

#include <algorithm>

namespace throng::detail {

void PointColumns::reset(std::size_t count, Traits wanted) {
  traits = wanted;
  for (Buffer<float>& axis : axes) refit(axis, count + padding);
  refit(indices, count + padding);
  if (traits.radii) refit(radii, count + padding);
  if (traits.layers) refit(layers, count + padding);
  truncate(count);
}

void PointColumns::truncate(std::size_t count) {
  size = count;
  for (Buffer<float>& axis : axes) std::fill_n(&axis[count], padding, std::numeric_limits<float>::infinity());
  std::fill_n(&indices[count], padding, no_index);
  if (traits.radii) std::fill_n(&radii[count], padding, 0.0F);
  if (traits.layers) std::fill_n(&layers[count], padding, 0U);
}

}  // namespace throng::detail
