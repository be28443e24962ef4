throng_module(gl
  calls.cpp
  headless_context.cpp
  programs.cpp
  renderer.cpp
  screen.cpp
  uploads.cpp
  window_context.cpp)
set_target_properties(throng_gl PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(throng_gl PRIVATE PkgConfig::throng_graphics)
target_compile_definitions(throng_gl PRIVATE EGL_NO_X11)
