throng_module(physics)

# Each folder is one translation unit, so that its files inline into each other. A file with SIMD kernels includes itself
# once for each target, and so is compiled alone.
set_target_properties(throng_physics PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(sources throng_physics SOURCES)
foreach(source IN LISTS sources)
  file(STRINGS ${source} is_kernel REGEX "^#define HWY_TARGET_INCLUDE")
  cmake_path(GET source PARENT_PATH folder)
  if(NOT is_kernel)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "physics_${folder}")
  endif()
endforeach()

# Otherwise g++ runs out of room for inlining in so large a unit, and calls the smallest vector functions.
target_compile_options(throng_physics PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)

# Without this, a prefetch for writing is compiled as one for reading. An x86-64 CPU that lacks the instruction skips it.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(throng_physics PRIVATE -mprfchw)
endif()
target_link_libraries(throng_physics PRIVATE hwy::hwy_contrib)
