# A user's project. It fetches Throng from GIT_URL if that is set, and otherwise finds COMPONENTS of the package.
cmake_minimum_required(VERSION 3.22)
project(game LANGUAGES CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(throng GIT_REPOSITORY ${GIT_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(throng)
else()
  find_package(throng 1.0 REQUIRED ${COMPONENTS})
endif()

add_executable(game game.cpp)
target_link_libraries(game PRIVATE throng::ecs ${MORE_MODULES})
