cmake_minimum_required(VERSION 3.22)
project(storm LANGUAGES CXX)
find_package(throng REQUIRED)

add_executable(storm main.cpp)
target_link_libraries(storm PRIVATE throng::scene)

add_executable(check check.cpp)
target_link_libraries(check PRIVATE throng::scene)

add_executable(view view.cpp)
target_link_libraries(view PRIVATE throng::gl)
