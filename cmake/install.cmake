include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/throng)
install(DIRECTORY include/throng TYPE INCLUDE)
install(EXPORT throng-targets NAMESPACE throng:: DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/throng-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/throng-config.cmake.in throng-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/throng-config.cmake ${PROJECT_BINARY_DIR}/throng-config-version.cmake DESTINATION ${package_dir})
