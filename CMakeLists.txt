cmake_minimum_required(VERSION 3.22)
project(throng VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A data-oriented stack for games and simulations with very many moving things")

option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(THRONG_BUILD_PROGRAM "Build the samples and the throng program" ${PROJECT_IS_TOP_LEVEL})
option(THRONG_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(THRONG_EXPORT_FP_CONTRACT_OFF "Compile code that links Throng with -ffp-contract=off" ON)
option(THRONG_WARNINGS_AS_ERRORS "Fail Throng's own build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/targets.cmake)

find_package(Threads REQUIRED)
find_package(glm REQUIRED)
find_package(tl-expected REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED libxxhash>=0.8)

add_subdirectory(src)

if(THRONG_BUILD_PROGRAM OR THRONG_BUILD_BENCHMARKS OR (BUILD_TESTING AND PROJECT_IS_TOP_LEVEL))
  add_subdirectory(samples)
endif()
if(THRONG_BUILD_PROGRAM)
  add_subdirectory(apps/throng)
endif()
if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  # They cover nothing that the tests do not, so they are not worth a sanitizer's time.
  if(NOT CMAKE_BUILD_TYPE STREQUAL Sanitize)
    add_subdirectory(examples)
  endif()
  add_subdirectory(tests)
endif()
if(THRONG_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

include(cmake/install.cmake)
