# `cpack` makes a .deb and a .tar.gz of all that is installed.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "The Throng project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION "The headers, libraries and CMake package of Throng, and the program that runs its samples.")
set(CPACK_PACKAGE_FILE_NAME throng-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# A user's build needs these. A server can do without those that draw, so they are only recommended.
set(libraries ${throng_render_uses} ${throng_net_uses})
list(REMOVE_DUPLICATES libraries)
list(REMOVE_ITEM libraries ${libraries_built_in})
set(depends pkg-config)
foreach(library IN LISTS libraries)
  list(GET throng_library_${library} 1 package)
  list(APPEND depends ${package})
endforeach()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
if(THRONG_BUILD_GL)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libepoxy-dev, libsdl2-dev, libegl1, libgl1-mesa-dri")
endif()

include(CPack)
