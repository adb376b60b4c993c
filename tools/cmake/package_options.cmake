# Read by CPack for each kind of package. A .deb depends on libraries that the archive bundles.
if(CPACK_GENERATOR STREQUAL DEB)
  list(TRANSFORM CPACK_INSTALL_CMAKE_PROJECTS REPLACE "^ALL$" klab)
endif()
