# The tests of Throng as another project sees it.
foreach(script installed_package users_project)
  add_test(NAME ${script} COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/${script}.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(${script} PROPERTIES
    ENVIRONMENT "${with_same_tools};CXXFLAGS=-Wall -Wextra -Wshadow -Wconversion $<$<BOOL:${THRONG_WARNINGS_AS_ERRORS}>:-Werror>"
    LABELS project)
endforeach()
