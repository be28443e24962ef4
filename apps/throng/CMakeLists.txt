find_package(CLI11 REQUIRED)

add_executable(throng_program file_commands.cpp main.cpp options.cpp output.cpp progress_bar.cpp run.cpp saved_run.cpp
  settings.cpp trace_recorder.cpp verify.cpp voxel_commands.cpp)
throng_compile_options(throng_program)
target_compile_options(throng_program PRIVATE $<$<CONFIG:Sanitize>:-O0>)
target_link_libraries(throng_program PRIVATE throng_samples throng::voxel CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt)
set_target_properties(throng_program PROPERTIES
  OUTPUT_NAME throng
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
install(TARGETS throng_program)
install(FILES ${PROJECT_SOURCE_DIR}/samples/bullets/storm.json DESTINATION ${CMAKE_INSTALL_DATADIR}/throng)
