add_executable(throng_bench main.cpp bullets_bench.cpp harness.cpp point_sets.cpp proximity_bench.cpp)
throng_compile_options(throng_bench)
target_link_libraries(throng_bench PRIVATE throng_samples fmt::fmt)
set_target_properties(throng_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# A peer that is not installed is left out of the tables.
find_package(nanoflann QUIET)
if(nanoflann_FOUND)
  target_link_libraries(throng_bench PRIVATE nanoflann::nanoflann)
  target_compile_definitions(throng_bench PRIVATE THRONG_HAVE_NANOFLANN)
else()
  message(NOTICE "nanoflann was not found, so the benchmarks skip it")
endif()
