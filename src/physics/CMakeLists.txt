throng_module(physics
  authoring.cpp
  box_tree.cpp
  box_tree_search.cpp
  collider_index.cpp
  collision.cpp
  contact_rows.cpp
  distance.cpp
  fast_bodies.cpp
  form.cpp
  form_tests.cpp
  geometry.cpp
  hull.cpp
  hull_triangles.cpp
  inspect.cpp
  joint_rows.cpp
  mass.cpp
  mover.cpp
  pair_contacts.cpp
  proxy.cpp
  proxy_table.cpp
  regions.cpp
  reports.cpp
  separation.cpp
  shape.cpp
  sleep.cpp
  solid.cpp
  solver.cpp
  stepper.cpp
  surface.cpp
  systems.cpp
  ties.cpp
  touch.cpp
  voxel_surface.cpp
  walk.cpp)
set_target_properties(throng_physics PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(box_tree_search.cpp contact_rows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Otherwise g++ runs out of room for inlining in so large a unit, and calls the smallest vector functions.
target_compile_options(throng_physics PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)
target_link_libraries(throng_physics PRIVATE hwy::hwy_contrib)
