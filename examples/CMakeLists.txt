# Each example is a test that it prints what its "prints:" comment says.
# This folder also builds alone, against an installed Throng, for the programs in EXAMPLES_DIR.
cmake_minimum_required(VERSION 3.22)
project(throng_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(throng REQUIRED)
  enable_testing()
endif()
set(EXAMPLES_DIR ${CMAKE_CURRENT_SOURCE_DIR} CACHE PATH "The folder that holds the programs")

# Builds NAME.cpp with one module.
function(throng_example name module)
  set(source ${EXAMPLES_DIR}/${name}.cpp)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE throng::${module})
  target_compile_options(example_${name} PRIVATE -fno-exceptions -fno-rtti)
  if(COMMAND throng_compile_options)
    throng_compile_options(example_${name})
  endif()

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX MATCH "// prints: ([^\n]+)" comment "${text}")
  add_test(NAME example.${name} COMMAND example_${name})
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${CMAKE_MATCH_1}\n$")
endfunction()

throng_example(jobs jobs)
throng_example(containers jobs)
throng_example(entities ecs)
throng_example(systems ecs)
throng_example(spatial spatial)
throng_example(proximity spatial)
throng_example(rewind ecs)
throng_example(gameplay ecs)
throng_example(verify ecs)
throng_example(voxels voxel)

find_package(hwy 1.0 REQUIRED)
throng_example(kernel ecs)
target_link_libraries(example_kernel PRIVATE hwy::hwy)
target_include_directories(example_kernel PRIVATE ${EXAMPLES_DIR})
set_target_properties(example_kernel PROPERTIES UNITY_BUILD OFF)
