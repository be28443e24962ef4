# The tests of Throng as another project sees it.
add_test(NAME installed_package
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/project/installed_package.sh ${PROJECT_BINARY_DIR})
set_tests_properties(installed_package PROPERTIES
  ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=-Wall -Wextra -Wshadow -Wconversion $<$<BOOL:${THRONG_WARNINGS_AS_ERRORS}>:-Werror>"
  LABELS project)
