include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(glm)
find_dependency(tl-expected)
find_dependency(fmt)
find_dependency(hwy)

include(${CMAKE_CURRENT_LIST_DIR}/throng-targets.cmake)
