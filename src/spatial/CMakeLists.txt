# Highway includes each of these again for every SIMD target.
set(spatial_kernels
  grid_keys.cpp
  hits.cpp
  list_search.cpp
  nearest_search.cpp
  reach_sift.cpp
  sweep_search.cpp)
set_source_files_properties(${spatial_kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
throng_module(spatial
  batch.cpp
  cell_layout.cpp
  grid.cpp
  grid_need.cpp
  index.cpp
  list_store.cpp
  morton_order.cpp
  plan.cpp
  point_columns.cpp
  point_set.cpp
  reach_filter.cpp
  search_structures.cpp
  tree.cpp
  ${spatial_kernels})
target_link_libraries(throng_spatial PRIVATE hwy::hwy_contrib)
