find_package(CLI11 REQUIRED)
set(CMAKE_INCLUDE_CURRENT_DIR ON)

add_executable(throng_program file_commands.cpp file_samples.cpp main.cpp meter.cpp network.cpp options.cpp output.cpp
  progress_bar.cpp run.cpp run_files.cpp saved_run.cpp settings.cpp trace_recorder.cpp verify.cpp voxel_commands.cpp)
throng_compile_options(throng_program)
# It only calls the library, so it is built for a short build.
set(short_build $<$<CONFIG:Release>:-O1> $<$<CONFIG:Sanitize>:-O0>)
target_compile_options(throng_program PRIVATE ${short_build})
target_link_libraries(throng_program PRIVATE throng_samples throng::voxel CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt)
if(THRONG_BUILD_GL)
  pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
  add_library(throng_viewer OBJECT best_side.cpp photographer.cpp viewer/block_tools.cpp viewer/camera_rig.cpp
    viewer/controls.cpp viewer/inspector.cpp viewer/playback.cpp viewer/player_rig.cpp viewer/profiler.cpp viewer/seat.cpp
    viewer/ui.cpp viewer/viewer.cpp viewer/window.cpp)
  throng_compile_options(throng_viewer)
  set_target_properties(throng_viewer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(throng_viewer PRIVATE ${short_build})
  target_link_libraries(throng_viewer PUBLIC throng_samples throng::gl PkgConfig::imgui PkgConfig::throng_graphics fmt::fmt)
  target_link_libraries(throng_program PRIVATE throng_viewer)
else()
  target_sources(throng_program PRIVATE without_gl.cpp)
endif()
set_target_properties(throng_program PROPERTIES
  OUTPUT_NAME throng
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
