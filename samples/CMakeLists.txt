add_library(throng_samples STATIC
  catalogue.cpp
  boids/boids.cpp
  boids/looks.cpp
  boids/systems.cpp
  bullets/bullets.cpp
  bullets/hash_grid.cpp
  bullets/looks.cpp
  bullets/systems.cpp
  bullets/target_finder.cpp
  seekers/ladder.cpp
  seekers/looks.cpp
  seekers/seekers.cpp)
throng_compile_options(throng_samples)
target_include_directories(throng_samples PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(throng_samples PUBLIC throng::render)

file(READ bullets/storm.json storm_scene)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS bullets/storm.json)
configure_file(bullets/storm_scene.hpp.in bullets/storm_scene.hpp @ONLY)
target_include_directories(throng_samples PRIVATE ${PROJECT_BINARY_DIR})
