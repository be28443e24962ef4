add_library(throng_samples STATIC
  catalogue.cpp
  boids/boids.cpp
  boids/systems.cpp
  bullets/bullets.cpp
  bullets/hash_grid.cpp
  bullets/systems.cpp
  bullets/target_finder.cpp
  seekers/ladder.cpp
  seekers/seekers.cpp)
throng_compile_options(throng_samples)
target_include_directories(throng_samples PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(throng_samples PUBLIC throng::ecs throng::spatial)
