#include "spatial/batch.hpp"

#include "spatial/list_store.hpp"

#include <algorithm>

namespace throng::detail {

const float* QueryBatch::extents(IndexRange queries, float* buffer) const {
  if (radii.is_contiguous()) return &radii[queries.begin];
  if (radii.stride() == 0) {
    std::fill_n(buffer, queries.size(), float{radii[queries.begin]});
  } else {
    for (std::size_t i = 0; i < queries.size(); ++i) buffer[i] = radii[queries.begin + i];
  }
  return buffer;
}

void NearestBatch::clear(IndexRange queries) const { std::fill_n(&hits[queries.begin], queries.size(), no_hit); }

void ListBatch::clear(IndexRange queries) const { lists.clear(queries); }

void SweepBatch::clear(IndexRange queries) const {
  std::fill_n(&hits[queries.begin], queries.size(), no_hit);
  if (!times.empty()) std::fill_n(&times[queries.begin], queries.size(), unlimited);
}

}  // namespace throng::detail
